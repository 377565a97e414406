"""How long pending launches will take, from what the store holds. It never picks a winner."""

import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from benchsweep.files import digest
from benchsweep.plan.points import MeasuredSweep, Problem
from benchsweep.plan.remaining.pending import Pending
from benchsweep.plan.remaining.search_forecast import SearchForecast
from benchsweep.store.history import stored_points
from benchsweep.store.index import Index, LaunchRef

GUESSED_LAUNCH_SECONDS = 2.0
_HARNESS_SECONDS = 0.001


@dataclass
class Forecast:
    #: For each point that lacks launches, the seconds that they will take.
    seconds: dict[str, float] = field(default_factory=dict)
    #: How many of those rest on what: measured, fitted, extrapolated or unknown.
    bases: Counter[str] = field(default_factory=Counter)
    searches: SearchForecast | None = None

    def of(self, problem: Problem) -> float:
        return sum(self.seconds.get(identity, 0) for identity in problem.identities)


def forecast(planned: MeasuredSweep, pending: Pending, index: Index) -> Forecast:
    if planned.searches:
        searches = SearchForecast(planned, pending.problems, index)
        each_search = {identity: searches.seconds(identity) for identity in searches.left}
        return Forecast(
            each_search, Counter(["unknown" if searches.is_guess else "measured"]), searches
        )
    # By parameters, so that a point whose source has changed is still known by its last time.
    known: dict[str, tuple[dict[str, Any], float]] = {}
    points = planned.points
    machines = {point.recipe["machine"] for point in points}
    earlier = [
        point
        for point in stored_points(index, planned.name)
        if point.params.keys() == points[0].params.keys() and point.recipe["machine"] in machines
    ]
    for identity, params in [(it.identity, it.params) for it in earlier] + [
        (it.identity, it.params) for it in points
    ]:
        if (seconds := _typical_seconds(index.unforgotten(identity))) is not None:
            known[digest(params)] = (params, seconds)
    each: dict[str, tuple[float | None, str]] = {}
    new = []
    for point in points:
        if pending.launches.get(point.identity):
            found = known.get(digest(point.params)) if known else None
            each[point.identity] = (found[1], "measured") if found else (None, "unknown")
            new += [] if found else [point]
    if known and new:
        # NumPy is loaded only when there is something to fit.
        from benchsweep.cost.fit import estimate_launches

        compare = planned.sweep.compare
        among = compare.chosen if compare else []
        wanted = [point.params for point in new]
        estimates = estimate_launches(list(known.values()), wanted, planned.sweep.cost, among)
        each |= {
            point.identity: (it.seconds, it.basis) for point, it in zip(new, estimates, strict=True)
        }
    result = Forecast()
    for identity, (estimate, basis) in each.items():
        launch = min(
            GUESSED_LAUNCH_SECONDS if estimate is None else estimate, planned.sweep.timeout
        )
        result.seconds[identity] = (launch + _HARNESS_SECONDS) * pending.launches[identity]
        result.bases[basis] += 1
    if (budget := planned.sweep.budget) and (total := sum(result.seconds.values())) > budget:
        for identity, seconds in result.seconds.items():
            # Every point is launched once, whatever the budget.
            result.seconds[identity] = seconds * max(budget / total, 1 / pending.launches[identity])
    return result


def _typical_seconds(entries: Sequence[LaunchRef]) -> float | None:
    times = [entry.seconds for entry in entries if entry.outcome == "ok"]
    return statistics.median(times) if times else None
