"""A small table on NumPy, because importing pandas takes longer than drawing a figure."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa

from benchsweep.figures.palette import natural_order

Values = tuple[Any, ...]


@dataclass(frozen=True)
class Frame:
    """Numeric `columns`, and labels, whose `codes` are positions in their sorted `levels`.

    The two have names apart, so a parameter may be called `x` or `id` like a working column.
    """

    columns: Mapping[str, np.ndarray]
    codes: Mapping[str, np.ndarray] = field(default_factory=dict)
    levels: Mapping[str, list[Any]] = field(default_factory=dict)

    @classmethod
    def from_arrow(cls, table: pa.Table, labels: Iterable[str], numbers: Iterable[str]) -> "Frame":
        codes, levels = {}, {}
        for name in labels:
            codes[name], levels[name] = _encode(table[name])
        return cls({name: floats(table[name]) for name in numbers}, codes, levels)

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    def take(self, rows: np.ndarray) -> "Frame":
        columns, codes = (
            {name: array[rows] for name, array in arrays.items()}
            for arrays in (self.columns, self.codes)
        )
        return Frame(columns, codes, self.levels)

    def assign(self, **columns: np.ndarray) -> "Frame":
        return replace(self, columns={**self.columns, **columns})

    def with_codes(self, name: str, codes: np.ndarray, levels: list[Any]) -> "Frame":
        return Frame(self.columns, {**self.codes, name: codes}, {**self.levels, name: levels})

    def with_label(self, name: str, value: Any) -> "Frame":
        """Every row gets `value`, which must be one of the label's levels."""
        levels = self.levels[name]
        return self.with_codes(name, np.full(len(self), levels.index(value)), levels)

    def with_levels(self, name: str, levels: list[Any]) -> "Frame":
        """The same values under another order, or among more levels."""
        moved = np.array([levels.index(value) for value in self.levels[name]], dtype=np.int64)
        return self.with_codes(name, moved[self.codes[name]], levels)

    def append(self, *others: "Frame") -> "Frame":
        """`others` must come from this frame, so that their levels are the same."""
        frames = (self, *others)
        columns = {name: np.concatenate([each[name] for each in frames]) for name in self.columns}
        codes = {name: np.concatenate([each.codes[name] for each in frames]) for name in self.codes}
        return Frame(columns, codes, self.levels)

    def values(self, name: str) -> list[Any]:
        levels = self.levels[name]
        return [levels[code] for code in self.codes[name].tolist()]

    def numeric(self, name: str) -> np.ndarray:
        """A parameter's numbers, with NaN for null."""
        return np.array(self.levels[name], dtype=float)[self.codes[name]]

    def is_numeric(self, name: str) -> bool:
        kinds = {type(value) for value in self.levels[name] if value is not None}
        return kinds in ({int}, {float})

    def is_flag(self, name: str) -> bool:
        return any(isinstance(value, bool) for value in self.levels[name])

    def has(self, name: str, *wanted: Any) -> np.ndarray:
        return np.array([value in wanted for value in self.levels[name]], dtype=bool)[
            self.codes[name]
        ]

    def ids(self, names: Sequence[str]) -> np.ndarray:
        """For each row, the position of its values of `names` in `keys(names)`."""
        return dense_ids([self.codes[name] for name in names], len(self))

    def count(self, names: Sequence[str]) -> int:
        return int(self.ids(names).max(initial=-1)) + 1

    def keys(self, names: Sequence[str]) -> list[Values]:
        """The distinct combinations of `names`, in order."""
        first = np.unique(self.ids(names), return_index=True)[1]
        columns = [
            [self.levels[name][code] for code in self.codes[name][first].tolist()] for name in names
        ]
        return list(zip(*columns, strict=True)) if names else [()] * len(first)

    def groups(self, names: Sequence[str]) -> list[tuple[Values, "Frame"]]:
        ids = self.ids(names)
        rows = np.split(np.argsort(ids, kind="stable"), np.cumsum(np.bincount(ids))[:-1])
        return [(key, self.take(each)) for key, each in zip(self.keys(names), rows, strict=False)]

    def map(self, names: Sequence[str], function: Callable[[Values], Any]) -> np.ndarray:
        """`function` of each row's values, called once for each distinct combination."""
        return np.array([function(key) for key in self.keys(names)])[self.ids(names)]

    def determines(self, names: Sequence[str], other: str) -> bool:
        return self.count([*names, other]) == self.count(names)

    def first_of_each(self, names: Sequence[str], *order: np.ndarray) -> "Frame":
        """From each group the row that sorts first by `order`. NaN sorts last."""
        rows = np.lexsort(order[::-1]) if order else np.arange(len(self))
        return self.take(rows[np.unique(self.ids(names)[rows], return_index=True)[1]])

    def leading(
        self, names: Sequence[str], within: Sequence[str], cost: np.ndarray, count: int
    ) -> "Frame":
        """The `count` groups of `names` with the best mean rank by `cost` in those of `within`."""
        group, contest = self.ids(names), self.ids(within)
        order = np.lexsort((cost, contest))
        rank = np.arange(len(self)) - np.searchsorted(contest[order], contest[order])
        mean_rank = np.bincount(group[order], rank) / np.bincount(group)
        return self.take(np.isin(group, np.argsort(mean_rank, kind="stable")[:count]))

    def match(self, other: "Frame", names: Sequence[str]) -> np.ndarray:
        """For each row, a row of `other` with the same values of `names`, or -1."""
        both = []
        for name in names:
            own = {value: code for code, value in enumerate(self.levels[name])}
            moved = np.array([own.get(value, len(own)) for value in other.levels[name]], np.int64)
            both.append(np.concatenate([self.codes[name], moved[other.codes[name]]]))
        ids = dense_ids(both, len(self) + len(other))
        found = np.full(len(ids), -1)
        found[ids[len(self) :]] = np.arange(len(other))
        return found[ids[: len(self)]]


