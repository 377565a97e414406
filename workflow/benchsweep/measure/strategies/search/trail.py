"""What the store knows of a search: its own steps, and the points that others have measured.

Steps are written down and not worked out again. So they stay as they were taken when the budget
rises, a problem joins or a tolerance changes, and resuming asks nothing of the model.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from benchsweep.columns import Value, is_number
from benchsweep.measure.recipe import Point
from benchsweep.measure.strategies.base import SearchGround
from benchsweep.measure.strategies.search.trials import Judge, Trial
from benchsweep.search.model import Costs
from benchsweep.search.problems import SearchedProblem
from benchsweep.search.space import Space
from benchsweep.store.history import counting_steps, stored_points, stored_steps
from benchsweep.store.index import LaunchRef

_MAX_RELATED = 6


class Trail:
    def __init__(self, ground: SearchGround) -> None:
        self._ground, self._index = ground, ground.index
        self._steps = stored_steps(ground.index)
        space = ground.problems[0].space
        names = {*space.problem, *(axis.name for axis in space.axes)}
        self._points = {
            it.identity: Point(*it)  # type: ignore[arg-type]
            for it in stored_points(ground.index)
            if it.params.keys() == names
        }
        #: The points of each problem that was ever measured, on each machine and from each source.
        self._groups: dict[tuple[Any, ...], dict[str, Point]] = defaultdict(dict)
        self._launches: dict[str, list[LaunchRef]] = {}
        self._costs: dict[tuple[str, ...], Costs] = {}
        for point in self._points.values():
            launches = self._index.launches(point.identity)
            self._file(point, space, launches or self._index.unforgotten(point.identity))

    def steps(self, problem: SearchedProblem, budget: int) -> list[Trial]:
        """Those taken so far."""
        trials: dict[str, Trial] = {}
        taken = 0
        for step in counting_steps(self._steps.get(problem.key, ()), self._index):
            point = self._points.get(step["id"])
            trial = point and step["id"] not in trials and self._as_it_is_now(problem, point)
            if not trial or (taken == budget and not step["free"]):
                continue
            taken += not step["free"]
            trial.step, trial.cutoff = 0 if step["free"] else taken, step["cutoff"]
            trials[step["id"]] = trial
        return list(trials.values())

    def free(self, problem: SearchedProblem) -> list[Trial]:
        """The problem's configurations that the store has a launch of."""
        points = (it for it in self._points.values() if self._has_result(it))
        return list(filter(None, (self._as_it_is_now(problem, point) for point in points)))

    def note(self, problem: SearchedProblem, trial: Trial, launch: LaunchRef, took: float) -> None:
        """`took` is the seconds that the step has cost in all, with its build."""
        record = {"type": "step", "search": problem.key, "id": trial.point.identity}
        facts = {"launch": launch[:2], "cutoff": trial.cutoff, "free": trial.step == 0}
        self._ground.write(record | facts | {"seconds": round(took, 3)})
        self._file(trial.point, problem.space, [launch])

    def related(self, own: Point, space: Space, judge: Judge) -> list[Costs]:
        """What was found in the problems that are most like that of `own`, and in its past."""
        here = _place(own, space)
        found: list[Costs] = []
        for place in sorted(self._groups, key=lambda it: (_distance(here, it), repr(it))):
            points = self._groups[place]
            if place == here:
                points = {key: it for key, it in points.items() if self._is_past(key)}
            if (key := tuple(points)) and key not in self._costs:
                self._costs[key] = self._read(points, space, judge)
            found += [self._costs[key]] if key and self._costs[key] else []
            if len(found) == _MAX_RELATED:
                break
        return found

    def _read(self, points: Mapping[str, Point], space: Space, judge: Judge) -> Costs:
        trials = list(_trials_in(space, points))
        if trials:
            judge.read(trials, {key: self._launches[key] for key in points})
        return {trial.configuration: trial.cost for trial in trials if trial.cost < math.inf}

    def _file(self, point: Point, space: Space, launches: list[LaunchRef]) -> None:
        if launches:
            self._groups[_place(point, space)][point.identity] = point
            self._launches[point.identity] = launches[:1]

    def _is_past(self, identity: str) -> bool:
        launch = self._launches[identity][0]
        return launch.sitting in self._index.sittings and bool(self._index.changes(launch))

    def _has_result(self, point: Point) -> bool:
        return any(it.outcome != "timeout" for it in self._index.launches(point.identity))

    def _as_it_is_now(self, problem: SearchedProblem, stored: Point) -> Trial | None:
        space = problem.space
        configuration = space.find(stored.params)
        if configuration is None or configuration not in space:
            return None
        point = self._ground.point(space, configuration)
        return Trial(point, configuration, 0) if point.identity == stored.identity else None


def _trials_in(space: Space, points: Mapping[str, Point]) -> Iterator[Trial]:
    for point in points.values():
        if (configuration := space.find(point.params)) is not None:
            yield Trial(point, configuration, 0)


def _place(point: Point, space: Space) -> tuple[Value, ...]:
    values = (point.params[name] for name in space.problem)
    return point.recipe.get("sources"), point.recipe["machine"], *values


def _distance(first: tuple[Any, ...], second: tuple[Any, ...]) -> float:
    def between(a: Any, b: Any) -> float:
        are_sizes = is_number(a) and is_number(b) and min(a, b) > 0
        return abs(math.log(a / b)) if are_sizes else float(a != b)

    # An edited source is the same problem, nearly.
    return 0.1 * (first[0] != second[0]) + sum(map(between, first[1:], second[1:]))
