"""A quantity over two parameters in three dimensions, with a marker for each candidate.

The view is a fixed parallel projection, drawn here: heights then compare across the whole floor,
and a panel costs a fraction of mplot3d's time.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.patches import Polygon

from benchsweep.figures.data import dims, export
from benchsweep.figures.data.dims import Values
from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.coloring import Coloring
from benchsweep.figures.drawing.view import Drawing, View, default_color, default_plane
from benchsweep.figures.layout import scales, text
from benchsweep.figures.layout.axis import Axis, NumberAxis
from benchsweep.figures.layout.legend import Legend
from benchsweep.figures.layout.page import Panel, PanelSize
from benchsweep.figures.layout.sheet import FAINT, MUTED

KEYS = ("x", "y", "z", "color", "log", "best", "top", "tuned")
# Where a step along x, y and z leads on the page, in a unit square whose near corner is _NEAR.
_STEPS = np.array([(0.64, 0.13), (-0.36, 0.25), (0.0, 0.62)])
_NEAR = np.array([0.36, 0.0])
_WALL, _FLOOR, _GRID = "#fafbfc", "#f1f3f5", "#d3d8dd"
_MOST_STEMS = 200


@dataclass
class _Edge:
    """One side of the floor. Places run from 0 to 1."""

    name: str
    scale: scales.Scale | None
    keys: list[Values]

    def place(self, rows: pd.DataFrame) -> np.ndarray:
        if self.scale:
            return self.scale.fraction(dims.numeric(rows, self.name))
        order = {key: (index + 0.5) / len(self.keys) for index, key in enumerate(self.keys)}
        return dims.mapped(rows, [self.name], order.__getitem__)

    def ticks(self, length: float, horizontal: bool) -> tuple[np.ndarray, list[str]]:
        if self.scale:
            values, labels = self.scale.ticks(length, horizontal)
            return self.scale.fraction(values), labels
        stride = int(len(self.keys) * 0.16 / length) + 1
        labels = text.shorten([text.label(value) for (value,) in self.keys[::stride]], 0.6)
        return (np.arange(0, len(self.keys), stride) + 0.5) / len(self.keys), labels


def draw(request: Request) -> Drawing:
    x, y, quantity = request.plane()
    rows = request.series(quantity)
    x, y = default_plane(request, rows, x, y, prefer=request.sweep.per)
    # Where fewer than two parameters vary, a side of the floor has a single value.
    spare = [name for name in request.dimensions if name not in [*x, *y]]
    x, y = (side or [spare.pop(0)] for side in (x, y))
    if len(x) != 1 or len(y) != 1:
        raise request.error(
            "x" if len(x) != 1 else "y",
            "scatter3d needs one parameter in x and one in y. If only one varies, use kind: lines",
        )
    rows = request.compute(request.at_best(rows, [*x, *y]), quantity, "z")
    coloring = Coloring(request.sweep, default_color(request, rows, [*x, *y]))
    view = View(request, rows, [*x, *y, *coloring.names])
    edges = [_edge(view, side, name) for side, name in (("x", x[0]), ("y", y[0]))]
    side = "y" if request.spec.log is True else "z"
    heights = view.value_axes(
        quantity, lambda panel: panel["value"], side, from_zero=True, padding=(0, 0.06)
    )

    bare = [Axis()] * len(view.panels)
    legends = [coloring.legend(view.rows), Legend(marks.failure_entries(view.rows))]
    size = PanelSize(narrowest=2.15, widest=4.6, aspect=0.86)
    placed = view.lay_out(f"{quantity.title} by {x[0]} and {y[0]}", bare, bare, size, legends)
    for (panel, part), height in zip(placed, heights, strict=True):
        room = _Room(panel)
        room.draw(edges, height)
        _draw_points(room, part, edges, height.scale, coloring)
    return view.drawing(
        export.of_series(request.sweep, view.rows, quantity),
        "A marker's height is measured from the point of the floor below it.",
    )


def _edge(view: View, side: str, name: str) -> _Edge:
    rows = view.rows
    if not dims.is_numeric(rows, name) or dims.has(rows, name, None).any():
        return _Edge(name, None, dims.keys(rows, [name]))
    values = dims.numeric(rows, name)
    padding = 0.3 if dims.count(rows, [name]) <= 2 else 0.12
    return _Edge(name, scales.of_parameter(values, view.request.is_log(side, values), padding), [])


class _Room:
    """A floor and two back walls. The panel's data coordinates are inches."""

    def __init__(self, panel: Panel) -> None:
        self.axes, box = panel
        self.axes.set(xlim=(0, box.width), ylim=(0, box.height))
        self.corner = np.array([0.56, 0.27])
        self.size = np.array([box.width, box.height]) - self.corner - (0.08, 0.02)

    def project(self, u: object, v: object, w: object) -> tuple[np.ndarray, np.ndarray]:
        points = np.column_stack(np.broadcast_arrays(*map(np.asarray, (u, v, w)))) @ _STEPS
        x, y = (self.corner + (points + _NEAR) * self.size).T
        return x, y

    def draw(self, edges: Sequence[_Edge], height: NumberAxis) -> None:
        out, back = [0, 1, 1, 0], [0, 0, 1, 1]
        for corners, color in (
            ((out, back, 0), _FLOOR),
            ((1, out, back), _WALL),
            ((out, 1, back), _WALL),
        ):
            outline = np.column_stack(self.project(*corners))
            self.axes.add_artist(Polygon(outline, fc=color, ec=_GRID, lw=0.6, zorder=0))
        spans = np.abs(_STEPS) * self.size
        u, u_labels = edges[0].ticks(spans[0, 0], horizontal=True)
        v, v_labels = edges[1].ticks(spans[1, 1] * 1.7, horizontal=False)
        values, w_labels = height.scale.ticks(spans[2, 1], horizontal=False)
        w = height.scale.fraction(values)
        lines: list[tuple[Values, Values]] = [((u, 0, 0), (u, 1, 0)), ((0, v, 0), (1, v, 0))]
        lines += [((0, 1, w), (1, 1, w)), ((1, 1, w), (1, 0, w))]
        ends = np.hstack([[*self.project(*start), *self.project(*end)] for start, end in lines])
        marks.strokes(self.axes, *ends, color=_GRID, linewidth=0.6, zorder=0.5)
        marks.line(
            self.axes, *self.project([1, 0, 0, 0], [0, 0, 1, 1], [0, 0, 0, 1]), color=MUTED, lw=0.6
        )
        self._label(
            self.project(u, 0, 0), u_labels, (0.03, -0.09), "center" if edges[0].scale else "left"
        )
        self._label(self.project(0, v, 0), v_labels, (-0.04, -0.05), "right")
        self._label(self.project(0, 1, w), w_labels, (-0.04, 0), "right")
        across, deep = (np.degrees(np.arctan(rise / run)) for run, rise in _STEPS[:2] * self.size)
        v_room, w_room = (text.widest(labels, text.SMALL) for labels in (v_labels, w_labels))
        self._title(self.project(0.5, 0, 0), edges[0].name, (0.06, -0.25), across)
        self._title(
            self.project(0, 0.5, 0),
            edges[1].name,
            (-0.12 - v_room * 0.7, -0.17 - v_room * 0.2),
            deep,
        )
        self._title(self.project(0, 1, 0.5), height.title, (-0.14 - w_room, 0), 90)

    def _label(
        self,
        places: tuple[np.ndarray, np.ndarray],
        labels: list[str],
        shift: tuple[float, float],
        ha: str,
    ) -> None:
        for x, y, label in zip(*places, labels, strict=True):
            marks.write(self.axes, x + shift[0], y + shift[1], label, ha=ha)

    def _title(
        self,
        place: tuple[np.ndarray, np.ndarray],
        words: str,
        shift: tuple[float, float],
        angle: float,
    ) -> None:
        x, y = np.ravel(place) + shift
        words = text.elide(words, self.size[1] * 0.8)
        marks.write(self.axes, x, y, words, size=7.5, rotation=angle, rotation_mode="anchor")


