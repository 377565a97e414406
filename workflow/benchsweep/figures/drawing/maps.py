"""A grid of cells over two sets of parameters: what winners and heatmap share."""

from collections.abc import Sequence

import pandas as pd

from benchsweep.figures.data import dims
from benchsweep.figures.drawing.view import View
from benchsweep.figures.layout.categories import category_axes
from benchsweep.figures.layout.legend import Legend
from benchsweep.figures.layout.page import Panel, PanelSize

_MOST_ROWS = 62


class Map:
    def __init__(self, view: View, x: Sequence[str], y: Sequence[str]) -> None:
        self.view = view
        upwards = bool(y) and all(dims.is_numeric(view.rows, name) for name in y)
        self.x = category_axes(view.panels, x, line=False)
        self.y = category_axes(view.panels, y, upwards, line=False)
        self.columns, self.rows = (max(len(a.keys) for a in axes) for axes in (self.x, self.y))
        self.cells = len(view.rows)

    def lay_out(
        self, title: str, legends: Sequence[Legend], cell: tuple[float, float]
    ) -> list[tuple[Panel, pd.DataFrame]]:
        """The panels, whose rows gain `column` and `row`. Cells get the size `cell` if they can."""
        panels, width = len(self.x), self.columns * cell[0]
        if self.rows > _MOST_ROWS or (self.y[0].upwards and self.rows > 32):
            # Its labels are thinned out anyway, so the map may as well be compact.
            size = PanelSize(1.8, min(max(width, 1.3), 5.6), aspect=0.7 if width > 3 else 1.6)
        else:
            tallest = 7.5 if panels == 1 else 4.5 if panels <= 3 else 2.6
            height = max(min(self.rows * cell[1], tallest), self.rows * 0.135, 0.45)
            narrowest = min(width, 6.0 if panels <= 3 else 2.7 if panels <= 12 else 1.3)
            widest = min(max(width * 1.5, 1.3), 6.8)
            size = PanelSize(max(narrowest * 0.9, 1.0), widest, height=height)
        placed = self.view.lay_out(title, self.x, self.y, size, legends)
        return [
            (panel, rows.assign(column=x.place(rows), row=y.place(rows)))
            for (panel, rows), x, y in zip(placed, self.x, self.y, strict=True)
        ]

    def cell(self, panel: Panel) -> tuple[float, float]:
        """The least width and height of a cell on the page."""
        return panel.box.width / self.columns, panel.box.height / self.rows
