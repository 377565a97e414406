"""The rows of Google Benchmark's JSON and CSV."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from benchsweep.columns import is_number
from benchsweep.formats.parsing import json_records
from benchsweep.formats.parsing.exports import CsvRow, Export, each_row
from benchsweep.formats.parsing.json_fields import (
    Damaged,
    number,
    optional,
    required,
    text_at,
)
from benchsweep.formats.parsing.json_records import EACH, Record
from benchsweep.formats.reader import Log
from benchsweep.formats.results import Results, Status

CSV = Export(
    ("name", "iterations", "real_time", "cpu_time"),
    "(?!(?:name|label|error_message)$).*",
    may_end_at="error_message",
)

_FITS = ("_BigO", "_RMS")
_NOT_COUNTERS = {
    *CSV.columns,
    *("time_unit", "label", "error_occurred", "error_message", "threads", "repetitions"),
    *("repetition_index", "family_index", "per_family_instance_index"),
}
_DIVIDED_TIMES = (
    "Google Benchmark before 1.9 divides the time of a `threads:N` benchmark by N. "
    "Do not compare these with the results of a later version."
)


@dataclass
class Row:
    name: str
    line: int
    text: str
    #: The process that printed it, where a log holds several.
    launch: int = 0
    iterations: object = None
    unit: str = ""
    #: `time` and `cpu_time`, in `unit`, and their printed steps.
    times: dict[str, float] = field(default_factory=dict)
    steps: dict[str, float] = field(default_factory=dict)
    counters: dict[str, float] = field(default_factory=dict)
    #: As far as the log shows them.
    counter_units: dict[str, str] = field(default_factory=dict)
    status: Status = "ok"
    message: str = ""
    #: `mean`, `cv` and so on. Empty for a repetition; None where only the name can tell.
    aggregate: str | None = None
    #: Whether it repeats the row before it, where the log says.
    repeats: bool | None = None
    family: object = None
    executable: str | None = None


def from_json(log: Log, results: Results) -> list[Row]:
    rows: list[Row] = []

    def read(launch: int, record: Record) -> None:
        if "big_o" not in record.fields and "rms" not in record.fields:
            rows.append(_json_row(record, launch))
            rows[-1].executable = text_at(record.owner, "context", "executable")

    cure = "Run the benchmark with --benchmark_out=FILE"
    for launch, document in enumerate(json_records.load(log, results, ("benchmarks", EACH), cure)):
        json_records.each_record(document.records, results, partial(read, launch))
        results.started = results.started or text_at(document.header, "context", "date")
        version = text_at(document.header, "context", "library_version") or "v1.8"
        threaded = (r.line for r in document.records if r.fields.get("threads", 1) != 1)
        if re.match(r"v?1\.[0-8]\b", version) and (line := next(threaded, 0)):
            results.warn(_DIVIDED_TIMES, line)
    return rows


def _json_row(record: Record, launch: int) -> Row:
    fields = record.fields
    row = Row(required(fields, "name", str), record.line, record.text, launch)
    row.family = fields.get("family_index"), fields.get("per_family_instance_index")
    if "repetition_index" in fields:
        row.repeats = fields["repetition_index"] != 0
    if run_type := optional(fields, "run_type", str):
        row.aggregate = ""
    if run_type == "aggregate":
        stem, _, suffix = row.name.rpartition("_")
        row.name = optional(fields, "run_name", str) or stem
        row.aggregate = optional(fields, "aggregate_name", str) or suffix
    if fields.get("error_occurred"):
        row.status, row.message = "failed", optional(fields, "error_message", str)
    elif fields.get("skipped") is True:
        row.status, row.message = "skipped", optional(fields, "skip_message", str)
    else:
        row.iterations, row.unit = fields.get("iterations"), required(fields, "time_unit", str)
        row.times["time"] = number(fields.get("real_time"), "real_time")
        if "cpu_time" in fields:
            row.times["cpu_time"] = number(fields["cpu_time"], "cpu_time")
        row.counters = {
            key: number(value, key)
            for key, value in fields.items()
            if key not in _NOT_COUNTERS and is_number(value)
        }
    return row


def from_csv(log: Log, results: Results) -> list[Row]:
    rows: list[Row] = []

    def read(source: CsvRow) -> None:
        cells = source.cells
        row = Row(cells["name"], source.line, source.text, source.export, cells["iterations"])
        # The column is empty for a success, and `false` for a skip.
        if failed := cells.get("error_occurred", "").lower():
            if failed not in ("true", "false"):
                raise Damaged(f"error_occurred is '{failed[:40]}', and neither true nor false")
            row.status = "failed" if failed == "true" else "skipped"
            row.message = cells.get("error_message", "")
        elif row.name.endswith(_FITS) and not row.iterations:
            return
        else:
            row.unit = cells.get("time_unit", "").lower()
            for metric, column in (("time", "real_time"), ("cpu_time", "cpu_time")):
                row.times[metric] = value = source.number(column)
                row.steps[metric] = sixth_digit(value)
            row.counters = dict(_csv_counters(source, results))
        rows.append(row)

    each_row(log, results, CSV, read)
    return rows


def _csv_counters(source: CsvRow, results: Results) -> Iterator[tuple[str, float]]:
    for column, cell in source.cells.items():
        if cell and column not in _NOT_COUNTERS:
            try:
                yield column, source.number(column)
            except ValueError:
                sentence = (
                    f"The column {column[:40]} holds a cell that is no number, and so no counter."
                )
                results.warn(sentence, source.line)


def sixth_digit(value: float) -> float:
    """The CSV has six significant digits, less any zeros at their end."""
    return 10.0 ** (math.floor(math.log10(value)) - 5) if 0 < value < math.inf else 0.0
