"""Columns and groups of rows, which keep work on millions of rows out of Python loops."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_ROWS_AT_ONCE = 1 << 14


@dataclass(slots=True)
class Coded:
    """A column as its distinct values, of any types, and each row's index among them."""

    codes: Ints
    values: list[Any]

    @classmethod
    def of(cls, items: Sequence[Any]) -> Self:
        # To a dict, True, 1 and 1.0 are one key.
        mixed = len(set(map(type, items)) - {str, type(None)}) > 1
        keys = [(item, type(item)) for item in items] if mixed else items
        index = {key: code for code, key in enumerate(dict.fromkeys(keys))}
        codes = np.fromiter(map(index.__getitem__, keys), _narrowest(len(index)), len(keys))
        return cls(codes, [key[0] for key in index] if mixed else list(index))

    @classmethod
    def of_numbers(cls, numbers: NDArray[Any]) -> Self:
        is_small = len(numbers) and numbers.min() >= 0 and numbers.max() < len(numbers)
        if is_small and numbers.dtype.kind == "i":
            # They can be their own codes, which needs no sort.
            return cls(numbers, list(range(numbers.max() + 1))).used()
        values, codes = np.unique(numbers, return_inverse=True)
        return cls(codes.astype(_narrowest(len(values))), values.tolist())

    @classmethod
    def repeat(cls, value: Any, size: int) -> Self:
        return cls(np.zeros(size, np.int8), [value])

    @classmethod
    def join(cls, columns: Sequence[Self]) -> Self:
        united = cls.of([value for column in columns for value in column.values])
        starts = starts_of(np.array([len(column.values) for column in columns]))
        codes = [column.codes + start for column, start in zip(columns, starts, strict=True)]
        return united.take(np.concatenate(codes))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int | np.integer) -> Any:
        return self.values[self.codes[row]]

    def tolist(self) -> list[Any]:
        return [self.values[code] for code in self.codes.tolist()]

    def take(self, rows: Ints | Mask) -> Self:
        return type(self)(self.codes[rows], self.values)

    def recode(self, values: Sequence[Any]) -> Self:
        """With each distinct value replaced by its counterpart in `values`."""
        return self.of(values).take(self.codes)

    def map(self, change: Callable[[Any], Any]) -> Self:
        return self.recode([change(value) for value in self.values])

    def array(self, change: Callable[[Any], Any], dtype: type) -> NDArray[Any]:
        return np.array([change(value) for value in self.values], dtype)[self.codes]

    def equals(self, wanted: object) -> Mask:
        if wanted not in self.values:
            return np.zeros(len(self), bool)
        return np.equal(self.codes, self.values.index(wanted))

    def where(self, rows: Mask, other: Self) -> Self:
        """This column, with the values of `other` in `rows`."""
        codes = np.where(rows, other.codes + np.int64(len(self.values)), self.codes)
        return self.of(self.values + other.values).take(codes)

    def used(self) -> Self:
        """Without the values that no row has."""
        return self._keeping(self._codes_in_use())

    def sorted(self) -> Self:
        """With only the values in use, in ascending order: numbers, then text, then null."""
        return self._keeping(sorted(self._codes_in_use(), key=lambda at: _rank(self.values[at])))

    def _codes_in_use(self) -> list[int]:
        return np.flatnonzero(np.bincount(self.codes, minlength=len(self.values))).tolist()

    def _keeping(self, used: list[int]) -> Self:
        ranks = np.zeros(len(self.values), _narrowest(len(used)))
        ranks[used] = np.arange(len(used))
        return type(self)(ranks[self.codes], [self.values[code] for code in used])


def _narrowest(values: int) -> type[np.integer]:
    """Most parameters have few values, and a large sweep has many such columns."""
    return np.int8 if values <= 127 else np.int32


def _rank(value: Any) -> tuple[int, Any]:
    if value is None:
        return 3, 0
    return (2 if isinstance(value, str) else 0 if isinstance(value, bool) else 1), value


