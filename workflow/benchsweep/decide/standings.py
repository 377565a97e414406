"""Each contest's leader, each rival's standing, and the verdict."""

import numpy as np

from benchsweep.config.sections import Compare
from benchsweep.decide import groups, statistics
from benchsweep.decide.entries import Entries
from benchsweep.decide.evidence import LAUNCHES, SUMMARY, Evidence, weigh
from benchsweep.decide.launches import Observations
from benchsweep.decide.race import looks
from benchsweep.formats.arrays import Floats, Ints, Mask

STANDINGS = ("best", "equivalent", "unresolved", "slower", "excluded")
BEST, EQUIVALENT, UNRESOLVED, SLOWER, EXCLUDED = range(5)
VERDICTS = ("clear", "tie", "undecided", "untested", "unopposed", "none")
CLEAR, TIE, UNDECIDED, UNTESTED, UNOPPOSED, NONE = range(6)


class Standings:
    """The judgement of every contest. `race` is the least and the most launches of a race."""

    def __init__(
        self, entries: Entries, seen: Observations, compare: Compare, race: tuple[int, int] | None
    ) -> None:
        self.entries, self.seen, self.compare = entries, seen, compare
        self.looks = looks(*race) if race else []
        series = groups.sizes(entries.contest[entries.usable], entries.contests)
        #: For each contest, the error rate of one test. The series and the looks share the 5%.
        self.level = statistics.ERROR_RATE / max(len(self.looks), 1) / np.maximum(series, 2)
        #: For each entry, whether a race beat it and went on without it.
        self.stopped = self._replay_race()
        self._find_leaders()
        self._test_against_leaders()
        self._rank_candidates()
        self._give_verdicts()

    def _allowance(self, evidence: Evidence) -> Floats:
        return np.where(evidence.drifts, np.log1p(self.compare.drift), 0.0)

    def beaten_by_any(self, evidence: Evidence, active: Mask) -> Mask:
        """The entries that a race may stop. One launch is too little to stop anything on."""
        contest = self.entries.contest
        active = active & (evidence.kind == LAUNCHES)[contest]
        beaten = np.zeros(self.entries.size, bool)
        beaten[active] = statistics.beaten_by_any(
            evidence.estimates[active], contest[active], self.level, self._allowance(evidence)
        )
        return beaten

    def _replay_race(self) -> Mask:
        """Judges each entry that has fewer launches than a rival as its last look did."""
        entries, attempted = self.entries, self.seen.attempted
        most = groups.largest(entries.contest, attempted, entries.contests)
        behind = entries.usable & (attempted < most[entries.contest])
        stopped = np.zeros(entries.size, bool)
        for look, next_look in zip(self.looks, self.looks[1:], strict=False):
            ended = behind & (look <= attempted) & (attempted < next_look)
            if ended.any():
                concerned = groups.has(entries.contest, ended, entries.contests)[entries.contest]
                active = concerned & entries.usable & (attempted >= look)
                evidence = weigh(entries, self.seen, active, look)
                stopped |= ended & self.beaten_by_any(evidence, active)
        return stopped

    def _find_leaders(self) -> None:
        entries, stopped = self.entries, self.stopped
        running = entries.usable & ~stopped
        # A resumed race has sittings that hold only the survivors. They count, for the survivors.
        self.evidence = weigh(entries, self.seen, running)
        estimates = self.evidence.estimates
        order = np.argsort(entries.sign * estimates.value, kind="stable")
        #: For each contest, the entry that leads; -1 where none is usable.
        self.leader = groups.first(entries.contest, order[running[order]], entries.contests)
        #: For each entry, its value as it would be in the leader's sittings.
        self.comparable = estimates.value.copy()
        if stopped.any():
            everyone = weigh(entries, self.seen, entries.usable)
            estimates[stopped] = everyone.estimates[stopped]
            self.evidence.used |= everyone.used & stopped[self.seen.entry]
            leader = self.leader[entries.contest[stopped]]
            now, then = estimates[leader], everyone.estimates[leader]
            estimates.mean[stopped] += now.mean - then.mean
            shift = np.nan_to_num(quotient(now.value, then.value), nan=1.0)
            self.comparable[stopped] = estimates.value[stopped] * shift

    def _test_against_leaders(self) -> None:
        entries, estimates = self.entries, self.evidence.estimates
        contest = entries.contest
        self.leads = np.arange(entries.size) == self.leader[contest]
        self.tested = entries.usable & (self.evidence.kind != SUMMARY)[contest]
        rivals = np.flatnonzero(self.tested & ~self.leads)
        where = contest[rivals]
        rival, leader = estimates[rivals], estimates[self.leader[where]]
        width = statistics.half_width(rival, leader, self.level[where])

        self.width = np.where(self.tested, 0.0, np.nan)
        self.width[rivals] = width
        self.equivalent = np.zeros(entries.size, bool)
        self.equivalent[rivals] = rival.mean - leader.mean + width <= np.log1p(self.compare.margin)
        self.beaten = self.stopped.copy()
        limit = width + self._allowance(self.evidence)[where]
        self.beaten[rivals] |= statistics.is_behind(rival, leader, limit)

        own, leading = self.comparable, self.comparable[self.leader[contest]]
        ratio = quotient(own, leading) if entries.sign > 0 else quotient(leading, own)
        self.ratio = np.where(self.leads, 1.0, np.maximum(ratio, 1.0))

    def _rank_candidates(self) -> None:
        """Sets the arrays that have an element for each row of the ranking."""
        entries = self.entries
        order = np.lexsort((entries.sign * self.comparable, ~self.leads, entries.contest))
        best = np.zeros(entries.size, bool)
        best[groups.first(entries.place, order)] = True
        #: The entry of each candidate's best setting, by contest and then by rank.
        self.ranked: Ints = order[best[order]]
        ranked = self.ranked
        self.rank = groups.places(entries.contest[ranked]) + 1
        unbeaten = groups.has(entries.place, entries.usable & ~self.beaten, entries.places)
        cases = {
            EXCLUDED: ~entries.usable[ranked],
            BEST: self.leads[ranked],
            EQUIVALENT: self.equivalent[ranked],
            SLOWER: ~unbeaten[entries.place[ranked]],
        }
        self.standing = np.select(list(cases.values()), list(cases), UNRESOLVED)

    def _give_verdicts(self) -> None:
        entries = self.entries
        contest = entries.contest[self.ranked]

        def having(standing: int) -> Mask:
            return groups.has(contest, self.standing == standing, entries.contests)

        #: For each contest, how many candidates are ranked.
        self.field = groups.sizes(contest[self.standing != EXCLUDED], entries.contests)
        flaky_members = entries.keys.holds("status", "flaky")[entries.member_row]
        self.flaky = groups.has(entries.member_entry, flaky_members, entries.size)
        self.in_doubt = having(UNRESOLVED)
        cases = [
            (NONE, self.field == 0),
            (UNOPPOSED, self.field == 1),
            (UNTESTED, self.evidence.kind == SUMMARY),
            (UNDECIDED, self.in_doubt),
            (TIE, having(EQUIVALENT)),
            (UNDECIDED, self.flaky[self.leader]),
        ]
        self.verdict = np.select([when for _, when in cases], [code for code, _ in cases], CLEAR)


def quotient(above: Floats, below: Floats) -> Floats:
    """NaN where it would mean nothing: a ratio to zero, or with a negative number."""
    valid = (above >= 0) & (below > 0)
    return np.divide(above, below, out=np.full(len(above), np.nan), where=valid)