def pick(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """`values[rows]`, with NaN where a row is -1."""
    return np.append(values, np.nan)[rows]


def dense_ids(columns: Sequence[np.ndarray], length: int) -> np.ndarray:
    """Numbers from 0 for the distinct rows of non-negative integer columns, in sorted order."""
    ids, bound = np.zeros(length, dtype=np.int64), 1
    for column in columns:
        width = int(column.max(initial=0)) + 1
        if bound * width >= 2**62:
            ids, bound = np.unique(ids, return_inverse=True)[1], length
        ids, bound = ids * width + column, bound * width
    if bound > 8 * length:
        return np.unique(ids, return_inverse=True)[1]
    return (np.cumsum(np.bincount(ids) > 0) - 1)[ids]


def floats(column: pa.ChunkedArray) -> np.ndarray:
    """With NaN for null. Arrow's own `to_numpy` would import pandas."""
    array = column.cast(pa.float64()).combine_chunks()
    if not len(array):
        return np.empty(0)
    validity, data = array.buffers()
    span = slice(array.offset, array.offset + len(array))
    values = np.frombuffer(data, np.float64, span.stop)[span]
    if not array.null_count:
        return values
    valid = np.unpackbits(np.frombuffer(validity, np.uint8), bitorder="little")[span]
    return np.where(valid, values, np.nan)


def _encode(column: pa.ChunkedArray) -> tuple[np.ndarray, list[Any]]:
    if not len(column):
        return np.empty(0, dtype=np.int64), []
    if pa.types.is_dictionary(column.type) and column.null_count:
        column = column.cast(column.type.value_type)
    encoded = column.combine_chunks().dictionary_encode(null_encoding="encode")
    found = encoded.dictionary.to_pylist()
    order = sorted(range(len(found)), key=lambda index: _sort_key(found[index]))
    codes = np.argsort(order)[np.from_dlpack(encoded.indices).astype(np.int64)]
    return codes, [found[index] for index in order]


def _sort_key(value: Any) -> tuple[bool, Any]:
    if value is None or value != value:
        return False, 0
    return True, natural_order(value) if isinstance(value, str) else value


def medians(ids: np.ndarray, values: np.ndarray, length: int) -> np.ndarray:
    """The median of the values of each id below `length`; NaN for an id that has none."""
    ordered = values[np.lexsort((values, ids))]
    sizes = np.bincount(ids, minlength=length)
    starts = np.cumsum(sizes) - sizes
    lower, upper = np.where(sizes > 0, (starts + (sizes - 1) // 2, starts + sizes // 2), -1)
    return (pick(ordered, lower) + pick(ordered, upper)) / 2


def extremes(ids: np.ndarray, values: np.ndarray, length: int) -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest value of each id below `length`; NaN for an id that has none."""
    low, high = np.full((2, length), np.nan)
    np.fmin.at(low, ids, values)
    np.fmax.at(high, ids, values)
    return low, high
