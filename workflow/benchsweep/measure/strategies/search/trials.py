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
from benchsweep.measure.strategies.base import Fill, Observations, Request
from benchsweep.search.axes import Configuration
from benchsweep.store.ledger import Ledger
from benchsweep.tables.model import Tables

Requests = Generator[Sequence[Request], None, None]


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

    def __init__(self, seen: Observations, compare: Compare | None) -> None:
        self.seen, self.compare = seen, compare or Compare()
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
            self.follows_time = own_units == {"s"} if sign > 0 else is_rate(metric, own_units)
        for trial in trials:
            trial.status, trial.value = _result(series[trial.point.identity], metric)
            trial.cost = math.inf if trial.value is None else sign * trial.value
            outcome = (self.launches | (launches or {}))[trial.point.identity][-1].outcome
            if outcome == "timeout":
                trial.status = "skipped" if trial.cutoff else "timeout"
            elif outcome != "ok" and trial.status == "invalid":
                trial.status = "failed"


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
