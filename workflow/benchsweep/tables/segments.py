"""Statistics of every row of a ragged column at once."""

from typing import NamedTuple

import numpy as np

from benchsweep.formats.arrays import Floats, Ints, Ragged

_VALUES_AT_ONCE = 1 << 18


class Statistics(NamedTuple):
    """NaN where a row has too few values."""

    min: Floats
    #: The two middle values, which are the same one for an odd count.
    low: Floats
    high: Floats
    max: Floats
    mean: Floats
    stdev: Floats

    @property
    def median(self) -> Floats:
        return self.low / 2 + self.high / 2


def describe(column: Ragged) -> Statistics:
    """Rows of one length are sorted together, as a matrix: far quicker than one sort by row."""
    found = Statistics(*np.full((len(Statistics._fields), len(column)), np.nan))
    starts = column.starts
    by_length = np.argsort(column.counts, kind="stable")
    lengths, first = np.unique(column.counts[by_length], return_index=True)
    for length, rows in zip(lengths.tolist(), np.split(by_length, first[1:]), strict=False):
        step = max(1, _VALUES_AT_ONCE // max(length, 1))
        for begin in range(0, len(rows) if length else 0, step):
            some = rows[begin : begin + step]
            _fill(found, some, column.values[starts[some, None] + np.arange(length)])
    return found


def _fill(found: Statistics, rows: Ints, matrix: Floats) -> None:
    matrix.sort(axis=1)
    length = matrix.shape[1]
    found.min[rows], found.max[rows] = matrix[:, 0], matrix[:, -1]
    found.low[rows], found.high[rows] = matrix[:, (length - 1) // 2], matrix[:, length // 2]
    with np.errstate(over="ignore", invalid="ignore"):
        # Measured from the middle, equal values give exactly their value and no spread.
        matrix -= found.low[rows, None]
        found.mean[rows] = found.low[rows] + matrix.mean(axis=1)
        if length > 1:
            found.stdev[rows] = matrix.std(axis=1, ddof=1)


def describe_groups(values: Floats, groups: Ints, size: int) -> Statistics:
    """Of the values that are not NaN. `groups` ascends."""
    known = ~np.isnan(values)
    return describe(Ragged(values[known], np.bincount(groups[known], minlength=size)))
