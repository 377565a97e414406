"""The cells of a CSV, TSV, Markdown, JSON or Parquet file, as named columns of text."""

import re
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from benchsweep.errors import UserError, suggest
from benchsweep.formats.block import as_text
from benchsweep.formats.parsing.delimited import (
    DELIMITERS,
    Row,
    find_delimiter,
    split_line,
    split_rows,
)
from benchsweep.formats.parsing.json_records import load_objects
from benchsweep.formats.parsing.quantities import MeasuredField, split_header
from benchsweep.formats.reader import Log
from benchsweep.formats.readers.table.text_columns import Column, column_of
from benchsweep.formats.results import Results
from benchsweep.formats.values import snake_case
from benchsweep.wording import scalar

MAX_COLUMNS = 1000
MAX_PARQUET_ROWS = 50_000_000
# Below this, starting Arrow's reader costs more than it saves.
_BULK_BYTES = 1 << 18
_TITLE_ROWS = 100
_JSON = re.compile(r'[\s\[]*+\{\s*+"')


@dataclass
class Cells:
    names: list[str]
    #: A column of text for each name.
    columns: list[pa.Array]
    line: NDArray[np.int64]
    header_line: int = 0
    #: The rows below the header that have another number of cells.
    misfits: list[Row] = field(default_factory=list)

    @property
    def is_binary(self) -> bool:
        """Numbers were stored as such, so their spelling says nothing of their precision."""
        return not self.header_line

    def keep(self, rows: NDArray[np.bool_]) -> None:
        if not rows.all():
            self.columns, self.line = [each.filter(rows) for each in self.columns], self.line[rows]

    def row(self, at: int) -> list[str]:
        return [column[at].as_py() for column in self.columns]

    def column(self, at: int) -> Column:
        return column_of(self.columns[at])

    def find(self, name: str, option: str) -> list[int]:
        """The columns that an option means by `name`."""
        if found := _named(name, self.names):
            return found
        raise _no_such_column(name, self.names, option)


def _named(name: str, names: list[str]) -> list[int]:
    for spelt in (str, snake_case):
        if found := [at for at, each in enumerate(names) if spelt(each) == spelt(name)]:
            return found
    quantities = (snake_case(split_header(each)[0]) for each in names)
    return [at for at, each in enumerate(quantities) if each and each == snake_case(name)]


def read_typed(log: Log, results: Results) -> Cells | None:
    """Of Parquet and JSON, whose columns have their names with them."""
    if log.data.startswith(b"PAR1"):
        return _read_parquet(log.data)
    return _read_json(log, results) if _JSON.match(log.head) else None


def read_cells(log: Log, measured: MeasuredField, results: Results) -> Cells:
    if typed := read_typed(log, results):
        return typed
    delimiter, (start, names) = _header(log, measured)
    _limit(len(names), MAX_COLUMNS, "columns")
    bulk = _bulk(log.text, start, delimiter, names) if len(log.data) > _BULK_BYTES else None
    if bulk is None:
        return _fitting(
            [row for row in split_rows(log.text, delimiter) if row[0] > start], names, start
        )
    rest = _fitting(bulk.misfits, names, start)
    if len(rest.line):
        line = np.concatenate([bulk.line, rest.line])
        order, pairs = np.argsort(line), zip(bulk.columns, rest.columns, strict=True)
        bulk.columns, bulk.line = (
            [pa.concat_arrays(pair).take(order) for pair in pairs],
            line[order],
        )
    bulk.misfits = rest.misfits
    bulk.keep(np.any([pc.not_equal(column, "") for column in bulk.columns], axis=0))
    return bulk


