"""A configuration that was tried, and what its launches say."""

import math
import statistics
from collections import defaultdict
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from benchsweep.columns import USABLE_STATUSES
from benchsweep.config.sections import Compare
from benchsweep.decide.metrics import choose_metric, is_rate, units_by_metric, usual_better
from benchsweep.errors import UserError
from benchsweep.measure.recipe import Point
from benchsweep.measure.strategies.base import Fill, Observations, Request, Task
from benchsweep.measure.strategies.search.quick_value import agrees, quick_values
from benchsweep.search.axes import Configuration
from benchsweep.store.ledger import Ledger
from benchsweep.tables.model import Tables

Requests = Generator[Sequence[Request], None, None]

_QUICK_VALUES_CHECKED = 3


@dataclass(eq=False)
class Trial:
    point: Point
    configuration: Configuration
    #: Counted from 1. It is 0 if the point was stored before, and None if dispatch asked for it.
    step: int | None
    #: The seconds after which its launch is not worth finishing.
    cutoff: float | None = None
    status: str = "invalid"
    value: float | None = None
    #: The value, negated if higher is better.
    cost: float = math.inf
    #: Whether it is among some problem's best, and so one that a selector may pick.
    is_delegate: bool = False


class Judge:
    """Gives trials their one launch, and reads it as the sweep's tables will."""

    def __init__(self, seen: Observations, task: Task) -> None:
        assert task.searches
        self.seen, self.compare = seen, task.compare or Compare()
        self._parse, self._verify = task.searches.parse, task.sweep.verify
        self._metric, self._sign = "", 1
        #: How often a quick value was what the tables gave. Below zero once it has not.
        self._agreements = 0
        #: Each trial's screening launch.
        self.launches: Ledger = {}
        #: Points whose answers others are checked against.
        self.references: list[Point] = []
        #: Whether a launch that takes far longer than the best cannot have a better value.
        self.follows_time = False

    def launch(self, trials: Sequence[Trial]) -> Requests:
        if trials:
            yield [Fill([trial.point], 1, trial.cutoff) for trial in trials]
        for trial in trials:
            self.launches[trial.point.identity] = self.seen.launches(trial.point)[-1:]

    def tables(self, points: Iterable[Point], launches: Ledger | None = None) -> Tables:
        """With the references, which `launches` need not hold."""
        every = {point.identity: point for point in (*self.references, *points)}
        return self.seen.tables(every.values(), self.launches | (launches or {}))

    def read(self, trials: Sequence[Trial], launches: Ledger | None = None) -> None:
        """Sets their status and value. A fault in reading logs is for later stages to report."""
        series: dict[str, list[dict[str, Any]]] = defaultdict(list)
        try:
            summary = self.tables((trial.point for trial in trials), launches).summary
            units = units_by_metric(summary)
            metric = choose_metric(self.compare.metric, units, [])
        except UserError:
            metric, units = "", {}
        else:
            for row in summary.select(["origin", "metric", "part", "status", "value"]).to_pylist():
                series[row["origin"]].append(row)
        own_units = units.get(metric, set())
        sign = 1 if (self.compare.better or usual_better(metric, own_units)) == "lower" else -1
        if own_units:
            self._metric, self._sign = metric, sign
            self.follows_time = own_units == {"s"} if sign > 0 else is_rate(metric, own_units)
        for trial in trials:
            trial.status, trial.value = _result(series[trial.point.identity], metric)
            trial.cost = math.inf if trial.value is None else sign * trial.value
            outcome = (self.launches | (launches or {}))[trial.point.identity][-1].outcome
            if outcome == "timeout" or (outcome != "ok" and trial.status == "invalid"):
                trial.status = _failure(trial, outcome)

    def read_new(self, trials: Sequence[Trial], best: list[Trial], reference: Trial | None) -> None:
        """As `read`, but quick. A failed launch lacks the log's names, so `best` goes along."""
        quick = {trial: self._quick_value(trial, reference) for trial in trials}
        if self._agreements >= _QUICK_VALUES_CHECKED:
            for trial, value in quick.items():
                if value is not None:
                    trial.status, trial.value, trial.cost = "ok", value, self._sign * value
                elif (outcome := self.launches[trial.point.identity][0].outcome) != "ok":
                    trial.status = _failure(trial, outcome)
            trials = [trial for trial in trials if trial.status == "invalid"]
        if trials:
            self.read([*trials, *best])
        for trial in trials:
            if (value := quick[trial]) is not None and self._agreements >= 0:
                is_same = trial.value is not None and math.isclose(value, trial.value)
                self._agreements = self._agreements + 1 if is_same else -1

    def _quick_value(self, trial: Trial, reference: Trial | None) -> float | None:
        if self._agreements < 0 or (self._verify and not reference):
            return None
        records = self._parse([trial.point], self.launches)
        if not (parts := quick_values(records, self._metric)):
            return None
        if self._verify and reference:
            right = self._parse([reference.point], self.launches).answers
            answers = records.answers.get(trial.point.identity), right.get(reference.point.identity)
            if not agrees(*answers, list(parts), self._verify):
                return None
        return parts.get("total", sum(parts.values()))


def _failure(trial: Trial, outcome: str) -> str:
    if outcome == "timeout":
        return "skipped" if trial.cutoff else "timeout"
    return "failed"


def _result(series: Sequence[dict[str, Any]], metric: str) -> tuple[str, float | None]:
    """Parts add up. A log that holds several problems stands at their geometric mean."""
    own = [row for row in series if row["metric"] == metric and row["status"] != "skipped"]
    for row in own or series:
        if row["status"] not in (*USABLE_STATUSES, "skipped"):
            return row["status"], None
    if not own:
        return "invalid", None
    parts = defaultdict(list)
    for row in own:
        parts[row["part"]].append(row["value"])
    totals = [parts["total"]] if "total" in parts else parts.values()
    return "ok", sum(map(_middle, totals))


def _middle(values: Sequence[float]) -> float:
    is_positive = len(values) > 1 and min(values) > 0
    return statistics.geometric_mean(values) if is_positive else statistics.fmean(values)


def behind(cost: float, best: float) -> float:
    """How many times worse than the best a cost is."""
    if cost == best:
        return 1.0
    return cost / best if best > 0 else best / cost if cost < 0 else math.inf


def ranked(trials: Iterable[Trial]) -> list[Trial]:
    """Those that worked, best first."""
    return sorted((it for it in trials if it.value is not None), key=lambda trial: trial.cost)
