"""The marks that several kinds draw: dots, strokes, cells and failures."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from benchsweep.figures.data.frame import Frame
from benchsweep.figures.layout import text
from benchsweep.figures.layout.legend import Entry
from benchsweep.figures.layout.page import Panel
from benchsweep.figures.layout.sheet import INK, MUTED
from benchsweep.figures.palette import Style

EMPTY_CELL = "#eceef0"
Numbers = np.ndarray | Sequence[float]


def line(axes: Axes, x: Numbers, y: Numbers, **look: Any) -> None:
    # `Axes.plot` would work out limits that are already set.
    axes.add_artist(Line2D(x, y, **look))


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


def boxes(axes: Axes, x0: Numbers, y0: Numbers, x1: Numbers, y1: Numbers, **look: Any) -> None:
    corners = np.stack([np.column_stack([x0, x1, x1, x0]), np.column_stack([y0, y0, y1, y1])], -1)
    axes.add_collection(PolyCollection(corners, **look), autolim=False)  # type: ignore[arg-type]


def cells(axes: Axes, x: np.ndarray, y: np.ndarray, colors: Any, roomy: bool) -> None:
    """Unit squares, with white seams where they are large enough to spare the room."""
    look = {"edgecolors": "white", "linewidths": 1.0} if roomy else {"linewidths": 0}
    corners = (x - 0.5, y - 0.5, x + 0.5, y + 0.5)
    boxes(axes, *corners, facecolors=colors, antialiased=roomy, zorder=1, **look)


def write(axes: Axes, x: float, y: float, words: str, **look: Any) -> None:
    look = {"ha": "center", "va": "center_baseline", "size": text.SMALL, "color": INK, **look}
    axes.text(x, y, text.printable(words), **look)


def ink_on(color: Any) -> str:
    """Black or white, whichever reads better on `color`."""
    red, green, blue = (channel**2.2 for channel in to_rgb(color))
    return "black" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.27 else "white"


def crosses(axes: Axes, x: Numbers, y: Numbers, color: str = MUTED, **look: Any) -> None:
    if len(x):
        look = {"markersize": 4.6, "mew": 1.2, "clip_on": False, **look}
        line(axes, x, y, linestyle="", marker="x", color=color, **look)


def failure_entries(rows: Frame) -> list[Entry]:
    """The legend's line for the crosses, which names what went wrong."""
    failed = rows.take(~rows["usable"])
    words = {"ok": "lacks a part", "flaky": "lacks a part", "wrong": "wrong answer"}
    causes = dict.fromkeys(words.get(status, status) for (status,) in failed.keys(["status"]))
    return [Entry(f"no result ({', '.join(causes)})", marker="x")] if causes else []


def corner_cross(panel: Panel, index: int, color: str) -> None:
    """For a failure that has no place on either axis."""
    axes, box = panel
    row, column = divmod(index, int(box.width / 0.2))
    x, y = 1 - (0.07 + 0.1 * column) / box.width, 1 - (0.07 + 0.1 * row) / box.height
    crosses(axes, [x], [y], color, transform=axes.transAxes)


def signs(axes: Axes, x: Numbers, y: Numbers, character: str, size: float) -> None:
    """One character at many places. As a marker it costs far less than a text for each."""
    outline = TextPath((0, 0), character, size=1)
    centre = outline.get_extents().get_points().mean(axis=0)
    marker = outline.transformed(Affine2D().translate(*-centre))
    line(axes, x, y, linestyle="", marker=marker, markersize=size, mfc=INK, mew=0)
