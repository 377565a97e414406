"""An axis of categories. Several parameters make a small table, with a tier for each."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from benchsweep.figures.data import dims
from benchsweep.figures.data.dims import Values
from benchsweep.figures.layout import text
from benchsweep.figures.layout.axis import GAP, Axis, Side, edge
from benchsweep.figures.layout.sheet import FAINT, INK, MUTED, Box, Sheet

_LONGEST = {"x": 1.7, "y": 2.8}
_SLANT = 40


@dataclass(frozen=True)
class _Tier:
    """One parameter's labels, or its dots. Neighbours with the same value share a label."""

    name: str
    thickness: float
    centres: np.ndarray
    """In categories from the start of the axis, as are `lengths`."""
    lengths: np.ndarray
    labels: Sequence[str] = ()
    flags: Sequence[object] = ()
    rotation: int = 0


class CategoryAxis(Axis):
    """Category `i` of `keys` lies at `i`. Along y a list runs downwards, and a map upwards."""

    def __init__(
        self, names: Sequence[str], keys: Sequence[Values], upwards: bool = False, line: bool = True
    ) -> None:
        self.names, self.keys, self.upwards, self.line = names, keys, upwards, line
        self.title = names[0] if len(names) == 1 else ""
        self._tiers_for: dict[tuple[Side, float], list[_Tier]] = {}

    @cached_property
    def _positions(self) -> dict[Values, int]:
        return {key: position for position, key in enumerate(self.keys)}

    def place(self, rows: pd.DataFrame) -> np.ndarray:
        return dims.mapped(rows, self.names, self._positions.__getitem__).astype(float)

    def fits_level(self, length: float) -> bool:
        """Whether, along x, no label needs turning."""
        return not any(tier.rotation for tier in self._tiers("x", length))

    def thickness(self, side: Side, length: float) -> float:
        return GAP / 2 + sum(tier.thickness for tier in self._tiers(side, length))

    def overhang(self, side: Side, length: float) -> float:
        if len(self.names) > 1:
            return text.widest(self.names, text.SMALL) + GAP if side == "x" else text.LINE
        slanted = [tier for tier in self._tiers(side, length) if tier.rotation]
        pitch, lean = length / len(self.keys), math.cos(math.radians(_SLANT))
        reaches = (
            text.width(label) * lean - float(centre) * pitch
            for tier in slanted
            for label, centre in zip(tier.labels, tier.centres, strict=True)
        )
        return max(reaches, default=0.0)

    def draw(self, sheet: Sheet, axes: Axes, box: Box, side: Side, labelled: bool) -> None:
        limits = (-0.5, len(self.keys) - 0.5)
        forwards = side == "x" or self.upwards
        axes.set(**{f"{side}lim": limits if forwards else limits[::-1]})
        if self.line:
            sheet.rule([edge(box, side)], MUTED)
        if not labelled:
            return
        length = box.width if side == "x" else box.height
        origin = box.left if side == "x" else box.bottom if forwards else box.top
        pitch = length / len(self.keys) * (1 if forwards else -1)
        near = (box.bottom if side == "x" else box.left) - GAP / 2
        for tier in self._tiers(side, length):
            _draw_tier(sheet, tier, side, origin, pitch, near)
            near -= tier.thickness

    def draw_headings(self, sheet: Sheet, box: Box, side: Side) -> None:
        near = (box.bottom if side == "x" else box.left) - GAP / 2
        tiers = self._tiers(side, box.width if side == "x" else box.height)
        for tier in tiers if len(tiers) > 1 else []:
            x, y = near - GAP / 2, box.top + 0.08
            if side == "x":
                x, y = box.left - GAP, near - tier.thickness / 2
            sheet.write(x, y, tier.name, "right", size=text.SMALL, color=MUTED)
            near -= tier.thickness

    def _tiers(self, side: Side, length: float) -> list[_Tier]:
        """From the panel outwards, which is from the last parameter to the first."""
        if (side, length) not in self._tiers_for:
            depths = reversed(range(len(self.names)))
            pitch = length / len(self.keys)
            self._tiers_for[side, length] = [self._tier(depth, side, pitch) for depth in depths]
        return self._tiers_for[side, length]

    def _tier(self, depth: int, side: Side, pitch: float) -> _Tier:
        name, is_table = self.names[depth], len(self.names) > 1
        column = [key[depth] for key in self.keys]
        heading = text.width(name, text.SMALL) if is_table else 0
        if is_table and pitch >= 0.08 and any(isinstance(value, bool) for value in column):
            thickness = text.LINE if side == "x" else heading + GAP
            centres = np.arange(len(column)) + 0.5
            return _Tier(name, thickness, centres, np.ones(len(column)), flags=column)
        runs = itertools.groupby(self.keys, lambda key: key[: depth + 1])
        values, sizes = zip(*((key[-1], len(list(run))) for key, run in runs), strict=True)
        labels, lengths = [text.label(value) for value in values], np.array(sizes)
        centres = np.cumsum(lengths) - lengths / 2

        rotation, needed = 0, 0.125 if side == "y" else text.widest(labels) + 0.04
        # Numbers along one axis may be thinned out. Names, and a table's entries, are turned.
        room = pitch * float(lengths.min())
        has_words = any(isinstance(value, str) for value in values)
        if side == "x" and needed > room and (has_words or (is_table and room >= 0.125)):
            rotation, needed = (90, 0.125) if is_table else (_SLANT, 0.17)
        kept = _thin_out(values, centres, needed / pitch)
        labels, thickness = [labels[index] for index in kept], text.LINE + 0.02
        if side == "y":
            labels = text.shorten(labels, _LONGEST[side] / (1.6 if is_table else 1))
            thickness = max(text.widest(labels), heading) + GAP * (1.5 if is_table else 0.5)
        elif rotation:
            labels = text.shorten(labels, _LONGEST[side])
            thickness = text.widest(labels) * math.sin(math.radians(rotation)) + 0.12
        return _Tier(name, thickness, centres[kept], lengths[kept], labels, rotation=rotation)


