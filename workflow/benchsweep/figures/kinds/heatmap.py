"""A quantity over two settings, with the best of each panel and problem marked."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_rgba

from benchsweep import wording
from benchsweep.figures.data import dims, export
from benchsweep.figures.data.quantities import Quantity
from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.maps import Map
from benchsweep.figures.drawing.view import Drawing, View, default_plane
from benchsweep.figures.layout import scales, text
from benchsweep.figures.layout.axis import value_axes
from benchsweep.figures.layout.legend import ColorBar, Legend, LegendEntry
from benchsweep.figures.layout.page import Panel

KEYS = ("x", "y", "z", "color", "log", "best", "top", "tuned")
_BEST = "#d7263d"
_MOST_LABELS = 260


def draw(request: Request) -> Drawing:
    if request.names_quantity("color") and not request.spec.z:
        request.change(z=request.spec.color and request.spec.color[0])
    elif request.spec.color:
        request.warn("a heatmap's color is a quantity, such as time. Parameters go in x and y.")
    request.change(color=None)
    x, y, quantity = request.plane()
    rows = request.series(quantity)
    x, y = default_plane(request, rows, x, y, prefer=request.sweep.tune)
    rows = request.compute(request.at_best(rows, [*x, *y]), quantity, "z")
    view = View(request, rows, [*x, *y])

    shades, shown = _shades(view, quantity)
    everything = scales.finite(*shades)
    log = request.is_log("y", everything)
    log = scales.spans_decades(everything, 4) if log is None else log
    scale = scales.fitted(everything, log, shown.unit, padding=(0, 0))
    colors = colormaps["viridis_r" if shown.lower_is_better else "viridis"]
    extras = [LegendEntry("best", _BEST, "s", hollow=True), *marks.failure_entries(view.rows)]
    legends = [ColorBar(value_axes([scale], shown.title)[0], colors), Legend(extras)]
    grid = Map(view, x, y)
    title = text.by(quantity.title, [*x, *y])
    placed = grid.lay_out(
        title, legends, (0.42, 0.27) if grid.cells <= _MOST_LABELS else (0.17, 0.16)
    )
    # Where an axis has problems, the smallest would be the best of all, which says nothing.
    problem = [name for name in [*x, *y] if name in [*request.sweep.per, "part"]]
    problem = problem if len(problem) < len([*x, *y]) else []
    for (panel, part), shade in zip(placed, shades, strict=True):
        fills = colors(scale.fraction(shade))
        fills[~part["usable"]] = to_rgba(marks.EMPTY_CELL)
        _draw_panel(panel, _with_best(part, problem, quantity), fills, grid, quantity)
    return view.drawing(
        export.of_series(request.sweep, view.rows, quantity),
        "Lighter is better, and a white cell was not measured.",
    )


def _best(rows: pd.DataFrame, quantity: Quantity) -> float:
    values = scales.finite(rows["value"])
    return (
        float(values.min() if quantity.lower_is_better else values.max()) if len(values) else np.nan
    )


def _with_best(rows: pd.DataFrame, problem: list[str], quantity: Quantity) -> pd.DataFrame:
    cost = rows["value"] * (1 if quantity.lower_is_better else -1)
    best = dims.first_of_each(rows, problem, cost)["value"].to_numpy()[dims.ids(rows, problem)]
    return rows.assign(is_best=np.isclose(rows["value"], best, rtol=1e-12, atol=0))


def _shades(view: View, quantity: Quantity) -> tuple[list[np.ndarray], Quantity]:
    """Values; or, where panels lie far apart, each value against its own panel's best."""
    values = [panel["value"] for panel in view.panels]
    bests = np.array([_best(panel, quantity) for panel in view.panels])
    if np.nanmin(view.rows["value"]) <= 0 or not scales.spans_decades(bests, 2.5):
        return values, quantity
    sign = 1 if quantity.lower_is_better else -1
    ratios = [(value / best) ** sign for value, best in zip(values, bests, strict=True)]
    return ratios, Quantity("ratio", "against the panel's best", "×", quantity.metric)


def _draw_panel(
    panel: Panel, rows: pd.DataFrame, fills: np.ndarray, grid: Map, quantity: Quantity
) -> None:
    axes, x, y, usable = panel.axes, rows["column"], rows["row"], rows["usable"]
    width, height = grid.cell(panel)
    marks.cells(axes, x, y, min(width, height) > 0.07, fills)
    marks.crosses(axes, x[~usable], y[~usable], markersize=min(4.6, 50 * min(width, height)))
    best = rows["is_best"]
    reach_x, reach_y = max(0.5, 0.04 / width), max(0.5, 0.04 / height)
    corners = (x[best] - reach_x, y[best] - reach_y, x[best] + reach_x, y[best] + reach_y)
    marks.boxes(axes, *corners, fill=False, edgecolor=_BEST, linewidth=1.5, clip_on=False, zorder=2)
    labels = [_label(value, quantity.unit) for value in rows["value"][usable][:_MOST_LABELS]]
    size = min(text.SMALL, (width - 0.04) / max(text.widest(labels, 1), 1e-9))
    if grid.cells <= _MOST_LABELS and size >= 5 and height >= 0.12:
        for column, row, label, fill in zip(
            x[usable], y[usable], labels, fills[usable], strict=True
        ):
            marks.write(axes, column, row, label, color=marks.ink_on(fill), size=size)


def _label(value: float, unit: str) -> str:
    """The colour bar names any unit that does not change from cell to cell."""
    if unit in ("s", "B", "B/s"):
        return wording.quantity(value, unit).replace(" ", "\u2009")
    return text.ratio(value, unit) if unit in ("×", "%") else wording.significant(value)
