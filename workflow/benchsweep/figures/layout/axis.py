"""What a panel's edge shows. An axis that several panels share is labelled once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from matplotlib.axes import Axes

from benchsweep.figures.layout import text
from benchsweep.figures.layout.scales import Scale, scaled_unit
from benchsweep.figures.layout.sheet import GRID, MUTED, Box, Segment, Sheet

Side = Literal["x", "y"]
TICK = 0.04
GAP = 0.07


class Axis:
    """An edge that shows nothing, and the base of those that do."""

    title = ""

    def thickness(self, side: Side, length: float) -> float:
        """The room that its labels take beside the panel."""
        return 0.0

    def overhang(self, side: Side, length: float) -> float:
        """How far its labels reach left of the panel (x) or above it (y)."""
        return 0.0

    def draw(self, sheet: Sheet, axes: Axes, box: Box, side: Side, labelled: bool) -> None:
        """Sets the limits of `axes`, and draws the edge."""

    def draw_headings(self, sheet: Sheet, box: Box, side: Side) -> None:
        """What is written once for a row of panels, in the room of `overhang`."""


class NumberAxis(Axis):
    def __init__(self, scale: Scale, title: str, grid: bool = True) -> None:
        self.scale, self.title, self.grid = scale, title, grid

    def thickness(self, side: Side, length: float) -> float:
        if side == "x":
            return GAP + text.LINE
        return GAP + text.widest(self.scale.ticks(length, horizontal=False)[1])

    def draw(self, sheet: Sheet, axes: Axes, box: Box, side: Side, labelled: bool) -> None:
        if self.scale.log:
            axes.set(**{f"{side}scale": "log"})
        axes.set(**{f"{side}lim": (self.scale.low, self.scale.high)})
        self.draw_edge(sheet, box, side, labelled)

    def draw_edge(self, sheet: Sheet, box: Box, side: Side, labelled: bool) -> None:
        start, length = (box.left, box.width) if side == "x" else (box.bottom, box.height)
        values, labels = self.scale.ticks(length, horizontal=side == "x")
        places = start + self.scale.fraction(values) * length
        if self.grid:
            depth = box.height if side == "x" else box.width
            sheet.rule([across(box, side, at, 0, -depth) for at in places], GRID, behind=True)
        ticks = [across(box, side, at, 0, TICK) for at in places]
        sheet.rule([edge(box, side), *ticks], MUTED)
        for at, label in zip(places, labels if labelled else [], strict=False):
            if side == "x":
                half = text.width(label) / 2
                at = min(max(at, half), sheet.width - half - 0.02)
                sheet.write(at, box.bottom - GAP - text.LINE / 2, label)
            else:
                sheet.write(box.left - GAP, at, label, ha="right")


def edge(box: Box, side: Side) -> Segment:
    end = (box.right, box.bottom) if side == "x" else (box.left, box.top)
    return (box.left, box.bottom, *end)


def across(box: Box, side: Side, at: float, near: float, far: float) -> Segment:
    """A line at right angles to the edge, between two distances outside it."""
    if side == "x":
        return (at, box.bottom - near, at, box.bottom - far)
    return (box.left - near, at, box.left - far, at)


def value_axes(scales: Sequence[Scale], name: str) -> list[NumberAxis]:
    """Axes with the unit in their title where one multiple of it suits every tick."""
    unit = scales[0].unit
    ends = [max(abs(scale.low), abs(scale.high)) * 0.9 for scale in scales]
    ends += [scale.low * 3 for scale in scales if scale.log]
    multiples = {scaled_unit(end, unit) for end in ends}
    if len(multiples) > 1 or unit in ("", "×", "%"):
        return [NumberAxis(scale, name) for scale in scales]
    size, multiple = multiples.pop()
    return [NumberAxis(replace(scale, divisor=size), f"{name} ({multiple})") for scale in scales]
