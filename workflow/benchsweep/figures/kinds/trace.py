"""Iterations in the order that they ran, with the warm-up set apart."""

import numpy as np
import pandas as pd

from benchsweep.figures.data import export, quantities
from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.coloring import Coloring
from benchsweep.figures.drawing.view import Drawing, View, default_color
from benchsweep.figures.layout import scales
from benchsweep.figures.layout.axis import NumberAxis
from benchsweep.figures.layout.legend import Legend, LegendEntry
from benchsweep.figures.layout.page import Panel, PanelSize

KEYS = ("y", "color", "log", "best", "top", "tuned")
_SHADE = "#eef0f3"


def draw(request: Request) -> Drawing:
    sweep, quantity = request.sweep, request.sampled_quantity()
    rows = request.at_best(request.series(quantity, measured_parts=True), [])
    if (rows["id"] >= len(sweep.summary)).any():
        raise request.error(
            "part", "the parts are timed apart, so total has no iterations. Name one"
        )
    rows = request.compute(rows, quantity)
    coloring = Coloring(sweep, default_color(request, rows, []))
    view = View(request, rows, coloring.names)
    seen = _in_order(sweep.iterations[np.isin(sweep.iterations["id"], view.rows["id"])])
    if not len(seen):
        raise request.error("kind", "the logs hold no iterations, only summaries. Use kind: bars")
    seen = quantities.converted(sweep, seen, view.rows, quantity)

    def own(panel: pd.DataFrame) -> pd.DataFrame:
        return seen[np.isin(seen["id"], panel["id"])]

    scale = scales.of_parameter(seen["step"], log=False, padding=0.04)
    x_axes = [NumberAxis(scale, "iteration", grid=False)] * len(view.panels)
    y_axes = view.value_axes(
        quantity, lambda panel: own(panel)["value"], log_from=10, padding=marks.padding(view.rows)
    )
    extras = marks.failure_entries(view.rows)
    if has_warm_up := not seen["steady"].all():
        extras.insert(0, LegendEntry("warm-up", marker="o", hollow=True))
    legends = [coloring.legend(view.rows, line=True), Legend(extras)]
    title = f"{quantity.title} of each iteration"
    for panel, part in view.lay_out(
        title, x_axes, y_axes, PanelSize(narrowest=2.6, aspect=0.62), legends
    ):
        _draw_panel(panel, part, own(part), coloring)
    facts = {"launch": seen["launch"], "iteration": seen["step"].astype(int)}
    facts["phase"] = np.where(seen["steady"], "steady", "warmup")
    data = export.of_samples(sweep, view.rows, quantity, seen, **facts)
    return view.drawing(
        data,
        "A line is one launch, and its first steady iteration is number 1.",
        "The warm-up is shaded, and counts towards no result." if has_warm_up else "",
    )


def _in_order(seen: pd.DataFrame) -> pd.DataFrame:
    """Adds `run`, which tells launches apart, and `step`, which lines up the ends of warm-ups."""
    seen = seen.assign(run=seen.groupby(["id", "launch"]).ngroup())
    runs = seen.groupby("run")
    warm_up = (~runs["steady"].cummax()).groupby(seen["run"]).transform("sum")
    return seen.assign(step=(runs.cumcount() - warm_up + 1).astype(float))


def _draw_panel(panel: Panel, rows: pd.DataFrame, seen: pd.DataFrame, coloring: Coloring) -> None:
    axes = panel.axes
    if (seen["step"] < 1).any():
        (left, _), (low, high) = axes.get_xlim(), axes.get_ylim()
        marks.boxes(axes, [left], [low], [0.5], [high], facecolor=_SHADE, alpha=0.7, zorder=0)
    is_sparse = len(seen) and panel.box.width / (np.ptp(seen["step"]) + 1) > 0.05
    size = min(3.6, marks.dot_size(3 * len(seen)))
    for style, group in coloring.groups(rows):
        own = seen[np.isin(seen["id"], group["id"][group["usable"]])]
        runs = len(np.unique(own["run"]))
        look = {"color": style.color, "linestyle": style.dashes, "linewidth": 0.7}
        shade = 1 if runs == 1 else 0.6 if runs <= 10 else 0.35
        marks.polylines(axes, own["run"], own["step"], own["value"], alpha=shade, **look)
        warm_up, steady = own[~own["steady"]], own[own["steady"]]
        hollow = {"mfc": "white", "mec": style.color, "mew": 0.7}
        marks.dots(axes, warm_up["step"], warm_up["value"], style, size, **hollow)
        if is_sparse:
            marks.dots(axes, steady["step"], steady["value"], style, size)
    marks.failure_strip(panel, coloring.failures(rows))
