"""Gives every parameter that varies a place in the figure, so that nothing is ever averaged."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from benchsweep.figures.data import dims
from benchsweep.figures.data.request import Request
from benchsweep.figures.data.tables import SweepTables
from benchsweep.wording import scalar

MOST_PANELS = 24
_MOST_NAMED_PANELS = 100
_MOST_DEFAULT_PANELS = 6
_MOST_TIERS = 6


def unshown(request: Request, rows: pd.DataFrame, shown: Sequence[str]) -> list[str]:
    """The fewest parameters that tell apart the rows which `shown` would mix.

    A problem's parameter may not hide behind the candidate: two candidates measured on
    different problems would look like rivals. Behind a number of workers it may, since that is
    what weak scaling means.
    """
    sweep = request.sweep
    chosen = {*sweep.among, *sweep.tune} - set(request.workers)
    best = {*request.parameters("best"), *(sweep.tune if request.spec.tuned else [])}
    names = [name for name in [*sweep.identity, "part"] if name not in best]
    names = [name for name in names if name not in shown and dims.count(rows, [name]) > 1]
    if request.spec.best:
        # What follows from the best, such as a name, changes with it.
        names = [name for name in names if name not in sweep.info.cut_from]

    def is_told(name: str, others: Sequence[str]) -> bool:
        known = [*shown, *others]
        if name in sweep.per:
            known = [each for each in known if each not in chosen]
        return dims.determines(rows, known, name)

    order = names[::-1]
    if request.workers:
        # A size that grows is dropped before the size for one worker, which names a line.
        order.sort(key=lambda name: -dims.count(rows, [name]))
    for name in order:
        if is_told(name, [other for other in names if other != name]):
            names.remove(name)
    return names


def choose(
    request: Request, rows: pd.DataFrame, shown: Sequence[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The rows to draw, and the user's facets followed by those that must be added."""
    named = request.parameters("facet")
    if request.may_slice:
        return _slice(request, rows, shown, named)
    if (panels := dims.count(rows, named)) > _MOST_NAMED_PANELS:
        raise request.error(
            "facet",
            f"{', '.join(named)} would make {panels:,} panels, and at most {_MOST_NAMED_PANELS} "
            "can be read. Keep some with `where`",
        )
    added = unshown(request, rows, [*shown, *named])
    if added and (panels := dims.count(rows, [*named, *added])) > MOST_PANELS:
        varying = ", ".join(f"{name} ({dims.count(rows, [name]):,} values)" for name in added)
        largest = max(added, key=lambda name: dims.count(rows, [name]))
        (value,) = dims.keys(rows, [largest])[-1]
        example = f"{largest} == {repr(value) if isinstance(value, str) else scalar(value)}"
        raise request.error(
            "facet" if named else "kind",
            f"the series also differ in {varying}, which the figure does not show. They are "
            f"never averaged, and {panels:,} panels would be too many. Put each in x, color or "
            f'facet, or keep one value, as in where: "{example}"',
        )
    return rows, [*named, *added]


def _slice(
    request: Request, rows: pd.DataFrame, shown: Sequence[str], named: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    """Until the panels are few, holds a parameter at its best-measured value or best candidate."""
    sweep, held = request.sweep, []
    while True:
        facets = [*named, *unshown(request, rows, [*shown, *named])]
        if dims.count(rows, facets) <= _MOST_DEFAULT_PANELS:
            break
        varying = [name for name in facets if dims.count(rows, [name]) > 1]
        name = max(varying, key=lambda name: (dims.is_flag(rows, name), dims.count(rows, [name])))
        if name in sweep.among:
            cost = rows["value"] * (1 if sweep.lower_is_better else -1)
            rows = dims.leading(rows, [name], [*sweep.per, *sweep.tune, "part"], cost, 1)
        else:
            codes = dims.codes(rows, name)
            support = np.bincount(codes, rows["usable"] + 1e-9)
            rows = rows[codes == np.flatnonzero(support == support.max())[-1]]
        held.append(name)
    if held:
        request.notes.append(
            f"This is a slice of the sweep at one {', '.join(held)}; `figures` can draw the others."
        )
    return rows, facets


def spread_over_x(request: Request, rows: pd.DataFrame, shown: Sequence[str]) -> list[str]:
    """A category axis for what else varies. Parameters move to panels while that reads better."""
    along = unshown(request, rows, [*shown, *request.parameters("facet")])
    panels = request.parameters("facet")
    most_panels = _MOST_DEFAULT_PANELS if request.may_slice else 12
    for name in sorted(
        along, key=lambda name: (dims.is_flag(rows, name), dims.count(rows, [name]))
    ):
        crowded = dims.count(rows, [*along, *shown]) > 48 or name == "part"
        if crowded and len(along) > 1 and dims.count(rows, [*panels, name]) <= most_panels:
            along.remove(name)
            panels.append(name)
    along.sort(key=lambda name: (dims.is_flag(rows, name), dims.count(rows, [name])))
    return list(dict.fromkeys(each for name in along for each in with_riders(request, rows, name)))


def riders(sweep: SweepTables, rows: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """A problem's other parameters that change with `names`, and are not mere copies of one."""
    secondary = {*sweep.info.cut_from, *sweep.info.derived}
    found: list[str] = []
    for name in sweep.per if sweep.among else sweep.identity:
        if name in [*names, *secondary] or dims.count(rows, [name]) < 2:
            continue
        copies = (
            np.array_equal(dims.ids(rows, [name]), dims.ids(rows, [other]))
            for other in [*names, *found]
        )
        if dims.determines(rows, names, name) and not any(copies):
            found.append(name)
    return found


def with_riders(request: Request, rows: pd.DataFrame, name: str) -> list[str]:
    """For an axis of a network's layers, say, where one parameter alone would mislead."""
    if dims.count(rows, [name]) > 24 or not dims.is_numeric(rows, name):
        return [name]
    taken = [*request.parameters("facet"), *request.parameters("color")]
    others = [other for other in riders(request.sweep, rows, [name]) if other not in taken]
    return [name, *others[: _MOST_TIERS - 1]]
