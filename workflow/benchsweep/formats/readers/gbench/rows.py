"""The rows of Google Benchmark's three outputs: JSON, CSV and the console."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from benchsweep.formats.parsing import json_records
from benchsweep.formats.parsing.exports import CsvRow, each_row
from benchsweep.formats.parsing.json_fields import (
    Damaged,
    is_number,
    number,
    optional,
    required,
    text_at,
)
from benchsweep.formats.parsing.json_records import EACH, Record
from benchsweep.formats.reader import CUT_SHORT, UNENDED, Log
from benchsweep.formats.results import Results, Status
from benchsweep.formats.values import printed_step

CSV_COLUMNS = ("name", "iterations", "real_time", "cpu_time")
CONSOLE_HEADER = re.compile(r"^[ \t]*+Benchmark\s++Time\s++CPU\s++Iterations", re.I | re.M)

_FITS = ("_BigO", "_RMS")
_NOT_COUNTERS = {
    *CSV_COLUMNS,
    *("time_unit", "label", "error_occurred", "error_message", "threads", "repetitions"),
    *("repetition_index", "family_index", "per_family_instance_index"),
}
_TIME = r"(-?(?:[0-9]++(?:\.[0-9]*+)?(?:e[-+][0-9]{1,3})?|nan|inf))"
_CONSOLE_TIMES = re.compile(rf" {_TIME} ([num]?s|%) {_TIME} \2 ([0-9]++)(?!\S)")
_CONSOLE_FAILURE = re.compile(r" (ERROR OCCURRED|SKIPPED): '?(.*?)'?$")
_CONSOLE_COUNTER = re.compile(rf" ([^=]{{1,100}}+)={_TIME}([kKMGTPmunp]?)(i?)(?:/?s)?(?!\S)")
_POWERS = dict(zip("pnumKMGTP", (-4, -3, -2, -1, 1, 2, 3, 4, 5), strict=True)) | {"": 0, "k": 1}
_CONSOLE_FIT = re.compile(r"_(?:BigO|RMS) ")
_LIKE_RESULT = re.compile(r" [num]?s \S++ [num]?s\b|[0-9] [num]?s [0-9]++(?!\S)|^BM_\S++ -?[0-9]")
_UNREAD_COUNTER = (
    "Text after a result looks like a counter, but holds no plain number, so the rest of its line "
    "is not read. For exact counters, use --benchmark_out=FILE."
)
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
    launch: int
    iterations: object = None
    unit: str = ""
    #: `time` and `cpu_time`, in `unit`, and their printed steps.
    times: dict[str, float] = field(default_factory=dict)
    steps: dict[str, float] = field(default_factory=dict)
    counters: dict[str, float] = field(default_factory=dict)
    status: Status = "ok"
    message: str = ""
    #: `mean`, `cv` and so on. Empty for a repetition; None where only the name can tell.
    aggregate: str | None = None


def from_json(log: Log, results: Results) -> list[Row]:
    rows: list[Row] = []

    def read(launch: int, record: Record) -> None:
        if "big_o" not in record.fields and "rms" not in record.fields:
            rows.append(_json_row(record, launch))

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
                row.steps[metric] = _sixth_digit(value)
            row.counters = dict(_csv_counters(source, results))
        rows.append(row)

    each_row(log, results, CSV_COLUMNS, read, may_end_at="error_message")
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


def _sixth_digit(value: float) -> float:
    """The CSV has six significant digits, less any zeros at their end."""
    return 10.0 ** (math.floor(math.log10(value)) - 5) if 0 < value < math.inf else 0.0


def from_console(log: Log, results: Results) -> list[Row]:
    rows = []
    lines = log.text.split("\n")
    launch, header = 0, None
    for at, raw in enumerate(lines, 1):
        line = " ".join(raw.split())
        is_header = bool(CONSOLE_HEADER.match(line))
        # One process repeats its header only when its table of counters changes.
        if line.startswith("Run on (") or (is_header and line == header):
            launch += 1
        if is_header:
            header = line
        elif row := _console_row(line, at, launch, results):
            rows.append(row)
            if at == len(lines) == log.unended_line and "=" in line:
                results.warn(UNENDED, at)
        elif _CONSOLE_FIT.search(line):
            continue
        elif at == len(lines) and rows and line:
            results.reject(at, raw, "the log ends inside this result")
            results.warn(CUT_SHORT, at)
        elif _LIKE_RESULT.search(line):
            results.reject(at, raw, "expected: name, time, unit, CPU time, unit, iterations")
    return rows


def _console_row(line: str, at: int, launch: int, results: Results) -> Row | None:
    failure, found = _CONSOLE_FAILURE.search(line), _CONSOLE_TIMES.search(line)
    if failure and not (found and found.start() < failure.start()):
        status: Status = "skipped" if failure[1] == "SKIPPED" else "failed"
        return Row(line[: failure.start()], at, line, launch, status=status, message=failure[2])
    if not found:
        return None
    row = Row(line[: found.start()], at, line, launch, found[4], found[2])
    for metric, printed in (("time", found[1]), ("cpu_time", found[3])):
        row.times[metric], row.steps[metric] = float(printed), printed_step(printed)
    if _add_console_counters(row, found.end()) and row.unit != "%":
        results.warn(_UNREAD_COUNTER, at)
    return row


def _add_console_counters(row: Row, start: int) -> bool:
    """Returns whether the text after them looks like one more counter.

    Counters are sorted by name, so one out of order belongs to the free-text label.
    """
    label = ""
    while (found := _CONSOLE_COUNTER.match(row.text, start)) and found[1] > label:
        label, printed, prefix, binary = found.groups()
        # Older versions count bytes in 1024s without saying so.
        base = 1024.0 if binary or label == "bytes_per_second" else 1000.0
        scale = base ** _POWERS[prefix]
        row.counters[label] = float(printed) * scale
        row.steps[label] = _sixth_digit(float(printed)) * scale
        start = found.end()
    following, is_assigned, _ = row.text[start + 1 :].partition("=")
    return bool(is_assigned and following > label)
