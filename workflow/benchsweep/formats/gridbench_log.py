"""A gridbench log as a whole: its headers, its rows, and what is damaged."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from benchsweep.formats.arrays import Ints, Mask
from benchsweep.formats.delimited import DELIMITERS, find_decimal, split_line
from benchsweep.formats.gridbench_rows import Row, Rows, read_row
from benchsweep.formats.reader import CUT_SHORT
from benchsweep.formats.results import Results
from benchsweep.formats.text import clean_utf8

# Below this, importing and starting Arrow costs more than it saves.
_BULK_BYTES = 1 << 16
_RUN = re.compile(r"run *\d+", re.IGNORECASE)
_COMMAND = re.compile(r'[ "$]*+(?:\S*gridbench\S*(?: |$)|[^,;\t]* --\w)')
_LIKE_A_ROW = re.compile(r'[,;\t][ "]*+(?:single|double|\d++[ "]*+[,;\t][ "]*+\d)', re.IGNORECASE)

#: For the line of each header, how many samples it announces.
Announced = dict[int, int | None]


@dataclass
class Gridbench:
    rows: Rows
    #: The first line of each header. Each opens the output of another process.
    headers: list[int]


def read_gridbench(data: bytes, results: Results) -> Gridbench:
    """Damaged rows go to `results.rejects`."""
    data = clean_utf8(data)
    runs: Announced = {}
    rows = Rows.join(_parts(data, runs, results))
    last_line = 0 if data.endswith(b"\n") else data.count(b"\n") + 1
    order = np.argsort(rows.line, kind="stable")
    short = _incomplete(rows, order, runs, last_line)
    _reject_short(rows.line[order[short]], data, results)
    if short.any() or (np.diff(order) < 0).any():
        rows = rows.take(order[~short])
    results.rejects.sort()
    if results.rejects and results.rejects[-1].line == last_line:
        results.warn(CUT_SHORT, last_line)
    return Gridbench(rows, list(runs))


def _cells(line: str) -> list[str]:
    cells = split_line(line, max(reversed(DELIMITERS), key=lambda mark: min(line.count(mark), 10)))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _parts(data: bytes, runs: Announced, results: Results) -> Iterator[Rows]:
    lines: list[tuple[int, str]] = []
    if len(data) > _BULK_BYTES:
        from benchsweep.formats.gridbench_bulk import read_regular

        yield from read_regular(data, lines)
    else:
        lines += enumerate(data.decode().split("\n"), 1)
    yield Rows.of(_read_lines(lines, runs, results))


def _read_lines(lines: list[tuple[int, str]], runs: Announced, results: Results) -> list[Row]:
    split = [(number, text, cells) for number, text in lines if (cells := _cells(text))]
    decimal = find_decimal(cell for *_, cells in split for cell in cells[2:])
    rows: list[Row] = []
    first_header = next((number for number, _, cells in split if _opens_header(cells)), 0)
    for at, (number, text, cells) in enumerate(split):
        if _opens_header(cells):
            runs[number] = None
        elif [cell.lower() for cell in cells[:5]] == ["", "", "x", "y", "z"]:
            runs[next(reversed(runs), number)] = sum(bool(_RUN.fullmatch(cell)) for cell in cells)
        else:
            after = split[at + 1 : at + 2]
            leads = any(line == number + 1 and _opens_header(row) for line, _, row in after)
            is_title = (number < first_header or leads) and not _LIKE_A_ROW.search(text)
            try:
                rows.append(read_row(number, cells, decimal))
            except ValueError as error:
                if not is_title and not _COMMAND.match(text):
                    results.reject(number, text, str(error))
    return rows


def _opens_header(cells: list[str]) -> bool:
    return [cell.lower() for cell in cells[:2]] == ["benchmark", "precision"]


def _incomplete(rows: Rows, order: Ints, runs: Announced, last_line: int) -> Mask:
    """Which rows, taken in `order`, are all numbers, but have lost or gained some."""
    counts = rows.samples.counts[order]
    announced = np.array([-1, *(-1 if count is None else count for count in runs.values())])
    expected = announced[np.searchsorted(list(runs), rows.line[order])]
    # A log without its header may follow one with, and then its rows agree with each other.
    lone = (counts != np.append(-1, counts[:-1])) & (counts != np.append(counts[1:], -1))
    incomplete = (expected >= 0) & (counts != expected) & lone
    last = rows.take(order[-1:])
    if len(last) and last.line[0] == last_line and not last.wrong[0]:
        # With no line end, the last number may have lost digits, which makes it too small.
        minimum, maximum = last.fixed[0, -2:]
        final = last.samples.values[-1] if counts[-1] else maximum
        fewer = len(rows) > 1 and expected[-1] < 0 and counts[-1] < counts[-2]
        incomplete[-1] |= fewer or final < minimum
    return incomplete


def _reject_short(numbers: Ints, data: bytes, results: Results) -> None:
    start, line = 0, 1
    for number in numbers.tolist():
        for _ in range(number - line):
            start = data.index(b"\n", start) + 1
        line = number
        text = data[start : start + 2000].partition(b"\n")[0].decode(errors="replace")
        results.reject(number, text, "its samples are not all there, or are too many")
