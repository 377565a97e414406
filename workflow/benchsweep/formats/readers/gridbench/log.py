"""A gridbench log as a whole: its headers, its rows, and what is damaged."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from benchsweep.formats.arrays import Ints, Mask
from benchsweep.formats.parsing.delimited import DELIMITERS, find_decimal, split_line
from benchsweep.formats.reader import CUT_SHORT
from benchsweep.formats.readers.gridbench.rows import Piece, Row, Rows, read_row
from benchsweep.formats.results import Results
from benchsweep.text import clean_utf8, decode, pieces

# Below this, importing and starting Arrow costs more than it saves.
_BULK_BYTES = 1 << 16
_RUN = re.compile(r"run *\d+", re.IGNORECASE)
_COMMAND = re.compile(r'[ "$]*+(?:\S*gridbench|[^,;\t]* --\w)')
_LIKE_A_ROW = re.compile(r'[,;\t][ "]*+(?:single|double|\d++[ "]*+[,;\t][ "]*+\d)', re.IGNORECASE)
_UNKNOWN = -1


class GridbenchLog:
    """Reads `data` at once. Damaged rows go to `results.rejects`."""

    def __init__(self, data: bytes, results: Results) -> None:
        self._data, self._results = data, results
        #: For each header's first line, how many samples it announces. Each opens a process.
        self.headers: dict[int, int] = {}
        #: The number of the line after the last line end, which is empty in a whole log.
        self._unended = 1
        self.rows = Rows.join(self._parts())

        order = np.argsort(self.rows.line, kind="stable")
        incomplete = self._incomplete(order)
        self._reject_incomplete(self.rows.line[order[incomplete]])
        if incomplete.any() or (np.diff(order) < 0).any():
            self.rows = self.rows.take(order[~incomplete])
        results.rejects.sort()
        if results.rejects and results.rejects[-1].line == self._unended:
            results.warn(CUT_SHORT, self._unended)

    def _pieces(self) -> Iterable[Piece]:
        if len(self._data) > _BULK_BYTES:
            from benchsweep.formats.readers.gridbench.bulk import read_regular

            return read_regular(self._data)
        lines = decode(self._data).split("\n")
        return [Piece(Rows.of([]), list(enumerate(lines, 1)), len(lines) - 1)]

    def _parts(self) -> Iterator[Rows]:
        others = []
        for piece in self._pieces():
            before = self._unended - 1
            self._unended += piece.line_ends
            others += [(number + before, text) for number, text in piece.others]
            piece.rows.line += before
            yield piece.rows
        yield Rows.of(list(self._read_carefully(others)))

    def _read_carefully(self, lines: list[tuple[int, str]]) -> Iterator[Row]:
        split = [(number, text, cells) for number, text in lines if (cells := _cells(text))]
        decimal = find_decimal(cell for *_, cells in split for cell in cells[2:])
        self.headers = {number: _UNKNOWN for number, _, cells in split if _opens_header(cells)}
        first_header = min(self.headers, default=0)
        for number, text, cells in split:
            if [cell.lower() for cell in cells[:5]] == ["", "", "x", "y", "z"]:
                opened = number - 1 if number - 1 in self.headers else number
                self.headers[opened] = sum(bool(_RUN.fullmatch(cell)) for cell in cells)
            elif number not in self.headers:
                try:
                    yield read_row(number, cells, decimal)
                except ValueError as error:
                    is_title = number < first_header or number + 1 in self.headers
                    if _LIKE_A_ROW.search(text) or not (is_title or _COMMAND.match(text)):
                        self._results.reject(number, text, str(error))
        self.headers = dict(sorted(self.headers.items()))

    def _incomplete(self, order: Ints) -> Mask:
        """Which rows, taken in `order`, are all numbers, but have lost or gained some."""
        counts = self.rows.samples.counts[order]
        announced = np.array([_UNKNOWN, *self.headers.values()])
        expected = announced[np.searchsorted(list(self.headers), self.rows.line[order])]
        # A log without its header may follow one with, and then its rows agree with each other.
        lone = (np.diff(counts, prepend=-1) != 0) & (np.diff(counts, append=-1) != 0)
        incomplete = (expected != _UNKNOWN) & (counts != expected) & lone
        last = self.rows.take(order[-1:])
        if len(last) and last.line[0] == self._unended and not last.wrong[0]:
            # With no line end, the last number may have lost digits, which makes it too small.
            minimum, maximum = last.fixed[0, -2:]
            final = last.samples.values[-1] if counts[-1] else maximum
            fewer = len(counts) > 1 and expected[-1] == _UNKNOWN and counts[-1] < counts[-2]
            incomplete[-1] |= fewer or final < minimum
        return incomplete

    def _reject_incomplete(self, numbers: Ints) -> None:
        first = 1
        for piece in map(clean_utf8, pieces(self._data) if len(numbers) else ()):
            ends = np.flatnonzero(np.frombuffer(piece, np.uint8) == ord("\n"))
            following = first + len(ends)
            here = numbers[(numbers >= first) & (numbers < following + (piece[-1:] != b"\n"))]
            bounds = np.concatenate([[-1], ends, [len(piece)]])
            for number in here.tolist():
                reason = "it has another number of samples than the rows around it, or is cut"
                line = piece[bounds[number - first] + 1 : bounds[number - first + 1]]
                self._results.reject(number, line.decode(), reason)
            first = following


def _cells(line: str) -> list[str]:
    cells = split_line(line, max(reversed(DELIMITERS), key=lambda mark: min(line.count(mark), 10)))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _opens_header(cells: list[str]) -> bool:
    return [cell.lower() for cell in cells[:2]] == ["benchmark", "precision"]
