"""Each contest's leader, each rival's standing, and the verdict."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from benchsweep.config.models import Race
from benchsweep.config.sections import Compare
from benchsweep.decide.contests.launches import SeriesLaunches, observe
from benchsweep.decide.contests.lineup import Lineup
from benchsweep.decide.frames import Floats, Ints, Mask
from benchsweep.decide.inference import statistics
from benchsweep.decide.inference.differences import Differences
from benchsweep.decide.inference.evidence import SUMMARY, weigh
from benchsweep.decide.inference.looks import chances_to_err, looks
from benchsweep.decide.inference.statistics import quotient
from benchsweep.tables.grouping import first_rows

STANDINGS = ("best", "equivalent", "unresolved", "slower", "excluded")
BEST, EQUIVALENT, UNRESOLVED, SLOWER, EXCLUDED = range(5)
VERDICTS = ("clear", "tie", "undecided", "untested", "unopposed", "none")
CLEAR, TIE, UNDECIDED, UNTESTED, UNOPPOSED, NONE = range(6)

# A time of 0 is under half of the log's step. Beside this many steps, that is a tenfold lead.
_STEPS_BESIDE_ZERO = 4.5


class Standings:
    """The judgement of every contest."""

    def __init__(
        self, lineup: Lineup, launches: SeriesLaunches, compare: Compare, race: Race | None = None
    ) -> None:
        self.lineup, self.seen = lineup, observe(lineup, launches)
        self.compare, self.race = compare, race
        #: The error rate that one look has.
        self.error_rate = statistics.ERROR_RATE / chances_to_err(race)
        #: For each contest, the error rate of one test. Its series share the look's.
        self.level = self.error_rate / np.maximum(lineup.count(lineup.usable), 2)
        #: For each entrant, whether a race beat it and went on without it.
        self.stopped = self._replay_race()
        self._weigh()
        self._follow_rounds()
        self._test_against_leaders()
        self._judge_rivals()
        self._rank_candidates()
        self._give_verdicts()

    def _replay_race(self) -> Mask:
        """Judges each entrant that has fewer launches than a rival as its last look did."""
        lineup, attempted, counts = self.lineup, self.seen.attempted, looks(self.race)
        behind = lineup.usable & (attempted < lineup.largest(attempted)[lineup.contest])
        stopped = np.zeros(lineup.size, bool)
        for look, next_look in pairwise(counts):
            ended = behind & (look <= attempted) & (attempted < next_look)
            if ended.any():
                concerned = (lineup.count(ended) > 0)[lineup.contest]
                active = concerned & lineup.usable & (attempted >= look)
                evidence = weigh(lineup, self.seen, active, look)
                stopped |= ended & evidence.beaten_by_any(active, self.level, self.compare.drift)
        return stopped

    def _weigh(self) -> None:
        lineup, stopped = self.lineup, self.stopped
        self.running: Mask = lineup.usable & ~stopped
        # A resumed race has sittings that hold only the survivors. They count, for the survivors.
        self.evidence = weigh(lineup, self.seen, self.running)
        estimates = self.evidence.estimates
        #: For each contest, the entrant that leads; -1 where none is usable.
        self.leader = self._least(lineup.sign * estimates.value)
        #: For each entrant, its value as it would be in the leader's sittings.
        self.comparable: Floats = estimates.value.copy()
        if stopped.any():
            everyone = weigh(lineup, self.seen, lineup.usable)
            estimates[stopped] = everyone.estimates[stopped]
            used = self.evidence.used | (everyone.used & stopped[self.seen.entrant])
            self.evidence = replace(self.evidence, used=used)
            leader = self.leader[lineup.contest[stopped]]
            now, then = estimates[leader], everyone.estimates[leader]
            estimates.score[stopped] += now.score - then.score
            shift = np.nan_to_num(quotient(now.value, then.value), nan=1.0)
            self.comparable[stopped] = estimates.value[stopped] * shift

    def _least(self, scores: Floats) -> Ints:
        first = np.lexsort((scores, ~self.running, self.lineup.contest))[self.lineup.starts]
        return np.where(self.running[first], first, -1)

    def _follow_rounds(self) -> None:
        """The best median leads, unless another entrant is ahead of it by an error or more in the
        rounds that they share."""
        leader = self.leader[self.lineup.contest]
        scores = np.where(np.arange(self.lineup.size) == leader, 0, np.inf)
        rivals = np.flatnonzero(self.running & (scores > 0))
        if turns := self.evidence.turns(rivals, leader[rivals]):
            gap, variance, _ = turns.mean_differences()
            scores[rivals[turns.took_turns]] = np.where(gap < -np.sqrt(variance), gap, np.inf)
            self.leader = self._least(scores)

    def _test_against_leaders(self) -> None:
        contest = self.lineup.contest
        self.leads: Mask = np.arange(self.lineup.size) == self.leader[contest]
        self.tested: Mask = self.lineup.usable & (self.evidence.kind != SUMMARY)[contest]
        #: The entrants that were tested against their leader, and how far each is behind it.
        self.rivals = np.flatnonzero(self.tested & ~self.leads)
        where = contest[self.rivals]
        self.behind = self.evidence.differences(self.rivals, self.leader[where], self.level[where])

    def _judge_rivals(self) -> None:
        lineup, rivals, behind = self.lineup, self.rivals, self.behind
        leader, margin = self.leader[lineup.contest], np.log1p(self.compare.margin)
        self.equivalent = np.zeros(lineup.size, bool)
        is_ahead = behind.took_turns & (behind.width - behind.gap > margin)
        self.equivalent[rivals] = behind.shown_below(margin) & ~is_ahead
        self.beaten = self.stopped.copy()
        allowance = self.evidence.allowance(self.compare.drift)[lineup.contest[rivals]]
        self.beaten[rivals] |= behind.shown_above(allowance)

        #: For each entrant, its value as the ranking shows it.
        self.value: Floats = self.evidence.estimates.value.copy()
        own, leading = self.comparable[rivals], self.comparable[leader[rivals]]
        moved = as_in_rounds(own, leading, behind, lineup.sign, least_gap=0)
        self.value[rivals[moved != own]] = moved[moved != own]
        self.comparable[rivals] = moved

        own, leading = self.comparable, self.comparable[leader]
        ratio = quotient(own, leading) if lineup.sign > 0 else quotient(leading, own)
        self.ratio = np.where(self.leads, 1.0, np.maximum(ratio, 1.0))
        self.ratio_low, self.ratio_high = np.where([self.tested] * 2, self.ratio, np.nan)
        self.ratio_low[rivals], self.ratio_high[rivals] = bounds(self.ratio[rivals], behind)

    def _rank_candidates(self) -> None:
        """Sets the arrays that have an element for each row of the ranking."""
        lineup = self.lineup
        order = np.lexsort((lineup.sign * self.comparable, ~self.leads, lineup.contest))
        #: The entrant of each candidate's best setting, by contest and then by rank.
        self.ranked: Ints = order[np.sort(first_rows(lineup.place[order]))]
        ranked = self.ranked
        self.rank = statistics.places(lineup.contest[ranked]) + 1
        cases = {
            EXCLUDED: ~lineup.usable[ranked],
            BEST: self.leads[ranked],
            EQUIVALENT: self.equivalent[ranked],
            SLOWER: ~lineup.in_any_setting(lineup.usable & ~self.beaten)[ranked],
        }
        self.standing = np.select(list(cases.values()), list(cases), UNRESOLVED)

    def _give_verdicts(self) -> None:
        lineup, ranked = self.lineup, self.ranked
        #: For each contest, how many candidates are ranked.
        self.field = lineup.count(ranked[self.standing != EXCLUDED])
        self.in_doubt = lineup.count(ranked[self.standing == UNRESOLVED]) > 0
        is_time = lineup.catalogue.holds("unit", "s")[lineup.row]
        takes_time = self.value > _STEPS_BESIDE_ZERO * self.seen.resolution
        #: The entrants with a time of 0 where a rival's is well within the timer's reach.
        self.idle: Mask = is_time & (self.value == 0) & lineup.largest(takes_time)[lineup.contest]
        cases = [
            (NONE, self.field == 0),
            (UNOPPOSED, self.field == 1),
            (UNTESTED, self.evidence.kind == SUMMARY),
            (UNDECIDED, self.in_doubt | self.idle[self.leader]),
            (TIE, lineup.count(ranked[self.standing == EQUIVALENT]) > 0),
            (UNDECIDED, lineup.flaky[self.leader]),
        ]
        self.verdict = np.select([when for _, when in cases], [code for code, _ in cases], CLEAR)


def as_in_rounds(
    own: Floats, other: Floats, found: Differences, sign: int, least_gap: float = -np.inf
) -> Floats:
    """The medians `own`, but for those that a spell has moved beyond what the rounds show.

    Such a one is set from `other` and the gap, so that values, ratios and bounds agree.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        gap = sign * np.log(own / other)
    misleads = (np.abs(gap - found.gap) > found.width + 1e-9) | (gap < least_gap)
    misleads &= found.took_turns & np.isfinite(gap)
    shown = np.where(misleads, np.maximum(found.gap, least_gap), 0)
    return np.where(misleads, other * np.exp(sign * shown), own)


def bounds(ratio: Floats, found: Differences) -> tuple[Floats, Floats]:
    """The interval of each `ratio`, which is how many times worse the first of a pair is."""
    middle = np.where(found.took_turns & (ratio > 0), np.exp(np.minimum(found.gap, 300)), ratio)
    spread = np.exp(np.minimum(found.width, 300))
    return np.minimum(middle / spread, ratio), np.maximum(middle * spread, ratio)
