"""Columns of text with few different values, which are worked on value by value."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Column: TypeAlias = pa.DictionaryArray


def column_of(cells: Sequence[str] | pa.Array | pa.ChunkedArray) -> Column:
    if isinstance(cells, pa.ChunkedArray):
        cells = cells.combine_chunks()
    return pa.array(cells, pa.string()).dictionary_encode()


def repeated(cell: str, size: int) -> Column:
    return pa.DictionaryArray.from_arrays(np.zeros(size, np.int32), [cell])


def values(column: Column) -> list[str]:
    distinct: list[str] = column.dictionary.to_pylist()
    return distinct


def recoded(column: Column, cells: Sequence[str]) -> Column:
    """With each of its `values` replaced by its counterpart in `cells`."""
    return column_of(cells).take(column.indices)


def mapped(column: Column, change: Callable[[str], str]) -> Column:
    return recoded(column, [change(cell) for cell in values(column)])


def spread(column: Column, results: Any, dtype: type = bool) -> NDArray[Any]:
    """For each row, that of `results` which belongs to its value."""
    return np.asarray(results, dtype)[column.indices.to_numpy()]


def matching(column: Column, test: Callable[[str], object]) -> NDArray[np.bool_]:
    return spread(column, [bool(test(cell)) for cell in values(column)])
