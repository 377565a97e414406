"""Grouped bars, with their intervals and the baseline."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.transforms import offset_copy

from benchsweep import wording
from benchsweep.figures.data import dims, export, quantities, scaling
from benchsweep.figures.data.quantities import Quantity
from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.slots import Slots, arrange
from benchsweep.figures.drawing.view import Drawing, View, with_ends
from benchsweep.figures.layout import text
from benchsweep.figures.layout.legend import Legend, LegendEntry
from benchsweep.figures.layout.page import Panel
from benchsweep.figures.layout.sheet import INK

KEYS = ("x", "y", "color", "log", "best", "top", "tuned", "scaling")
_MOST_BARS = 400
_MOST_LABELS = 80
_DASHED: dict[str, Any] = {"color": INK, "linestyle": (0, (3, 1.6)), "linewidth": 0.8}


def draw(request: Request) -> Drawing:
    sweep, quantity = request.sweep, request.quantity()
    rows = request.at_best(request.series(quantity), request.parameters("x"))
    x, coloring = arrange(request, rows, prefer_panels=False)
    rows, intervals = quantities.with_intervals(sweep, rows)
    title = text.by(quantity.title, x)
    rows, quantity, guide = _with_baseline(request, rows, quantity, x)
    view = View(request, rows, [*x, *coloring.names])
    slots = Slots(view, x, coloring)

    as_dots = slots.categories * slots.count > _MOST_BARS
    is_labelled = len(view.rows) <= _MOST_LABELS and (slots.sideways or slots.count <= 3)
    is_tight = slots.categories * slots.count * min(len(view.panels), 3) > 10
    headroom = 0.42 if slots.sideways else 0.3 if is_tight else 0.12
    values = view.value_axes(
        quantity,
        lambda panel: np.append(with_ends(panel), panel["baseline"]),
        log_from=30 if as_dots else 100,
        from_zero=not as_dots,
        padding=(0.04 * as_dots, headroom if is_labelled else 0.05),
    )
    extras = marks.failure_entries(view.rows)
    if np.isfinite(view.rows["baseline"]).any():
        extras.insert(0, LegendEntry(guide, INK, dashes="--"))
    key = coloring.legend(view.rows, patch=not as_dots, marker=as_dots)
    legends = [Legend(extras)] if slots.names_its_colors else [key, Legend(extras)]
    for panel, part in slots.lay_out(title, values, legends):
        _draw_panel(panel, part, slots, as_dots)
        if len(bars := part[part["usable"]]) and not as_dots:
            labels = (
                _labels(bars, quantity, not slots.sideways) if is_labelled else [""] * len(bars)
            )
            names = _write_best_inside(panel, bars, slots)
            labels = [f"{label}  {name}".strip() for label, name in zip(labels, names, strict=True)]
            _write_at_ends(panel, bars, slots, labels, may_turn=is_tight or any(names))
    return view.drawing(
        export.of_series(sweep, view.rows, quantity),
        "Bars would be too thin to see, so each is a dot." if as_dots else "",
        f"Whiskers are {intervals}." if intervals and not as_dots else "",
    )


def _with_baseline(
    request: Request, rows: pd.DataFrame, quantity: Quantity, x: list[str]
) -> tuple[pd.DataFrame, Quantity, str]:
    """`value` becomes the quantity. Adds `baseline`, the dashed line, and gives its name."""
    sweep = request.sweep
    is_scaling = quantity.name == "speedup" and not sweep.baseline and scaling.counts_workers(x)
    if (is_scaling or quantity.name == "efficiency") and not quantity.is_metric:
        rows, quantity, guide = scaling.compute(request, rows, quantity, x)
        return rows.assign(baseline=rows["guide"]), quantity, guide
    rows = request.compute(rows, quantity)
    level = np.full(len(rows), np.nan)
    if quantity.unit == "×" and not quantity.is_metric:
        level = np.ones(len(rows))
    elif sweep.baseline and quantity.name == sweep.metrics[0]:
        level = quantities.baseline_values(sweep, rows)
    guide = (
        "the best" if quantity.name == "ratio" else f"baseline ({wording.point(sweep.baseline)})"
    )
    return rows.assign(baseline=level), quantity, guide


def _draw_panel(panel: Panel, rows: pd.DataFrame, slots: Slots, as_dots: bool) -> None:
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
        hatch = "" if slots.names_its_colors else style.hatch
        marks.boxes(axes, *corners, facecolor=style.color, hatch=hatch)
    if not as_dots:
        slot, (_, _, high) = rows["slot"], np.split(with_ends(rows), 3)
        ends = (*slots.xy(slot, rows["low"]), *slots.xy(slot, high))
        marks.strokes(axes, *ends, color=INK, linewidth=min(0.9, slots.inches(panel) * 14))
        cut = high < rows["high"]
        arrow: dict[str, Any] = {
            "marker": ">" if slots.sideways else "^",
            "markersize": 2.6,
            "linestyle": "",
        }
        marks.line(axes, *slots.xy(slot[cut], high[cut]), color=INK, **arrow)
    _draw_baseline(panel, rows[np.isfinite(rows["baseline"])], slots)


def _draw_baseline(panel: Panel, rows: pd.DataFrame, slots: Slots) -> None:
    """One line where all the bars share a baseline, else one for each group, or each bar."""
    level, centre, reach = rows["baseline"].to_numpy(), rows["slot"], slots.width / 2
    if not len(rows):
        return
    categories, first, inverse = np.unique(rows["category"], return_index=True, return_inverse=True)
    if np.allclose(level, level[0], atol=0):
        level, centre, reach = level[:1], np.zeros(1), slots.categories
    elif np.allclose(level, level[first][inverse], atol=0):
        level, centre, reach = level[first], categories, 0.45
    ends = (*slots.xy(centre - reach, level), *slots.xy(centre + reach, level))
    marks.strokes(panel.axes, *ends, **_DASHED)


def _write_at_ends(
    panel: Panel, rows: pd.DataFrame, slots: Slots, labels: list[str], may_turn: bool
) -> None:
    axes, room = panel.axes, slots.inches(panel)
    look: dict[str, Any] = {"ha": "left"}
    shift = (3, 0) if slots.sideways else (0, 3)
    if not slots.sideways:
        if text.widest(labels, text.SMALL) < room * (1.35 if slots.count == 1 else 1.0):
            look, shift = {}, (0, 6)
        elif may_turn and room >= 0.085:
            look |= {"rotation": 90, "rotation_mode": "anchor", "size": 6.5}
        else:
            return
    look["transform"] = offset_copy(axes.transData, slots.view.sheet.figure, *shift, units="points")
    look["bbox"] = {"facecolor": "white", "linewidth": 0, "pad": 0.4}
    _, _, high = np.split(with_ends(rows), 3)
    ends = np.fmax(np.fmax(rows["value"], high), 0)
    for x, y, label in zip(*slots.xy(rows["slot"], ends), labels, strict=True):
        if label:
            marks.write(axes, x, y, label, **look)


def _write_best_inside(panel: Panel, rows: pd.DataFrame, slots: Slots) -> list[str]:
    """Whose each bar is, where its colour does not say. Gives the names that did not fit."""
    coloring = slots.coloring
    best = [name for name in slots.view.request.spec.best if name not in coloring.names]
    if not best or slots.inches(panel) < 0.085:
        return [""] * len(rows)
    names = dims.mapped(rows, best, lambda key: " ".join(map(text.label, key))).tolist()
    names = text.shorten(names, 1.1, 6.5)
    inks = dims.mapped(rows, coloring.names, lambda key: marks.ink_on(coloring.style(key).color))
    place = slots.at_foot(panel, rows["slot"])
    look: dict[str, Any] = {"rotation": 0 if slots.sideways else 90, "rotation_mode": "anchor"}
    look |= {"ha": "left", "size": 6.5, "transform": place["transform"]}
    below = slots.inches_to(panel, np.fmin(rows["value"], rows["low"])) - 0.1
    length = panel.box.width if slots.sideways else panel.box.height
    above = length - slots.inches_to(panel, np.fmax(rows["value"], rows["high"])) - 0.45
    widths = np.array([text.width(name, 6.5) for name in names])
    is_inside = (widths <= below) | (widths > above)
    for x, y, name, ink, inside in zip(place["x"], place["y"], names, inks, is_inside, strict=True):
        if inside:
            marks.write(panel.axes, x, y, name, color=ink, **look)
    return ["" if inside else name for name, inside in zip(names, is_inside, strict=True)]


def _labels(rows: pd.DataFrame, quantity: Quantity, brief: bool) -> list[str]:
    if quantity.unit in ("×", "%"):
        return [text.ratio(value, quantity.unit) for value in rows["value"]]
    labels = [wording.quantity(value, quantity.unit) for value in rows["value"]]
    ratios = rows["value"] / rows["baseline"]
    return [
        label if brief or not np.isfinite(ratio) else f"{label}, {wording.ratio(ratio)}"
        for label, ratio in zip(labels, ratios, strict=True)
    ]
