"""Rows numbered by the values of some columns, so that grouping is integer work."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.config.values import Value, written
from benchsweep.formats.arrays import Ints, Mask, group_count, group_ids
from benchsweep.wording import scalar


def value_codes(column: pa.ChunkedArray) -> Ints:
    """Each row's place among the column's sorted values, from 1. Null is 0."""
    if column.null_count == len(column):
        return np.zeros(len(column), np.int64)
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    encoded = column.combine_chunks().dictionary_encode()
    places = pc.rank(encoded.dictionary).take(encoded.indices)
    return places.fill_null(0).to_numpy().astype(np.int64)


class Keys:
    """A table's columns as codes, each worked out once."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self._codes: dict[str, Ints] = {}

    def __getitem__(self, name: str) -> Ints:
        if name not in self._codes:
            self._codes[name] = value_codes(self.table[name])
        return self._codes[name]

    def ids(self, names: Sequence[str], rows: Ints | None = None) -> Ints:
        """Group numbers by the columns `names`, for every row or for `rows` alone."""
        if rows is None:
            return group_ids((self[name] for name in names), self.table.num_rows)
        return group_ids((self[name][rows] for name in names), len(rows))

    def distinct(self, names: Sequence[str], rows: Ints | None = None) -> int:
        return group_count(self.ids(names, rows))

    def holds(self, name: str, *values: str) -> Mask:
        """Where the text column `name` has one of `values`."""
        return pc.is_in(self.table[name], pa.array(values, pa.string())).to_numpy()

    def row(self, names: Sequence[str], row: int) -> dict[str, object]:
        return {name: self.table[name][int(row)].as_py() for name in names}


def values_of(keys: Keys, name: str) -> list[object]:
    """A column's values, in the order of their codes. Null is first, whether it occurs or not."""
    codes, rows = np.unique(keys[name], return_index=True)
    return [None, *keys.table[name].take(rows[codes > 0]).to_pylist()]


def codes_of(keys: Keys, name: str, wanted: Value) -> list[int]:
    """`8` finds the text "8" and the reverse, since a log's types are not the user's choice."""
    spellings = {scalar(wanted), written(wanted)}
    return [
        code
        for code, value in enumerate(values_of(keys, name))
        if scalar(value) in spellings
        or (value == wanted and isinstance(value, bool) == isinstance(wanted, bool))
    ]
