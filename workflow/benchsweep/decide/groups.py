"""Work on many groups of rows at once. A group is a number from 0, given for each row."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from benchsweep.formats.arrays import Floats, Ints, Mask, group_count, spans, starts_of


def sizes(groups: Ints, count: int) -> Ints:
    return np.bincount(groups, minlength=count)


def has(groups: Ints, where: Mask, count: int) -> Mask:
    """For each group, whether `where` holds in any of its rows."""
    return sizes(groups[where], count) > 0


def largest(groups: Ints, values: NDArray, count: int) -> NDArray:
    """Each group's largest value, and at least 0."""
    result = np.zeros(count, values.dtype)
    np.maximum.at(result, groups, values)
    return result


def first(groups: Ints, rows: Ints | None = None, count: int | None = None) -> Ints:
    """Each group's first row, or its first among `rows` in their order; -1 where it has none."""
    rows = np.arange(len(groups)) if rows is None else rows
    place = np.full(group_count(groups) if count is None else count, len(rows))
    np.minimum.at(place, groups[rows], np.arange(len(rows)))
    return np.append(rows, -1)[place]


def places(groups: Ints) -> Ints:
    """Each row's place in its group, from 0. The rows must be sorted by group."""
    lengths = np.bincount(groups)
    return spans(np.zeros_like(lengths), lengths)


def join(left: Ints, right: Ints) -> tuple[Ints, Ints]:
    """The rows on the left and on the right of every pair that shares a group."""
    lengths = sizes(right, max(group_count(left), group_count(right)))
    matches = spans(starts_of(lengths)[left], lengths[left])
    return np.repeat(np.arange(len(left)), lengths[left]), right.argsort(kind="stable")[matches]


def matrices(values: Floats, lengths: Ints) -> Iterator[tuple[Ints, Floats]]:
    """The groups of each size, and their values with a row a group.

    `values` holds the groups end to end. Sweeps have few distinct sizes, so the loop is short.
    """
    starts = starts_of(lengths)
    for length in np.flatnonzero(np.bincount(lengths)[1:]) + 1:
        groups = np.flatnonzero(lengths == length)
        yield groups, values[starts[groups, None] + np.arange(length)]


def row_medians(matrix: Floats) -> Floats:
    # Several times quicker than np.median for many short rows.
    ordered, length = np.sort(matrix), matrix.shape[1]
    return (ordered[:, (length - 1) // 2] + ordered[:, length // 2]) / 2


def medians(values: Floats, lengths: Ints) -> Floats:
    """NaN for an empty group."""
    result = np.full(len(lengths), np.nan)
    for groups, matrix in matrices(values, lengths):
        result[groups] = row_medians(matrix)
    return result
