"""A dot for each series, placed by two quantities: what scatter, roofline and predicted share."""

import pandas as pd

from benchsweep.figures.data import dims
from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.coloring import Coloring
from benchsweep.figures.drawing.view import View, default_color
from benchsweep.figures.layout.legend import Legend, LegendEntry
from benchsweep.figures.layout.page import Panel


class Cloud:
    """Rows have `x` and `value`. Dots stand side by side, so no parameter needs a panel."""

    def __init__(self, request: Request, rows: pd.DataFrame, apart: tuple[str, ...] = ()) -> None:
        """The parameters `apart` get panels all the same."""
        self.coloring = Coloring(request.sweep, default_color(request, rows, []))
        varying = [name for name in request.dimensions if dims.count(rows, [name]) > 1]
        self.view = View(request, rows, [name for name in varying if name not in apart])

    def legends(self, *guides: LegendEntry) -> list[Legend]:
        rows = self.view.rows
        return [self.coloring.legend(rows), Legend([*guides, *marks.failure_entries(rows)])]

    def draw(self, panel: Panel, rows: pd.DataFrame) -> None:
        size, shade = marks.dot_size(len(rows)), 0.9 if len(rows) <= 400 else 0.6
        for style, group in self.coloring.groups(rows):
            marks.dots(panel.axes, group["x"], group["value"], style, size, alpha=shade)
        marks.failure_strip(panel, self.coloring.failures(rows))
