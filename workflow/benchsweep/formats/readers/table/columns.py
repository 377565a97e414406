"""The cells of a CSV, TSV or Parquet file, as named columns of text."""

import re
from dataclasses import dataclass
from itertools import islice

import numpy as np

from benchsweep.errors import UserError, suggest
from benchsweep.formats.arrays import Coded, Ints, Mask
from benchsweep.formats.parsing.delimited import (
    DELIMITERS,
    Row,
    find_delimiter,
    split_line,
    split_rows,
)
from benchsweep.formats.reader import CUT_SHORT, Log
from benchsweep.formats.results import Results
from benchsweep.formats.values import snake_case
from benchsweep.wording import count, scalar

MAX_COLUMNS = 1000
MAX_PARQUET_ROWS = 50_000_000
# Below this, importing and starting Arrow costs more than it saves.
_BULK_BYTES = 1 << 18
_TITLE_ROWS = 100
_NUMERIC = re.compile(r"[-+]?[0-9][-+0-9.,eE ]*")


@dataclass
class Cells:
    names: list[str]
    columns: list[Coded]
    line: Ints
    #: Numbers were stored as such, so their spelling says nothing of their precision.
    is_binary: bool = False

    def take(self, rows: Ints | Mask) -> "Cells":
        columns = [column.take(rows) for column in self.columns]
        return Cells(self.names, columns, self.line[rows], self.is_binary)

    def merged(self, other: "Cells") -> "Cells":
        columns = [Coded.join(pair) for pair in zip(self.columns, other.columns, strict=True)]
        line = np.concatenate([self.line, other.line])
        return Cells(self.names, columns, line).take(np.argsort(line))


def read_cells(log: Log, results: Results) -> Cells:
    if log.data.startswith(b"PAR1"):
        return _parquet(log.data)
    delimiter, (start, names) = _header(log)
    _limit(len(names), MAX_COLUMNS, "columns")
    bulk = _bulk(log.text, start, delimiter, names) if len(log.data) > _BULK_BYTES else None
    if bulk:
        cells, rows = bulk
        rest = _fitting(rows, names, log, results)
        cells = cells.merged(rest) if len(rest.line) else cells
    else:
        rows = [row for row in split_rows(log.text, delimiter) if row[0] > start]
        cells = _fitting(rows, names, log, results)
    pairs = list(zip(cells.columns, names, strict=True))
    blank = np.all([column.equals("") for column, _ in pairs], axis=0)
    header = np.all([column.equals(name) for column, name in pairs], axis=0)
    cells = cells.take(~blank & ~header)
    if _starts_with_units(cells):
        text = ",".join(column[0] for column in cells.columns)
        results.reject(int(cells.line[0]), text, "it looks like a second header, of units")
        cells = cells.take(np.arange(1, len(cells.line)))
    cells.columns = [column.used() for column in cells.columns]
    return cells


def _starts_with_units(cells: Cells) -> bool:
    """The first row has no number where the next has several. One alone could be a failure."""
    if len(cells.line) < 2:
        return False
    pairs = [(column[0], column[1]) for column in cells.columns]
    above = [first for first, second in pairs if _NUMERIC.fullmatch(second)]
    return sum(map(bool, above)) > 1 and not any(map(_NUMERIC.fullmatch, above))


def _header(log: Log) -> tuple[str, Row]:
    """The delimiter and the widest early row that names the measured column."""
    wanted, likely = snake_case(log.options["value"]), find_delimiter(log.head)
    for delimiter in dict.fromkeys(likely + DELIMITERS):
        rows = islice(split_rows(log.head, delimiter), _TITLE_ROWS)
        if named := [row for row in rows if wanted in map(snake_case, row[1])]:
            header = max(named, key=lambda row: sum(map(bool, row[1])))
            # In a single column, a comma can only be part of a number.
            return (delimiter if len(header[1]) > 1 else "\t"), header
    rows = islice(split_rows(log.head, likely), _TITLE_ROWS)
    widest = max((cells for _, cells in rows), key=len, default=[])
    raise no_such_column(log.options["value"], widest[:50], "value")


def no_such_column(name: str, names: list[str], option: str) -> UserError:
    hint = suggest(name, {snake_case(each)[:40] for each in names} - {""})
    return UserError(f"there is no column '{name}' for `{option}`. {hint}", ("format", option))


def _limit(size: int, most: int, what: str) -> None:
    if size > most:
        raise UserError(f"it has {size:,} {what}, and a table may have {most:,}. Split it")


def _fitting(rows: list[Row], names: list[str], log: Log, results: Results) -> Cells:
    """The rows that have a cell for each named column. Empty cells at the end do not count."""
    width = len(names)
    named = max(at for at, name in enumerate(names) if name) + 1
    fitting, lines = [], None
    for number, cells in rows:
        if len(cells) >= named and not any(cells[width:]):
            fitting.append((number, cells + [""] * (width - len(cells))))
        elif any(cells):
            lines = lines or log.text.split("\n")
            reason = f"it has {count(len(cells), 'cell')}, and the header has {named}"
            results.reject(number, lines[number - 1], reason)
            if number == len(lines):
                results.warn(CUT_SHORT, number)
    columns = [Coded.of([cells[at] for _, cells in fitting]) for at in range(width)]
    return Cells(names, columns, np.array([number for number, _ in fitting], np.int64))


def _bulk(
    text: str, start: int, delimiter: str, names: list[str]
) -> tuple[Cells, list[Row]] | None:
    """The rows after line `start` that Arrow can split, and the others.

    None where quoting is so irregular that Arrow's rows would not be the file's lines.
    """
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.csv

    from benchsweep.formats.arrow import to_coded

    if f'{delimiter} "' in text:
        return None
    others: list[Row] = []

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        others.append((row.number, split_line(row.text, delimiter)))
        return "skip"

    keys = [str(at) for at in range(len(names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text.encode()),
            # Only a single thread knows the numbers of the rows that it sets aside.
            pyarrow.csv.ReadOptions(use_threads=False, skip_rows=start, column_names=keys),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(keys, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    last = text.count("\n") + (not text.endswith("\n"))
    line = np.setdiff1d(np.arange(start + 1, last + 1), [number for number, _ in others], True)
    if len(line) != len(table):
        return None
    columns = [to_coded(pc.utf8_trim_whitespace(column)) for column in table.columns]
    return Cells(names, columns, line), others


def _parquet(data: bytes) -> Cells:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from benchsweep.formats.arrow import to_coded

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        _limit(file.metadata.num_columns, MAX_COLUMNS, "columns")
        _limit(file.metadata.num_rows, MAX_PARQUET_ROWS, "rows")
        table = file.read()
        columns = [to_coded(column) for column in table.columns]
    except (pa.ArrowException, OSError, ValueError) as error:
        raise UserError(f"this Parquet file is damaged ({error}). Write it again") from None
    columns = [each.map(lambda value: "" if value is None else scalar(value)) for each in columns]
    return Cells(table.column_names, columns, np.arange(1, len(table) + 1), is_binary=True)
