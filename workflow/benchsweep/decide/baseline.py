"""Each entrant's baseline, and what the launches show of the two."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd

from benchsweep.decide.differences import Differences
from benchsweep.decide.evidence import ITERATIONS
from benchsweep.decide.frames import Floats, Ints, Mask, group_numbers, has_value, never_has
from benchsweep.decide.metrics import is_rate
from benchsweep.decide.standings import Standings
from benchsweep.decide.statistics import quotient
from benchsweep.wording import count, scalar


class Baselines:
    """For a further metric, `main` is the compared metric's, whose choice of settings holds."""

    def __init__(self, standings: Standings, main: Baselines | None = None) -> None:
        self.standings = standings
        lineup = self.lineup = standings.lineup
        series, roles = lineup.catalogue.series, lineup.roles
        self.wanted = roles.baseline or {}
        #: For each entrant, whether it has the baseline's values.
        self.matches: Mask = np.full(lineup.size, bool(self.wanted))
        for name, wanted in self.wanted.items():
            self.matches &= has_value(series[name], wanted)[self.rows_for(name)]
        rest = group_numbers(series, [name for name in roles.per if name not in self.wanted])
        #: Entrants with one number agree on the part, and on all that the baseline does not name.
        self.family: Ints = pd.factorize(rest[lineup.problem_row] << 32 | lineup.part)[0]

        eligible = np.flatnonzero(self.matches & lineup.usable)
        best = self._best(eligible, self.family, main, main and main.baseline[main.judged])
        of_family = np.full(lineup.size, -1)
        of_family[self.family[best]] = best
        baseline, unit = of_family[self.family], series["unit"].array.codes[lineup.row]
        #: For each entrant, the entrant that is its baseline, or -1.
        self.baseline = np.where(lineup.usable & (unit != unit[baseline]), -1, baseline)
        #: The entrants that can be set against a baseline.
        self.judged = np.flatnonzero(lineup.usable & ~self.matches & (self.baseline >= 0))
        #: One setting of each candidate in each contest.
        self.shown: Ints = standings.ranked
        if main and roles.tune:
            self.shown = self._best(np.arange(lineup.size), lineup.place, main, main.shown)
        value = standings.value
        #: For each entrant, its value over its baseline's.
        self.ratio = quotient(value, np.where(self.baseline >= 0, value[self.baseline], np.nan))

    def rows_for(self, name: str) -> Ints:
        """For each entrant, the summary's row that gives its value of a parameter."""
        return self.lineup.problem_row if name in self.lineup.roles.per else self.lineup.row

    def _best(self, among: Ints, group: Ints, main: Baselines | None, chosen: Ints | None) -> Ints:
        """Each group's best. Those that `main` has `chosen` come first, above all in this part."""
        lineup = self.lineup
        keys = [lineup.sign * self.standings.comparable[among]]
        if main:
            own, theirs = lineup.entrants.iloc[among], main.lineup.entrants.iloc[chosen]
            keys += [
                ~pd.MultiIndex.from_frame(own[on]).isin(pd.MultiIndex.from_frame(theirs[on]))
                for on in (["point"], ["point", "part"])
            ]
        ordered = among[np.lexsort(keys)]
        return ordered[np.unique(group[ordered], return_index=True)[1]]

    @cached_property
    def behind(self) -> Differences:
        """How far each of `judged` is behind its baseline. Their settings share the error rate."""
        place, judged = self.lineup.place, self.judged
        settings = np.bincount(place[judged])[place[judged]]
        settings += np.bincount(self.family[self.matches & self.lineup.usable])[self.family[judged]]
        level = self.standings.error_rate / settings
        return self.standings.evidence.differences(judged, self.baseline[judged], level)

    @cached_property
    def allowance(self) -> Floats:
        """For each of `judged`, how much of its gap could be the machine's doing."""
        lineup, evidence, judged = self.lineup, self.standings.evidence, self.judged
        baseline = self.baseline[judged]
        here, there = lineup.contest[judged], lineup.contest[baseline]
        apart = evidence.pooled[here]
        if (here != there).any():
            sittings = self._sittings()
            apart = np.where(here == there, apart, sittings[judged] != sittings[baseline])
        apart |= (evidence.kind[here] == ITERATIONS) | (evidence.kind[there] == ITERATIONS)
        # A size or a count that never varies does not depend on the machine's speed.
        if "s" not in lineup.units and not is_rate(lineup.metric, lineup.units):
            apart &= self.behind.error > 0
        return apart * np.log1p(self.standings.compare.drift)

    def _sittings(self) -> Ints:
        """For each entrant, a number that is equal for entrants judged on the same sittings."""
        seen, used = self.standings.seen, self.standings.evidence.used
        visits = pd.DataFrame({"entrant": seen.entrant, "sitting": seen.sitting})[used]
        visits = visits.drop_duplicates()
        signature = np.zeros(self.lineup.size, np.int64)
        tokens = pd.util.hash_array(visits["sitting"].to_numpy() + 1).view(np.int64)
        np.bitwise_xor.at(signature, visits["entrant"].to_numpy(), tokens)
        return signature

    def warnings(self) -> list[str]:
        lineup, leaders = self.lineup, self.standings.leader
        leaders = leaders[leaders >= 0]
        lacking = leaders[self.baseline[leaders] < 0]
        if not self.wanted or not len(lacking):
            return []
        subject = f"The baseline {' '.join(f'{k}={scalar(v)}' for k, v in self.wanted.items())}"
        if absent := never_has(lineup.catalogue.series, self.wanted):
            return [f"{subject} matches no series: {absent}"]
        problems = count(len(np.unique(lineup.problem[lacking])), "problem")
        return [
            f"{subject} has no usable series for {problems}, such as "
            f"{lineup.describe_contest(lacking[0])}, so vs_baseline is empty there. A baseline "
            "must agree with a problem on every parameter that it does not name: measure it "
            "there, or name more of its parameters."
        ]
