"""Each contest's baseline, and the candidates that `fail_if_slower` objects to."""

from collections.abc import Callable

import numpy as np

from benchsweep.decide import groups, statistics
from benchsweep.decide.entries import FAILED, Entries
from benchsweep.decide.evidence import ITERATIONS
from benchsweep.decide.notes import exclusion_reasons, percent
from benchsweep.decide.standings import Standings, quotient
from benchsweep.errors import suggest
from benchsweep.formats.arrays import Ints, Mask, group_count, group_ids
from benchsweep.tables.keys import codes_of, values_of
from benchsweep.wording import count, point, scalar

_MOST_SENTENCES = 10


def _has_baseline_values(entries: Entries) -> Mask:
    baseline, keys = entries.roles.baseline, entries.keys
    matches = np.full(entries.size, bool(baseline))
    for name, wanted in (baseline or {}).items():
        rows = entries.problem_row if name in entries.roles.per else entries.row
        matches &= np.isin(keys[name][rows], codes_of(keys, name, wanted))
    return matches


class Baselines:
    def __init__(self, standings: Standings) -> None:
        self.standings = standings
        entries = self.entries = standings.entries
        self.wanted = entries.roles.baseline or {}
        self.matches = _has_baseline_values(entries)
        #: For each entry, the entry that is its baseline, or -1.
        self.baseline = self._find()
        value = standings.evidence.estimates.value
        #: For each entry, its value over its baseline's.
        self.ratio = quotient(value, np.where(self.baseline >= 0, value[self.baseline], np.nan))
        self.warnings = self._missing() if self.wanted else []
        self.regressions: list[str] = []
        #: The entries that measured over the limit of `fail_if_slower` without being shown to be.
        self.suspects: Ints = np.zeros(0, np.int64)
        if (limit := standings.compare.fail_if_slower) is not None:
            self._check(limit)

    def _find(self) -> Ints:
        entries, keys = self.entries, self.entries.keys
        eligible = np.flatnonzero(self.matches & entries.usable)
        if not len(eligible):
            return np.full(entries.size, -1)
        rest = [name for name in entries.roles.per if name not in self.wanted]
        codes = [keys.ids(rest, entries.problem_row), entries.part, keys["unit"][entries.row]]
        family = group_ids(codes, entries.size)
        score = entries.sign * self.standings.comparable[eligible]
        return groups.first(family, eligible[score.argsort(kind="stable")])[family]

    def _missing(self) -> list[str]:
        entries, leaders = self.entries, self.standings.leader
        leaders = leaders[leaders >= 0]
        lacking = leaders[self.baseline[leaders] < 0]
        if not len(lacking):
            return []
        subject = f"The baseline {' '.join(f'{k}={scalar(v)}' for k, v in self.wanted.items())}"
        for name, wanted in self.wanted.items():
            if wanted is not None and not codes_of(entries.keys, name, wanted):
                cure = suggest(scalar(wanted), map(scalar, values_of(entries.keys, name)[1:30]))
                return [f"{subject} matches no series: {name} is never {scalar(wanted)}. {cure}"]
        problems = count(len(np.unique(entries.problem[lacking])), "problem")
        return [
            f"{subject} has no usable series for {problems}, such as "
            f"{entries.describe_contest(lacking[0])}, so vs_baseline is empty there. A baseline "
            "must agree with a problem on every parameter that it does not name: measure it "
            "there, or name more of its parameters."
        ]

    def _check(self, limit: float) -> None:
        entries, ranked = self.entries, self.standings.ranked
        if entries.usable.any() and not (self.baseline >= 0).any():
            self.regressions.append(f"Nothing could be checked. {self.warnings[0]}")
        judged = np.flatnonzero(entries.usable & ~self.matches & (self.baseline >= 0))
        innocent = entries.usable.copy()
        innocent[judged] = ~self._shown_slower(judged, limit)
        cleared = groups.has(entries.place, innocent, entries.places)[entries.place]
        slowdown = (
            self.ratio if entries.sign > 0 else quotient(np.ones(entries.size), self.ratio)
        ) - 1

        def slower(entry: int) -> str:
            amount = "" if np.isnan(slowdown[entry]) else f"{percent(slowdown[entry])} "
            return (
                f"{self._label(entry)} is {amount}slower than its baseline "
                f"({point(self.wanted)}) in {entries.describe_contest(entry)}"
            )

        guilty = ranked[entries.usable[ranked] & ~cleared[ranked]]
        guilty = guilty[np.argsort(-slowdown[guilty], kind="stable")]
        self._object(guilty, lambda entry: f"{slower(entry)}; the limit is {percent(limit)}.")
        self._object_to_failures()

        suspects = ranked[cleared[ranked] & ~self.matches[ranked] & (slowdown[ranked] > limit)]
        self.suspects = suspects
        if len(suspects):
            self.warnings.append(
                f"fail_if_slower let {count(len(suspects), 'result')} pass that measured over "
                f"{percent(limit)} slower, because the evidence does not show it: "
                f"{slower(suspects[np.argmax(slowdown[suspects])])}. Measure more launches of "
                "each, in one sitting."
            )

    def _shown_slower(self, judged: Ints, limit: float) -> Mask:
        standings, contest = self.standings, self.entries.contest
        evidence, baseline = standings.evidence, self.baseline[judged]
        own, other = evidence.estimates[judged], evidence.estimates[baseline]
        here, there = contest[judged], contest[baseline]
        sittings = self._sittings()
        apart = (evidence.kind[here] == ITERATIONS) | (evidence.kind[there] == ITERATIONS)
        apart |= np.where(
            here == there, evidence.pooled[here], sittings[judged] != sittings[baseline]
        )
        width = statistics.half_width(own, other, standings.level[here])
        allowance = apart * np.log1p(standings.compare.drift)
        return statistics.is_behind(own, other, width + allowance + np.log1p(limit))

    def _sittings(self) -> Ints:
        """For each entry, a number that is equal for entries judged on the same sittings."""
        seen, used = self.standings.seen, self.standings.evidence.used
        entry, sitting = seen.entry[used], seen.sitting[used]
        visits = groups.first(group_ids([entry, sitting], len(entry)))
        tokens = np.random.default_rng(0).integers(2**62, size=group_count(sitting))
        signature = np.zeros(self.entries.size, np.int64)
        np.bitwise_xor.at(signature, entry[visits], tokens[sitting[visits]])
        return signature

    def _object_to_failures(self) -> None:
        """One sentence a candidate, however many problems and parts it failed in."""
        entries, ranked = self.entries, self.standings.ranked
        skipped = entries.keys.holds("status", "skipped")[entries.row]
        failed = ranked[((entries.flaw == FAILED) & ~skipped)[ranked]]
        candidate = group_ids([entries.candidate[failed]], len(failed))

        def failure(entry: int) -> str:
            own = failed[entries.candidate[failed] == entries.candidate[entry]]
            where = entries.describe_contest(entry)
            if (problems := len(np.unique(entries.problem[own]))) > 1:
                where = f"{problems:,} problems, such as {where}"
            (reason,) = exclusion_reasons(entries, np.array([entry]))
            return f"{self._label(entry)} has no result in {where}. Its status is {reason}"

        self._object(failed[groups.first(candidate)], failure)

    def _label(self, entry: int) -> str:
        values = self.entries.keys.row(self.entries.roles.among, self.entries.row[entry])
        return point(values) or "A point"

    def _object(self, found: Ints, sentence: Callable[[int], str]) -> None:
        self.regressions += map(sentence, found[:_MOST_SENTENCES])
        if len(found) > _MOST_SENTENCES:
            self.regressions.append(f"And {len(found) - _MOST_SENTENCES:,} more: see the ranking.")
