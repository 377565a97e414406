"""The tidy CSV that users of the gridbench harness have their scripts built on."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.formats.reader import Log
from benchsweep.formats.readers.gridbench.log import GridbenchLog
from benchsweep.formats.readers.gridbench.names import (
    BLOCKS,
    FLAGS,
    SIZES,
    STENCILS,
    THREADS,
    VARIANTS,
    first_in,
)
from benchsweep.formats.readers.gridbench.rows import WRONG_MARK, from_names, shapes
from benchsweep.formats.results import Reject, Results

_SHAPE = (*SIZES, *BLOCKS, "threads_prod", *THREADS)
_COLUMNS = ("", "stencil", "precision", "variant", *FLAGS, *_SHAPE)
HEADER = (",".join(_COLUMNS).replace("_", "-") + ",median,avg,min,max\n").encode()
_ROWS_AT_ONCE = 50_000


def sound_rows(data: bytes) -> tuple[pa.Table, list[Reject]]:
    """The rows that can be written, each with its `number` among all, and the rows that cannot."""
    results = Results()
    rows = GridbenchLog(Log(data, {}), results).rows.drop_columns("samples")
    for line in rows["line"].filter(rows["wrong"]).to_pylist():
        results.reject(line, WRONG_MARK, f"it ends in {WRONG_MARK}: its result was wrong")
    rows, damaged = rows.filter(pc.invert(rows["wrong"])), sorted(results.rejects)
    before = np.searchsorted([reject.line for reject in damaged], rows["line"])
    return rows.append_column("number", [np.arange(len(rows)) + before]), damaged


def tidy_csv(all_rows: pa.Table) -> Iterator[bytes | pa.Buffer]:
    yield HEADER
    for start in range(0, len(all_rows), _ROWS_AT_ONCE):
        rows = all_rows.slice(start, _ROWS_AT_ONCE)
        shape = shapes(rows)
        columns = [
            rows["number"],
            from_names(rows, lambda name: first_in(name, STENCILS) or ""),
            rows["precision"],
            from_names(rows, _variant_and_flags),
            *(shape[name] for name in _SHAPE),
            *(_as_python_prints(rows[name]) for name in ("median", "mean", "min", "max")),
        ]
        lines = pc.binary_join_element_wise(*(each.cast(pa.string()) for each in columns), ",")
        whole = pa.ListArray.from_arrays([0, len(lines)], lines.combine_chunks())
        yield from (pc.binary_join(whole, "\n")[0].as_buffer(), b"\n")


def _variant_and_flags(name: str) -> str:
    flags = (str(text in name) for text in FLAGS.values())
    return ",".join([first_in(name, VARIANTS) or "", *flags])


def _as_python_prints(column: pa.ChunkedArray) -> pa.Array:
    numbers = column.to_numpy()
    if (np.abs(numbers) < 1e15).all() and (numbers == numbers.round()).all():
        return pc.binary_join_element_wise(column.cast(pa.int64()).cast(pa.string()), ".0", "")
    return pa.array(map(repr, numbers.tolist()))
