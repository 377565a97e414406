"""The test behind every verdict: how far one series is behind another, for many pairs at once.

Yuen's test sets two series' trimmed means against each other. Where they took turns, the trimmed
mean of their differences within rounds is free of whatever the machine did to both.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtr

from benchsweep.decide.frames import Floats, Ints, Mask
from benchsweep.decide.inference import statistics
from benchsweep.decide.inference.statistics import Estimates

#: How often the launches that `to_settle` asks for would do, were the gap as seen.
POWER = 0.8
# 3 ms against 4 ms lies exactly on the limit for whole milliseconds. Rounding must not decide it.
_ROUNDING = 1e-12
# Differences have half the degrees of freedom, which matters only while rounds are few. At this
# many rounds the two tests get equal shares of the error rate.
_EVEN_ROUNDS = 17
# The trimmed mean of one sample errs more often than its t says: far more often for five or six
# values, and about a quarter more for ten.
_FEWEST_TO_TRIM, _CAUTION = 7, 0.75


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


class Turns(NamedTuple):
    """For the pairs that `took_turns`: their scores in the rounds that they share, end to end."""

    took_turns: Mask
    one: Floats
    other: Floats
    rounds: Ints

    def mean_differences(self) -> tuple[Floats, Floats, Floats]:
        return statistics.trimmed_means(self.one - self.other, self.rounds, _FEWEST_TO_TRIM)


def between(
    one: Estimates, other: Estimates, level: Floats, turns: Turns | None = None
) -> Differences:
    took_turns = turns.took_turns if turns else np.zeros(len(level), bool)
    apart = ~took_turns
    tests = np.ones((5, len(level)))
    tests[:3] = (
        one.score - other.score,
        *_welch(one.variance, one.freedom, other.variance, other.freedom),
    )
    tests[4, apart] = statistics.quantile(tests[2, apart], level[apart])
    observations = np.minimum(one.observations, other.observations)
    if turns:
        tests[:, took_turns] = _on_rounds(turns, level[took_turns])
        observations[took_turns] = turns.rounds
    gap, variance, freedom, share, quantile = tests

    step = np.maximum(one.resolution, other.resolution)
    smaller = np.minimum(*(statistics.above_zero(it.value, it.resolution) for it in (one, other)))
    error, coarseness = np.sqrt(variance), np.log1p(step / np.abs(smaller))
    return Differences(
        *(gap, error, freedom, coarseness, observations, share, level),
        width=error * quantile + coarseness,
        took_turns=took_turns,
        medians_differ=one.value != other.value,
    )


def _on_rounds(turns: Turns, level: Floats) -> Floats:
    """Each pair's gap, variance, freedom, share of the error rate and quantile.

    Both tests are made, they share the error rate, and the one that shows more counts. So rounds
    gain much where the noise comes in spells, and cost little where it does not.
    """
    one, other = (statistics.trimmed_means(it, turns.rounds) for it in (turns.one, turns.other))
    apart = one[0] - other[0], *_welch(*one[1:], *other[1:])
    gap, variance, freedom = np.stack([apart, turns.mean_differences()], axis=1)
    due = 1 / (1 + (_EVEN_ROUNDS / turns.rounds) ** 2)
    # Where rounds explain nearly all the noise, Yuen's test is far too wide to use its share.
    explained = 1 - np.nan_to_num(statistics.quotient(variance[1], variance[0]), nan=1)
    share = np.stack([1 - due, np.maximum(due, (explained.clip(0) ** 4).round(2)) * _CAUTION])
    quantile = np.stack([*map(statistics.quantile, freedom, share * level)])
    width = np.sqrt(variance) * quantile
    shows = np.abs(gap) > width
    is_within = np.where(shows[0] == shows[1], width[1] < width[0], shows[1])
    tests = np.stack([gap, variance, freedom, share, quantile])
    return np.where(is_within, tests[:, 1], tests[:, 0])


def _welch(
    variance: Floats, freedom: Floats, other_variance: Floats, other_freedom: Floats
) -> tuple[Floats, Floats]:
    total = variance + other_variance
    share = np.divide(variance, total, out=np.full(len(total), 0.5), where=total > 0)
    return total, 1 / (share**2 / freedom + (1 - share) ** 2 / other_freedom)
