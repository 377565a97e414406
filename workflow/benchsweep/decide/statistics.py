"""The tests behind every verdict: Yuen's trimmed t-test on logarithms, for many pairs at once.

Everything here is on the scale of scores, where lower is better and 0.01 is about 1%.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtri, stdtrit

from benchsweep.decide import groups
from benchsweep.formats.arrays import Floats, Ints, Mask, starts_of

ERROR_RATE = 0.05
TRIM = 0.2
#: How often the launches that `observations_to_settle` asks for would do, were the gap as seen.
POWER = 0.8
# 3 ms against 4 ms lies exactly on the limit for whole milliseconds. Rounding must not decide it.
_ROUNDING = 1e-12
# Stands for 0 where a log gives no resolution: far below any measurement, yet with a logarithm.
_NEAR_ZERO = 1e-100


@dataclass
class Estimates:
    """What is known of each series. Where it has under two observations, `variance` is NaN."""

    #: The median, in the series' own unit.
    value: Floats
    resolution: Floats
    #: The trimmed mean of the scores, the square of its standard error, and its degrees of freedom.
    mean: Floats
    variance: Floats
    freedom: Floats
    observations: Ints

    def __getitem__(self, rows: Ints | Mask) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def __setitem__(self, rows: Ints | Mask, other: Self) -> None:
        for column, new in zip(vars(self).values(), vars(other).values(), strict=True):
            column[rows] = new


def estimate(values: Floats, lengths: Ints, resolution: Floats, sign: int) -> Estimates:
    """From each series' observations, end to end. `sign` is -1 where higher is better."""
    median, mean, variance, freedom = np.full((4, len(lengths)), np.nan)
    for series, matrix in groups.matrices(values, lengths):
        median[series] = groups.row_medians(matrix)
        size = matrix.shape[1]
        if size < 2:
            continue
        with np.errstate(invalid="ignore"):  # A value below zero has no score, and so no test.
            scores = np.sort(sign * np.log(_above_zero(matrix, resolution[series, None])))
        cut = int(size * TRIM)
        kept = size - 2 * cut
        # Measured from one of themselves, equal scores have a variance of exactly 0.
        origin = scores[:, cut]
        scores = scores - origin[:, None]
        winsorised = np.clip(scores, 0, scores[:, size - cut - 1, None])
        mean[series] = origin + scores[:, cut : size - cut].mean(axis=1)
        variance[series] = winsorised.var(axis=1) * size / (kept * (kept - 1))
        freedom[series] = kept - 1
    return Estimates(median, resolution.copy(), mean, variance, freedom, lengths.copy())


def _above_zero(values: Floats, resolution: Floats) -> Floats:
    return np.where(values == 0, np.maximum(resolution / 2, _NEAR_ZERO), values)


def coarseness(one: Estimates, other: Estimates) -> Floats:
    """How much of a difference the rounding of a log could make."""
    step = np.maximum(one.resolution, other.resolution)
    smaller = np.minimum(*(_above_zero(side.value, side.resolution) for side in (one, other)))
    return np.log1p(step / np.abs(smaller))


def half_width(one: Estimates, other: Estimates, level: Floats) -> Floats:
    """The difference in means that chance exceeds, in one direction, at the rate `level`."""
    variance = one.variance + other.variance
    noisy = variance > 0
    share = one.variance[noisy] / variance[noisy]
    welch = 1 / (share**2 / one.freedom[noisy] + (1 - share) ** 2 / other.freedom[noisy])
    width = np.sqrt(variance)
    width[noisy] *= -stdtrit(welch, level[noisy])
    return width + coarseness(one, other)


def is_behind(one: Estimates, other: Estimates, by: Floats) -> Mask:
    return (one.mean - other.mean > by + _ROUNDING) & (one.value != other.value)


def beaten_by_any(series: Estimates, problem: Ints, level: Floats, allowance: Floats) -> Mask:
    """Which series some other of their problem beats. `level` and `allowance` are a problem's."""
    order = np.lexsort((series.mean, problem))
    lengths = groups.sizes(problem, len(level))
    starts = starts_of(lengths)
    least_width = -ndtri(level[problem]) * np.sqrt(series.variance) + allowance[problem]
    beaten = np.zeros(len(problem), bool)
    waiting = np.arange(len(problem))
    # Challengers come best first, so once one is too near to win, the rest need no test.
    for place in range(lengths.max(initial=0)):
        challenger = order[starts[problem[waiting]] + place]
        in_reach = series.mean[waiting] - series.mean[challenger] > least_width[waiting]
        waiting, challenger = waiting[in_reach], challenger[in_reach]
        if not len(waiting):
            break
        one, other, where = series[waiting], series[challenger], problem[waiting]
        lost = is_behind(one, other, half_width(one, other, level[where]) + allowance[where])
        beaten[waiting[lost]] = True
        waiting = waiting[~lost]
    return beaten


def interval(series: Estimates) -> tuple[Floats, Floats]:
    """The 95% interval of each value."""
    quantiles = -stdtrit(np.arange(np.nanmax(series.freedom, initial=0) + 1), ERROR_RATE / 2)
    spread = quantiles[np.nan_to_num(series.freedom).astype(int)] * np.sqrt(series.variance)
    return series.value * np.exp(-spread), series.value * np.exp(spread)


def observations_to_settle(
    rival: Estimates, leader: Estimates, level: Floats, margin: float
) -> Floats:
    """About how many observations of each would show a rival slower, or else equivalent.

    That is with no allowance for drift. Infinite where a log's rounding leaves room for neither.
    """
    gap = rival.mean - leader.mean
    room = np.maximum(gap, margin - gap) - coarseness(rival, leader)
    spread = rival.variance * rival.observations + leader.variance * leader.observations
    quantile = -ndtri(level)
    with np.errstate(divide="ignore", invalid="ignore"):
        # The last term is Guenther's correction, for using normal quantiles in place of t's.
        needed = spread * ((quantile + ndtri(POWER)) / room) ** 2 + quantile**2 / 2
    more = np.maximum(needed, np.minimum(rival.observations, leader.observations) + 1)
    return np.where(room > _ROUNDING, np.ceil(more), np.inf)
