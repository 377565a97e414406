"""A sweep's plan in words: what is stored, what would be measured and why, and for how long."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator

from benchsweep.dependencies.records import in_words
from benchsweep.files import digest
from benchsweep.measure.recipe import Point, readable
from benchsweep.plan.points import MeasuredSweep
from benchsweep.plan.remaining.forecast import GUESSED_LAUNCH_SECONDS, forecast
from benchsweep.plan.remaining.pending import Pending
from benchsweep.plan.remaining.search_forecast import SearchForecast
from benchsweep.store.history import StoredPoint, stored_points
from benchsweep.store.index import Index
from benchsweep.store.ledger import has_stopped
from benchsweep.store.observed import warnings_of_elsewhere
from benchsweep.wording import count, duration, point

_CONFIG_KEYS = {"shell": "command", "call": "function"}
_MOST_NAMED = 4
_BASES = {
    "measured": "from their own earlier launches",
    "fitted": "fitted to similar points",
    "extrapolated": "extrapolated beyond what is measured, and less sure",
    "unknown": f"with nothing to stand on, guessed at {GUESSED_LAUNCH_SECONDS:g} s a launch",
}


def explain(planned: MeasuredSweep, pending: Pending, index: Index) -> Iterator[str]:
    name = planned.name
    points, problems = count(len(pending.ledger), "point"), count(len(planned.problems), "problem")
    yield f"{name}: {'a search' if planned.searches else points} in {problems}"
    yield f"  stored: {count(sum(map(len, pending.ledger.values())), 'launch')}"
    if stopped := sum(map(has_stopped, pending.ledger.values())):
        yield f"  failed: {count(stopped, 'point')}, tried again only with --config retry=failed"
    warnings = index.damage(set(pending.ledger)) + warnings_of_elsewhere(index, pending.ledger)
    yield from (f"  warning: {warning}" for warning in warnings + planned.revisions.warnings)
    if not pending.problems:
        yield "  Nothing to measure."
        return
    if planned.searches:
        yield from SearchForecast(planned, pending.problems, index).lines()
        return
    bound = "up to " if planned.sweep.strategy != "fixed" else ""
    budget = f", within {duration(it)} in all" if (it := planned.sweep.budget) else ""
    yield f"  to measure: {bound}{count(sum(pending.launches.values()), 'launch')}{budget}"
    yield from _reasons(planned, pending, index)
    if planned.sweep.history:
        yield "    and beyond those, further rounds side by side wherever a step shows"
    times = forecast(planned, pending, index)
    if set(times.bases) == {"unknown"}:
        yield "  time: unknown, since no stored launch of this sweep gives anything to stand on"
        return
    yield f"  time: {bound}about {duration(sum(times.seconds.values()))}, without builds"
    for basis, number in times.bases.most_common():
        yield f"    {count(number, 'point')} {_BASES[basis]}"


def _reasons(planned: MeasuredSweep, pending: Pending, index: Index) -> Iterator[str]:
    earlier = {digest(it.params): it for it in stored_points(index, planned.name)}
    retried = {entry[:2] for entry in pending.retried}
    points: dict[str, list[Point]] = {}
    launches: Counter[str] = Counter()
    for one in planned.points:
        if lacking := pending.launches.get(one.identity):
            stored = index.launches(one.identity)
            if any(entry[:2] in retried for entry in stored):
                reason = "failed, and tried again"
            elif len(stored) > len(pending.ledger[one.identity]):
                timed_out = any(entry.outcome == "timeout" for entry in stored)
                reason = "`timeout` was raised" if timed_out else "rechecked beside a new point"
            elif changed := index.last_changes(one.identity):
                reason = f"changed {_some(map(in_words, changed))}"
            elif stored and planned.sweep.launches.race:
                reason = "in a race that may not be settled"
            elif stored:
                reason = "fewer stored than `launches` asks for"
            else:
                reason = _difference(
                    one, earlier.get(digest(one.params)) if earlier else None, planned, index
                )
            points.setdefault(reason, []).append(one)
            launches[reason] += lacking
    for reason, group in points.items():
        example = f", such as {point(group[0].params)}" if group[0].params else ""
        share = f"{count(launches[reason], 'launch')} of {count(len(group), 'point')}"
        yield f"    {share}: {reason}{example}"


def _some(names: Iterable[str]) -> str:
    every = sorted(set(names))
    more = f" and {len(every) - _MOST_NAMED} more" if len(every) > _MOST_NAMED else ""
    return (", " if more else " and ").join(every[:_MOST_NAMED]) + more


def _difference(
    now: Point, before: StoredPoint | None, planned: MeasuredSweep, index: Index
) -> str:
    if before is None:
        return "new"
    recipe = readable(now.recipe)
    changed = [
        key
        for key in sorted({*recipe, *before.recipe})
        if recipe.get(key) != before.recipe.get(key)
    ]
    if not changed:
        return "forgotten, or not reached by the last run"
    names = [_CONFIG_KEYS.get(key, key) for key in changed]
    if changed == ["sources"]:
        old = index.source_contents(before.recipe.get("sources"))
        new = (
            sources["contents"]
            if (sources := planned.source_sets.get(recipe.get("sources", "")))
            else {}
        )
        if old is not None:
            # A file that is still there, and no longer a source, has turned out to be an output.
            gone = [path for path in old if not os.path.exists(path)]
            names = [*gone, *(path for path in new if old.get(path) != new[path])] or names
        elif new:
            return f"changed sources ({_some(new)})"
    return f"changed {_some(names)}"