@dataclass(slots=True)
class Ragged:
    """A list of numbers in each row."""

    values: Floats
    counts: Ints

    @classmethod
    def of(cls, lists: Sequence[Sequence[float]]) -> Self:
        counts = np.fromiter(map(len, lists), np.int64, len(lists))
        return cls(np.fromiter(chain.from_iterable(lists), np.float64, counts.sum()), counts)

    @classmethod
    def singles(cls, values: Floats, present: Mask) -> Self:
        """One value in each row that is `present`, and none in the others."""
        return cls(values[present], present.astype(np.int64))

    @classmethod
    def empty(cls, size: int) -> Self:
        return cls(np.empty(0), np.zeros(size, np.int64))

    @classmethod
    def join(cls, columns: Sequence[Self]) -> Self:
        values = np.concatenate([column.values for column in columns])
        return cls(values, np.concatenate([column.counts for column in columns]))

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def starts(self) -> Ints:
        return starts_of(self.counts)

    def take(self, rows: Ints | Mask) -> Self:
        starts, counts = self.starts[rows], self.counts[rows]
        values, done = np.empty(counts.sum()), 0
        # In pieces, or the positions would take as much memory as the values.
        for at in range(0, len(counts), _ROWS_AT_ONCE):
            positions = spans(starts[at : at + _ROWS_AT_ONCE], counts[at : at + _ROWS_AT_ONCE])
            values[done : done + len(positions)] = self.values[positions]
            done += len(positions)
        return type(self)(values, counts)

    def keep(self, wanted: Mask) -> Self:
        """With only the `wanted` values left in each row."""
        if wanted.all():
            return self
        rows = self.rows_of(np.flatnonzero(~wanted))
        return type(self)(self.values[wanted], self.counts - np.bincount(rows, minlength=len(self)))

    def rows_of(self, positions: Ints) -> Ints:
        return np.searchsorted(np.cumsum(self.counts), positions, side="right")

    def pooled(self, groups: Ints, size: int) -> Self:
        """One row for each group. `groups` ascends."""
        return type(self)(self.values, np.bincount(groups, self.counts, size).astype(np.int64))


def starts_of(counts: Ints) -> Ints:
    return np.cumsum(counts) - counts


def spans(starts: Ints, counts: Ints) -> Ints:
    """The ranges from each start, of each length, one after another."""
    # Steps summed in place need half the memory of `repeat` plus `arange`.
    starts, counts = starts[counts > 0], counts[counts > 0]
    steps = np.ones(counts.sum(), np.int64)
    steps[starts_of(counts)] = starts - np.append(1, starts + counts)[:-1] + 1
    return np.cumsum(steps, out=steps)


def group_ids(codes: Iterable[Ints], size: int) -> Ints:
    """Numbers from 0 for the distinct combinations of non-negative `codes`, in sorted order."""
    key: Ints = np.zeros(size, np.int64)
    span = 1
    for code in codes:
        width = int(code.max(initial=0)) + 1
        if span * width >= 2**62:
            key, span = _dense(key, span), size
        if width > 1:
            key, span = key * width + code, span * width
    return _dense(key, span)


def _dense(key: Ints, span: int) -> Ints:
    if span > 8 * len(key):
        return np.unique(key, return_inverse=True)[1]
    present = np.zeros(span, bool)
    present[key] = True
    return (np.cumsum(present) - 1)[key]


def group_count(ids: Ints) -> int:
    return int(ids.max(initial=-1)) + 1


def group(columns: Iterable[Coded | Ints], size: int) -> tuple[Ints, Ints]:
    """Each row's group, numbered in the order of the columns' codes, and each group's first row."""
    groups = group_ids((each.codes if isinstance(each, Coded) else each for each in columns), size)
    first = np.full(group_count(groups), size)
    np.minimum.at(first, groups, np.arange(size))
    return groups, first


def occurrence(groups: Ints) -> Ints:
    """For each row, how many earlier rows are in its group."""
    counts = np.bincount(groups)
    numbers = np.empty(len(groups), np.int64)
    numbers[np.argsort(groups, kind="stable")] = spans(np.zeros_like(counts), counts)
    return numbers
