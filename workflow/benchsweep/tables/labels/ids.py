"""A series' digest, which depends on its parameters, machine, part and metric, and nothing else."""

import numpy as np
import pyarrow as pa

from benchsweep.columns import Value
from benchsweep.files import digest
from benchsweep.tables.labels.cells import Columns, distinct
from benchsweep.wording import scalar

_BYTES = 12


def series_ids(labels: Columns, size: int) -> pa.Array:
    """The sum of a SHA-256 of each name and value, so that only distinct values are hashed.

    Nulls add nothing: a new parameter leaves the series that lack it as they were.
    """
    sums = np.zeros((size, _BYTES // 4), np.uint32)
    for name, column in labels.items():
        terms = "".join(_term(name, value) for value in distinct(column))
        sums += np.frombuffer(bytes.fromhex(terms), "<u4").reshape(-1, _BYTES // 4)[column.codes]
    text = sums.astype("<u4").tobytes().hex().encode()
    offsets = np.arange(size + 1, dtype=np.int32) * (2 * _BYTES)
    return pa.StringArray.from_buffers(size, pa.py_buffer(offsets), pa.py_buffer(text))


def _term(name: str, value: Value) -> str:
    if value is None:
        return "00" * _BYTES
    # 8 stays the same value when 0.5 joins its column and makes it 8.0.
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return digest([name, scalar(value)])
