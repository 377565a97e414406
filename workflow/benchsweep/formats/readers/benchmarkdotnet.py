"""BenchmarkDotNet's summary, as CSV or Markdown, and its JSON."""

import re
from functools import partial
from typing import Any

from benchsweep.formats.parsing import json_records
from benchsweep.formats.parsing.arguments import with_arguments
from benchsweep.formats.parsing.exports import CsvRow, Export, each_row
from benchsweep.formats.parsing.json_fields import (
    Damaged,
    Object,
    number,
    numbers,
    objects,
    optional,
    required,
    text_at,
)
from benchsweep.formats.parsing.json_records import EACH, Record, has_keys
from benchsweep.formats.parsing.namesakes import Namesakes
from benchsweep.formats.parsing.quantities import split_cell, split_header
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.results import Entry, Reported, Results
from benchsweep.formats.units import default_metric
from benchsweep.formats.values import printed_step

_SUMMARY = Export(("method", "mean"), "mean|error|std_dev|median|min|max|allocated", ".")
_CURE = "Run the benchmarks with --exporters json, and read the file in BenchmarkDotNet.Artifacts"
_NO_RESULT = "BenchmarkDotNet has no result for it; see its log"
# Its kilobyte is 1024 bytes.
_SIZES = {"KB": "KiB", "kB": "KiB", "MB": "MiB", "GB": "GiB", "TB": "TiB"}
_NEXT_PARAMETER = re.compile(r"&(?=\w+=)")

#: The entries of one benchmark, the settings of its job, and the run that it belongs to.
_Case = tuple[list[Entry], dict[str, str], int]


def read(log: Log, results: Results) -> None:
    cases: list[_Case] = []

    def add_record(run: int, record: Record) -> None:
        # `Type.Method: Job(Runtime=.NET 8.0) [N=100]`
        job = optional(record.fields, "DisplayInfo", str).partition(": ")[2].partition(" [")[0]
        cases.append((_from_json(record.fields, record.line), {"job": job}, run))

    if not _is_json(log) and _SUMMARY.find(log.text):
        each_row(log, results, _SUMMARY, lambda row: cases.append(_from_row(row)))
    else:
        for run, document in enumerate(
            json_records.load(log, results, ("Benchmarks", EACH), _CURE)
        ):
            json_records.each_record(document.records, results, partial(add_record, run))
            results.cpu = text_at(document.header, "HostEnvironmentInfo", "ProcessorName")
    _add(cases, results)


def _add(cases: list[_Case], results: Results) -> None:
    """Of a job's forty settings, only those that differ within the log become parameters."""
    keys = dict.fromkeys(key for _, job, _ in cases for key in job)
    telling = [key for key in keys if len({job.get(key) for _, job, _ in cases}) > 1]
    namesakes, launches = Namesakes(results), dict[tuple[int, int], int]()
    for entries, job, run in cases:
        params = with_arguments(dict(entries[0].params), ((key, job.get(key)) for key in telling))
        params = namesakes.apart(params, run, entries[0].line)
        for entry in entries:
            entry.params = params
            entry.launch = launches.setdefault((run, entry.launch), len(launches))
            results.add(entry)


def _from_row(row: CsvRow) -> _Case:
    cells, columns = row.cells, list(row.cells)
    before = [column for column in columns[: columns.index("mean")] if row.labels[column]]
    before = [column for column in before if column not in ("error", "std_dev", "allocated")]
    # The CSV lists all of a job's settings, from Job to WarmupCount. Parameters follow.
    is_full = "job" in before and "analyze_launch_variance" in before and "warmup_count" in before
    job = before[before.index("job") : before.index("warmup_count") + 1] if is_full else ["job"]
    # A parameter that this benchmark lacks is `?`, and a title with spaces has quotes.
    arguments = [
        (row.labels[k], cells[k]) for k in before if k not in (*job, "method") and cells[k] != "?"
    ]
    params = with_arguments({"method": cells["method"].strip("'")}, arguments)
    entry = partial(Entry, params, line=row.line)
    settings = {key: cells[key] for key in job if key in before}
    if cells["mean"] in ("NA", "N/A", "?"):
        return [entry(status="failed", message=_NO_RESULT)], settings, row.export
    if default_metric(unit := _unit(row, "mean")) != "time":
        raise ValueError("its Mean has no unit of time")
    stated = [key for key in Reported._fields if key not in before and key in cells]
    printed = {key: row.number(key) for key in stated if _unit(row, key) == unit}
    entries = [
        entry(unit=unit, reported=Reported(**printed), resolution=printed_step(row.plain("mean")))
    ]
    if cells.get("allocated", "NA") not in ("NA", "N/A", "?", ""):
        size = Reported(mean=0.0 if cells["allocated"] == "-" else row.number("allocated"))
        unit = _unit(row, "allocated") or "B"
        entries.append(entry(unit=_SIZES.get(unit, unit), metric="allocated", reported=size))
    return entries, settings, row.export


def _unit(row: CsvRow, column: str) -> str:
    return split_cell(row.cells[column])[1] or split_header(row.labels[column])[1] or ""


def _from_json(fields: Object, line: int) -> list[Entry]:
    method = optional(fields, "MethodTitle", str).strip("'") or required(fields, "Method", str)
    pairs = (
        pair.partition("=") for pair in _NEXT_PARAMETER.split(optional(fields, "Parameters", str))
    )
    own: dict[str, Any] = {"type": fields.get("Type"), "method": method}
    params = with_arguments(own, ((key, value) for key, _, value in pairs if key))
    entry = partial(Entry, params, unit="ns", line=line)
    if not (statistics := optional(fields, "Statistics", dict)):
        return [entry(status="failed", message=_NO_RESULT)]
    entries = []
    # The results are the measured iterations, less the overhead and the outliers.
    for each in objects(fields, "Measurements"):
        if "Result" in (each.get("IterationStage"), each.get("IterationMode")):
            total, operations, launch = (
                number(each.get(key), key) for key in ("Nanoseconds", "Operations", "LaunchIndex")
            )
            if not (operations > 0 and 0 <= launch < 2**31):
                raise Damaged("a measurement needs operations, and a launch")
            entries.append(entry([total / operations], launch=int(launch)))
    entries = entries or [entry(numbers(statistics.get("OriginalValues"), "OriginalValues"))]
    stated = (key for key in Reported._fields if key.title() in statistics)
    entries[0].reported = Reported(**{key: number(statistics[key.title()], key) for key in stated})
    if (size := optional(fields, "Memory", dict).get("BytesAllocatedPerOperation")) is not None:
        allocated = Reported(mean=number(size, "BytesAllocatedPerOperation"))
        entries.append(entry(unit="B", metric="allocated", reported=allocated))
    return entries


def _is_json(log: Log) -> bool:
    return has_keys(log, "Benchmarks", "HostEnvironmentInfo|MethodTitle|DisplayInfo|Statistics")


def _recognises(log: Log) -> bool:
    """Anyone's table may have a Method and a Mean, but not with these capitals and units."""
    header = _SUMMARY.find(log.head)
    is_own = header and re.search(r"(?i)\b(?:Error|StdDev|StdErr|Job)\b", header[0])
    return _is_json(log) or bool(
        is_own and re.search(r"[0-9]\s[nuµμm]?s\b|Mean \[|\bNA\b", log.head)
    )


READER = Reader(read, recognises=_recognises, compare={"among": ["method"]})
