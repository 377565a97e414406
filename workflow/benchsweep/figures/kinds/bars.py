"""Grouped bars, with their intervals and the baseline."""

import numpy as np
from matplotlib.transforms import offset_copy

from benchsweep import wording
from benchsweep.figures import marks
from benchsweep.figures.coloring import Coloring
from benchsweep.figures.data import facets, quantities
from benchsweep.figures.data.frame import Frame
from benchsweep.figures.data.quantities import Quantity
from benchsweep.figures.data.request import Request
from benchsweep.figures.layout import text
from benchsweep.figures.layout.legend import Entry, Legend
from benchsweep.figures.layout.page import Panel
from benchsweep.figures.layout.sheet import INK
from benchsweep.figures.slots import Slots
from benchsweep.figures.view import Drawing, View, default_color, with_ends

KEYS = ("x", "y", "color", "log", "best", "tuned")
_MOST_BARS = 400
_MOST_LABELS = 80
_DASHED = {"color": INK, "linestyle": (0, (3, 1.6)), "linewidth": 0.8}


def draw(request: Request) -> Drawing:
    sweep, quantity = request.sweep, request.quantity()
    x = request.parameters("x")
    rows = request.at_best(request.series(quantity), x)
    color = default_color(request, rows, x or sweep.per)
    x = x or facets.spread_over_x(request, rows, color) or color
    if request.spec.color is None and set(sweep.among) <= set(x):
        color = sweep.among or color
    rows, intervals = quantities.with_intervals(sweep, rows)
    rows = _with_baseline(request, request.compute(rows, quantity), quantity)
    coloring = Coloring(sweep, color)
    view = View(request, rows, [*x, *coloring.names])
    slots = Slots(view, x, coloring)

    as_dots = slots.categories * slots.count > _MOST_BARS
    is_labelled = len(view.rows) <= _MOST_LABELS and (slots.sideways or slots.count <= 3)
    headroom = (0.42 if slots.sideways else 0.13) if is_labelled else 0.05
    values = view.value_axes(
        quantity,
        lambda panel: np.append(with_ends(panel), panel["baseline"]),
        log_from=30 if as_dots else 100,
        from_zero=not as_dots,
        padding=(0.04 * as_dots, headroom),
    )
    extras = marks.failure_entries(view.rows)
    if np.isfinite(view.rows["baseline"]).any():
        baseline = (
            "the best"
            if quantity.name == "ratio"
            else f"baseline ({wording.point(sweep.baseline)})"
        )
        extras.insert(0, Entry(baseline, INK, dashes="--"))
    key = coloring.legend(view.rows, patch=not as_dots, marker=as_dots)
    legends = [Legend(extras)] if slots.names_its_colors else [key, Legend(extras)]
    title = f"{quantity.title} by {text.listing(x)}" if x else quantity.title
    for panel, part in slots.lay_out(title, values, legends):
        _draw_panel(panel, part, slots, as_dots)
        if is_labelled:
            _label(panel, part.take(part["usable"]), slots, quantity)
    return view.drawing(
        "Bars would be too thin to see, so each is a dot." if as_dots else "",
        f"Whiskers are {intervals}." if intervals and not as_dots else "",
    )


def _with_baseline(request: Request, rows: Frame, quantity: Quantity) -> Frame:
    sweep, level = request.sweep, np.full(len(rows), np.nan)
    if quantity.unit == "×" and not quantity.is_metric:
        level = np.ones(len(rows))
    elif sweep.baseline and quantity.name == sweep.metrics[0]:
        level = quantities.baseline_values(sweep, rows)
    return rows.assign(baseline=level)


