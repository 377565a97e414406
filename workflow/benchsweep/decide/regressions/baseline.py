"""Each entrant's baseline, and what the launches show of the two."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd

from benchsweep.decide.frames import Floats, Ints, Mask, group_numbers, has_value, never_has
from benchsweep.decide.inference.differences import Differences
from benchsweep.decide.inference.evidence import ITERATIONS
from benchsweep.decide.inference.standings import Standings
from benchsweep.decide.inference.statistics import quotient
from benchsweep.tables.grouping import first_rows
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
            rows = lineup.problem_row if name in roles.per else lineup.row
            self.matches &= has_value(series[name], wanted)[rows]
        rest = group_numbers(series, [name for name in roles.per if name not in self.wanted])
        #: Entrants with one number agree on the part, and on all that the baseline does not name.
        self.family: Ints = pd.factorize(rest[lineup.problem_row] << 32 | lineup.part)[0]

        eligible = np.flatnonzero(self.matches & lineup.usable)
        best = self._best(eligible, self.family, main and main.chosen(main.baseline[main.judged]))
        of_family = np.full(lineup.size, -1)
        of_family[self.family[best]] = best
        baseline, unit = of_family[self.family], series["unit"].array.codes[lineup.row]
        #: For each entrant, the entrant that is its baseline, or -1.
        self.baseline: Ints = np.where(lineup.usable & (unit != unit[baseline]), -1, baseline)
        #: The entrants that can be set against a baseline.
        self.judged: Ints = np.flatnonzero(lineup.usable & ~self.matches & (self.baseline >= 0))
        #: One setting of each candidate in each contest.
        self.shown: Ints = standings.ranked
        if main and roles.tune:
            self.shown = self._best(np.arange(lineup.size), lineup.place, main.chosen(main.shown))
        value = standings.value
        #: For each entrant, its value over its baseline's.
        self.ratio = quotient(value, np.where(self.baseline >= 0, value[self.baseline], np.nan))

    def chosen(self, entrants: Ints) -> pd.DataFrame:
        return self.lineup.entrants.iloc[entrants]

    def _best(self, among: Ints, group: Ints, theirs: pd.DataFrame | None) -> Ints:
        """Each group's best. The points of `theirs` come first, above all in the same part."""
        lineup = self.lineup
        keys = [lineup.sign * self.standings.comparable[among]]
        if theirs is not None:
            own = self.chosen(among)
            keys += [
                ~pd.MultiIndex.from_frame(own[on]).isin(pd.MultiIndex.from_frame(theirs[on]))
                for on in (["point"], ["point", "part"])
            ]
        ordered = among[np.lexsort(keys)]
        return ordered[first_rows(group[ordered])]

    @cached_property
    def side_names(self) -> list[str]:
        """The parameters that tell the baseline from a rival, and not just from another setting.

        They are those that it names, and a candidate's that go with them, as a commit's hash does.
        """
        series, roles = self.lineup.catalogue.series, self.lineup.roles
        named = [name for name in self.wanted if name not in roles.tune]
        sides = group_numbers(series, named).max(initial=0)
        return named + [
            name
            for name in roles.among
            if name not in named and group_numbers(series, [*named, name]).max(initial=0) == sides
        ]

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
        if not lineup.is_timed:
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
        found = (
            f"{subject} has no usable series for {problems}, such as "
            f"{lineup.describe_contest(lacking[0])}, so vs_baseline is empty there."
        )
        # A baseline that most problems have is named well enough.
        if len(self.judged) and 2 * len(lacking) <= len(leaders):
            return [found]
        return [
            f"{found} A baseline must agree with a problem on every parameter that it does not "
            "name: measure it there, or name more of its parameters."
        ]
