"""What a search tried at each step, and the best that it had by then."""

import numpy as np
import pandas as pd

from benchsweep.figures.data.request import Request
from benchsweep.figures.data.searches import selected_searches
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.view import Drawing
from benchsweep.figures.layout import scales, text
from benchsweep.figures.layout.axis import NumberAxis, value_axes
from benchsweep.figures.layout.legend import Legend, LegendEntry
from benchsweep.figures.layout.page import Page, PanelSize, lay_out
from benchsweep.figures.layout.sheet import INK, MUTED
from benchsweep.figures.palette import style_at
from benchsweep.search.trace import SearchTrace
from benchsweep.tables.parquet import read_parquet

KEYS = ("log", "top")
_MOST_PANELS = 12
_TRIED, _FINALIST = style_at(0), style_at(3)


def draw(request: Request) -> Drawing:
    sweep, every = request.sweep, selected_searches(request)
    most = min(len(every), request.spec.top or _MOST_PANELS)
    shown = [every[row] for row in np.linspace(0, len(every) - 1, most).round().astype(int)]
    courses = [_course(search, sweep.lower_is_better) for _, search in shown]
    units = read_parquet(sweep.folder / "winners.parquet")["unit"].drop_null().to_pylist()
    steps = np.array([0, max(max(search.budget, search.steps) for _, search in shown)], float)
    legend = [
        LegendEntry("one launch", _TRIED.color, _TRIED.marker),
        LegendEntry("finalist", _FINALIST.color, _FINALIST.marker),
        LegendEntry("best so far", INK, dashes="-"),
    ]
    if any(course["value"].isna().any() for course in courses):
        legend.append(LegendEntry("failed, wrong or cut off", marker="x"))
    page = Page(
        request.spec.title or f"{sweep.metrics[0]} over the steps of the search",
        f"{len(shown)} of {len(every):,} problems" if len(shown) < len(every) else "",
        [text.assignments(list(problem), list(problem.values())) for problem, _ in shown],
        [NumberAxis(scales.fitted(steps, False, padding=(0, 0.03)), "step", grid=False)]
        * len(shown),
        value_axes([_scale(request, it, [*units, ""][0]) for it in courses], sweep.metrics[0]),
        PanelSize(narrowest=2.6, aspect=0.62),
        [Legend(legend)],
    )
    sheet, panels = lay_out(page)
    for panel, course in zip(panels, courses, strict=True):
        axes, size = panel.axes, marks.dot_size(3 * len(course))
        marks.dots(axes, course["step"], course["value"], _TRIED, size, alpha=0.6)
        look = {"color": INK, "linewidth": 1.1, "drawstyle": "steps-post"}
        marks.line(axes, course["step"], course["best_so_far"], **look)
        finalists = course[course["finalist"]]
        marks.dots(axes, finalists["step"], finalists["value"], _FINALIST, size + 0.8)
        if len(failed := course["step"][course["value"].isna()]):
            marks.failure_strip(panel, [(MUTED, failed.to_numpy())])
    data = pd.concat(
        course.rename(columns=lambda it: f"search_{it}" if it in every[0][0] else it).assign(
            **problem
        )
        for (problem, _), course in zip(shown, courses, strict=True)
    )
    caption = (
        "A dot is a configuration's first launch. Those at step 0 were stored before. A line "
        "that still moves near the end calls for a larger budget."
    )
    return Drawing(sheet.figure, page.title, caption, data)


def _course(search: SearchTrace, lower_is_better: bool) -> pd.DataFrame:
    course = pd.DataFrame(search.trials, columns=["step", "status", "value", "finalist"])
    course["best_so_far"] = search.best_so_far("lower" if lower_is_better else "higher")
    types = {"step": int, "value": float, "best_so_far": float}
    return course.dropna(subset="step").astype(types)


def _scale(request: Request, course: pd.DataFrame, unit: str) -> scales.Scale:
    values = scales.finite(course["value"])
    log = request.is_log("y", values)
    log = (
        bool(len(values) and values.min() > 0 and scales.spans_decades(values, 4))
        if log is None
        else log
    )
    padding = 0.06, 0.2 if len(values) < len(course) else 0.06
    return scales.fitted(values if len(values) else np.ones(1), log, unit, padding=padding)
