"""What a batch asks of a cluster, and the caps on what a whole run may ask."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from benchsweep.config.models import Batches
from benchsweep.measure.recipe import Recipe, checkouts
from benchsweep.plan.jobs.batches import SAFETY_FACTOR, PlannedBatch
from benchsweep.plan.jobs.resources import node_count, runtime_minutes
from benchsweep.plan.points import MeasuredSweep, points_of
from benchsweep.plan.remaining.forecast import Forecast
from benchsweep.plan.remaining.pending import Pending
from benchsweep.wording import count, significant

_BUILD_MINUTES = 2
# Start-up on the node, and the reserve that a job keeps in order to stop by itself.
_FIRST_JOB_MINUTES, _LATER_JOB_MINUTES = 1, 3
_SLOW_LAUNCH_FACTOR = 10


@dataclass(frozen=True)
class Allocation:
    launches: int
    #: Whether the strategy may need fewer.
    is_bound: bool
    builds: int
    nodes: int
    #: The first job's time limit, with room for the estimate to be wrong.
    minutes: int
    #: That of a job which follows it, with room for a launch to run into its timeout too.
    later_minutes: int

    @property
    def node_hours(self) -> float:
        return self.nodes * self.minutes / 60


def allocation_for(
    batch: PlannedBatch, planned: MeasuredSweep, pending: Pending, times: Forecast
) -> Allocation:
    sweep, asked = planned.sweep, dict(batch.resources)
    points = [point for point in points_of(batch.problems) if pending.launches[point.identity]]
    launches = sum(pending.launches[point.identity] for point in points)
    builds = len({_what_is_built(point.recipe) for point in points if "build" in point.recipe})
    if builds and times.searches:
        builds = times.searches.builds(point.identity for point in points)

    def limit(one_launch: float, margin: int) -> int:
        seconds = min(SAFETY_FACTOR * batch.seconds + one_launch, sweep.timeout * launches)
        building = math.ceil(_BUILD_MINUTES * math.sqrt(builds))
        return runtime_minutes(asked) or math.ceil(seconds / 60) + margin + building

    each = (times.seconds.get(it.identity, 0) / pending.launches[it.identity] for it in points)
    slow = min(_SLOW_LAUNCH_FACTOR * max(each, default=0), sweep.timeout)
    if times.bases["unknown"] and "timeout" in sweep.model_fields_set:
        slow = sweep.timeout
    return Allocation(
        launches=launches,
        is_bound=sweep.strategy != "fixed",
        builds=builds,
        nodes=node_count(asked),
        minutes=limit(slow, _FIRST_JOB_MINUTES),
        later_minutes=limit(sweep.timeout, _LATER_JOB_MINUTES),
    )


def _what_is_built(recipe: Recipe) -> tuple[object, ...]:
    commits = (revision["commit"] for revision in checkouts(recipe).values())
    return recipe["build"], recipe.get("setup"), *recipe.get("env", {}).values(), *commits


def describe(allocations: Sequence[Allocation]) -> str:
    hours = sum(it.node_hours for it in allocations)
    return f"{count(len(allocations), 'job')}, asking for {significant(hours)} node-hours"


def exceeded_cap(
    allocations: Sequence[Allocation], caps: Batches, on_cluster: bool
) -> tuple[str, str] | None:
    """Its key under `batches`, and a sentence on what exceeds it."""
    builds = sum(it.builds for it in allocations)
    if caps.max_builds is not None and builds > caps.max_builds:
        return "max_builds", f"this run may take {count(builds, 'build')}."
    hours = sum(it.node_hours for it in allocations)
    if on_cluster and caps.max_node_hours is not None and hours > caps.max_node_hours:
        return "max_node_hours", f"this run would submit {describe(allocations)}."
    return None