def _header(log: Log, measured: MeasuredField) -> tuple[str, Row]:
    """The delimiter, and the first row that names the measured column above a number."""
    likely = find_delimiter(log.head)
    for delimiter in dict.fromkeys(likely + DELIMITERS):
        early = list(islice(split_rows(log.head, delimiter), _TITLE_ROWS))
        named = [
            (at, found[0])
            for at, row in enumerate(early)
            if (found := _named(measured.name, row[1]))
        ]
        if named:
            heading = (early[at] for at, column in named if _heads(early[at : at + 2], column))
            widest = max((early[at] for at, _ in named), key=lambda row: sum(map(bool, row[1])))
            header = next(heading, widest)
            # In a single column, a comma can only be part of a number.
            return (delimiter if len(header[1]) > 1 else "\t"), header
    rows = islice(split_rows(log.head, likely), _TITLE_ROWS)
    names = max((cells for _, cells in rows), key=len, default=[])
    raise _no_such_column(measured.name, names[:50], measured.option)


def _heads(rows: list[Row], column: int) -> bool:
    header, below = rows[0][1], rows[-1][1]
    return len(header) == len(below) > 1 and below[column][:1].isdigit()


def _no_such_column(name: str, names: list[str], option: str) -> UserError:
    hint = suggest(name, {snake_case(each)[:40] for each in names} - {""})
    return UserError(f"there is no column '{name}' for `{option}`. {hint}", ("format", option))


def _limit(size: int, most: int, what: str) -> None:
    if size > most:
        raise UserError(f"it has {size:,} {what}, and a table may have {most:,}. Split it")


def _fitting(rows: list[Row], names: list[str], start: int) -> Cells:
    """Of the rows that have a cell for each named column. Empty cells at the end do not count."""
    width = len(names)
    named = max(at for at, name in enumerate(names) if name) + 1
    fitting, misfits = [], []
    for number, cells in rows:
        if len(cells) >= named and not any(cells[width:]):
            fitting.append((number, cells + [""] * (width - len(cells))))
        elif any(cells):
            misfits.append((number, cells))
    columns = [pa.array([cells[at] for _, cells in fitting], pa.string()) for at in range(width)]
    line = np.array([number for number, _ in fitting], np.int64)
    return Cells(names, columns, line, start, misfits)


def _bulk(text: str, start: int, delimiter: str, names: list[str]) -> Cells | None:
    """None where quoting is so irregular that Arrow's rows would not be the file's lines."""
    if delimiter == "|" or f'{delimiter} "' in text:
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
    columns = [pc.utf8_trim_whitespace(column).combine_chunks() for column in table.columns]
    return Cells(names, columns, line, start, others)


def _read_json(log: Log, results: Results) -> Cells:
    """Each object is a row, or holds a list of rows that share its other members."""
    rows = []
    for record in load_objects(log, results):
        shared = record.fields
        lists = (k for k, v in shared.items() if isinstance(v, list) and {*map(type, v)} == {dict})
        rows += [(record.line, shared | row) for row in shared.pop(next(lists, ""), [{}])]
    names = list(dict.fromkeys(name for _, row in rows for name in row))
    _limit(len(names), MAX_COLUMNS, "columns")
    cells = ([as_text(row.get(name)) or "" for _, row in rows] for name in names)
    columns = [pa.array(each, pa.string()) for each in cells]
    return Cells(names, columns, np.array([line for line, _ in rows], np.int64))


def _read_parquet(data: bytes) -> Cells:
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        _limit(file.metadata.num_columns, MAX_COLUMNS, "columns")
        _limit(file.metadata.num_rows, MAX_PARQUET_ROWS, "rows")
        table = file.read()
        columns = [_text_column(column.combine_chunks()) for column in table.columns]
    except (pa.ArrowException, OSError, ValueError) as error:
        raise UserError(f"this Parquet file is damaged ({error}). Write it again") from None
    return Cells(table.column_names, columns, np.arange(1, len(table) + 1))


def _text_column(column: pa.Array) -> pa.Array:
    if pa.types.is_null(column.type) or pa.types.is_nested(column.type):
        texts = ["" if value is None else str(value) for value in column.to_pylist()]
        return pa.array(texts, pa.string())
    encoded = column.dictionary_encode()
    texts = [scalar(value) for value in encoded.dictionary.to_pylist()]
    return pa.array(texts, pa.string()).take(encoded.indices).fill_null("")
