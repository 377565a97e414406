"""Grouped categories, as bars and spread use them: upright, or on their side for long names."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from benchsweep.figures.data import dims, facets
from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing.coloring import Coloring
from benchsweep.figures.drawing.view import View, default_color
from benchsweep.figures.layout.axis import Axis
from benchsweep.figures.layout.categories import CategoryAxis, category_axes
from benchsweep.figures.layout.legend import Legend
from benchsweep.figures.layout.page import Panel, PanelSize

GROUP_WIDTH = 0.8
_MOST_ROWS = 80


def arrange(
    request: Request, rows: pd.DataFrame, prefer_panels: bool
) -> tuple[list[str], Coloring]:
    """What goes along x, and the colours. By default: problems, and candidates in each group.

    Where a group would be crowded, the candidates go along x and each problem gets a panel.
    """
    sweep, x = request.sweep, request.parameters("x")
    color = default_color(request, rows, x or sweep.per)
    if not x:
        problems = dims.count(rows, facets.unshown(request, rows, color))
        is_crowded = dims.count(rows, color) > 12 and not request.spec.best
        if color and (prefer_panels or is_crowded) and problems <= 6:
            x = color
        else:
            x = facets.spread_over_x(request, rows, color) or color
    if request.spec.color is None and sweep.among and set(sweep.among) <= set(x):
        color = sweep.among
    return x, Coloring(sweep, color)


class Slots:
    """Each category holds a slot for each colour, side by side."""

    def __init__(self, view: View, names: Sequence[str], coloring: Coloring) -> None:
        self.view, self.coloring = view, coloring
        self.axes = category_axes(view.panels, names)
        is_grouped = any(dims.count(panel, names) < len(panel) for panel in view.panels)
        best = view.request.spec.best
        self._sides = [name for name in coloring.names if name not in [*names, *best, *view.facets]]
        self._keys = dims.keys(view.rows, self._sides if is_grouped else [])
        self.count = len(self._keys)
        self.categories = max(len(axis.keys) for axis in self.axes)
        self._rows = self.categories * (self.count + 0.5 * is_grouped)
        self._narrowest = min(max(1.7, self._rows * 0.06, self.categories * 0.16), 6.0)
        width = 5.4 if len(view.panels) == 1 else max(self._narrowest, 2.0)
        is_list = bool(names) and set(names) == set(view.request.sweep.among)
        is_list = is_list and (len(names) > 1 or not dims.is_numeric(view.rows, names[0]))
        is_ordered = any(name in view.request.sweep.info.order for name in names)
        if (
            is_list
            and not is_ordered
            and len(view.panels) == 1
            and not is_grouped
            and self._rows <= _MOST_ROWS
        ):
            self.axes = [_best_first(view, names)]
        is_cramped = not all(axis.fits_level(width) for axis in set(self.axes))
        self.sideways = (is_list or is_cramped or not names) and self._rows <= _MOST_ROWS
        self.names_its_colors = set(coloring.names) <= set(names)

    def lay_out(
        self, title: str, values: Sequence[Axis], legends: Sequence[Legend]
    ) -> list[tuple[Panel, pd.DataFrame]]:
        """The panels, whose rows gain `slot`: their position along the categories."""
        if self.sideways:
            pitch = 0.26 if self._rows <= 10 else 0.19 if self._rows <= 30 else 0.135
            size = PanelSize(
                1.5 if self._rows <= 30 else 1.1, 4.6, height=max(0.55, self._rows * pitch)
            )
            for axis in self.axes:
                axis.title = ""
            placed = self.view.lay_out(title, values, self.axes, size, legends)
        else:
            widest = min(6.8, max(1.6, self._rows * 0.6))
            height = 2.5 if len(self.axes) == 1 else 1.6
            size = PanelSize(self._narrowest, widest, height=height)
            placed = self.view.lay_out(title, self.axes, values, size, legends)
        pairs = zip(placed, self.axes, strict=True)
        return [(panel, self._place(rows, axis)) for (panel, rows), axis in pairs]

    def _place(self, rows: pd.DataFrame, axis: CategoryAxis) -> pd.DataFrame:
        order = {key: index for index, key in enumerate(self._keys)}
        index = (
            dims.mapped(rows, self._sides, order.__getitem__)
            if self.count > 1
            else np.zeros(len(rows))
        )
        category = axis.place(rows)
        slot = category + (index - (self.count - 1) / 2) * self.width
        return rows.assign(category=category, slot=slot)

    @property
    def width(self) -> float:
        """Of one slot, in categories."""
        return (GROUP_WIDTH if self.count > 1 else 0.7) / self.count

    def inches(self, panel: Panel) -> float:
        """The width of one slot on the page."""
        box = panel.box
        return (box.height if self.sideways else box.width) / self.categories * self.width

    def xy(self, slot: np.ndarray, value: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (value, slot) if self.sideways else (slot, value)

    def value_limits(self, panel: Panel) -> tuple[float, float]:
        return panel.axes.get_xlim() if self.sideways else panel.axes.get_ylim()

    def inches_to(self, panel: Panel, value: np.ndarray) -> np.ndarray:
        """From the category axis."""
        axes, box = panel
        points = np.column_stack(self.xy(np.zeros(len(value)), value))
        fractions = (axes.transData - axes.transAxes).transform(points)
        return fractions[:, 0] * box.width if self.sideways else fractions[:, 1] * box.height

    def at_foot(self, panel: Panel, slot: np.ndarray) -> dict[str, Any]:
        """The place for a mark that has no value: just inside the category axis."""
        axes, box = panel
        inset = np.full(len(slot), 0.07 / (box.width if self.sideways else box.height))
        transform = axes.get_yaxis_transform() if self.sideways else axes.get_xaxis_transform()
        x, y = self.xy(slot, inset)
        return {"x": x, "y": y, "transform": transform}


def _best_first(view: View, names: Sequence[str]) -> CategoryAxis:
    rows = view.rows
    sign = 1 if view.request.quantity().lower_is_better else -1
    order = dims.ids(rows, names)[np.argsort(sign * rows["value"], kind="stable")]
    keys = dims.keys(rows, names)
    return CategoryAxis(names, [keys[index] for index in order])
