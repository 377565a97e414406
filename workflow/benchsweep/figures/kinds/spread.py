"""Each launch as a dot, to show how far the evidence scatters."""

import numpy as np
import pandas as pd

from benchsweep.figures.data import export, quantities
from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.slots import Slots, arrange
from benchsweep.figures.drawing.view import Drawing, View
from benchsweep.figures.layout import text
from benchsweep.figures.layout.legend import Legend, LegendEntry
from benchsweep.figures.layout.page import Panel
from benchsweep.figures.layout.sheet import INK

KEYS = ("x", "y", "color", "log", "best", "top", "tuned")


def draw(request: Request) -> Drawing:
    quantity = request.sampled_quantity()
    rows = request.at_best(request.series(quantity), request.parameters("x"))
    rows = request.compute(rows, quantity)
    x, coloring = arrange(request, rows, prefer_panels=True)
    view = View(request, rows, [*x, *coloring.names])
    slots = Slots(view, x, coloring)
    seen, noun = _observations(request, view.rows)
    seen = quantities.converted(request.sweep, seen, view.rows, quantity)

    def values(panel: pd.DataFrame) -> np.ndarray:
        return np.append(panel["value"], seen["value"][np.isin(seen["id"], panel["id"])])

    axes = view.value_axes(quantity, values, log_from=10, least_share=0.75, padding=(0.1, 0.06))
    extras = Legend([LegendEntry("median", INK, dashes="-"), *marks.failure_entries(view.rows)])
    legends = [extras] if slots.names_its_colors else [coloring.legend(view.rows), extras]
    title = text.by(f"{quantity.title} of each {noun}", x)
    for panel, part in slots.lay_out(title, axes, legends):
        _draw_panel(panel, part, seen, slots)
    data = export.of_samples(request.sweep, view.rows, quantity, seen)
    if noun == "series":
        return view.drawing(
            data, "The logs hold one number for each series, so no spread is known."
        )
    order = "top to bottom" if slots.sideways else "left to right"
    return view.drawing(
        data, f"A dot is one {noun}. Within a group they run from {order} in order."
    )


def _observations(request: Request, rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Launches. Where no series has two, the next best evidence."""
    sweep, ids = request.sweep, rows["id"][rows["usable"]]
    launches = sweep.launches[np.isin(sweep.launches["id"], ids)]
    if len(np.unique(launches["id"])) < len(launches):
        return launches, "launch"
    steady = sweep.iterations[sweep.iterations["steady"] & np.isin(sweep.iterations["id"], ids)]
    if len(steady) > len(launches):
        return steady, "iteration"
    return rows.assign(value=rows["measured"])[rows["usable"]].reset_index(drop=True), "series"


def _draw_panel(panel: Panel, rows: pd.DataFrame, seen: pd.DataFrame, slots: Slots) -> None:
    seen = seen[np.isin(seen["id"], rows["id"])]
    series = seen.groupby("id")
    offset = ((series.cumcount() + 0.5) / series["id"].transform("size") - 0.5) * slots.width * 0.8
    seen = seen.assign(slot=seen["id"].map(rows.groupby("id")["slot"].first()) + offset)
    size = min(marks.dot_size(len(seen)), 4.4, max(1.8, slots.inches(panel) * 50))
    for style, failed in slots.coloring.groups(rows[~rows["usable"]]):
        marks.crosses(panel.axes, color=style.color, **slots.at_foot(panel, failed["slot"]))
    ids, x, y = seen["id"].to_numpy(), *slots.xy(seen["slot"].to_numpy(), seen["value"].to_numpy())
    for style, own in slots.coloring.groups(rows[rows["usable"]]):
        mine = np.isin(ids, own["id"])
        marks.dots(panel.axes, x[mine], y[mine], style, size, alpha=0.85)
    half = slots.width / 2
    ends = (
        *slots.xy(rows["slot"] - half, rows["value"]),
        *slots.xy(rows["slot"] + half, rows["value"]),
    )
    marks.strokes(panel.axes, *ends, color=INK, linewidth=0.9, zorder=1.5)
