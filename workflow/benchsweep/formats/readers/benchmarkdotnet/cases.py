"""One benchmark's results, from each of BenchmarkDotNet's exports."""

import re
from functools import partial
from typing import Any, NamedTuple

from benchsweep.formats.parsing.arguments import with_arguments
from benchsweep.formats.parsing.exports import CsvRow, Export
from benchsweep.formats.parsing.json_fields import (
    Damaged,
    Object,
    number,
    numbers,
    objects,
    optional,
    required,
)
from benchsweep.formats.parsing.json_records import Record
from benchsweep.formats.parsing.quantities import split_cell, split_header
from benchsweep.formats.results import Entry, Reported
from benchsweep.formats.units import default_metric
from benchsweep.formats.values import printed_step

SUMMARY = Export(("method", "mean"), "mean|error|std_dev|median|min|max|allocated", ".")
MEASUREMENTS = Export(("target_method", "measurement_value"), "measurement_value", ".")
_NO_RESULT = "BenchmarkDotNet has no result for it; see its log"
# Its kilobyte is 1024 bytes.
_SIZES = {"KB": "KiB", "kB": "KiB", "MB": "MiB", "GB": "GiB", "TB": "TiB"}
_NEXT_PARAMETER = re.compile(r"&(?=\w+=)")


class Case(NamedTuple):
    entries: list[Entry]
    #: The settings of its job.
    job: dict[str, str]
    #: Counts the exports in one log.
    export: int


def from_summary(row: CsvRow) -> Case:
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
        return Case([entry(status="failed", message=_NO_RESULT)], settings, row.export)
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
    return Case(entries, settings, row.export)


def _unit(row: CsvRow, column: str) -> str:
    return split_cell(row.cells[column])[1] or split_header(row.labels[column])[1] or ""


def _params(kind: object, method: str, listed: str) -> dict[str, Any]:
    pairs = (pair.partition("=") for pair in _NEXT_PARAMETER.split(listed))
    own = {"type": kind, "method": method.strip("'")}
    return with_arguments(own, ((key, value) for key, _, value in pairs if key))


def from_measurement(row: CsvRow) -> Case | None:
    """Of one iteration. The results are the measured ones, less the overhead and the outliers."""
    cells = row.cells
    if "Result" not in (cells.get(f"measurement_iteration_{key}") for key in ("stage", "mode")):
        return None
    params = _params(cells.get("target_type"), cells["target_method"], cells.get("params", ""))
    entry = Entry(params, [row.number("measurement_value")], "ns", row.line)
    entry.launch = int(cells.get("measurement_launch_index", 0))
    return Case([entry], {"job": cells.get("job_display", "")}, row.export)


def from_json(record: Record, export: int) -> Case:
    # `Type.Method: Job(Runtime=.NET 8.0) [N=100]`
    job = optional(record.fields, "DisplayInfo", str).partition(": ")[2].partition(" [")[0]
    return Case(_json_entries(record.fields, record.line), {"job": job}, export)


def _json_entries(fields: Object, line: int) -> list[Entry]:
    method = optional(fields, "MethodTitle", str) or required(fields, "Method", str)
    params = _params(fields.get("Type"), method, optional(fields, "Parameters", str))
    entry = partial(Entry, params, unit="ns", line=line)
    if not (statistics := optional(fields, "Statistics", dict)):
        return [entry(status="failed", message=_NO_RESULT)]
    entries = []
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
