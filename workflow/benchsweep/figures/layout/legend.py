"""The key above the panels: entries in rows, or a bar of colours."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.colors import Colormap
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from benchsweep.figures.layout import text
from benchsweep.figures.layout.axis import NumberAxis
from benchsweep.figures.layout.sheet import MUTED, Box, Sheet

MOST_ENTRIES = 72
_SYMBOL = 0.27
_SPACE = 0.16
_ROW = 0.175


@dataclass(frozen=True)
class LegendEntry:
    """A label with a line (`dashes`), a `marker`, a `patch`, or several of them."""

    label: str
    color: str = MUTED
    marker: str = ""
    dashes: str = ""
    patch: bool = False
    hatch: str = ""
    hollow: bool = False


class Legend:
    """One group of entries: on one line if they fit, and else in columns."""

    def __init__(self, entries: Sequence[LegendEntry], title: str = "") -> None:
        self.entries, self.title = list(entries), title if entries else ""
        if len(entries) > MOST_ENTRIES:
            self.entries[MOST_ENTRIES - 1 :] = [
                LegendEntry(f"and {len(entries) - MOST_ENTRIES + 1:,} more")
            ]

    def width(self) -> float:
        """On one line."""
        return self._indent(math.inf) + sum(_cell(entry.label) for entry in self.entries)

    def height(self, room: float) -> float:
        return max((row + 1 for _, row, _ in self._places(room)), default=0) * _ROW

    def draw(self, sheet: Sheet, left: float, top: float, room: float) -> None:
        if self.title:
            title = text.elide(self.title, room / 4)
            sheet.write(left, top - _ROW / 2, title, "left", color=MUTED)
        for entry, (x, row, label) in zip(self.entries, self._places(room), strict=True):
            y = top - (row + 0.5) * _ROW
            _draw_symbol(sheet, entry, left + x, y)
            sheet.write(left + x + _SYMBOL, y, label, "left")

    def _indent(self, room: float) -> float:
        return min(text.width(self.title), room / 4) + _SPACE if self.title else 0.0

    def _places(self, room: float) -> list[tuple[float, int, str]]:
        indent = self._indent(room)
        labels = [entry.label for entry in self.entries]
        if self.width() - _SPACE <= room or not labels:
            starts = indent + np.cumsum([0, *map(_cell, labels)])
            return [(x, 0, label) for x, label in zip(starts, labels, strict=False)]
        room += _SPACE - indent
        fewest_columns = min(3, math.ceil(len(labels) / 14))
        labels = text.shorten(labels, room / fewest_columns - _SYMBOL - _SPACE - 0.01)
        for rows in range(1, len(labels) + 1):
            widths = [max(map(_cell, labels[i : i + rows])) for i in range(0, len(labels), rows)]
            if sum(widths) <= room:
                break
        starts = indent + np.cumsum([0, *widths])
        return [(starts[i // rows], i % rows, label) for i, label in enumerate(labels)]


class ColorBar(Legend):
    def __init__(self, axis: NumberAxis, colors: Colormap) -> None:
        super().__init__([])
        self.title = axis.title
        self.axis, self.colors = NumberAxis(axis.scale, "", grid=False), colors

    def width(self) -> float:
        return self._indent(math.inf) + 2.75

    def height(self, room: float) -> float:
        return 0.38

    def draw(self, sheet: Sheet, left: float, top: float, room: float) -> None:
        sheet.write(left, top - _ROW / 2, self.title, "left", color=MUTED)
        box = Box(left + self._indent(math.inf), top - 0.14, 2.4, 0.1)
        for step in range(48):
            corner = (box.left + step / 48 * box.width, box.bottom)
            # Each step runs to the end, so that no seam shows between two of them.
            size = (box.right - corner[0], box.height)
            sheet.add(Rectangle(corner, *size, color=self.colors(step / 47), linewidth=0))
        self.axis.draw_edge(sheet, box, "x", labelled=True)


def _cell(label: str) -> float:
    return _SYMBOL + text.width(label) + _SPACE


def _draw_symbol(sheet: Sheet, entry: LegendEntry, x: float, y: float) -> None:
    if entry.patch:
        look: dict[str, Any] = {
            "facecolor": entry.color,
            "edgecolor": "white",
            "hatch": entry.hatch,
        }
        sheet.add(Rectangle((x + 0.02, y - 0.058), 0.19, 0.116, linewidth=0, **look))
    if entry.dashes:
        look = {"color": entry.color, "linestyle": entry.dashes}
        sheet.add(Line2D([x, x + 0.22], [y, y], **look))
    if entry.marker:
        color = "white" if entry.patch else entry.color
        face = "none" if entry.hollow else color
        size = 3.6 if entry.patch else 4.6
        sheet.add(Line2D([x + 0.115], [y], marker=entry.marker, ms=size, mfc=face, mec=color))
