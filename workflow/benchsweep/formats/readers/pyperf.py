"""pyperf's JSON, which pyperformance writes too. Each run is a process, and so a launch."""

from functools import partial
from itertools import count

from benchsweep.formats.parsing import json_records
from benchsweep.formats.parsing.json_fields import (
    Damaged,
    Object,
    checked,
    number,
    numbers,
    objects,
    optional,
    required,
    text_at,
)
from benchsweep.formats.parsing.json_records import EACH, Record, has_keys
from benchsweep.formats.parsing.namesakes import Namesakes
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.results import Entry, Results

_CURE = "Run the benchmark with -o FILE; in a command, with -o {log}"
# With --track-memory, or --tracemalloc, the values are sizes.
_METRICS = {"second": ("time", "s"), "byte": ("peak_memory", "B"), "integer": ("count", "")}


def read(log: Log, results: Results) -> None:
    namesakes, launches = Namesakes(results, "their Python"), count()

    def add(file: int, header: Object, record: Record) -> None:
        # What all runs, or all benchmarks, have in common is written once, a level above them.
        shared = optional(header, "metadata", dict) | optional(record.fields, "metadata", dict)
        python = shared.get("python_version"), shared.get("python_executable")
        params = namesakes.apart({"name": required(shared, "name", str)}, file, record.line, python)
        runs = [
            run for run in objects(record.fields, "runs") if run.get("values") or "samples" in run
        ]
        if not runs:
            results.add(
                Entry(params, line=record.line, status="invalid", message="no run has values")
            )
        for run in runs:
            metadata = shared | optional(run, "metadata", dict)
            if (kind := optional(metadata, "unit", str) or "second") not in _METRICS:
                raise Damaged(f"'{kind[:40]}' is not one of pyperf's units")
            (metric, unit), launch = _METRICS[kind], next(launches)
            entry = partial(Entry, params, line=record.line, launch=launch)
            values = numbers(run.get("values", run.get("samples")), "values")
            # Before version 1.0, a warm-up was the total of its loops.
            warmup = _warmups(run) if header.get("version") not in (5, 6) else []
            results.add(entry(values, unit, metric=metric, warmup=warmup))
            peak = metadata.get("command_max_rss", metadata.get("mem_max_rss"))
            if peak is not None and metric != "peak_memory":
                results.add(entry([number(peak, "mem_max_rss")], "B", metric="peak_memory"))
            results.cpu = results.cpu or text_at(metadata, "cpu_model_name")

    for file, document in enumerate(json_records.load(log, results, ("benchmarks", EACH), _CURE)):
        json_records.each_record(document.records, results, partial(add, file, document.header))


def _warmups(run: Object) -> list[float]:
    pairs = [checked(pair, list, "warmups[]") for pair in optional(run, "warmups", list)]
    return numbers([pair[-1] for pair in pairs if pair], "warmups")


READER = Reader(read, recognises=lambda log: has_keys(log, "benchmarks", "runs", "values|warmups"))
