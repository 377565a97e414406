"""Google Benchmark. Its repetitions come from one process, so they are iterations."""

import math
import re
from typing import Any

from benchsweep.formats.parsing.arguments import labelled, with_arguments
from benchsweep.formats.parsing.json_records import has_keys
from benchsweep.formats.parsing.namesakes import Namesakes
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.readers.gbench.console import HEADER, from_console
from benchsweep.formats.readers.gbench.repetitions import measurements
from benchsweep.formats.readers.gbench.rows import CSV, Row, from_csv, from_json
from benchsweep.formats.results import Entry, Reported, Results
from benchsweep.formats.units import default_metric
from benchsweep.formats.values import snake_case

# What the harness appends to a name, last first.
_HARNESS = [
    re.compile(part)
    for part in (
        *(r"threads:([0-9]++)", "manual_time|real_time", "process_time", r"repeats:[0-9]++"),
        *(r"iterations:[0-9]++", r"min_warmup_time:[0-9.]++", r"min_time:[0-9.]++"),
    )
]
_ARGUMENT = re.compile(r"([^:]++):([^:]++)")
_RATE_UNITS = {"bytes_per_second": "B/s", "items_per_second": "items/s"}


def read(log: Log, results: Results) -> None:
    if re.search(r'"benchmarks"\s*+:', log.text):
        rows = from_json(log, results)
    elif CSV.find(log.text):
        rows = from_csv(log, results)
    else:
        rows = from_console(log, results)
    namesakes = Namesakes(results, "their executable")
    for together in measurements(rows, results):
        if kept := [row for row in together if _is_readable(row, results)]:
            first = kept[0]
            params = namesakes.apart(
                _params(first.name), first.launch, first.line, first.executable
            )
            _add_run(kept, params, results)


def _is_readable(row: Row, results: Results) -> bool:
    if row.aggregate and row.aggregate not in Reported._fields:
        return False
    if not row.name:
        results.reject(row.line, row.text, "the benchmark's name is missing")
    elif row.status == "ok" and default_metric(row.unit) != "time":
        results.reject(row.line, row.text, f"'{row.unit[:40]}' is not a unit of time")
    else:
        return True
    return False


def _add_run(rows: list[Row], params: dict[str, Any], results: Results) -> None:
    """Adds the repetitions and aggregates of one benchmark in one process."""
    launch = rows[0].launch
    failure = next((row for row in rows if row.status != "ok"), None)
    entries: dict[tuple[str, str], Entry] = {}
    for row in rows:
        for metric, unit, value in _values(row):
            if not (entry := entries.get((metric, unit))):
                entry = Entry(params, [], unit, row.line, metric=metric, launch=launch)
                entries[metric, unit] = entry
            entry.resolution = max(entry.resolution, row.steps.get(metric, 0.0))
            if row.aggregate:
                entry.reported = (entry.reported or Reported())._replace(**{row.aggregate: value})
            else:
                assert isinstance(entry.steady, list)
                entry.steady.append(value)
    if not failure:
        for entry in entries.values():
            results.add(entry)
        return
    for metric, unit in entries or [("time", "s")]:
        entry = Entry(params, (), unit, failure.line, metric=metric, launch=launch)
        entry.status, entry.message = failure.status, failure.message
        results.add(entry)


def _values(row: Row) -> list[tuple[str, str, float]]:
    found = [(metric, row.unit, value) for metric, value in row.times.items()]
    for label, value in row.counters.items():
        metric = snake_case(label)
        # A counter that was not set, or that divides by zero, is no failure of the benchmark.
        if math.isfinite(value):
            metric = f"counter_{metric}" if metric in ("time", "cpu_time", "") else metric
            found.append((metric, _RATE_UNITS.get(metric, row.counter_units.get(label, "")), value))
    return found


def _params(name: str) -> dict[str, Any]:
    # A slash among a template's arguments separates nothing.
    head, bracket, tail = name.rpartition(">") if "<" in name.partition("/")[0] else ("", "", name)
    function, *parts = tail.split("/")
    own = {"name": name, "benchmark": head + bracket + function}
    for harness in _HARNESS:
        if parts and (found := harness.fullmatch(parts[-1])):
            parts.pop()
            if found.groups():
                own["threads"] = found[1]
    return with_arguments(own, labelled(parts, _ARGUMENT))


def _recognises(log: Log) -> bool:
    return (
        has_keys(log, "benchmarks", "real_time|mhz_per_cpu|error_occurred")
        or bool(CSV.find(log.head))
        or bool(HEADER.search(log.head))
    )


READER = Reader(read, recognises=_recognises, cut_from=("name",), derived={"benchmark": ("name",)})
