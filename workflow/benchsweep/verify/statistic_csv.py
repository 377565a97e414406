"""MindSpore's statistic.csv: every variant is read, and the current one is written."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchsweep.errors import UserError
from benchsweep.tables.csvfile import csv_cell
from benchsweep.text import decode_file, plain
from benchsweep.verify.statistics import COLUMNS, REAL, Statistics

FIXED_COLUMNS = (
    *("Op Type", "Op Name", "Task ID", "Stream ID", "Timestamp"),
    *("IO", "Slot", "Data Size", "Data Type", "Shape"),
)
_STATISTIC_OF = {column.lower(): name for name, column in COLUMNS.items()} | {"l2 value": "l2norm"}
_WORDS = {"true": "1", "false": "0", "-nan(ind)": "nan"}
#: What MindSpore prints as the maximum of a tensor that it could not summarise.
_FILLER_MAX = -1.79769e308
#: MindSpore prints this many significant digits, and drops zeros at the end.
_MIN_DIGITS = 6


@dataclass(kw_only=True)
class StatisticRow:
    """The fields are in the order of the columns."""

    op_type: str
    op_name: str
    task_id: int = 0
    stream_id: int = 0
    timestamp: int = 0
    io: str = "output"
    slot: int = 0
    data_size: int
    data_type: str
    shape: tuple[int, ...]
    statistics: Statistics


@dataclass
class StatisticsFile:
    #: The statistics that it has columns for, in their order.
    names: list[str]
    rows: list[StatisticRow]
    #: The significant digits that its real numbers were printed with.
    digits: int


def read_statistics(path: Path) -> StatisticsFile:
    """Errors name the line, and leave naming the file to the caller."""
    if not path.is_file():
        raise UserError("it is not a file" if path.exists() else "there is no such file")
    text = plain(decode_file(path.read_bytes()))
    reader = csv.reader(io.StringIO(text), skipinitialspace=True, strict=True)
    lines = ([cell.strip() for cell in line] for line in reader if any(line))
    try:
        header = next(lines, [])
        columns = _statistic_columns(header)
        table = StatisticsFile(list(columns), [], _MIN_DIGITS)
        for cells in lines:
            # Files get concatenated, and then the header comes again.
            if cells != header:
                table.rows.append(_row(cells, header, columns))
                printed = (_digits(cells[columns[name]]) for name in REAL if name in columns)
                table.digits = max([table.digits, *printed])
    except (ValueError, csv.Error) as error:
        raise UserError(f"line {max(reader.line_num, 1)}: {error}") from None
    return table


def _statistic_columns(header: list[str]) -> dict[str, int]:
    """Where each statistic is. Other columns, such as SHA1, are passed over."""
    titles = [title.lower() for title in header]
    if titles[: len(FIXED_COLUMNS)] != [column.lower() for column in FIXED_COLUMNS]:
        raise ValueError(f"the header must start with {','.join(FIXED_COLUMNS)}")
    return {_STATISTIC_OF[title]: at for at, title in enumerate(titles) if title in _STATISTIC_OF}


def _row(cells: list[str], header: list[str], columns: dict[str, int]) -> StatisticRow:
    width = len(header) - (header[-1] == "")
    if len(cells) < width or any(cells[width:]):
        found = len(cells) - (cells[-1] == "")
        raise ValueError(f"it has {found} cells and the header has {width}. A shape needs quotes")
    op_type, op_name, task, stream, timestamp, direction, slot, size, dtype, shape = cells[:10]
    if not re.fullmatch(r"[(\[][\d, ]*[)\]]", shape):
        raise ValueError(f"'{shape}' is not a shape. Write one like \"(2,3)\"")
    statistics = {name: _statistic(name, cells[at]) for name, at in columns.items()}
    data_size = _whole(size)
    if data_size == 0 and statistics.get("max") == _FILLER_MAX:
        statistics = dict.fromkeys(statistics)
    return StatisticRow(
        op_type=op_type,
        op_name=op_name,
        task_id=_whole(task),
        stream_id=_whole(stream),
        timestamp=_whole(timestamp),
        io=direction,
        slot=_whole(slot),
        data_size=data_size,
        data_type=dtype,
        shape=tuple(map(int, re.findall(r"\d+", shape))),
        statistics=statistics,
    )


def _whole(cell: str) -> int:
    if not re.fullmatch(r"(-?\d+(\.0*)?)?", cell):
        raise ValueError(f"'{cell}' is not a whole number")
    return int(cell.partition(".")[0] or 0)


def _statistic(name: str, cell: str) -> float | int | str | None:
    text = cell.lower()
    if text in ("", "null"):
        return None
    if name == "md5":
        return text
    if name not in REAL:
        return _whole(cell)
    try:
        return float(_WORDS.get(text, text))
    except ValueError:
        raise ValueError(f"'{cell}' in the column {COLUMNS[name]} is not a number") from None


def _digits(cell: str) -> int:
    return len(re.sub(r"\D", "", cell.lower().partition("e")[0]).lstrip("0"))


def format_statistics(rows: Iterable[StatisticRow], names: Sequence[str]) -> str:
    """As MindSpore writes it, rows end with a comma and the header does not."""
    lines = [",".join([*FIXED_COLUMNS, *(COLUMNS[name] for name in names)])]
    for row in rows:
        *leading, shape, statistics = vars(row).values()
        cells = [csv_cell(cell) if isinstance(cell, str) else str(cell) for cell in leading]
        cells.append(f'"({",".join(map(str, shape))})"')
        cells += [_printed(statistics.get(name)) for name in names]
        lines.append(",".join(cells) + ",")
    return "\n".join(lines) + "\n"


def _printed(value: float | int | str | None) -> str:
    if isinstance(value, str):
        return csv_cell(value)
    return "null" if value is None else repr(value).removesuffix(".0")
