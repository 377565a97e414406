"""A matplotlib figure to write on in inches from its lower left corner.

Matplotlib's own ticks, legends and layout engines measure everything again for each file type,
which makes a figure cost 2.5 times as much, and they let a legend cover the title. Here each is
placed once.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from benchsweep.figures.layout import text

INK = "#1f2328"
MUTED = "#5f6770"
FAINT = "#b9bfc6"
GRID = "#e6e8eb"

Segment = tuple[float, float, float, float]


class Box(NamedTuple):
    left: float
    bottom: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def top(self) -> float:
        return self.bottom + self.height


class Sheet:
    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = round(width, 2), round(height, 2)
        self.figure = Figure(figsize=(self.width, self.height))

    def add(self, artist: Artist) -> None:
        artist.set_transform(self.figure.dpi_scale_trans)
        self.figure.add_artist(artist)

    def write(
        self, x: float, y: float, words: str, ha: str = "center", va: str = "center", **look: Any
    ) -> None:
        look = {"size": text.SIZE, "color": INK, "rotation_mode": "anchor", **look}
        # Plain `center` would follow each label's own descenders, and a row of them would wobble.
        va = "center_baseline" if va == "center" else va
        inches = self.figure.dpi_scale_trans
        self.figure.text(x, y, text.printable(words), ha=ha, va=va, transform=inches, **look)

    def rule(self, segments: Iterable[Segment], color: str, behind: bool = False) -> None:
        points = [(x0, y0, x1, y1, np.nan, np.nan) for x0, y0, x1, y1 in segments]
        if points:
            x, y = np.reshape(points, (-1, 2)).T
            self.add(Line2D(x, y, color=color, linewidth=0.6, zorder=-1 if behind else 1))

    def axes(self, box: Box) -> Axes:
        """Bare axes: they map data onto `box`, and clip it."""
        left, width = box.left / self.width, box.width / self.width
        axes = self.figure.add_axes(
            (left, box.bottom / self.height, width, box.height / self.height)
        )
        axes.set_axis_off()
        axes.set_autoscale_on(False)
        return axes
