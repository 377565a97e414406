"""The marks that several kinds draw: dots, strokes, cells and failures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from benchsweep.figures.data import dims
from benchsweep.figures.layout import text
from benchsweep.figures.layout.legend import LegendEntry
from benchsweep.figures.layout.page import Panel
from benchsweep.figures.layout.sheet import INK, MUTED
from benchsweep.figures.palette import Style

EMPTY_CELL = "#eceef0"
Numbers = np.ndarray | Sequence[float]


def line(axes: Axes, x: Numbers, y: Numbers, **look: Any) -> None:
    # `Axes.plot` would work out limits that are already set.
    if len(x):
        axes.add_artist(Line2D(np.asarray(x), np.asarray(y), **look))


def dots(axes: Axes, x: Numbers, y: Numbers, style: Style, size: float, **look: Any) -> None:
    look = {"mfc": style.color, "mec": "white", "mew": size / 11 if size > 3 else 0, **look}
    line(axes, x, y, linestyle="", marker=style.marker, markersize=size, **look)


def dot_size(count: int) -> float:
    return 5.2 if count <= 60 else 4.2 if count <= 400 else 2.8 if count <= 3000 else 1.8


def strokes(axes: Axes, x0: Numbers, y0: Numbers, x1: Numbers, y1: Numbers, **look: Any) -> None:
    """Many separate segments as one line."""
    gap = np.full(len(x0), np.nan)
    x, y = np.column_stack([x0, x1, gap]).ravel(), np.column_stack([y0, y1, gap]).ravel()
    line(axes, x, y, solid_capstyle="butt", **look)


def polylines(axes: Axes, ids: np.ndarray, x: np.ndarray, y: np.ndarray, **look: Any) -> None:
    """A line through the points of each id, in their order."""
    ids, x, y = map(np.asarray, (ids, x, y))
    order = np.argsort(ids, kind="stable")
    breaks = np.flatnonzero(np.diff(ids[order])) + 1
    line(axes, np.insert(x[order], breaks, np.nan), np.insert(y[order], breaks, np.nan), **look)


def boxes(axes: Axes, x0: Numbers, y0: Numbers, x1: Numbers, y1: Numbers, **look: Any) -> None:
    """Rectangles of one look as one path, so that a hatching is worked out once."""
    if len(x0):
        outline = Path.make_compound_path_from_polys(_corners(x0, y0, x1, y1))
        axes.add_artist(PathPatch(outline, **{"edgecolor": "white", "linewidth": 0, **look}))


def _corners(x0: Numbers, y0: Numbers, x1: Numbers, y1: Numbers) -> np.ndarray:
    return np.stack([np.column_stack([x0, x1, x1, x0]), np.column_stack([y0, y0, y1, y1])], -1)


def cells(axes: Axes, x: np.ndarray, y: np.ndarray, roomy: bool, fill: Any, **look: Any) -> None:
    """Unit squares in one colour, or with a row of `fill` for each. Roomy ones get white seams."""
    corners = (x - 0.5, y - 0.5, x + 0.5, y + 0.5)
    look |= {"edgecolor": "white", "linewidth": 1.0 if roomy else 0, "antialiased": roomy}
    if np.ndim(fill) < 2:
        boxes(axes, *corners, facecolor=fill, **look)
    else:
        squares = PolyCollection(list(_corners(*corners)), facecolors=fill, **look)
        axes.add_collection(squares, autolim=False)


def write(axes: Axes, x: float, y: float, words: str, **look: Any) -> None:
    look = {"ha": "center", "va": "center_baseline", "size": text.SMALL, "color": INK, **look}
    axes.text(x, y, text.printable(words), **look)


def ink_on(color: Any) -> str:
    """Black or white, whichever reads better on `color`."""
    red, green, blue = (channel**2.2 for channel in to_rgb(color))
    return "black" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.27 else "white"


def crosses(axes: Axes, x: Numbers, y: Numbers, color: str = MUTED, **look: Any) -> None:
    look = {"markersize": 4.6, "mew": 1.2, "clip_on": False, **look}
    line(axes, x, y, linestyle="", marker="x", color=color, **look)


def failure_entries(rows: pd.DataFrame) -> list[LegendEntry]:
    """The legend's line for the crosses, which names what went wrong."""
    failed = rows[~rows["usable"]]
    words = {"ok": "lacks a part", "flaky": "lacks a part", "wrong": "wrong answer"}
    causes = dict.fromkeys(
        words.get(status, str(status)) for (status,) in dims.keys(failed, ["status"])
    )
    return [LegendEntry(f"no result ({', '.join(causes)})", marker="x")] if causes else []


def failure_strip(panel: Panel, failures: Sequence[tuple[str, np.ndarray | None]]) -> None:
    """Crosses on a band along the top, where no one will read them as values.

    Each failure is a colour, and its places along x, or None where it has none.
    """
    if not failures:
        return
    axes, box = panel
    has_places = failures[0][1] is not None
    lines = min(len(failures), 3) if has_places else 1
    pitch, per_line = 0.065 / box.height, max(1, int(box.width / 0.1) - 6)
    look = {"facecolor": EMPTY_CELL, "transform": axes.transAxes, "zorder": 0.2}
    boxes(axes, [0], [1 - pitch * (lines + 0.9)], [1], [1], **look)
    for index, (color, x) in enumerate(failures):
        y = 1 - pitch * (index % lines + 0.95)
        if x is not None:
            crosses(axes, x, np.full(len(x), y), color, transform=axes.get_xaxis_transform())
        elif index < per_line:
            crosses(axes, [(0.6 + 0.1 * index) / box.width], [y], color, transform=axes.transAxes)
    if not has_places:
        look = {"ha": "left", "color": MUTED, "size": 6.5, "transform": axes.transAxes}
        write(axes, 0.05 / box.width, 1 - pitch * 0.95, "no result", **look)


def padding(rows: pd.DataFrame) -> tuple[float, float]:
    """For a value axis, with room for `failure_strip` if it will be needed."""
    return 0.06, 0.06 if rows["usable"].all() else 0.2


def signs(axes: Axes, x: Numbers, y: Numbers, character: str, size: float) -> None:
    """One character at many places. As a marker it costs far less than a text for each."""
    outline = TextPath((0, 0), character, size=1)
    centre = outline.get_extents().get_points().mean(axis=0)
    marker = outline.transformed(Affine2D().translate(*-centre))
    line(axes, x, y, linestyle="", marker=marker, markersize=size, mfc=INK, mew=0)
