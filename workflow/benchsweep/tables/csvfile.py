"""CSV that a spreadsheet opens without running anything in it."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from benchsweep.files import write_atomically
from benchsweep.wording import scalar

if TYPE_CHECKING:
    import pyarrow as pa

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?")


def spreadsheet_text(text: str) -> str:
    """Text that would be taken for a formula gets the apostrophe that marks it as text."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _cells(values: list[object]) -> Iterable[object]:
    """The csv module spells numbers and nulls itself. Text repeats, so each is looked at once."""
    if not isinstance(next((value for value in values if value is not None), None), str | bool):
        return values
    spelt = {value: spreadsheet_text(scalar(value)) for value in set(values) - {None}}
    return map(spelt.get, values)


def write_csv(table: "pa.Table", path: Path | str) -> None:
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(map(spreadsheet_text, table.column_names))
    writer.writerows(zip(*(_cells(column.to_pylist()) for column in table.columns), strict=True))
    write_atomically(Path(path), buffer.getvalue())
