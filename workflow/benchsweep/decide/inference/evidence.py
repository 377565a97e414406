"""Which observations each contest is judged on, and what they show of any two entrants."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from benchsweep.decide.contests.launches import EntrantObservations
from benchsweep.decide.contests.lineup import Lineup
from benchsweep.decide.frames import Floats, Ints, Mask
from benchsweep.decide.inference import statistics
from benchsweep.decide.inference.differences import Differences, Turns, between
from benchsweep.decide.inference.statistics import Estimates

#: From strongest to weakest.
KINDS = ("launches", "iterations", "summary")
LAUNCHES, ITERATIONS, SUMMARY = range(3)

# A sitting that was cut short may hold every series once or twice. That is too little to be worth
# setting all other launches aside for.
_FEWEST_SHARED_LAUNCHES = 3
# Likewise, shared rounds stand for a pair only if they hold most of the shorter series.
_SHARE_IN_ROUNDS = 0.8
# Spells blur the order of the means, so this many of the best are tried against all the others.
_SURE_CHALLENGERS = 3


@dataclass(frozen=True)
class Evidence:
    lineup: Lineup
    seen: EntrantObservations
    #: For each entrant.
    estimates: Estimates
    #: For each launch, whether it counts.
    used: Mask
    #: For each contest, an index into KINDS, and whether it spans sittings that it does not share.
    kind: Ints
    pooled: Mask

    def allowance(self, drift: float) -> Floats:
        """For each contest, how much of a difference could be the machine's doing."""
        return np.where(self.pooled | (self.kind == ITERATIONS), np.log1p(drift), 0.0)

    @cached_property
    def _scores(self) -> pd.Series:
        """The scores of the launches that have a round, by entrant and round as one number."""
        seen = self.seen
        known = self.used & (seen.round >= 0)
        entrant = seen.entrant[known]
        scores = statistics.scores(seen.median[known], seen.resolution[entrant], self.lineup.sign)
        turns = pd.Series(scores, entrant << 32 | seen.round[known]).sort_index(kind="stable")
        return turns[~turns.index.duplicated()]

    def turns(self, one: Ints, other: Ints) -> Turns | None:
        """The rounds that each entrant in `one` shares with its counterpart in `other`."""
        if self._scores.empty:
            return None
        keys, scores = self._scores.index.to_numpy(), self._scores.to_numpy()
        pair, own = statistics.matches(one, keys >> 32)
        wanted = keys[own] + ((other - one) << 32)[pair]
        theirs = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        shared = keys[theirs] == wanted
        rounds, observations = (
            np.bincount(pair[shared], minlength=len(one)),
            self.estimates.observations,
        )
        enough = _SHARE_IN_ROUNDS * np.minimum(observations[one], observations[other])
        took_turns = rounds >= np.maximum(2, enough)
        shared &= took_turns[pair]
        return Turns(took_turns, scores[own[shared]], scores[theirs[shared]], rounds[took_turns])

    def differences(self, one: Ints, other: Ints, level: Floats) -> Differences:
        """How far each entrant in `one` is behind its counterpart in `other`."""
        return between(self.estimates[one], self.estimates[other], level, self.turns(one, other))

    def beaten_by_any(self, active: Mask, level: Floats, drift: float) -> Mask:
        """The entrants that a race may stop. One launch is too little to stop anything on."""
        lineup, estimates, allowance = self.lineup, self.estimates, self.allowance(drift)
        contest, score = lineup.contest, estimates.score
        active = active & (self.kind == LAUNCHES)[contest]
        order, field = np.lexsort((score, ~active, contest)), lineup.count(active)
        least_width = -ndtri(level[contest]) * np.sqrt(estimates.variance) + allowance[contest]
        sure = 0 if self._scores.empty else _SURE_CHALLENGERS
        beaten, waiting = np.zeros(lineup.size, bool), np.flatnonzero(active)
        for place in range(field.max(initial=0)):
            waiting = waiting[place < field[contest[waiting]]]
            challenger = order[lineup.starts[contest[waiting]] + place]
            if place >= sure:
                # Challengers come best first, so once one is too near to win, so are the rest.
                in_reach = score[waiting] - score[challenger] > least_width[waiting]
                waiting, challenger = waiting[in_reach], challenger[in_reach]
            if not len(waiting):
                break
            where = contest[waiting]
            lost = self.differences(waiting, challenger, level[where]).shown_above(allowance[where])
            beaten[waiting[lost]] = True
            waiting = waiting[~lost]
        return beaten


def weigh(
    lineup: Lineup, seen: EntrantObservations, active: Mask, look: int | None = None
) -> Evidence:
    """The evidence on the `active` entrants, from all their launches or from the first `look`."""
    offered = active[seen.entrant]
    if look is not None:
        offered &= statistics.places(seen.entrant) < look
    used, pooled = _side_by_side(lineup, seen, offered)

    launches = np.bincount(seen.entrant[used], minlength=lineup.size)
    estimates = statistics.estimate(seen.median[used], launches, seen.resolution, lineup.sign)
    value = np.where(launches > 0, estimates.value, seen.value)
    iterations = np.bincount(seen.iteration_entrant, minlength=lineup.size)
    if (single := active & (iterations > 0)).any():
        inside = statistics.estimate(seen.iteration, iterations, seen.resolution, lineup.sign)
        estimates[single] = inside[single]
    estimates["value"] = value

    kind = np.where(np.isnan(estimates.variance), SUMMARY, np.where(single, ITERATIONS, LAUNCHES))
    return Evidence(lineup, seen, estimates, used, lineup.largest(kind * active), pooled)


def _side_by_side(lineup: Lineup, seen: EntrantObservations, offered: Mask) -> tuple[Mask, Mask]:
    """The launches of the sittings that hold a whole contest; all, in contests that have none."""
    entrant, sitting = seen.entrant[offered], seen.sitting[offered]
    if not np.diff(sitting).any():
        return offered, np.zeros(lineup.contests, bool)
    launches, contest = np.bincount(entrant, minlength=lineup.size), lineup.contest[entrant]
    present = pd.Series(entrant).groupby(contest << 32 | sitting).transform("nunique").to_numpy()
    shared = present == lineup.count(launches > 0)[contest]

    enough = np.minimum(launches, _FEWEST_SHARED_LAUNCHES)
    pooled = lineup.count(np.bincount(entrant[shared], minlength=lineup.size) < enough) > 0
    used = offered.copy()
    used[offered] = shared | pooled[contest]
    return used, pooled
