"""Races until every problem is settled, spending the budget first where that costs least.

The order of the steps does not depend on the budget, which only says where to stop. So a larger
one takes the same steps, finds their launches stored, and goes on.
"""

import math
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from benchsweep.decide.inference.looks import AUTO_LOOKS
from benchsweep.decide.unsettled import launches_wanted
from benchsweep.errors import UserError
from benchsweep.measure.recipe import Point
from benchsweep.measure.strategies.base import Fill, Observations, Outcome, Request, Steps, Task
from benchsweep.store.ledger import missing
from benchsweep.wording import count, duration, point

_FIRST_LOOK, _MOST = AUTO_LOOKS[0], AUTO_LOOKS[-1]
# For points whose rivals are in other jobs, where no look can see them.
_UNRACED = 20
# A few launches tell little of how many it will take, so none is written off beyond this multiple.
_HORIZON = 4
# Looking takes time too. So all problems that cost up to this multiple of the cheapest go together.
_WAVE = 4


@dataclass
class _Doubt:
    """A problem's points that need more launches, and about how many each should have."""

    points: list[Point]
    needed: float
    seen: Observations

    @property
    def launches(self) -> int:
        return min(len(self.seen.launches(it)) for it in self.points)

    @property
    def next_look(self) -> int:
        return next(it for it in (*range(1, _FIRST_LOOK), *AUTO_LOOKS) if it > self.launches)

    def seconds_to(self, launches: float) -> float:
        """What it costs to reach that count, going by each point's launches so far."""
        taken = ([launch.seconds for launch in self.seen.launches(it)] for it in self.points)
        return sum(fmean(seconds) * max(0, launches - len(seconds)) for seconds in taken)

    @property
    def price(self) -> float:
        return self.seconds_to(max(self.next_look, min(self.needed, _HORIZON * self.launches)))


def steps(task: Task, seen: Observations) -> Steps:
    budget = (task.sweep.budget or math.inf) * task.share
    # However small the budget, every point gets a result.
    yield [Fill(problem, 1) for problem in task.problems]
    unraced = _FIRST_LOOK if task.whole else _UNRACED
    everyone = dict.fromkeys((it.identity for it in task.points), unraced)
    in_budget = True
    while in_budget and (doubts := _doubts(task, seen, everyone, unraced)):
        in_budget = yield from _advance(doubts, seen, budget)
    wanted = _wanted(task, seen)
    while in_budget and task.whole and (doubts := _doubts(task, seen, wanted, _MOST)):
        if budget < math.inf:
            limit = _WAVE * min(doubt.price for doubt in doubts)
            doubts = [doubt for doubt in doubts if doubt.price <= limit]
        in_budget = yield from _advance(doubts, seen, budget)
        wanted = _wanted(task, seen)
    return _ending(task, seen, wanted if task.whole else everyone, in_budget)


def _wanted(task: Task, seen: Observations) -> dict[str, float]:
    try:
        return launches_wanted(seen.tables(), task.compare, "auto")
    except UserError:
        # A fault in how logs are read is for the later stages to report, and costs no launch.
        return {}


def _doubts(task: Task, seen: Observations, wanted: Mapping[str, float], most: int) -> list[_Doubt]:
    doubts = []
    for problem in task.problems:
        points = [
            it for it in problem if it.identity in wanted and missing(seen.launches(it), most)
        ]
        if points:
            doubts.append(_Doubt(points, max(wanted[it.identity] for it in points), seen))
    return doubts


def _advance(
    doubts: list[_Doubt], seen: Observations, budget: float
) -> Generator[Sequence[Request], None, bool]:
    """Takes each to its next look, cheapest first. False once one does not fit the budget."""
    spent = seen.seconds
    for doubt in sorted(doubts, key=lambda doubt: doubt.price):
        if spent + doubt.seconds_to(doubt.next_look) > budget:
            return False
        before = _seconds(doubt.points, seen)
        yield [Fill(doubt.points, doubt.next_look)]
        spent += _seconds(doubt.points, seen) - before
    return True


def _seconds(points: Sequence[Point], seen: Observations) -> float:
    return sum(launch.seconds for it in points for launch in seen.launches(it))


def _ending(
    task: Task, seen: Observations, wanted: Mapping[str, float], in_budget: bool
) -> Outcome:
    outcome = Outcome()
    if not task.whole:
        outcome.warnings.append(
            "`launches: auto` cannot race rivals that need other `resources`, and gives each up to "
            f"{_UNRACED} launches. For more, give `launches` a number."
        )
    if not (doubts := _doubts(task, seen, wanted, _MOST + 1 if task.whole else _UNRACED)):
        return outcome
    within_reach = [doubt for doubt in doubts if doubt.launches < _MOST]
    if in_budget or not within_reach:
        outcome.warnings.append(
            f"{_still_open(task, doubts)} after {_MOST} launches, the most that `launches: auto` "
            "takes. The gap is small for the noise: accept a tie with a wider `margin` under "
            f"compare, or go on with `launches: {{min: {_FIRST_LOOK}, max: {4 * _MOST}}}`."
        )
        return outcome
    goals = (next((n for n in AUTO_LOOKS if n >= it.needed), _MOST) for it in within_reach)
    total = (seen.seconds + sum(map(_Doubt.seconds_to, within_reach, goals))) / task.share
    hopeless = sum(doubt.needed > _MOST and doubt.launches >= 4 * _FIRST_LOOK for doubt in doubts)
    outcome.records["auto"] = [{"budget": _as_budget(total), "seconds": total}]
    outcome.warnings.append(
        f"{_still_open(task, doubts)} after {duration(seen.seconds)} of launches, as the budget is "
        f"spent. With `budget: {_as_budget(total)}` it goes on from here, and should settle "
        + ("what it can: some gaps look too small for the noise." if hopeless else "that.")
    )
    return outcome


def _still_open(task: Task, doubts: Sequence[_Doubt]) -> str:
    if len(task.problems) == 1:
        return "The comparison is still open"
    first = doubts[0].points[0]
    rivals = next(problem for problem in task.problems if first in problem)
    shared = {k: v for k, v in first.params.items() if all(it.params[k] == v for it in rivals)}
    number = f"{len(doubts):,} of {count(len(task.problems), 'problem')}"
    return f"{number}, such as {point(shared)}, {'is' if len(doubts) == 1 else 'are'} still open"


def _as_budget(seconds: float) -> str:
    """Rounded up, with room for launches that take longer than those so far."""
    seconds *= 1.2
    return f"{math.ceil(seconds)}s" if seconds <= 120 else f"{math.ceil(seconds / 60)}min"
