"""The tidy CSV that users of the gridbench harness have their scripts built on."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.formats.arrays import Coded, Floats, Ints
from benchsweep.formats.arrow import from_coded, from_list, from_numpy
from benchsweep.formats.readers.gridbench import names as gridbench_names
from benchsweep.formats.readers.gridbench.log import GridbenchLog
from benchsweep.formats.readers.gridbench.rows import WRONG_MARK, Rows
from benchsweep.formats.results import Reject, Results

_SHAPE = (*gridbench_names.SIZES, *gridbench_names.BLOCKS, "threads_prod", *gridbench_names.THREADS)
_COLUMNS = ("", "stencil", "precision", "variant", *gridbench_names.FLAGS, *_SHAPE)
HEADER = (",".join(_COLUMNS).replace("_", "-") + ",median,avg,min,max\n").encode()
_ROWS_AT_ONCE = 50_000


def sound_rows(data: bytes) -> tuple[Rows, Ints, list[Reject]]:
    """The rows that can be written, their numbers among all rows, and the rows that cannot."""
    results = Results()
    rows = GridbenchLog(data, results).rows
    for line in rows.line[rows.wrong].tolist():
        results.reject(line, WRONG_MARK, f"it ends in {WRONG_MARK}: its result was wrong")
    if rows.wrong.any():
        rows = rows.take(~rows.wrong)
    damaged = sorted(results.rejects)
    before = np.searchsorted([reject.line for reject in damaged], rows.line)
    return rows, np.arange(len(rows)) + before, damaged


def tidy_csv(rows: Rows, numbers: Ints) -> Iterator[bytes | pa.Buffer]:
    yield HEADER
    stencil = rows.name.map(
        lambda name: gridbench_names.first_in(name, gridbench_names.STENCILS) or ""
    )
    shapes, printed = rows.shapes(), rows.printed
    texts = [stencil, rows.precision, rows.name.map(_variant_and_flags)]
    comma, newline, nothing = from_list([",", "\n", ""], str)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = np.arange(start, min(start + _ROWS_AT_ONCE, len(rows)))
        cells = [
            _whole(numbers[some]),
            *(from_coded(column.take(some)) for column in texts),
            *(_whole(shapes[name][some]) for name in _SHAPE),
            *(_as_python_prints(column) for column in printed[some].T),
        ]
        cells[-1] = pc.binary_join_element_wise(cells[-1], newline, nothing)
        lines = pc.binary_join_element_wise(*cells, comma)
        yield lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()]


def _variant_and_flags(name: str) -> str:
    flags = (str(text in name) for text in gridbench_names.FLAGS.values())
    return ",".join([gridbench_names.first_in(name, gridbench_names.VARIANTS) or "", *flags])


def _whole(numbers: Ints) -> pa.Array:
    return from_numpy(numbers).cast(pa.string())


def _as_python_prints(numbers: Floats) -> pa.Array:
    if (np.abs(numbers) < 1e15).all() and (numbers == numbers.round()).all():
        point_zero, nothing = from_list([".0", ""], str)
        return pc.binary_join_element_wise(_whole(numbers.astype(np.int64)), point_zero, nothing)
    return from_coded(Coded.of_numbers(numbers).map(repr))
