"""NumPy arrays and coded columns to and from Arrow.

`pa.array`, `pa.scalar` and `to_numpy` all import pandas, which takes as long as a large log.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from benchsweep.formats.arrays import Coded, Mask

_DTYPES = {bool: np.bool_, int: np.int64, float: np.float64}


def _bits(flags: Mask) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def from_numpy(values: NDArray[Any], valid: Mask | None = None) -> pa.Array:
    """NaN becomes null."""
    if valid is None and values.dtype.kind == "f":
        valid = ~np.isnan(values)
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    validity = None if valid is None or valid.all() else _bits(valid)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [validity, data])


def to_numpy(array: pa.Array) -> NDArray[Any]:
    """Of numbers or booleans without nulls."""
    if not len(array):
        return np.empty(0, bool if array.type == pa.bool_() else np.dtype(str(array.type)))
    if array.type == pa.bool_():
        return np.from_dlpack(array.cast(pa.uint8())).view(bool)
    return np.from_dlpack(array)


def from_list(values: Sequence[Any], kind: type) -> pa.Array:
    valid = np.array([value is not None for value in values], bool)
    if kind is not str:
        return from_numpy(np.array([value or 0 for value in values], _DTYPES[kind]), valid)
    # A file's name, or an escape in JSON, can hold half a character.
    encoded = [(value or "").encode(errors="backslashreplace") for value in values]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    data = pa.py_buffer(b"".join(encoded))
    return pa.StringArray.from_buffers(len(values), pa.py_buffer(offsets), data, _bits(valid))


def from_coded(column: Coded, kind: type = str) -> pa.Array:
    return from_list(column.values, kind).take(from_numpy(column.codes))


def to_coded(column: pa.Array | pa.ChunkedArray) -> Coded:
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks() if len(column) else pa.nulls(0)
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_null(column.type) or pa.types.is_nested(column.type):
        return Coded.of([None if value is None else str(value) for value in column.to_pylist()])
    encoded = column.dictionary_encode(null_encoding="encode")
    return Coded(to_numpy(encoded.indices), encoded.dictionary.to_pylist())
