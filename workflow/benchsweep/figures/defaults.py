"""The few figures that suit a sweep's shape, for a config that names none."""

import numpy as np

from benchsweep.config.sections import Figure
from benchsweep.figures.data.frame import Frame
from benchsweep.figures.data.sweep import Sweep

_MOST_FIGURES = 4


def choose(sweep: Sweep) -> dict[str, Figure]:
    """In order of use: who wins, by how much, how near the limit, and at which setting."""
    rows = sweep.summary.take(
        sweep.summary["usable"] & sweep.summary.has("metric", sweep.metrics[0])
    )
    if not len(rows):
        return {}
    problem = sweep.per if sweep.among else sweep.identity
    problems, has_parts = rows.count(problem), rows.count(["part"]) > 1
    figures = {}
    if rows.count(sweep.among) > 1 and problems > 1:
        by_part = ["part"] if has_parts and rows.count(["part"]) <= 6 and problems <= 100 else None
        figures["winners"] = Figure(kind="winners", facet=by_part)
    if along := _numeric(rows, problem, at_least=3):
        figures["scaling"] = Figure(kind="lines", x=along[:1])
    elif problems == 1 and has_parts and rows.count(["part"]) <= 11:
        figures["comparison"] = Figure(kind="bars", facet=["part"])
    else:
        figures["comparison"] = Figure(kind="bars", y=_comparable_quantity(sweep, rows))
    if "gflops" in rows.columns:
        has_roofline = (rows["arithmetic_intensity"] > 0).any()
        if has_roofline or (rows["predicted"] > 0).any():
            kind = "roofline" if has_roofline else "predicted"
            figures[kind] = Figure.model_validate({"kind": kind})
    settings = [name for name in sweep.tune if rows.count([name]) > 1]
    if len(settings) > 1:
        figures["tuning"] = Figure(kind="heatmap")
    elif settings:
        kind = "lines" if _numeric(rows, settings, at_least=3) else "bars"
        figures["tuning"] = Figure.model_validate({"kind": kind, "x": settings})
    if (
        (problems <= 6 or not sweep.among)
        and len(rows) <= 200
        and (rows["max"] > rows["min"]).any()
    ):
        figures["spread"] = Figure(kind="spread")
    return dict(list(figures.items())[:_MOST_FIGURES])


def _numeric(rows: Frame, names: list[str], at_least: int) -> list[str]:
    """With the one that has most values first."""
    numeric = [name for name in names if rows.is_numeric(name) and rows.count([name]) >= at_least]
    return sorted(numeric, key=lambda name: -rows.count([name]))


def _comparable_quantity(sweep: Sweep, rows: Frame) -> list[str] | None:
    """Bars for problems of very different size can be read only as ratios."""
    if rows.count(sweep.among) < 2 or rows["value"].min() <= 0:
        return None
    best = rows.first_of_each([*sweep.per, "part"], rows["value"])["value"]
    if best.max() < 10 * best.min():
        return None
    has_baselines = np.isfinite(sweep.ranking["vs_baseline"]) == np.isfinite(sweep.ranking["value"])
    return ["speedup" if has_baselines.all() else "ratio"]
