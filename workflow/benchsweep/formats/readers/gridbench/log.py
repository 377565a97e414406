"""A gridbench log as a whole: its headers, its rows, and what is damaged."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from benchsweep.formats.parsing.delimited import DELIMITERS, find_decimal, split_line
from benchsweep.formats.reader import CUT_SHORT, Log
from benchsweep.formats.readers.gridbench.rows import REGULAR, as_text, respelt, table_of
from benchsweep.formats.results import Results
from benchsweep.text import plain, plain_line_ends

# A large log is worked on in pieces of this many characters, so that it is never copied whole.
_PIECE = 1 << 20
_MAX_THREADS = 8
_RUN = re.compile(r"run *\d+", re.IGNORECASE)
_COMMAND = re.compile(r'[ "$]*+(?:\S*gridbench|[^,;\t]* --\w)')
_LIKE_A_ROW = re.compile(r'[,;\t][ "]*+(?:single|double|\d++[ "]*+[,;\t][ "]*+\d)', re.IGNORECASE)
_UNKNOWN = -1
_INCOMPLETE = "it has another number of samples than the rows around it, or is cut"


class GridbenchLog:
    """Reads `log` at once. Damaged rows go to `results.rejects`."""

    def __init__(self, log: Log, results: Results) -> None:
        self._results = results
        #: For each header's first line, how many samples it announces. Each opens a process.
        self.headers: dict[int, int] = {}
        #: The number of the line after the last line end, which is empty in a whole log.
        self._unended = 1
        self.rows, others = self._read_pieces(log)
        if len(irregular := self._read_irregular(others)):
            self.rows = pa.concat_tables([self.rows, irregular]).sort_by("line")
        if (incomplete := self._incomplete()).any():
            for row in self.rows.filter(incomplete).to_pylist():
                results.reject(row["line"], as_text(row), _INCOMPLETE)
            self.rows = self.rows.filter(~incomplete)
        results.rejects.sort()
        if results.rejects and results.rejects[-1].line == self._unended:
            results.warn(CUT_SHORT, self._unended)

    def _read_pieces(self, log: Log) -> tuple[pa.Table, list[tuple[int, str]]]:
        """The regular rows, and the other lines."""
        tables, others = [], []
        with ThreadPoolExecutor(min(pa.cpu_count(), _MAX_THREADS)) as pool:
            pieces = pool.map(partial(_read_regular, log.decoded), _pieces(log.decoded))
            for table, lines, line_ends in pieces:
                before = self._unended - 1
                tables.append(table.set_column(0, "line", pc.add(table["line"], before)))
                others += [(number + before, plain(text)) for number, text in lines]
                self._unended += line_ends
        log.release_text()
        return pa.concat_tables(tables), others

    def _read_irregular(self, lines: list[tuple[int, str]]) -> pa.Table:
        split = [(number, text, cells) for number, text in lines if (cells := _cells(text))]
        decimal = find_decimal(
            cell for _, text, cells in split if _LIKE_A_ROW.search(text) for cell in cells[2:]
        )
        self.headers = {number: _UNKNOWN for number, _, cells in split if _opens_header(cells)}
        first_header = min(self.headers, default=0)
        rows = {}
        for number, text, cells in split:
            if [cell.lower() for cell in cells[:5]] == ["", "", "x", "y", "z"]:
                opened = number - 1 if number - 1 in self.headers else number
                self.headers[opened] = sum(bool(_RUN.fullmatch(cell)) for cell in cells)
            elif number not in self.headers:
                try:
                    rows[number] = respelt(cells, decimal)
                except ValueError as error:
                    is_title = number < first_header or number + 1 in self.headers
                    if _LIKE_A_ROW.search(text) or not (is_title or _COMMAND.match(text)):
                        self._results.reject(number, text, str(error))
        self.headers = dict(sorted(self.headers.items()))
        cells = pa.array(list(rows.values()), pa.list_(pa.string()))
        return table_of(cells, pa.array(list(rows), pa.int64()))

    def _incomplete(self) -> NDArray[np.bool_]:
        """Which rows are all numbers, but have lost or gained some."""
        counts = pc.list_value_length(self.rows["samples"]).to_numpy()
        announced = np.array([_UNKNOWN, *self.headers.values()])
        expected = announced[np.searchsorted(list(self.headers), self.rows["line"])]
        # A log without its header may follow one with, and then its rows agree with each other.
        lone = (np.diff(counts, prepend=-1) != 0) & (np.diff(counts, append=-1) != 0)
        incomplete: NDArray[np.bool_] = (expected != _UNKNOWN) & (counts != expected) & lone
        for last in self.rows[-1:].to_pylist():
            if last["line"] == self._unended and not last["wrong"]:
                # With no line end, the last number may have lost digits, which makes it too small.
                final = last["samples"][-1] if counts[-1] else last["max"]
                fewer = len(counts) > 1 and expected[-1] == _UNKNOWN and counts[-1] < counts[-2]
                incomplete[-1] |= fewer or final < last["min"]
        return incomplete


def _read_regular(text: str, piece: slice) -> tuple[pa.Table, list[tuple[int, str]], int]:
    """The regular rows, the other lines, and the number of line ends."""
    lines = pa.array(plain_line_ends(text[piece]).split("\n"))
    numbers = pa.array(np.arange(1, len(lines) + 1))
    regular = pc.match_substring_regex(lines, REGULAR)
    others = (each.filter(pc.invert(regular)).to_pylist() for each in (numbers, lines))
    rows = table_of(pc.split_pattern(lines.filter(regular), ","), numbers.filter(regular))
    return rows, list(zip(*others, strict=True)), len(lines) - 1


def _pieces(text: str) -> Iterator[slice]:
    """Runs of whole lines; at least one."""
    start = 0
    while end := text.find("\n", start + _PIECE) + 1:
        yield slice(start, end)
        start = end
    yield slice(start, None)


def _cells(line: str) -> list[str]:
    cells = split_line(line, max(reversed(DELIMITERS), key=lambda mark: min(line.count(mark), 10)))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _opens_header(cells: list[str]) -> bool:
    return [cell.lower() for cell in cells[:2]] == ["benchmark", "precision"]