def _thin_out(values: Sequence[object], centres: np.ndarray, gap: float) -> list[int]:
    """The values to label, which lie at least `gap` apart."""
    steps = np.diff(centres)
    if (steps >= gap).all():
        return list(range(len(values)))
    if len(set(values)) < len(values) and np.median(steps) < gap:
        # A sample of an inner tier that repeats would read as a sequence that is not there.
        return []
    if np.ptp(steps) == 0:
        round_steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
        stride = next(step for step in round_steps if step * steps[0] >= 1.3 * gap)
        numbers = enumerate(values[:stride])
        first = next((i for i, n in numbers if isinstance(n, int) and not n % stride), 0)
        return list(range(first, len(values), stride))
    kept = [0]
    for index, centre in enumerate(centres):
        if centre - centres[kept[-1]] >= gap:
            kept.append(index)
    return kept


def _draw_tier(
    sheet: Sheet, tier: _Tier, side: Side, origin: float, pitch: float, near: float
) -> None:
    centres = origin + tier.centres * pitch
    for value, face, rim in ((True, INK, INK), (False, "white", FAINT)) if tier.flags else ():
        along = centres[[each is value for each in tier.flags]]
        beside = np.full(len(along), near - tier.thickness / 2)
        x, y = (along, beside) if side == "x" else (beside, along)
        sheet.add(Line2D(x, y, linestyle="", marker="o", ms=4.2, mfc=face, mec=rim, mew=0.7))
    for at, label in zip(centres, tier.labels, strict=False):
        if side == "y":
            sheet.write(near - GAP / 2, at, label, "right")
        elif tier.rotation:
            sheet.write(at, near - 0.06, label, "right", rotation=tier.rotation)
        else:
            sheet.write(at, near - tier.thickness / 2, label)
    if tier.lengths.max(initial=0) > 1:
        reach = np.maximum(tier.lengths * abs(pitch) / 2 - 0.03, 0.01)
        spans = zip(centres - reach, centres + reach, strict=True)
        lines = [(a, near, b, near) if side == "x" else (near, a, near, b) for a, b in spans]
        sheet.rule(lines, FAINT)


def category_axes(
    panels: Sequence[pd.DataFrame], names: Sequence[str], upwards: bool = False, line: bool = True
) -> list[CategoryAxis]:
    """One axis for all the panels, unless they have few categories in common."""
    keys = dims.keys(dims.stacked(*panels), names)
    if len(keys) <= 1.5 * max(dims.count(panel, names) for panel in panels):
        return [CategoryAxis(names, keys, upwards, line)] * len(panels)
    return [CategoryAxis(names, dims.keys(panel, names), upwards, line) for panel in panels]
