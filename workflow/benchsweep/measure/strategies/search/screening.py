"""The search of one problem: one launch for each configuration that is chosen."""

import itertools
import time
from collections.abc import Container, Sequence
from typing import Any

from benchsweep import wording
from benchsweep.measure.strategies.base import Task
from benchsweep.measure.strategies.search.trail import Trail
from benchsweep.measure.strategies.search.trials import Judge, Requests, Trial, ranked
from benchsweep.search.axes import Configuration
from benchsweep.search.chooser import Chooser
from benchsweep.search.importance import importance
from benchsweep.search.problems import SearchedProblem
from benchsweep.search.space import Space

#: A launch is cut off at this many times what the good ones take, and no sooner than that after.
_CUTOFF_FACTOR, _CUTOFF_SECONDS = 4, 1.0
#: A reference or baseline that has settings is tried at so many, until one works.
_ATTEMPTS = 3
_MAX_UNREADABLE = 10


class Screening:
    def __init__(self, problem: SearchedProblem, task: Task, trail: Trail, judge: Judge) -> None:
        assert task.sweep.search and task.searches
        self.problem, self._trail, self._judge = problem, trail, judge
        self._sweep, self._search, self._ground = task.sweep, task.sweep.search, task.searches
        self.trials: list[Trial] = []
        self.warnings: list[str] = []

    @property
    def taken(self) -> int:
        return sum(bool(trial.step) for trial in self.trials)

    def begin(self) -> Requests:
        """Takes up what is stored, and measures the reference and the baseline."""
        self.trials = self._trail.steps(self.problem, self._search.budget)
        yield from self._judge.launch(self.trials)
        if not self.taken:
            known = {trial.configuration for trial in self.trials}
            free = self._trail.free(self.problem)
            yield from self._try([it for it in free if it.configuration not in known])
        self._add_references()
        self.read_all()
        for part in filter(None, (self.problem.reference, self.problem.baseline)):
            for example in itertools.islice(part.examples(), _ATTEMPTS):
                if self.best_in(part):
                    break
                if all(trial.configuration != example for trial in self.trials):
                    yield from self._try([self.trial(example, self.taken + 1)])
        self._add_references()

    def search(self) -> Requests:
        if not self._is_open():
            return
        self.read_all()
        space, budget = self.problem.space, self._search.budget
        own = self._ground.point(space, self.problem.example)
        chooser = Chooser(space, self._search.seed, self._trail.related(own, space, self._judge))
        while self._is_open():
            # Groups end at fixed steps, so that a resumed search makes the same ones.
            together = self._sweep.parallel_builds
            count = min(together - self.taken % together, budget - self.taken)
            chosen = chooser.choose({it.configuration: it.cost for it in self.trials}, count)
            if not chosen:
                if not space.size.is_exact and len(self.trials) < space.size.total:
                    self._stop("`where` let no further one be found. Narrow `params`.")
                break
            cutoff, first = self._cutoff(), self.taken + 1
            yield from self._try(
                [self.trial(it, step, cutoff) for step, it in enumerate(chosen, first)]
            )

    def trial(
        self, configuration: Configuration, step: int | None, cutoff: float | None = None
    ) -> Trial:
        point = self._ground.point(self.problem.space, configuration)
        is_needed = any(
            part and configuration in part and not self.best_in(part)
            for part in (self.problem.reference, self.problem.baseline)
        )
        return Trial(point, configuration, step, None if is_needed else cutoff)

    def best_in(self, part: Space | None) -> Trial | None:
        inside = (trial for trial in ranked(self.trials) if trial.configuration in (part or ()))
        return next(inside, None)

    def read_all(self) -> None:
        """Together, as the tables will: an answer may be outvoted by later ones."""
        if self.trials:
            self._judge.read(self.trials)

    def facts(self) -> dict[str, Any]:
        space = self.problem.space
        costs = {trial.configuration: trial.cost for trial in self.trials}
        facts = {"search": self.problem.key, "budget": self._search.budget}
        size = {"size": max(space.size.total, len(costs)), "is_exact": space.size.is_exact}
        return facts | size | {"importance": importance(space.axes, costs)}

    def rows(self, finalists: Container[str]) -> list[dict[str, Any]]:
        return [
            {"search": self.problem.key, "origin": it.point.identity, "step": it.step}
            | {"status": it.status, "value": it.value, "finalist": it.point.identity in finalists}
            | {"is_delegate": it.is_delegate or it.point.identity in finalists}
            for it in self.trials
        ]

    def _is_open(self) -> bool:
        statuses = [trial.status for trial in self.trials]
        if statuses.count("invalid") >= _MAX_UNREADABLE and "ok" not in statuses:
            self._stop("no log gave a result. It goes on once they can be read.")
        return self.taken < self._search.budget and not self.warnings

    def _stop(self, reason: str) -> None:
        where = wording.point(self.problem.space.problem)
        tried = wording.count(len(self.trials), "configuration")
        self.warnings = [
            f"The search{where and ' of '}{where} stopped after {tried}, since {reason}"
        ]

    def _try(self, trials: Sequence[Trial]) -> Requests:
        if not trials:
            return
        started = time.monotonic()
        yield from self._judge.launch(trials)
        took = (time.monotonic() - started) / len(trials)
        for trial in trials:
            [launch] = self._judge.launches[trial.point.identity]
            self._trail.note(self.problem, trial, launch, took if trial.step else 0)
        reference = self.best_in(self.problem.reference)
        self._judge.read_new(trials, ranked(self.trials)[:1], reference)
        self.trials += trials

    def _add_references(self) -> None:
        part, known = self.problem.reference, self._judge.references
        inside = [it.point for it in self.trials if part and it.configuration in part]
        answering = (it for it in inside if self._judge.launches[it.identity][0].outcome == "ok")
        known += [point for point in itertools.islice(answering, 1) if point not in known]

    def _cutoff(self) -> float | None:
        """From the launches of the best few, since a launch holds more than what it times."""
        best = ranked(self.trials)[:3]
        if not best or not self._judge.follows_time:
            return None
        seconds = max(self._judge.launches[it.point.identity][0].seconds for it in best)
        cutoff = round(max(_CUTOFF_FACTOR * seconds, seconds + _CUTOFF_SECONDS), 3)
        return cutoff if cutoff < self._sweep.timeout else None
