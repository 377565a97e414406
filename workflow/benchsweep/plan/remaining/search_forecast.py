"""What a sweep's searches have left to do, and about how long that will take."""

import math
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from benchsweep.plan.points import MeasuredSweep, Problem
from benchsweep.search.problems import DELEGATES, FINALISTS, RACED_GUESTS, SearchedProblem
from benchsweep.store.history import counting_steps, stored_points, stored_steps
from benchsweep.store.index import Index
from benchsweep.wording import count, duration

_GUESSED_SECONDS = 2.0
#: The baseline, its candidate's best setting, and the runner-up.
_RIVALS = 3


@dataclass(frozen=True)
class Remainder:
    """Of one problem. The counts are upper bounds."""

    steps: int
    final_launches: int


class SearchForecast:
    def __init__(self, planned: MeasuredSweep, problems: Sequence[Problem], index: Index) -> None:
        assert planned.searches and planned.sweep.search
        self._planned, self._budget = planned, planned.sweep.search.budget
        stored = stored_steps(index)
        self._problems = {
            it: planned.searches.problems[it] for p in problems for it in p.identities
        }
        #: Under the identity of the point that stands for each problem.
        self.left: dict[str, Remainder] = {}
        for identity, problem in self._problems.items():
            steps = {it["id"]: it for it in counting_steps(stored.get(problem.key, ()), index)}
            done = [it for it in steps.values() if index.launches(it["id"])]
            taken, size = sum(not it["free"] for it in done), problem.space.size.total
            steps_left = max(0, min(self._budget - taken, size - len(done)))
            finals = self._final_launches(len(done) + steps_left, size)
            self.left[identity] = Remainder(steps_left, finals)
        own = {point.identity for point in stored_points(index, planned.name)}
        took = [it["seconds"] for steps in stored.values() for it in steps if it["id"] in own]
        launches = [it.seconds for identity in own for it in index.unforgotten(identity)]
        self.is_guess = not launches
        self._launch_seconds = statistics.fmean(launches or [_GUESSED_SECONDS])
        guessed_build = _GUESSED_SECONDS * bool(planned.sweep.build)
        self._step_seconds = statistics.fmean(
            [it for it in took if it] or [self._launch_seconds + guessed_build]
        )

    @property
    def _exchanges(self) -> bool:
        return bool(self._planned.sweep.dispatch) and len(self._problems) > 1

    def _final_launches(self, tried: int, size: int) -> int:
        launches, field = self._planned.sweep.launches, min(FINALISTS + _RIVALS, tried)
        if not self._exchanges:
            return field * launches.max
        guests = min(DELEGATES * len(self._problems), size)
        second_field = min(DELEGATES + min(guests, RACED_GUESTS) + _RIVALS, tried + guests, size)
        return field * launches.min + guests + second_field * launches.max

    def seconds(self, identity: str) -> float:
        left = self.left[identity]
        return left.steps * self._step_seconds + left.final_launches * self._launch_seconds

    def lines(self) -> Iterator[str]:
        """For `plan`."""
        sizes = sorted({problem.space.size for problem in self._problems.values()})
        span = " to ".join(dict.fromkeys(map(str, (sizes[0], sizes[-1]))))
        steps = sum(left.steps for left in self.left.values())
        finals = sum(left.final_launches for left in self.left.values())
        yield f"  search: {self._budget:,} of {span} configurations in each problem"
        yield f"  to measure: up to {count(steps + finals, 'launch')}"
        yield f"    {count(steps, 'configuration')} still to try, with one launch each"
        exchange = ", and to try each problem's best on the others" * self._exchanges
        yield f"    up to {count(finals, 'launch')} to race the finalists{exchange}"
        basis = "from this sweep's stored launches"
        if self.is_guess:
            basis = f"guessed at {_GUESSED_SECONDS:g} s a launch or build, since nothing is stored"
        yield f"  time: up to about {duration(sum(map(self.seconds, self.left)))}, {basis}"

    def builds(self, identities: Iterable[str]) -> int:
        """Problems share a build unless its text, its set-up or its variables tell them apart."""
        assert self._planned.searches
        templates = self._planned.searches.maker.book.templates()
        names = {n for it in templates if it.key[0] in ("build", "setup", "env") for n in it.names}
        names = self._planned.searches.origins(names)
        shared: dict[str, list[tuple[SearchedProblem, int]]] = {}
        for identity in identities:
            problem = self._problems[identity]
            values = {name: it for name, it in problem.space.problem.items() if name in names}
            shared.setdefault(repr(values), []).append((problem, self.left[identity].steps))
        return sum(
            min(
                sum(steps for _, steps in group),
                math.prod(len(it.values) for it in group[0][0].space.axes if it.name in names),
            )
            for group in shared.values()
        )