def _draw_panel(panel: Panel, rows: Frame, slots: Slots, as_dots: bool) -> None:
    axes, half = panel.axes, slots.width * 0.46
    foot = max(slots.value_limits(panel)[0], 0.0)
    for style, group in slots.coloring.groups(rows):
        marks.crosses(
            axes, color=style.color, **slots.at_foot(panel, group["slot"][~group["usable"]])
        )
        slot, value = group["slot"][group["usable"]], group["value"][group["usable"]]
        if as_dots:
            marks.dots(axes, *slots.xy(slot, value), style, marks.dot_size(len(rows)))
            continue
        corners = (*slots.xy(slot - half, np.full(len(slot), foot)), *slots.xy(slot + half, value))
        look = {"facecolors": style.color, "edgecolors": "white", "linewidths": 0}
        marks.boxes(axes, *corners, hatch=style.hatch, **look)
    if not as_dots:
        ends = (*slots.xy(rows["slot"], rows["low"]), *slots.xy(rows["slot"], rows["high"]))
        marks.strokes(axes, *ends, color=INK, linewidth=min(0.9, slots.inches(panel) * 14))
    _draw_baseline(panel, rows.take(np.isfinite(rows["baseline"])), slots)


def _draw_baseline(panel: Panel, rows: Frame, slots: Slots) -> None:
    """One line where all the bars share a baseline, else one for each group, or each bar."""
    level, centre, reach = rows["baseline"], rows["slot"], slots.width / 2
    if not len(rows):
        return
    categories, first, inverse = np.unique(rows["category"], return_index=True, return_inverse=True)
    if np.allclose(level, level[0], atol=0):
        level, centre, reach = level[:1], np.zeros(1), slots.categories
    elif np.allclose(level, level[first][inverse], atol=0):
        level, centre, reach = level[first], categories, 0.45
    ends = (*slots.xy(centre - reach, level), *slots.xy(centre + reach, level))
    marks.strokes(panel.axes, *ends, **_DASHED)


def _label(panel: Panel, rows: Frame, slots: Slots, quantity: Quantity) -> None:
    """The value at each bar's end, and inside it the best's name where no colour gives that."""
    axes, room = panel.axes, slots.inches(panel)
    foot, top = slots.value_limits(panel)
    labels = _labels(rows, quantity, brief=not slots.sideways)
    size = text.SMALL if slots.sideways or text.widest(labels, text.SMALL) < room * 1.3 else 5.5
    if not slots.sideways and text.widest(labels, size) > room * (
        1.35 if slots.count == 1 else 1.05
    ):
        labels = []
    shift = {"x": 3} if slots.sideways else {"y": 5}
    look = {"transform": offset_copy(axes.transData, axes.figure, units="points", **shift)}
    look |= {"ha": "left" if slots.sideways else "center", "size": size}
    look["bbox"] = {"facecolor": "white", "linewidth": 0, "pad": 0.4, "alpha": 0.85}
    ends = np.fmin(
        np.fmax(np.fmax(rows["value"], rows["high"]), 0),
        with_ends(rows).max(initial=0, where=np.isfinite(with_ends(rows))),
    )
    for x, y, label in zip(*slots.xy(rows["slot"], np.minimum(ends, top)), labels, strict=False):
        marks.write(axes, x, y, label, **look)

    best = [name for name in slots.view.request.spec.best if name not in slots.coloring.names]
    if best and room >= 0.085:
        place = slots.at_foot(panel, rows["slot"])
        names = rows.map(best, lambda key: " ".join(map(text.label, key)))
        inks = rows.map(
            slots.coloring.names, lambda key: marks.ink_on(slots.coloring.style(key).color)
        )
        length = panel.box.width if slots.sideways else panel.box.height
        spans = (rows["value"] - foot) / (top - foot) * length - 0.1
        for x, y, name, ink, span in zip(place["x"], place["y"], names, inks, spans, strict=True):
            look = {
                "rotation": 0 if slots.sideways else 90,
                "rotation_mode": "anchor",
                "ha": "left",
            }
            name = text.elide(name, span, 6.5)
            marks.write(axes, x, y, name, size=6.5, color=ink, transform=place["transform"], **look)


def _labels(rows: Frame, quantity: Quantity, brief: bool) -> list[str]:
    if quantity.unit == "×":
        return [text.times(value) for value in rows["value"]]
    labels = [wording.quantity(value, quantity.unit) for value in rows["value"]]
    ratios = rows["value"] / rows["baseline"]
    return [
        label if brief or not np.isfinite(ratio) else f"{label}, {text.times(ratio)}"
        for label, ratio in zip(labels, ratios, strict=True)
    ]
