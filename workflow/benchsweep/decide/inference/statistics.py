"""Trimmed means of logarithms with their errors, for many series at once.

Everything here is on the scale of scores, where lower is better and 0.01 is about 1%. Series come
as their values end to end, and the length of each.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from benchsweep.decide.frames import Floats, Ints

ERROR_RATE = 0.05
TRIM = 0.2
# Stands for 0 where a log gives no resolution: far below any measurement, yet with a logarithm.
_NEAR_ZERO = 1e-100

#: A NumPy record for each series: its median `value` and its `resolution` in its own unit, the
#: trimmed mean `score` with its `variance` and degrees of `freedom`, and its `observations`.
#: Under two of those, `variance` is NaN.
Estimates = Any
_FIELDS = ("value", "resolution", "score", "variance", "freedom")


def places(group: Ints) -> Ints:
    """Each row's place in its group, from 0. The rows are sorted by group."""
    lengths = np.bincount(group)
    return np.arange(len(group)) - np.repeat(np.cumsum(lengths) - lengths, lengths)


def matches(wanted: Ints, ordered: Ints) -> tuple[Ints, Ints]:
    """The positions in `wanted` and in the sorted `ordered` of every pair of equal numbers."""
    first, last = (np.searchsorted(ordered, wanted, side) for side in ("left", "right"))
    which = np.repeat(np.arange(len(wanted)), last - first)
    return which, np.arange(len(which)) + (last - np.cumsum(last - first))[which]


def matrices(values: Floats, lengths: Ints) -> Iterator[tuple[Ints, Floats]]:
    """The series of each length, and their values with a row a series. Sweeps have few lengths."""
    starts = np.cumsum(lengths) - lengths
    for length in np.flatnonzero(np.bincount(lengths)[1:]) + 1:
        series = np.flatnonzero(lengths == length)
        yield series, values[starts[series, None] + np.arange(length)]


def medians(values: Floats, lengths: Ints) -> Floats:
    """NaN for an empty series."""
    result = np.full(len(lengths), np.nan)
    for series, matrix in matrices(values, lengths):
        # Several times quicker than np.median for many short rows.
        matrix.sort()
        middle = matrix.shape[1] - 1
        result[series] = (matrix[:, middle // 2] + matrix[:, -(-middle // 2)]) / 2
    return result


def scores(values: Floats, resolution: Floats, sign: int) -> Floats:
    """`sign` is -1 where higher is better. A value below zero has no score, and so no test."""
    with np.errstate(invalid="ignore"):
        return sign * np.log(above_zero(values, resolution))


def above_zero(values: Floats, resolution: Floats) -> Floats:
    return np.where(values == 0, np.maximum(resolution / 2, _NEAR_ZERO), values)


def trimmed_means(values: Floats, lengths: Ints, fewest: int = 0) -> tuple[Floats, Floats, Floats]:
    """Each series' trimmed mean, the square of Yuen's standard error, and its freedom.

    A series shorter than `fewest` is not trimmed.
    """
    mean, variance, freedom = np.full((3, len(lengths)), np.nan)
    for series, matrix in matrices(values, lengths):
        size = matrix.shape[1]
        if size < 2:
            continue
        cut = int(size * TRIM) if size >= fewest else 0
        kept = size - 2 * cut
        matrix.sort()
        # Measured from one of themselves, equal values have a variance of exactly 0.
        origin = np.where(np.isnan(matrix[:, -1]), np.nan, matrix[:, cut])
        matrix -= origin[:, None]
        winsorised = np.clip(matrix, 0, matrix[:, size - cut - 1, None])
        mean[series] = origin + matrix[:, cut : size - cut].mean(axis=1)
        variance[series] = winsorised.var(axis=1) * size / (kept * (kept - 1))
        freedom[series] = kept - 1
    return mean, variance, freedom


def estimate(values: Floats, lengths: Ints, resolution: Floats, sign: int) -> Estimates:
    means = trimmed_means(scores(values, np.repeat(resolution, lengths), sign), lengths)
    fields = [*((name, float) for name in _FIELDS), ("observations", int)]
    return np.rec.fromarrays([medians(values, lengths), resolution, *means, lengths], fields)


def interval(series: Estimates, value: Floats) -> tuple[Floats, Floats]:
    """The 95% interval of each series, about `value`."""
    spread = quantile(series.freedom, np.full(len(series), ERROR_RATE / 2)) * series.variance**0.5
    return value * np.exp(-spread), value * np.exp(spread)


def quantile(freedom: Floats, level: Floats | float) -> Floats:
    """The t that chance exceeds at the rate `level`."""
    # It is slow to compute, and most pairs of arguments repeat.
    which, distinct = pd.factorize(freedom + 1j * level, use_na_sentinel=False)
    return -stdtrit(distinct.real, distinct.imag)[which]


def quotient(above: Floats, below: Floats) -> Floats:
    """NaN where it would mean nothing: a ratio to zero, or with a negative number."""
    valid = (above >= 0) & (below > 0)
    return np.divide(above, below, out=np.full(len(above), np.nan), where=valid)
