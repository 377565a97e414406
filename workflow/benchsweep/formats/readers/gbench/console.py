"""The rows of Google Benchmark's console output."""

import re

from benchsweep.formats.reader import CUT_SHORT, UNENDED, Log
from benchsweep.formats.readers.gbench.rows import Row, sixth_digit
from benchsweep.formats.results import Results, Status
from benchsweep.formats.values import printed_step

HEADER = re.compile(r"^[ \t]*+Benchmark\s++Time\s++CPU\s++Iterations(.*)", re.I | re.M)

_NUMBER = r"(-?(?:[0-9]++(?:\.[0-9]*+)?(?:e[-+][0-9]{1,3})?|nan|inf))"
_TIMES = re.compile(rf" {_NUMBER} ([num]?s|%) {_NUMBER} \2 ([0-9]++)(?!\S)")
_FAILURE = re.compile(r" (ERROR OCCURRED|SKIPPED): '?(.*?)'?$")
# A rate ends in `/s`, and an inverted rate in `s`.
_AMOUNT = rf"{_NUMBER}(?:\(ind\))?([kKMGTPEZYmunpfazy]?)(i?)(/s|s|)(?!\S)"
_COUNTER = re.compile(rf" ([^=]{{1,100}}+)={_AMOUNT}")
_CELL = re.compile(f" {_AMOUNT}")
_POWERS = {prefix: at - 8 for at, prefix in enumerate("yzafpnum KMGTPEZY")} | {"": 0, "k": 1}
_UNITS = {"/s": "1/s", "s": "s", "": ""}
_FIT = re.compile(r"_(?:BigO|RMS) ")
_LIKE_RESULT = re.compile(r" [num]?s \S++ [num]?s\b|[0-9] [num]?s [0-9]++(?!\S)|^BM_\S++ -?[0-9]")
_UNREAD_COUNTER = (
    "Text after a result looks like a counter, but holds no plain number, so the rest of its line "
    "is not read. For exact counters, use --benchmark_out=FILE."
)


def from_console(log: Log, results: Results) -> list[Row]:
    rows: list[Row] = []
    lines = log.text.split("\n")
    launch, header, columns, executable = 0, None, "", None
    #: A launch's first benchmark, and whether the line before was a header.
    opener, is_below_header = None, False
    for at, raw in enumerate(lines, 1):
        line = " ".join(raw.split())
        found = HEADER.match(raw)
        # One process repeats its header only when its table of counters changes.
        if line.startswith("Run on (") or (found and line == header):
            launch, opener = launch + 1, None
        if found:
            header, is_below_header = line, True
            columns = "" if "UserCounters..." in line else found[1].rstrip()
        elif line.startswith("Running ") and "".join(lines[at : at + 1]).startswith("Run on ("):
            executable = line.removeprefix("Running ")
        elif row := _row(line, at, columns, results):
            launch += is_below_header and row.name == opener
            row.launch, row.executable = launch, executable
            opener, is_below_header = opener or row.name, False
            rows.append(row)
            if at == len(lines) == log.unended_line and ("=" in line or columns):
                results.warn(UNENDED, at)
        elif _FIT.search(line):
            continue
        elif at == len(lines) and rows and line:
            results.reject(at, raw, "the log ends inside this result")
            results.warn(CUT_SHORT, at)
        elif _LIKE_RESULT.search(line):
            results.reject(at, raw, "expected: name, time, unit, CPU time, unit, iterations")
    return rows


def _row(line: str, at: int, columns: str, results: Results) -> Row | None:
    failure, found = _FAILURE.search(line), _TIMES.search(line)
    if failure and not (found and found.start() < failure.start()):
        status: Status = "skipped" if failure[1] == "SKIPPED" else "failed"
        return Row(line[: failure.start()], at, line, status=status, message=failure[2])
    if not found:
        return None
    row = Row(line[: found.start()], at, line, iterations=found[4], unit=found[2])
    for metric, printed in (("time", found[1]), ("cpu_time", found[3])):
        row.times[metric], row.steps[metric] = float(printed), printed_step(printed)
    is_whole = _add_cells(row, found.end(), columns) if columns else _add_named(row, found.end())
    if not is_whole and row.unit != "%":
        results.warn(_UNREAD_COUNTER, at)
    return row


def _add_named(row: Row, start: int) -> bool:
    """Returns False if the text after the counters looks like one more.

    Counters are sorted by name, so one out of order belongs to the free-text label.
    """
    label = ""
    while (found := _COUNTER.match(row.text, start)) and found[1] > label:
        label, start = found[1], found.end()
        _add_counter(row, *found.groups())
    following, is_assigned, _ = row.text[start + 1 :].partition("=")
    return not (is_assigned and following > label)


def _add_cells(row: Row, start: int, columns: str) -> bool:
    """For --benchmark_counters_tabular. Returns whether each column had its number."""
    cells = []
    while found := _CELL.match(row.text, start):
        cells.append(found.groups())
        start = found.end()
    # A name may hold spaces. Each is padded to ten characters, after one space.
    for labels in (columns.split(), re.findall(r" (.{9}\S+)", columns)):
        if 0 < len(labels) <= len(cells):
            for label, cell in zip(labels, cells, strict=False):
                _add_counter(row, label.strip(), *cell)
            return True
    return False


def _add_counter(row: Row, label: str, *amount: str) -> None:
    printed, prefix, binary, ending = amount
    # Older versions count bytes in 1024s without saying so.
    scale = (1024.0 if binary or label == "bytes_per_second" else 1000.0) ** _POWERS[prefix]
    row.counters[label], row.counter_units[label] = float(printed) * scale, _UNITS[ending]
    row.steps[label] = sixth_digit(float(printed)) * scale
