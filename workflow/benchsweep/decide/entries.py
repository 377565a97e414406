"""Who competes where. A contest is one part of one problem; an entry is one setting of one
candidate in a contest."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from benchsweep.columns import USABLE_STATUSES
from benchsweep.decide import groups
from benchsweep.decide.roles import Roles
from benchsweep.errors import UserError
from benchsweep.formats.arrays import Ints, Mask, group_count, group_ids
from benchsweep.tables.keys import Keys
from benchsweep.tables.model import Tables
from benchsweep.wording import count, point, scalar

#: Why an entry is not ranked, if it is not.
USABLE, FAILED, LACKS_METRIC, LACKS_PART = range(4)


@dataclass
class _Rows:
    #: The summary's row that gives the candidate and setting, and the failure if there is one.
    row: Ints
    #: The summary's row that gives the problem. A failed point may not know all of its own.
    problem_row: Ints
    part: Ints
    flaw: Ints
    summed: Mask

    def __getitem__(self, rows: Ints | Mask) -> Self:
        return type(self)(*(column[rows] for column in vars(self).values()))

    def __add__(self, other: Self) -> Self:
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return type(self)(*map(np.concatenate, pairs))


class Entries:
    """A sweep's entries, sorted by problem, part, candidate and setting, as arrays."""

    def __init__(self, tables: Tables, roles: Roles) -> None:
        self.roles = roles
        self.keys = Keys(tables.summary)
        self.parameters = [*tables.info.parameters, "machine"]
        self.sign = 1 if roles.better == "lower" else -1
        named = tables.summary["part"].unique().to_pylist()
        #: The names that `part` indexes.
        self.parts = [*(name for name in named if name != "total"), "total"]
        self._total = len(self.parts) - 1
        self._part_of = np.array([self.parts.index(name) for name in sorted(named)], np.int64)
        self._problem_of = self.keys.ids(roles.per)
        self._choice_of = self.keys.ids(roles.among + roles.tune)

        #: For each row of the summary: whether it is of a benchmark that has no candidates.
        self.unrelated = self._unrelated()
        told, silent = (rows[~self.unrelated[rows.row]] for rows in self._series())
        self._check_distinct(told)
        rows = self._with_totals(told)
        rows += self._in_every_part(self._in_their_problems(silent, told), rows)
        rows = rows[groups.first(self._ids(rows, rows.part))]

        self.row, self.problem_row, self.part = rows.row, rows.problem_row, rows.part
        self.flaw, self.summed = rows.flaw, rows.summed
        self.usable = self.flaw == USABLE
        self.size = len(self.row)
        self.problem = self._problem_of[self.problem_row]
        self.contest = group_ids([self.problem, self.part], self.size)
        self.contests = group_count(self.contest)
        #: A candidate has one number in the sweep, and a place has one in each contest.
        self.candidate = self.keys.ids(roles.among, self.row)
        self.place = group_ids([self.contest, self.candidate], self.size)
        self.places = group_count(self.place)
        #: Pairs of a usable entry and a summary's row that it adds up, sorted by entry and part.
        self.member_entry, self.member_row = self._members(rows, told)
        self._check_units()

    def column(self, name: str) -> np.ndarray:
        """A numeric column of the summary for each member, with 0 for null."""
        return self.keys.table[name].fill_null(0).to_numpy()[self.member_row]

    def describe_contest(self, entry: int) -> str:
        """`size=8 (fprop)`, for messages."""
        problem = point(self.keys.row(self.roles.per, self.problem_row[entry])) or "the one problem"
        return f"{problem} ({self.parts[self.part[entry]]})" if self._total else problem

    def _ids(self, rows: _Rows, *between: Ints) -> Ints:
        codes = [self._problem_of[rows.problem_row], *between, self._choice_of[rows.row]]
        return group_ids(codes, len(rows.row))

    def _unrelated(self) -> Mask:
        """A suite's other benchmarks lack `among` and `tune`, and are no rivals of those with them.

        They would meet only because the benchmark's label is no part of the problem.
        """
        keys, roles = self.keys, self.roles
        named = np.any([keys[name] for name in roles.among + roles.tune], axis=0)
        label = next((name for name in ("benchmark", "name") if name in self.parameters), None)
        if label is None or label in roles.per or not named.any():
            return np.zeros(len(named), bool)
        return (keys[label] > 0) & ~np.isin(keys[label], keys[label][named])

    def _series(self) -> tuple[_Rows, _Rows]:
        """The metric's series, and one row for each point that told nothing of it."""
        keys = self.keys
        usable = keys.holds("status", *USABLE_STATUSES)
        point_of = keys.ids(self.parameters)
        points = group_count(point_of)
        part = self._part_of[keys["part"] - 1]
        is_told = keys.holds("metric", self.roles.metric)
        # A point that crashed has the part `total` only because no log named its real ones.
        has_log = usable | keys.holds("status", "wrong") | (part != self._total)
        is_told &= groups.has(point_of, is_told & has_log, points)[point_of]
        untold = np.flatnonzero(~groups.has(point_of, is_told, points)[point_of])
        untold = untold[np.lexsort((keys["metric"][untold], part[untold], usable[untold]))]
        silent = groups.first(point_of, untold)

        def rows(row: Ints, flaw_if_usable: int) -> _Rows:
            flaw = np.where(usable[row], flaw_if_usable, FAILED)
            return _Rows(row, row, part[row], flaw, np.zeros(len(row), bool))

        return rows(np.flatnonzero(is_told), USABLE), rows(silent[silent >= 0], LACKS_METRIC)

    def _check_distinct(self, told: _Rows) -> None:
        ids = self._ids(told, told.part)
        crowded = np.flatnonzero(np.bincount(ids) > 1)
        if not len(crowded):
            return
        clash, roles = told.row[ids == crowded[0]], self.roles
        names = [name for name in self.parameters if self.keys.distinct([name], clash) > 1]
        shared = point(self.keys.row(roles.per + roles.among + roles.tune, clash[0]))
        name = names[0] if names else "unit"
        values = sorted({scalar(value) for value in self.keys.table[name].take(clash).to_pylist()})
        raise UserError(
            f"{count(len(clash), 'series')} land on one problem, candidate and setting "
            f"({shared or 'with no parameter set'}). They differ in {', '.join(names) or name}: "
            f"{name} is {values[0]} in one and {values[-1]} in another. Add {name} to per, among "
            "or tune, or keep one of them with `where`",
            ("compare", "among" if not roles.per else "per"),
        )

    def _is_summable(self, rows: _Rows) -> Mask:
        return (rows.part != self._total) & (
            self.keys.holds("metric", "time") | self.keys.holds("unit", "s")
        )[rows.row]

    def _with_totals(self, told: _Rows) -> _Rows:
        """Adds the sum of the parts, for each point whose log has no total of its own."""
        is_part = self._is_summable(told)
        if not is_part.any():
            return told
        choice = self._ids(told)
        choices = group_count(choice)
        problem = self._problem_of[told.problem_row]
        contests = groups.first(group_ids([problem[is_part], told.part[is_part]], is_part.sum()))
        parts_seen = groups.sizes(problem[is_part][contests], group_count(problem))
        parts = np.flatnonzero(is_part)
        # A failed part comes first, so that it is what the total reports.
        parts = parts[np.lexsort((told.part[parts], told.flaw[parts] == USABLE))]
        speaker = groups.first(choice, parts, choices)
        is_own_total = told.part == self._total
        failed = (speaker >= 0) & (told.flaw[speaker] != USABLE)
        needs_sum = (speaker >= 0) & (failed | ~groups.has(choice, is_own_total, choices))

        totals = told[speaker[needs_sum]]
        short = (groups.sizes(choice[is_part], choices) < parts_seen[problem[speaker]])[needs_sum]
        totals.flaw[short & (totals.flaw == USABLE)] = LACKS_PART
        totals.part[:] = self._total
        totals.summed[:] = True
        return told[~(is_own_total & failed[choice])] + totals

    def _in_their_problems(self, silent: _Rows, told: _Rows) -> _Rows:
        """Places points that lack the parameters which only a log gives.

        Such a point stands in every problem that agrees with what it does know.
        """
        problem = self._problem_of
        known = groups.first(problem, told.row)
        known = known[known >= 0]
        lost = np.flatnonzero(~np.isin(problem[silent.row], problem[known]))
        blanks = [(self.keys[name][silent.row[lost]] == 0).astype(int) for name in self.roles.per]
        pattern = group_ids(blanks, len(lost))
        taken = problem[told.row] * len(problem) + self._choice_of[told.row]
        stays, placed = np.ones(len(silent.row), bool), silent[lost[:0]]
        for example in groups.first(pattern):
            alike = lost[pattern == pattern[example]]
            pairs = zip(self.roles.per, blanks, strict=True)
            stated = [name for name, blank in pairs if not blank[example]]
            ids = self.keys.ids(stated, np.concatenate([silent.row[alike], known]))
            left, right = groups.join(ids[: len(alike)], ids[len(alike) :])
            left, right = alike[left], known[right]
            free = ~np.isin(
                problem[right] * len(problem) + self._choice_of[silent.row[left]], taken
            )
            copies = silent[left[free]]
            copies.problem_row = right[free]
            placed += copies
            stays[left[free]] = False
        return silent[stays] + placed

    def _in_every_part(self, silent: _Rows, others: _Rows) -> _Rows:
        """Copies each into its problem's contests. A problem with none gets the usual parts."""
        problem = self._problem_of[others.problem_row]
        contests = groups.first(group_ids([problem, others.part], len(problem)))
        own_problem = self._problem_of[silent.problem_row]
        left, right = groups.join(own_problem, problem[contests])
        joined = silent[left]
        joined.part = others.part[contests[right]]

        seen = groups.sizes(others.part[contests], len(self.parts))
        usual = np.flatnonzero(seen == np.count_nonzero(np.bincount(problem)))
        if not len(usual) or not len(problem):
            usual = np.array([self._total])
        alone = np.flatnonzero(~np.isin(own_problem, problem) & (silent.flaw == FAILED))
        unjoined = silent[np.repeat(alone, len(usual))]
        unjoined.part = np.tile(usual, len(alone))
        return joined + unjoined

    def _members(self, rows: _Rows, told: _Rows) -> tuple[Ints, Ints]:
        plain = np.flatnonzero(self.usable & ~self.summed)
        totals = np.flatnonzero(self.usable & self.summed)
        parts = told[self._is_summable(told)]
        parts = parts[parts.part.argsort(kind="stable")]
        choice = self._ids(rows[totals] + parts)
        left, right = groups.join(choice[: len(totals)], choice[len(totals) :])
        entry = np.concatenate([plain, totals[left]])
        order = entry.argsort(kind="stable")
        return entry[order], np.concatenate([self.row[plain], parts.row[right]])[order]

    def _check_units(self) -> None:
        contest, unit = self.contest[self.member_entry], self.keys["unit"][self.member_row]
        odd = np.flatnonzero(unit != groups.largest(contest, unit, self.contests)[contest])
        if len(odd):
            rows = self.member_row[contest == contest[odd[0]]]
            units = sorted(map(repr, self.keys.table["unit"].take(rows).unique().to_pylist()))
            raise UserError(
                f"{self.roles.metric} comes in the units {' and '.join(units)} in "
                f"{self.describe_contest(self.member_entry[odd[0]])}, which cannot be compared. "
                "Make the logs agree, or keep one kind with `where`",
                ("compare", "metric"),
            )
