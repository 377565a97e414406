"""The series that the summary lacks: the sum of a point's parts, and a crashed point's parts."""

from collections.abc import Callable, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchsweep.figures.data import dims

_SERIES = ["part", "metric", "unit"]


class Totals(NamedTuple):
    rows: pd.DataFrame
    launches: pd.DataFrame | None


def add_up(
    summary: pd.DataFrame,
    parameters: Sequence[str],
    per: Sequence[str],
    launches: Callable[[], pd.DataFrame],
) -> Totals:
    """Times summed within each launch, for the points whose log has parts and no total."""
    point = [*parameters, "metric"]
    is_total = dims.has(summary, "part", "total")
    has_total = dims.match(summary, summary[is_total], point) >= 0
    parts = summary[dims.has(summary, "unit", "s") & ~has_total]
    if not len(parts):
        return Totals(parts, None)
    owner = dims.ids(parts, point)

    def summed(values: pd.Series) -> np.ndarray:
        return np.bincount(owner, values)

    # A failed part comes first, so that the total has its status.
    rows = dims.with_values(dims.first_of_each(parts, point, parts["usable"]), "part", "total")
    contests = dims.first_of_each(parts, [*per, "metric", "part"])
    needed = np.bincount(dims.ids(contests, [*per, "metric"]))[dims.ids(rows, [*per, "metric"])]
    usable = summed(parts["usable"]) == needed
    ids = len(summary) + np.arange(len(rows))
    by_launch = _sum_launches(launches(), parts["id"], ids[owner], needed[owner])
    value = by_launch.groupby("id")["value"].median().reindex(ids).to_numpy()
    value = np.where(usable, np.where(np.isnan(value), summed(parts["value"]), value), np.nan)

    unknown = np.full(len(rows), np.nan)
    changed = dict.fromkeys(("min", "max", "reported_min", "reported_max"), unknown)
    changed["predicted"] = summed(parts["predicted"])
    if "gflops" in parts.columns:
        flops, moved = (summed(parts[rate] * parts["value"]) for rate in ("gflops", "gbps"))
        changed |= {"gflops": flops / value, "gbps": moved / value}
        changed["arithmetic_intensity"] = flops / moved
        changed["roofline_share"] = changed["predicted"] / value
    return Totals(rows.assign(id=ids, usable=usable, value=value, **changed), by_launch)


def _sum_launches(
    launches: pd.DataFrame, parts: pd.Series, totals: np.ndarray, needed: np.ndarray
) -> pd.DataFrame:
    """Each of `parts` has its total's id, and how many parts a launch must have to count."""
    owners = pd.DataFrame({"id": parts.to_numpy(), "total": totals, "needed": needed})
    sums = (
        launches.merge(owners)
        .groupby(["total", "needed", "launch"], as_index=False)["value"]
        .agg(["sum", "size"])
    )
    whole = sums[sums["size"] == sums["needed"]]
    return pd.DataFrame({"id": whole["total"], "launch": whole["launch"], "value": whole["sum"]})


def spread_failures(
    summary: pd.DataFrame, parameters: Sequence[str], per: Sequence[str]
) -> pd.DataFrame:
    """Copies each point that left no log to wherever its results would have been.

    Such a point has one series, `total`, and lacks the parameters that only a log gives.
    """
    spoke = (
        summary["usable"]
        | dims.has(summary, "status", "wrong")
        | ~dims.has(summary, "part", "total")
    )
    is_silent = dims.match(summary, summary[spoke], parameters) < 0
    if not is_silent.any() or is_silent.all():
        return summary
    told, silent = summary[~is_silent], dims.first_of_each(summary[is_silent], parameters)
    from_logs = [name for name in per if not dims.has(told, name, None).any()]
    blanks = dims.mapped(silent, from_logs, lambda key: [value is None for value in key])
    timed = told[dims.has(told, "unit", "s") & ~dims.has(told, "part", "total")]
    models = dims.stacked(told, dims.with_values(timed, "part", "total"))
    copies = []
    for pattern in np.unique(blanks, axis=0):
        blank = list(compress(from_logs, pattern))
        known = [name for name in per if name not in blank] if blank else []
        places = dict(dims.groups(dims.first_of_each(models, [*known, *blank, *_SERIES]), known))
        for key, alike in dims.groups(silent[(blanks == pattern).all(axis=1)], known):
            if key in places:
                copies.append(_copy(alike, places[key], [*blank, *_SERIES]))
            else:
                copies.append(_copy(alike, dims.first_of_each(models, _SERIES), _SERIES))
    return dims.stacked(told, *copies)


def _copy(rows: pd.DataFrame, models: pd.DataFrame, names: Sequence[str]) -> pd.DataFrame:
    """Each of `rows` with each model's values of `names`."""
    repeated = rows.take(np.repeat(np.arange(len(rows)), len(models))).reset_index(drop=True)
    for name in names:
        repeated = dims.with_values(repeated, name, np.tile(dims.values(models, name), len(rows)))
    return repeated
