"""Estimates how long pending work takes, and packs it into jobs."""

import math
import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from benchsweep.config.models import Batches
from benchsweep.errors import UserError
from benchsweep.plan.pending import Pending
from benchsweep.plan.points import MeasuredSweep, Problem, Resources
from benchsweep.plan.resources import runtime_minutes

GUESSED_LAUNCH_SECONDS = 2.0
_HARNESS_SECONDS = 0.002
_BUILD_MINUTES = 2
# Start-up on the node, and the reserve that a job keeps in order to stop by itself.
_JOB_MINUTES = 3
_SAFETY_FACTOR = 2


@dataclass
class Forecast:
    #: For each point that lacks launches, the seconds that they will take.
    seconds: dict[str, float] = field(default_factory=dict)
    #: How many of those rest on what: measured, fitted, extrapolated or unknown.
    bases: Counter[str] = field(default_factory=Counter)

    def of(self, problem: Problem) -> float:
        return sum(self.seconds.get(identity, 0) for identity in problem.identities)


@dataclass
class PlannedBatch:
    resources: Resources
    problems: list[Problem] = field(default_factory=list)
    seconds: float = 0


def forecast(planned: MeasuredSweep, pending: Pending) -> Forecast:
    measured = {}
    for identity, entries in pending.ledger.items():
        if times := [entry.seconds for entry in entries if entry.outcome == "ok"]:
            measured[identity] = statistics.median(times)
    known = [
        (point.params, measured[point.identity])
        for point in planned.points
        if point.identity in measured
    ]
    lacking = [point for point in planned.points if pending.launches.get(point.identity)]
    each: dict[str, tuple[float | None, str]] = {
        point.identity: (
            measured.get(point.identity),
            "measured" if point.identity in measured else "unknown",
        )
        for point in lacking
    }
    new = [point for point in lacking if point.identity not in measured]
    if known and new:
        # NumPy is loaded only when there is something to fit.
        from benchsweep.cost.fit import estimate_launches

        estimates = estimate_launches(known, [point.params for point in new], planned.sweep.cost)
        each |= {
            point.identity: (it.seconds, it.basis) for point, it in zip(new, estimates, strict=True)
        }
    result = Forecast()
    for identity, (seconds, basis) in each.items():
        launch = min(GUESSED_LAUNCH_SECONDS if seconds is None else seconds, planned.sweep.timeout)
        result.seconds[identity] = (launch + _HARNESS_SECONDS) * pending.launches[identity]
        result.bases[basis] += 1
    return result


def pack(
    planned: MeasuredSweep, pending: Pending, times: Forecast, limits: Batches | None
) -> list[PlannedBatch]:
    """Whole problems go into batches of `limits.minutes`. Without limits, as on one machine, only
    their resources keep them apart."""
    groups: dict[Resources, list[Problem]] = defaultdict(list)
    for problem in pending.problems:
        if planned.divisible:
            lacking = (point for point in problem.points if pending.launches[point.identity])
            groups[problem.resources] += [Problem([point], problem.resources) for point in lacking]
        else:
            groups[problem.resources].append(problem)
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
            for resources, problems in groups.items()
            for batch in _fill(problems, times, stretch * _capacity(resources, limits))
        ]
        if not limits or not limits.max or len(batches) <= limits.max:
            break
        stretch *= 1.1
    if planned.divisible:
        for batch in batches:
            points = [point for problem in batch.problems for point in problem.points]
            batch.problems = [Problem(points, batch.resources)]
    return batches


def time_limit_minutes(batch: PlannedBatch, planned: MeasuredSweep, pending: Pending) -> int:
    """Room for the estimate to be wrong, and for one launch to run into its timeout."""
    points = [point for problem in batch.problems for point in problem.points]
    timeout = planned.sweep.timeout
    worst = timeout * sum(pending.launches[point.identity] for point in points)
    builds = {point.recipe["build"] for point in points if "build" in point.recipe}
    seconds = min(_SAFETY_FACTOR * batch.seconds + timeout, worst)
    return (
        math.ceil(seconds / 60) + _JOB_MINUTES + math.ceil(_BUILD_MINUTES * math.sqrt(len(builds)))
    )


def _capacity(resources: Resources, limits: Batches | None) -> float:
    if limits is None:
        return math.inf
    fixed = runtime_minutes(dict(resources))
    return 60 * min(limits.minutes, fixed / _SAFETY_FACTOR if fixed else math.inf)


def _fill(problems: list[Problem], times: Forecast, capacity: float) -> list[PlannedBatch]:
    batches: list[PlannedBatch] = []
    for problem in problems:
        seconds = times.of(problem)
        if not batches or batches[-1].seconds + seconds > capacity:
            batches.append(PlannedBatch(problem.resources))
        batches[-1].problems.append(problem)
        batches[-1].seconds += seconds
    return batches
