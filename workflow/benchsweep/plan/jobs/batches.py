"""Packs pending problems into jobs, and says what time limit each needs."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from benchsweep.config.models import Batches
from benchsweep.errors import UserError
from benchsweep.plan.jobs.resources import runtime_minutes
from benchsweep.plan.points import MeasuredSweep, Problem, Resources
from benchsweep.plan.remaining.forecast import Forecast
from benchsweep.plan.remaining.pending import Pending

SAFETY_FACTOR = 2


@dataclass
class PlannedBatch:
    resources: Resources
    problems: list[Problem] = field(default_factory=list)
    seconds: float = 0


def pack(
    planned: MeasuredSweep, pending: Pending, times: Forecast, limits: Batches | None
) -> list[PlannedBatch]:
    """Whole problems go into batches of `limits.minutes`. Without limits, as on one machine, only
    their resources keep them apart."""
    groups: dict[tuple[Resources, bool], list[list[Problem]]] = defaultdict(list)
    for scope in planned.scopes(pending.problems):
        first = scope[0]
        kind = groups[first.resources, first.whole or planned.sweep.strategy == "fixed"]
        if planned.divisible:
            lacking = (point for point in first.points if pending.launches[point.identity])
            kind += [[Problem([point], first.resources)] for point in lacking]
        else:
            kind.append(scope)
    if limits and limits.max and len(groups) > limits.max:
        raise UserError(
            f"these make {len(groups)} kinds of job, and batches.max allows {limits.max}. Raise "
            "it, and use Snakemake's --jobs to limit how many are submitted at a time.",
            ("resources",),
        )
    stretch = 1.0
    while True:
        batches = [
            batch
            for (resources, _), scopes in groups.items()
            for batch in _fill(scopes, times, stretch * _capacity(resources, limits))
        ]
        if not limits or not limits.max or len(batches) <= limits.max:
            break
        stretch *= 1.1
    if planned.divisible:
        for batch in batches:
            points = [point for problem in batch.problems for point in problem.points]
            batch.problems = [Problem(points, batch.resources)]
    return batches


def _capacity(resources: Resources, limits: Batches | None) -> float:
    if limits is None:
        return math.inf
    fixed = runtime_minutes(dict(resources))
    return 60 * min(limits.minutes, fixed / SAFETY_FACTOR if fixed else math.inf)


def _fill(scopes: list[list[Problem]], times: Forecast, capacity: float) -> list[PlannedBatch]:
    batches: list[PlannedBatch] = []
    for scope in scopes:
        seconds = sum(map(times.of, scope))
        if not batches or batches[-1].seconds + seconds > capacity:
            batches.append(PlannedBatch(scope[0].resources))
        batches[-1].problems += scope
        batches[-1].seconds += seconds
    return batches
