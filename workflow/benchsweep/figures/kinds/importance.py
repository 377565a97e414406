"""Which parameters mattered in a search."""

import numpy as np
import pandas as pd

from benchsweep.figures.data.request import Request
from benchsweep.figures.data.searches import selected_searches
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.view import Drawing
from benchsweep.figures.layout import scales
from benchsweep.figures.layout.axis import NumberAxis
from benchsweep.figures.layout.categories import CategoryAxis
from benchsweep.figures.layout.page import Page, PanelSize, lay_out
from benchsweep.figures.layout.sheet import INK
from benchsweep.figures.palette import style_at
from benchsweep.search.trace import mean_importance

KEYS = ("top",)


def draw(request: Request) -> Drawing:
    searches = [search for _, search in selected_searches(request) if search.importance]
    if not searches:
        raise request.error("kind", "too few configurations worked to tell what mattered")
    means = pd.Series(mean_importance(searches))[: request.spec.top]
    each = pd.DataFrame([search.importance for search in searches]).reindex(columns=means.index)
    shares = scales.fitted(np.array([0, each.max(axis=None)]), False, "%", padding=(0, 0.06))
    page = Page(
        request.spec.title or f"Which parameters moved the {request.sweep.metrics[0]}",
        "",
        [[]],
        [NumberAxis(shares, "share of the variation")],
        [CategoryAxis(["parameter"], [(name,) for name in means.index])],
        PanelSize(widest=4.2, height=0.22 * len(means) + 0.1),
    )
    sheet, [panel] = lay_out(page)
    y, style = np.arange(len(means)), style_at(0)
    marks.boxes(panel.axes, 0 * y, y - 0.35, means, y + 0.35, facecolor=style.color, alpha=0.75)
    caption = "By a model of the configurations tried, which lean towards the good ones."
    if len(searches) > 1:
        marks.dots(panel.axes, each.to_numpy().ravel(), np.tile(y, len(each)), style, 3, mfc=INK)
        caption += " A bar is the mean over the problems, and a dot is one of them."
    data = pd.DataFrame({"parameter": means.index, "share": means.to_numpy()})
    return Drawing(sheet.figure, page.title, caption, data)
