"""What the planner expects of a sweep over revisions."""

from collections import defaultdict
from collections.abc import Sequence

from benchsweep.config.git_axis import WORKTREE
from benchsweep.measure.recipe import Point
from benchsweep.plan.points import MeasuredSweep


def of_work_trees(planned: MeasuredSweep) -> list[str]:
    """The identities of the points that measure the files as they are."""
    names = planned.revisions.by_parameter
    return [it.identity for name in names for it in planned.points if it.params[name] == WORKTREE]


def within_budget(
    planned: MeasuredSweep, points: Sequence[Point], lacking: dict[str, int]
) -> dict[str, int]:
    """`lacking`, for the newest revision and as many others as the budget still has room for."""
    history = planned.sweep.history
    if not history or not history.budget:
        return lacking
    at = defaultdict(list)
    for point in points:
        at[point.params[history.over]].append(point.identity)
    values = [value for value in reversed(planned.order[history.over]) if value in at]
    most = planned.policy.launches
    begun = {value for value in values if any(lacking[it] < most for it in at[value])}
    room = max(0, history.budget - len(begun))
    chosen = {values[0], *begun, *[value for value in values if value not in begun][:room]}
    return {it: lacking[it] * (value in chosen) for value in values for it in at[value]}
