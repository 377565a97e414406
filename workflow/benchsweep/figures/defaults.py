"""The few figures that suit a sweep's shape, for a config that names none."""

import numpy as np
import pandas as pd

from benchsweep.config.sections import Figure
from benchsweep.dispatch.selector import Selector
from benchsweep.figures.data import dims, facets
from benchsweep.figures.data.tables import SweepTables
from benchsweep.search.trace import mean_importance, searches_in

_MOST_FIGURES = 4


def choose(sweep: SweepTables) -> dict[str, Figure]:
    # A search's few points would leave the usual figures full of holes.
    searches = searches_in(sweep.info)
    figures = {"progress": Figure(kind="progress")} if searches else _usual(sweep)
    if mean_importance(searches):
        figures["importance"] = Figure(kind="importance")
    if (selector := Selector.load(sweep.folder)) and selector.problems > 1:
        figures["regions"] = Figure(kind="regions")
    return figures


def _usual(sweep: SweepTables) -> dict[str, Figure]:
    """In order of use: who wins, by how much, how near the limit, and at which setting."""
    rows = sweep.summary[
        sweep.summary["usable"] & dims.has(sweep.summary, "metric", sweep.metrics[0])
    ]
    if not len(rows):
        return {}
    if sweep.info.history:
        return {"history": Figure(kind="history")}
    problem = sweep.per if sweep.among else sweep.identity
    problems, parts = dims.count(rows, problem), dims.count(rows, ["part"])
    figures = {}
    if sweep.trade_off and len(sweep.trade_offs):
        figures["trade_off"] = Figure(kind="trade_off")
    if sweep.workers and sweep.has_speedups:
        figures["scaling"] = Figure(kind="lines", x=[sweep.workers], y=["speedup"])
        figures["efficiency"] = Figure(kind="lines", x=[sweep.workers], y=["efficiency"])
    top = 30 if dims.count(rows, sweep.among) > 60 else None
    if dims.count(rows, [*problem, *sweep.among]) > problems > 1:
        is_regular = dims.count(rows, [*problem, "part"]) == problems * parts
        by_part = ["part"] if 1 < parts <= 5 and is_regular and problems <= 50 else None
        figures["winners"] = Figure(kind="winners", facet=by_part)
    along = [name for name in _numeric(rows, problem, 3) if _makes_lines(sweep, rows, name)]
    if dims.count(rows, sweep.among) > 12 and 1 < problems <= 60:
        varying = [name for name in problem[::-1] if dims.count(rows, [name]) > 1]
        without_copies = {dims.ids(rows, [name]).tobytes(): name for name in varying}
        x = sorted(without_copies.values(), key=problem.index)
        title = "Each candidate against the best"
        figures["comparison"] = Figure(
            kind="heatmap", title=title, x=x, y=sweep.among, z="ratio", top=top
        )
    elif along and not sweep.has_speedups:
        figures["scaling"] = Figure(kind="lines", x=along[:1])
    elif problems == 1 and 1 < parts <= 5:
        figures["comparison"] = Figure(kind="bars", facet=["part"], top=top)
    else:
        figures["comparison"] = Figure(kind="bars", y=_comparable_quantity(sweep, rows), top=top)
    if "gflops" in rows.columns:
        has_roofline = (rows["arithmetic_intensity"] * rows["gflops"] > 0).any()
        if has_roofline or (rows["predicted"] > 0).any():
            kind = "roofline" if has_roofline else "predicted"
            figures[kind] = Figure.model_validate({"kind": kind})
    settings = [
        name for name in sweep.tune if not dims.determines(rows, [*sweep.per, *sweep.among], name)
    ]
    if len(settings) > 1:
        figures["tuning"] = Figure(kind="heatmap")
    elif settings:
        kind = "lines" if _numeric(rows, settings, at_least=3) else "bars"
        figures["tuning"] = Figure.model_validate({"kind": kind, "x": settings})
    is_small = len(rows) <= 200 and (problems <= 6 or not sweep.among)
    if "winners" not in figures and is_small and (rows["max"] > rows["min"]).any():
        figures["spread"] = Figure(kind="spread", top=top)
    return dict(list(figures.items())[:_MOST_FIGURES])


def _numeric(rows: pd.DataFrame, names: list[str], at_least: int) -> list[str]:
    """With the one that has most values first."""
    numeric = [
        name
        for name in names
        if dims.is_numeric(rows, name) and dims.count(rows, [name]) >= at_least
    ]
    return sorted(numeric, key=lambda name: -dims.count(rows, [name]))


def _makes_lines(sweep: SweepTables, rows: pd.DataFrame, name: str) -> bool:
    """Whether `name` was swept with the rest held still, as the layers of a network are not."""
    problem = sweep.per if sweep.among else sweep.identity
    others = [other for other in problem if not dims.determines(rows, [name], other)]
    is_swept = 2.5 * dims.count(rows, others) <= dims.count(rows, problem)
    return is_swept and not facets.riders(sweep, rows, [name])


def _comparable_quantity(sweep: SweepTables, rows: pd.DataFrame) -> list[str] | None:
    """Bars for problems of very different size can be read only as ratios."""
    if dims.count(rows, sweep.among) < 2 or rows["value"].min() <= 0:
        return None
    best = dims.first_of_each(rows, [*sweep.per, "part"], rows["value"])["value"]
    if best.max() < 10 * best.min():
        return None
    has_baselines = np.isfinite(sweep.ranking["vs_baseline"]) == np.isfinite(sweep.ranking["value"])
    return ["speedup" if has_baselines.all() else "ratio"]
