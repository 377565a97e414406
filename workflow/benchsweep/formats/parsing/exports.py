"""A tool's CSV export: known columns under a header, which other text may precede."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from benchsweep.errors import UserError
from benchsweep.formats.parsing.delimited import find_decimal, plain_number, split_rows
from benchsweep.formats.parsing.quantities import split_cell
from benchsweep.formats.reader import CUT_SHORT, UNENDED, Log
from benchsweep.formats.results import Results
from benchsweep.formats.values import snake_case

_DELIMITERS = ",;\t|"
_UNIT_IN_BRACKETS = r" \[[^\]\n]{1,9}\]"


class Export(NamedTuple):
    #: A regular expression for each that its header must have, with `_` for a space too.
    columns: Sequence[str]
    #: A regular expression for the columns of numbers. Text has no say in the decimal mark.
    numbers: str
    #: The mark where the numbers do not show it. A spreadsheet may have changed the tool's.
    decimal: str | None = None
    #: A row has a cell for every column, or for those up to this one.
    may_end_at: str | None = None

    def find(self, text: str) -> re.Match[str] | None:
        """The first header."""
        return _header_line(tuple(self.columns)).search(text)


class CsvRow(NamedTuple):
    #: By the columns' names in lower_snake_case.
    cells: dict[str, str]
    #: Each column's name as the header spells it.
    labels: dict[str, str]
    line: int
    text: str
    #: Counts the headers, since exports get concatenated.
    export: int
    decimal: str | None

    def plain(self, column: str) -> str:
        """A number, without its unit, as `float` reads it. Raises ValueError with the reason."""
        try:
            return plain_number(split_cell(self.cells.get(column, ""))[0], self.decimal)
        except ValueError as error:
            raise ValueError(f"in {column}, {error}") from None

    def number(self, column: str) -> float:
        return float(self.plain(column))


@cache
def _header_line(columns: tuple[str, ...]) -> re.Pattern[str]:
    edge = rf"[^\n{_DELIMITERS}]"
    names = (name.replace("_", "[ _]") + f"(?:{_UNIT_IN_BRACKETS})?" for name in columns)
    gap = '[ \N{NO-BREAK SPACE}"]*+'
    cells = (rf"(?=.*?(?<!{edge}){gap}{name}{gap}(?!{edge}))" for name in names)
    return re.compile(f"^{''.join(cells)}.*", re.IGNORECASE | re.MULTILINE)


def each_row(log: Log, results: Results, export: Export, read: Callable[[CsvRow], None]) -> None:
    """Calls `read` for each row, and rejects those for which it raises ValueError."""
    rows = _rows(log, export)
    is_numeric = cache(re.compile(export.numbers).fullmatch)
    shown = find_decimal(
        split_cell(cell)[0]
        for row, cells in rows
        if _fits(cells, list(row.labels), export.may_end_at)
        for column, cell in row.cells.items()
        if is_numeric(column)
    )
    last = log.text.count("\n") + 1
    for row, cells in rows:
        try:
            if _fits(cells, list(row.labels), export.may_end_at):
                read(row._replace(decimal=shown or export.decimal))
                if row.line == last and cells[-1] and log.unended_line:
                    results.warn(UNENDED, row.line)
            elif row.line == last or _is_like_a_row(row.text, cells):
                raise ValueError(f"it has {len(cells)} cells, and the header has {len(row.labels)}")
        except ValueError as error:
            results.reject(row.line, row.text, str(error))
            if row.line == last:
                results.warn(CUT_SHORT, row.line)


def _rows(log: Log, export: Export) -> list[tuple[CsvRow, list[str]]]:
    needed = list(filter(str.isidentifier, export.columns))
    if not (found := export.find(log.text)):
        raise UserError(f"it has no header line with the columns {', '.join(needed)}")
    delimiter = max(_DELIMITERS, key=found[0].count)
    text = "\n" * log.text.count("\n", 0, found.start()) + log.text[found.start() :]
    lines, rows = text.split("\n"), []
    labels: dict[str, str] = {}
    count = 0
    for line, cells in split_rows(text, delimiter):
        raw = lines[line - 1]
        if export.find(raw) and (named := _labels(cells)).keys() >= set(needed):
            labels, count = named, count + 1
        elif labels:
            row = CsvRow(dict(zip(labels, cells, strict=False)), labels, line, raw, count, None)
            rows.append((row, cells))
    return rows


def _labels(cells: list[str]) -> dict[str, str]:
    """Without the empty columns that a spreadsheet may add at the end."""
    labels = {}
    for at, label in enumerate(cells[: max(at for at, cell in enumerate(cells) if cell) + 1]):
        column = snake_case(re.sub(f"{_UNIT_IN_BRACKETS}$", "", label))
        labels[f"{column}_{at}" if column in labels else column] = label
    return labels


def _fits(cells: list[str], header: list[str], may_end_at: str | None) -> bool:
    if len(cells) < len(header):
        return may_end_at in header[: len(cells)] and not any(cells[header.index(may_end_at) + 1 :])
    return not any(cells[len(header) :])


def _is_like_a_row(raw: str, cells: list[str]) -> bool:
    """Unlike a stray message, such as `Load Average: 1.5, 0.8, 0.3`."""
    has_number = any(cell[:1].isdigit() for cell in cells[1:])
    return raw.startswith('"') or len(cells) > 3 or (has_number and ": " not in cells[0])
