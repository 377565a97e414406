"""Scaling: a quantity along a parameter, with bands, and the ideal line of a speedup."""

import numpy as np
import pandas as pd

from benchsweep.figures.data import dims, export, facets, quantities, scaling
from benchsweep.figures.data.quantities import Quantity
from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.coloring import Coloring
from benchsweep.figures.drawing.view import (
    Drawing,
    View,
    default_color,
    default_number_line,
    with_ends,
)
from benchsweep.figures.layout import scales, text
from benchsweep.figures.layout.axis import Axis, NumberAxis
from benchsweep.figures.layout.categories import CategoryAxis, category_axes
from benchsweep.figures.layout.legend import Legend, LegendEntry
from benchsweep.figures.layout.page import Panel, PanelSize
from benchsweep.figures.layout.sheet import FAINT, MUTED

KEYS = ("x", "y", "color", "log", "best", "top", "tuned", "against", "scaling")
_MOST_COLORS = 18
_HIGHLIGHTED = 8


def draw(request: Request) -> Drawing:
    sweep, quantity = request.sweep, request.quantity()
    rows = request.series(quantity)
    x = request.parameters("x") or request.workers or _default_x(request, rows)
    rows = request.at_best(rows, x)
    color = default_color(request, rows, [*x, *request.spec.best])
    coloring = Coloring(sweep, [name for name in color if name not in [*x, *request.spec.best]])
    rows, intervals = quantities.with_intervals(sweep, rows)
    is_numeric = scaling.is_number_line(rows, x)
    name = quantity.title
    rows, quantity, guide = scaling.compute(request, rows, quantity, x)
    view = View(request, rows, [*x, *coloring.names])

    x_axes = _x_axes(view, x, is_numeric)
    y_axes = _y_axes(view, quantity, guide, x_axes[0])
    named = _named_lines(view, coloring, quantity)
    extras = [LegendEntry(guide, dashes="--")] if guide else []
    if others := dims.count(view.rows, coloring.names) - dims.count(named, coloring.names):
        extras.insert(0, LegendEntry(f"{others:,} others", FAINT, dashes="-"))
        request.notes.append(f"The best {_HIGHLIGHTED} are in colour; `color` colours them all.")
    extras += marks.failure_entries(view.rows)
    # A line through the best candidates has none's colour, so its markers name them.
    is_envelope = bool(sweep.among) and set(sweep.among) <= set(request.spec.best)
    winners = Coloring(sweep, sweep.among if is_envelope else [])
    legends = [coloring.legend(named, line=True), winners.legend(named), Legend(extras)]
    title = text.by(name, x)
    placed = view.lay_out(title, x_axes, y_axes, PanelSize(aspect=0.72), legends)
    for (panel, part), axis in zip(placed, x_axes, strict=True):
        along = axis.place(part) if isinstance(axis, CategoryAxis) else dims.numeric(part, x[0])
        part = part.assign(x=along, named=dims.match(part, named, coloring.names) >= 0)
        _draw_panel(panel, part.take(np.argsort(along, kind="stable")), coloring)
        for style, own in winners.groups(part) if is_envelope else []:
            marks.dots(panel.axes, own["x"], own["value"], style, marks.dot_size(len(part)) * 1.3)
    return view.drawing(
        export.of_series(sweep, view.rows, quantity), f"Bands are {intervals}." if intervals else ""
    )


def _default_x(request: Request, rows: pd.DataFrame) -> list[str]:
    if numeric := default_number_line(request, rows):
        return numeric
    shown = [*request.placed, *request.sweep.among]
    return facets.spread_over_x(request, rows, shown) or request.free(rows)[:1]


def _y_axes(view: View, quantity: Quantity, guide: str, x_axis: Axis) -> list[NumberAxis]:
    """Over a logarithmic x, a power law is straight only if y is logarithmic too."""
    log_from = 200.0
    if isinstance(x_axis, NumberAxis) and x_axis.scale.log and quantity.unit != "%":
        log_from = 3 if guide == "ideal" else 8
    values = scales.finite(view.rows["value"])
    varies_widely = values.min() < 0.7 * values.max() and not scales.spans_decades(values, log_from)
    return view.value_axes(
        quantity,
        lambda panel: np.append(with_ends(panel), panel["guide"]),
        log_from=log_from,
        from_zero=bool(varies_widely) and guide in ("", "ideal"),
        padding=marks.padding(view.rows),
    )


def _named_lines(view: View, coloring: Coloring, quantity: Quantity) -> pd.DataFrame:
    """Among dozens of lines no one can follow a colour, so only the best few get theirs."""
    rows = view.rows
    if view.request.spec.color or dims.count(rows, coloring.names) <= _MOST_COLORS:
        return rows
    places = [name for name in view.shown if name not in coloring.names]
    cost = rows["value"] * (1 if quantity.lower_is_better else -1)
    return dims.leading(rows, coloring.names, places, cost, _HIGHLIGHTED)


def _x_axes(view: View, x: list[str], is_numeric: bool) -> list[Axis]:
    if not is_numeric:
        return list(category_axes(view.panels, x))
    along = dims.numeric(view.rows, x[0])
    whole = scales.of_parameter(along, view.request.is_log("x", along))
    own = [scales.of_parameter(dims.numeric(panel, x[0]), whole.log) for panel in view.panels]
    if scales.comparable(own):
        return [NumberAxis(whole, x[0])] * len(own)
    return [NumberAxis(scale, x[0]) for scale in own]


def _draw_panel(panel: Panel, rows: pd.DataFrame, coloring: Coloring) -> None:
    axes, groups = panel.axes, coloring.groups(rows[rows["named"]])
    places, first = np.unique(rows["x"], return_index=True)
    marks.line(axes, places, rows["guide"].iloc[first], color=MUTED, linestyle="--", linewidth=0.9)
    others = rows[~rows["named"]]
    lines = dims.ids(others, coloring.names)
    marks.polylines(
        axes, lines, others["x"], others["value"], color=FAINT, linewidth=0.5, zorder=0.5
    )
    spacing, is_crowded = panel.box.width / len(places), len(groups) > _MOST_COLORS
    size = min(3.2 if is_crowded else 4.8, spacing * 60)
    for style, line in groups:
        x, value, low, high = (line[name].to_numpy() for name in ("x", "value", "low", "high"))
        if (high > low).any():
            shade = 0.07 if is_crowded else 0.17
            axes.fill_between(x, low, high, color=style.color, alpha=shade, linewidth=0)
        width = 0.8 if is_crowded or spacing < 0.01 else 1.3
        marks.line(axes, x, value, color=style.color, linestyle=style.dashes, linewidth=width)
        # A point between two gaps has neither line nor band, and a dense line needs few markers.
        gaps = np.isnan(np.concatenate([[np.nan], value, [np.nan]]))
        alone = gaps[2:] & gaps[:-2] & ~gaps[1:-1]
        marks.strokes(axes, x[alone], low[alone], x[alone], high[alone], color=style.color)
        marked = alone | (np.arange(len(x)) % (1 if size >= 3 else len(x) // 8 + 1) == 0)
        marks.dots(axes, x[marked], value[marked], style, size if size >= 3 else 4)
    marks.failure_strip(panel, coloring.failures(rows, along="x"))
