"""CSV that a spreadsheet opens without running anything in it."""

import re
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.files import write_atomically
from benchsweep.wording import scalar

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[-+]?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?")


def spreadsheet_text(text: str) -> str:
    """Text that would be taken for a formula gets the apostrophe that marks it as text."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def csv_cell(value: object) -> str:
    text = spreadsheet_text(scalar(value))
    return '"{}"'.format(text.replace('"', '""')) if re.search(r'[",\r\n]', text) else text


def _cells(column: pa.ChunkedArray) -> pa.Array:
    """Arrow's own writer would quote all text, and write the float 2.0 as the integer 2."""
    values = column.combine_chunks()
    if pa.types.is_floating(column.type):
        text = values.cast(pa.string())
        is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
        return pc.if_else(is_whole, pc.binary_join_element_wise(text, ".0", ""), text)
    if pa.types.is_integer(column.type) or pa.types.is_null(column.type):
        return values.cast(pa.string())
    # Text repeats, so each is looked at once.
    encoded = values.dictionary_encode()
    return pa.array(map(csv_cell, encoded.dictionary.to_pylist()), pa.string()).take(
        encoded.indices
    )


def write_csv(table: pa.Table, path: Path | str) -> None:
    rows = pc.binary_join_element_wise(*map(_cells, table.columns), ",", null_handling="replace")
    header = ",".join(map(csv_cell, table.column_names))
    write_atomically(Path(path), "\n".join([header, *rows.to_pylist(), ""]))
