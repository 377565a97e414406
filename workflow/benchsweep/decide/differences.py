"""The test behind every verdict: how far one series is behind another, for many pairs at once.

Yuen's test sets two series' trimmed means against each other. Where they took turns, the trimmed
mean of their differences within rounds is free of whatever the machine did to both.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtr

from benchsweep.decide import statistics
from benchsweep.decide.frames import Floats, Ints, Mask
from benchsweep.decide.statistics import Estimates

#: How often the launches that `to_settle` asks for would do, were the gap as seen.
POWER = 0.8
# 3 ms against 4 ms lies exactly on the limit for whole milliseconds. Rounding must not decide it.
_ROUNDING = 1e-12
# Differences have half the degrees of freedom, which matters only while rounds are few. At this
# many rounds the two tests get equal shares of the error rate.
_EVEN_ROUNDS = 10


@dataclass
class Differences:
    """For each pair, the first one's score less the other's. NaN where there is no test."""

    gap: Floats
    #: The standard error of the gap, and its degrees of freedom.
    error: Floats
    freedom: Floats
    #: How much of the gap the rounding of a log could make.
    coarseness: Floats
    observations: Ints
    #: The part of the error rate that this test has, and the rate that `width` is for.
    share: Floats
    level: Floats
    #: What chance and rounding exceed, in one direction, at the rate `level`.
    width: Floats
    #: Whether the pair was judged on the rounds that it shares.
    took_turns: Mask
    medians_differ: Mask

    def shown_above(self, limit: Floats | float) -> Mask:
        return (self.gap - self.width > limit + _ROUNDING) & self.medians_differ

    def shown_below(self, limit: Floats | float) -> Mask:
        return self.gap + self.width <= limit + _ROUNDING

    def chance_of_size(self, limit: Floats | float) -> Floats:
        """How often chance gives a gap of this sign and size, where the true size is `limit`."""
        excess = np.abs(self.gap) - self.coarseness - limit - _ROUNDING
        with np.errstate(divide="ignore", invalid="ignore"):
            return stdtr(self.freedom, -excess / self.error) / self.share

    def to_settle(self, room: Floats) -> Floats:
        """About how many observations of each would bring `width` under `room`.

        Infinite where a log's rounding leaves none.
        """
        room = room - self.coarseness
        spread, quantile = self.error**2 * self.observations, -ndtri(self.level)
        with np.errstate(divide="ignore", invalid="ignore"):
            # The last term is Guenther's correction, for using normal quantiles in place of t's.
            needed = spread * ((quantile + ndtri(POWER)) / room) ** 2 + quantile**2 / 2
        more = np.maximum(needed, self.observations + 1)
        return np.where(room > _ROUNDING, np.ceil(more), np.inf)


def between(one: Estimates, other: Estimates, level: Floats) -> Differences:
    """Yuen's test, for series that are independent."""
    variance, freedom = _welch(one.variance, one.freedom, other.variance, other.freedom)
    step = np.maximum(one.resolution, other.resolution)
    smaller = np.minimum(*(statistics.above_zero(it.value, it.resolution) for it in (one, other)))
    error, coarseness = np.sqrt(variance), np.log1p(step / np.abs(smaller))
    return Differences(
        *(one.score - other.score, error, freedom, coarseness),
        observations=np.minimum(one.observations, other.observations),
        share=np.ones(len(level)),
        level=level,
        width=error * statistics.quantile(freedom, level) + coarseness,
        took_turns=np.zeros(len(level), bool),
        medians_differ=one.value != other.value,
    )


def judge_on_rounds(
    found: Differences, pairs: Mask, one: Floats, other: Floats, rounds: Ints
) -> None:
    """Tests `pairs` anew, on their scores in the rounds that they share.

    Both tests are made, they share the error rate, and the one that shows more counts. So rounds
    gain much where the noise comes in spells, and cost little where it does not.
    """
    first, second = (statistics.trimmed_means(scores, rounds) for scores in (one, other))
    apart = first[0] - second[0], *_welch(*first[1:], *second[1:])
    gap, variance, freedom = np.stack([apart, statistics.trimmed_means(one - other, rounds)], 1)
    within = rounds / (rounds + _EVEN_ROUNDS)
    share, error = np.stack([1 - within, within]), np.sqrt(variance)
    width = error * statistics.quantile(freedom, share * found.level[pairs])
    shows = np.abs(gap) > width
    better = np.where(shows[0] == shows[1], width[1] < width[0], shows[1])
    chosen = better.astype(int), np.arange(len(rounds))
    found.gap[pairs], found.error[pairs] = gap[chosen], error[chosen]
    found.freedom[pairs], found.share[pairs] = freedom[chosen], share[chosen]
    found.width[pairs] = width[chosen] + found.coarseness[pairs]
    found.observations[pairs], found.took_turns[pairs] = rounds, True


def _welch(
    variance: Floats, freedom: Floats, other_variance: Floats, other_freedom: Floats
) -> tuple[Floats, Floats]:
    total = variance + other_variance
    share = np.divide(variance, total, out=np.full(len(total), 0.5), where=total > 0)
    return total, 1 / (share**2 / freedom + (1 - share) ** 2 / other_freedom)
