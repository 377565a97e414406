"""Two metrics against each other, with the candidates that nothing beats on both."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.transforms import Bbox

from benchsweep.figures.data import dims, export, quantities
from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.coloring import Coloring
from benchsweep.figures.drawing.view import Drawing, View, with_ends
from benchsweep.figures.layout import text
from benchsweep.figures.layout.legend import Legend, LegendEntry
from benchsweep.figures.layout.page import Panel, PanelSize
from benchsweep.figures.layout.sheet import FAINT, INK, MUTED

KEYS = ("log",)
_MOST_LABELS = 30
# Among more dots than this, only the unbeaten are named.
_FEW = 10
#: Where a name may stand, in inches from its marker: beside it, or else at the end of a line.
_NEAR = [(side * 0.06, rise) for rise in (0.08, -0.08, 0) for side in (1, -1)]
_FAR = [
    (side * 0.25, up * rise)
    for rise in (0, 0.13, 0.26, 0.39, 0.52)
    for side in (1, -1)
    for up in (1, -1)
]


def draw(request: Request) -> Drawing:
    sweep = request.sweep
    if not sweep.trade_off:
        cure = "Give compare one, as in trade_off: peak_memory"
        raise request.error("kind", f"trade_off needs a second metric. {cure}")
    if not len(sweep.trade_offs):
        raise request.error("kind", f"no candidate has {sweep.metrics[0]} and the second metric")
    x = quantities.find(sweep, sweep.trade_off["metric"], request.key("kind"))
    y = quantities.find(sweep, None, request.key("kind"))
    view = View(request, request.select(sweep.trade_offs), [*sweep.among, *sweep.tune])
    coloring = Coloring(sweep, sweep.among)
    names = Coloring(sweep, [*sweep.among, *sweep.tune])

    x_axes = view.value_axes(x, _ends_across, "x", least_share=0.75, padding=(0.3, 0.25))
    y_axes = view.value_axes(y, with_ends, least_share=0.75, padding=(0.1, 0.12))
    key = [LegendEntry("unbeaten", INK, "o", "-"), LegendEntry("beaten", MUTED, "o", hollow=True)]
    legends = [coloring.legend(view.rows), Legend(key)]
    title = f"{y.title} against {x.title}"
    for panel, rows in view.lay_out(title, x_axes, y_axes, PanelSize(2.4, 4.8), legends):
        _draw_points(panel, rows, coloring, sweep.trade_off["better"] == "lower", y.lower_is_better)
        _write_names(panel, rows, names)
    rows = view.rows
    other = {x.name: rows["other"]} | {f"{x.name}_{e}": rows[f"other_{e}"] for e in ("low", "high")}
    return view.drawing(
        export.table(
            sweep,
            rows,
            metric=y.name,
            unit=y.plain_unit,
            value=rows["value"],
            value_low=rows["low"],
            value_high=rows["high"],
            **other,
            unbeaten=rows["unbeaten"],
        ),
        "A filled marker is unbeaten: no rival is shown to be better in one metric and no worse "
        "in the other. The steps join the best values.",
        "Whiskers are 95% intervals." if (rows["high"] > rows["low"]).any() else "",
    )


def _ends_across(rows: pd.DataFrame) -> np.ndarray:
    return with_ends(
        rows.assign(value=rows["other"], low=rows["other_low"], high=rows["other_high"])
    )


def _draw_points(
    panel: Panel, rows: pd.DataFrame, coloring: Coloring, x_lower: bool, y_lower: bool
) -> None:
    front = rows[rows["unbeaten"]].sort_values("other", ascending=x_lower)
    best = front["value"].cummin() if y_lower else front["value"].cummax()
    marks.line(panel.axes, front["other"], best, color=FAINT, drawstyle="steps-post", zorder=1)
    for style, own in coloring.groups(rows):
        x, y, look = own["other"], own["value"], {"color": style.color, "linewidth": 0.8}
        marks.strokes(panel.axes, own["other_low"], y, own["other_high"], y, **look)
        marks.strokes(panel.axes, x, own["low"], x, own["high"], **look)
        kept, hollow = own["unbeaten"], {"mfc": "white", "mec": style.color, "mew": 0.8}
        marks.dots(panel.axes, x[~kept], y[~kept], style, 4.2, **hollow)
        marks.dots(panel.axes, x[kept], y[kept], style, 6.4, zorder=2.2)


def _write_names(panel: Panel, rows: pd.DataFrame, names: Coloring) -> None:
    """The unbeaten first, each as near to its marker as it can stand without covering another."""
    axes, box = panel
    rows = rows.sort_values("unbeaten", ascending=False, kind="stable")
    size = np.array([box.width, box.height])
    inches = (axes.transData - axes.transAxes).transform(rows[["other", "value"]].to_numpy()) * size
    labels = text.shorten(dims.mapped(rows, names.names, names.label).tolist(), 1.6, text.SMALL)
    taken = [Bbox([place - 0.03, place + 0.03]) for place in inches[: 10 * _MOST_LABELS]]
    inside = Bbox.from_bounds(0, 0, box.width + 0.1, box.height)
    named = len(rows) if len(rows) <= _FEW else min(rows["unbeaten"].sum(), _MOST_LABELS)
    for place, label, unbeaten in zip(inches[:named], labels, rows["unbeaten"], strict=False):
        spots = _free_spots(place, text.width(label, text.SMALL), taken, inside)
        if (spot := min(spots, key=lambda it: it.crossings, default=None)) is None:
            continue
        taken.append(spot.area)
        look = {"transform": axes.transAxes, "color": INK if unbeaten else MUTED}
        x, y = spot.area.get_points().mean(axis=0) / size
        marks.write(axes, x, y, label, **look)
        x, y = (spot.line / size).T
        marks.line(axes, x, y, linewidth=0.4, **look)


class _Spot(NamedTuple):
    area: Bbox
    #: Points on the way from the marker, where the name stands too far off to do without.
    line: np.ndarray
    crossings: int


def _free_spots(
    marker: np.ndarray, width: float, taken: list[Bbox], panel: Bbox
) -> Iterator[_Spot]:
    """Nearest first, up to one whose line crosses nothing."""
    for gap, rise in _NEAR + _FAR:
        x, y = marker[0] + gap - width * (gap < 0), marker[1] + rise - 0.05
        area, is_far = Bbox.from_bounds(x, y, width, 0.1), (gap, rise) in _FAR
        is_inside = panel.contains(*area.min) and panel.contains(*area.max)
        # At the end of a line, a name beside another marker would read as that one's.
        if is_inside and not area.padded(0.09 * is_far, 0).count_overlaps(taken):
            line = marker + np.outer(np.linspace(0.25, 0.9, 4 * is_far), (gap, rise))
            crossings = sum(box.count_contains(line) for box in taken)
            yield _Spot(area, line, crossings)
            if not crossings:
                return
