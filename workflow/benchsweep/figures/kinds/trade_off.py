"""Two metrics against each other, with the candidates that nothing beats on both."""

import numpy as np
import pandas as pd
from matplotlib.transforms import Bbox, offset_copy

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
_GAP = 0.06
#: Where a name may stand: on which side of its marker, and how many inches above it.
_PLACES = [(side, rise) for rise in (0.08, -0.08, 0) for side in (1, -1)]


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

    room = (0.12, 0.2)
    x_axes = view.value_axes(x, lambda panel: with_ends(_across(panel)), "x", padding=room)
    y_axes = view.value_axes(y, with_ends, padding=(0.1, 0.12))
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


def _across(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(value=rows["other"], low=rows["other_low"], high=rows["other_high"])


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
    """The unbeaten first, each at a corner of its marker where it covers nothing else."""
    axes, box = panel
    rows = rows.sort_values("unbeaten", ascending=False, kind="stable")
    points = rows[["other", "value"]].to_numpy()
    inches = (axes.transData - axes.transAxes).transform(points) * (box.width, box.height)
    labels = text.shorten(dims.mapped(rows, names.names, names.label).tolist(), 1.6, text.SMALL)
    taken = [Bbox([place - 0.03, place + 0.03]) for place in inches[: 10 * _MOST_LABELS]]
    inside = Bbox.from_bounds(0, 0, box.width + 0.1, box.height)
    for row, (label, unbeaten) in enumerate(
        zip(labels[:_MOST_LABELS], rows["unbeaten"], strict=False)
    ):
        if not unbeaten and len(rows) > _FEW:
            break
        half = np.array([text.width(label, text.SMALL) / 2, 0.05])
        for side, rise in _PLACES:
            shift = np.array([side * (half[0] + _GAP), rise])
            area = Bbox([inches[row] + shift - half, inches[row] + shift + half])
            is_inside = inside.contains(*area.min) and inside.contains(*area.max)
            if is_inside and not area.count_overlaps(taken):
                taken.append(area)
                moved = offset_copy(axes.transData, axes.get_figure(root=True), *shift)
                x, y = points[row]
                marks.write(axes, x, y, label, transform=moved, color=INK if unbeaten else MUTED)
                break
