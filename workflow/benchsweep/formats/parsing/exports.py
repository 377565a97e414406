"""A tool's CSV export: known columns under a header, which other text may precede."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from benchsweep.errors import UserError
from benchsweep.formats.parsing.delimited import Rows, read_rows
from benchsweep.formats.reader import CUT_SHORT, UNENDED, Log
from benchsweep.formats.results import Results
from benchsweep.formats.values import snake_case


class CsvRow(NamedTuple):
    cells: dict[str, str]
    line: int
    text: str
    #: Counts the headers, since exports get concatenated.
    export: int
    table: Rows

    def number(self, column: str) -> float:
        """Raises ValueError with the reason."""
        try:
            return self.table.number(self.cells[column])
        except ValueError as error:
            raise ValueError(f"in {column}, {error}") from None


def find_header(text: str, columns: Sequence[str]) -> int | None:
    """Where the first line starts that names all of `columns`, in any order."""
    cells = (
        rf'(?=.*?(?<![^\n,;\t]) *+"?{name.replace("_", "[ _]")}"? *+(?![^\n,;\t]))'
        for name in columns
    )
    found = re.search("^" + "".join(cells), text, re.IGNORECASE | re.MULTILINE)
    return found.start() if found else None


def each_row(
    log: Log,
    results: Results,
    columns: Sequence[str],
    read: Callable[[CsvRow], None],
    may_end_at: str | None = None,
) -> None:
    """Calls `read` for each row, and rejects those for which it raises ValueError.

    A row has a cell for every column, or for those up to `may_end_at`.
    """
    start = find_header(log.text, columns)
    if start is None:
        raise UserError(f"it has no header line with the columns {', '.join(columns)}")
    # The text above the header must have no say in the delimiter or the decimal mark.
    text = "\n" * log.text.count("\n", 0, start) + log.text[start:]
    table, lines = read_rows(text), text.split("\n")
    header: list[str] = []
    export = 0
    for line, cells in table.rows:
        if columns[0] in map(str.lower, cells) and set(columns) <= set(map(snake_case, cells)):
            header, export = _column_names(cells), export + 1
            continue
        raw, is_last = lines[line - 1], line == len(lines)
        try:
            if _fits(cells, header, may_end_at):
                read(CsvRow(dict(zip(header, cells, strict=False)), line, raw, export, table))
                if is_last and cells[-1] and log.unended_line:
                    results.warn(UNENDED, line)
            elif is_last or _is_like_a_row(raw, cells):
                raise ValueError(f"it has {len(cells)} cells, and the header has {len(header)}")
        except ValueError as error:
            results.reject(line, raw, str(error))
            if is_last:
                results.warn(CUT_SHORT, line)


def _column_names(cells: list[str]) -> list[str]:
    """Without the empty columns that a spreadsheet may add at the end."""
    named = max(at for at, cell in enumerate(cells) if cell)
    return [snake_case(cell) for cell in cells[: named + 1]]


def _fits(cells: list[str], header: list[str], may_end_at: str | None) -> bool:
    if len(cells) < len(header):
        return may_end_at in header[: len(cells)] and not any(cells[header.index(may_end_at) + 1 :])
    return not any(cells[len(header) :])


def _is_like_a_row(raw: str, cells: list[str]) -> bool:
    """Unlike a stray message, such as `Load Average: 1.5, 0.8, 0.3`."""
    has_number = any(cell[:1].isdigit() for cell in cells[1:])
    return raw.startswith('"') or len(cells) > 3 or (has_number and ": " not in cells[0])