def _draw_points(
    room: _Room,
    rows: pd.DataFrame,
    edges: Sequence[_Edge],
    height: scales.Scale,
    coloring: Coloring,
) -> None:
    u, v = (edge.place(rows) for edge in edges)
    x, floor = room.project(u, v, 0)
    y = room.project(u, v, height.fraction(rows["value"]))[1]
    spots = dims.ids(rows, [edge.name for edge in edges])
    groups = dims.count(rows, coloring.names)
    if has_stems := len(rows) <= _MOST_STEMS * 4 and spots.max() < _MOST_STEMS:
        # Rivals stand a little apart, so that equal times do not hide each other.
        pitch = min(0.07, room.size[0] * 0.24 / groups / np.sqrt(spots.max() + 1))
        x = x + (dims.ids(rows, coloring.names) - (groups - 1) / 2) * pitch
    rows = rows.assign(x=x, y=y, floor=floor)
    for style, own in coloring.groups(rows):
        if has_stems:
            look = {"color": style.color if len(rows) <= 100 else FAINT, "alpha": 0.55, "zorder": 1}
            marks.strokes(
                room.axes, own["x"], own["floor"], own["x"], own["y"], linewidth=0.6, **look
            )
        marks.dots(room.axes, own["x"], own["y"], style, min(4.8, marks.dot_size(len(rows))))
        failed = own[~own["usable"]]
        marks.crosses(room.axes, failed["x"], failed["floor"], style.color)
