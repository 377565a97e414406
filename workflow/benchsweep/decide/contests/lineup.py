"""Who competes where in one metric. A contest is one part of one problem, and an entrant is one
setting of one candidate in a contest."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from benchsweep.decide.contests.catalogue import Catalogue
from benchsweep.decide.contests.entrants import FAILED, USABLE, find_entrants
from benchsweep.decide.frames import Ints, Mask, group_numbers
from benchsweep.decide.metrics import Better, is_rate
from benchsweep.errors import UserError


class Lineup:
    """The entrants, sorted by problem, part, candidate and setting, as arrays for the tests."""

    def __init__(self, catalogue: Catalogue, metric: str, better: Better) -> None:
        self.catalogue, self.roles, self.metric = catalogue, catalogue.roles, metric
        self.sign = 1 if better == "lower" else -1
        entrants, members = find_entrants(catalogue, metric)
        self.entrants, self.size = entrants, len(entrants)
        self.row, self.problem_row, self.problem, self.part, self.candidate, self.flaw = (
            entrants[name].to_numpy()
            for name in ("row", "problem_row", "problem", "part", "candidate", "flaw")
        )
        self.summed: Mask = entrants["summed"].to_numpy()
        self.usable: Mask = self.flaw == USABLE
        self.contest = group_numbers(entrants, ["problem", "part"])
        #: A candidate has one number in the sweep, and a place has one in each contest.
        self.place = group_numbers(entrants, ["problem", "part", "candidate"])
        #: Each contest's first entrant.
        self.starts = np.flatnonzero(np.diff(self.contest, prepend=-1))
        self.contests = len(self.starts)
        #: Pairs of a usable entrant and a summary's row that it adds up.
        self.member_entrant, self.member_row = (members[it].to_numpy() for it in ("entrant", "row"))
        self._check_units()

    @cached_property
    def units(self) -> set[str]:
        found = self.catalogue.summary["unit"].take(self.member_row).unique()
        return {unit or "" for unit in found.to_pylist()}

    @cached_property
    def is_timed(self) -> bool:
        """Whether the metric is a time or a rate, and so depends on the machine's speed."""
        return self.metric == "time" or "s" in self.units or is_rate(self.metric, self.units)

    @cached_property
    def broken(self) -> Mask:
        """The entrants that were tried, and crashed, ran out of time or gave a wrong answer."""
        return (self.flaw == FAILED) & ~self.catalogue.holds("status", "skipped")[self.row]

    @cached_property
    def flaky(self) -> Mask:
        members = self.catalogue.holds("status", "flaky")[self.member_row]
        return np.bincount(self.member_entrant[members], minlength=self.size) > 0

    @cached_property
    def can_take_turns(self) -> Mask:
        """For each contest, whether more launches could put its entrants in one sitting."""
        catalogue = self.catalogue
        places = [name for name in ("machine", "sweep") if name in catalogue.parameters]
        place = group_numbers(catalogue.series, places)[self.row]
        apart = ~catalogue.launched[self.row] | (place != place[self.starts][self.contest])
        return self.count(apart) == 0

    def count(self, entrants: Mask | Ints) -> Ints:
        """For each contest, how many of `entrants` it has."""
        return np.bincount(self.contest[entrants], minlength=self.contests)

    def largest(self, values: NDArray) -> NDArray:
        """For each contest, the largest of its entrants' `values`."""
        return np.maximum.reduceat(values, self.starts)

    def in_any_setting(self, holds: Mask) -> Mask:
        """For each entrant, whether that holds for some setting of its candidate there."""
        return np.bincount(self.place, holds)[self.place] > 0

    def describe_problem(self, entrant: int) -> str:
        catalogue = self.catalogue
        return catalogue.describe(catalogue.telling, self.problem_row[entrant]) or "the one problem"

    def describe_contest(self, entrant: int) -> str:
        """`size=8 (fprop)`, for messages."""
        catalogue, problem = self.catalogue, self.describe_problem(entrant)
        return f"{problem} ({catalogue.parts[self.part[entrant]]})" if catalogue.total else problem

    def describe_candidate(self, entrant: int) -> str:
        return self.catalogue.describe(self.roles.among, self.row[entrant]) or "A point"

    def _check_units(self) -> None:
        contest = self.contest[self.member_entrant]
        unit = self.catalogue.series["unit"].array.codes[self.member_row]
        odd = np.flatnonzero((np.diff(unit) != 0) & (np.diff(contest) == 0))
        if len(odd):
            rows = self.member_row[contest == contest[odd[0]]]
            units = sorted(map(repr, set(self.catalogue.summary["unit"].take(rows).to_pylist())))
            raise UserError(
                f"{self.metric} comes in the units {' and '.join(units)} in "
                f"{self.describe_contest(self.member_entrant[odd[0]])}, which cannot be compared. "
                "Make the logs agree, or keep one kind with `where`",
                ("compare", "metric"),
            )
