"""Each launch as a dot, to show how far the evidence scatters."""

import numpy as np

from benchsweep.figures.data import quantities
from benchsweep.figures.data.frame import Frame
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

    def values(panel: Frame) -> np.ndarray:
        return np.append(panel["value"], seen["value"][np.isin(seen["id"], panel["id"])])

    axes = view.value_axes(quantity, values, log_from=10, least_share=0.75, padding=(0.1, 0.06))
    extras = Legend([LegendEntry("median", INK, dashes="-"), *marks.failure_entries(view.rows)])
    legends = [extras] if slots.names_its_colors else [coloring.legend(view.rows), extras]
    title = text.by(f"{quantity.title} of each {noun}", x)
    for panel, part in slots.lay_out(title, axes, legends):
        _draw_panel(panel, part, seen, slots)
    if noun == "series":
        return view.drawing("The logs hold one number for each series, so no spread is known.")
    order = "top to bottom" if slots.sideways else "left to right"
    return view.drawing(f"A dot is one {noun}. Within a group they run from {order} in order.")


def _observations(request: Request, rows: Frame) -> tuple[Frame, str]:
    """Launches. Where no series has two, the next best evidence."""
    sweep, ids = request.sweep, rows["id"][rows["usable"]]
    launches = sweep.launches.take(np.isin(sweep.launches["id"], ids))
    if len(np.unique(launches["id"])) < len(launches):
        return launches, "launch"
    steady = sweep.iterations.take(
        sweep.iterations["steady"] & np.isin(sweep.iterations["id"], ids)
    )
    if len(steady) > len(launches):
        return steady, "iteration"
    return rows.assign(value=rows["measured"]).take(rows["usable"]), "series"


def _draw_panel(panel: Panel, rows: Frame, seen: Frame, slots: Slots) -> None:
    seen = seen.take(np.isin(seen["id"], rows["id"]))
    seen = seen.take(np.argsort(seen["id"], kind="stable"))
    _, first, group, sizes = np.unique(seen["id"], True, True, True)
    offset = ((np.arange(len(seen)) - first[group] + 0.5) / sizes[group] - 0.5) * slots.width * 0.8
    size = min(marks.dot_size(len(seen)), 4.4, max(1.8, slots.inches(panel) * 50))
    for style, own in slots.coloring.groups(rows):
        marks.crosses(
            panel.axes, color=style.color, **slots.at_foot(panel, own["slot"][~own["usable"]])
        )
        own = own.take(own["usable"])
        mine = np.isin(seen["id"], own["id"])
        by_id = np.argsort(own["id"])
        slot = own["slot"][by_id[np.searchsorted(own["id"], seen["id"][mine], sorter=by_id)]]
        marks.dots(
            panel.axes, *slots.xy(slot + offset[mine], seen["value"][mine]), style, size, alpha=0.85
        )
    half = slots.width / 2
    ends = (
        *slots.xy(rows["slot"] - half, rows["value"]),
        *slots.xy(rows["slot"] + half, rows["value"]),
    )
    marks.strokes(panel.axes, *ends, color=INK, linewidth=0.9, zorder=1.5)
