"""What every kind shares: rows split into panels, their scales, and the finished drawing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from benchsweep import wording
from benchsweep.figures.data import dims, facets
from benchsweep.figures.data.quantities import Quantity
from benchsweep.figures.data.request import Request
from benchsweep.figures.layout import scales, text
from benchsweep.figures.layout.axis import Axis, NumberAxis, value_axes
from benchsweep.figures.layout.legend import Legend
from benchsweep.figures.layout.page import Page, Panel, PanelSize, lay_out


@dataclass
class Drawing:
    figure: Figure
    title: str
    caption: str
    data: pd.DataFrame | None = None
    """What is drawn, for the figure's CSV."""


class View:
    """`rows` in panels, so that within one the parameters `shown` tell all rows apart."""

    def __init__(self, request: Request, rows: pd.DataFrame, shown: Sequence[str]) -> None:
        self.request = request
        self.rows, self.facets = facets.choose(request, rows, shown)
        self.shown = [*shown, *self.facets]
        self.keys, self.panels = zip(*dims.groups(self.rows, self.facets), strict=True)

    def value_axes(
        self,
        quantity: Quantity,
        values: Callable[[pd.DataFrame], np.ndarray],
        side: str = "y",
        log_from: float = scales.LOG_FROM,
        from_zero: bool = False,
        least_share: float = 0.4,
        padding: tuple[float, float] = (0.06, 0.06),
    ) -> list[NumberAxis]:
        """One axis for all the panels, unless one would fill under `least_share` of it."""
        each = [scales.finite(values(panel)) for panel in self.panels]
        whole = np.concatenate(each)
        log = self.request.is_log(side, whole)
        if log is None:
            log = bool((whole > 0).all()) and any(scales.spans_decades(v, log_from) for v in each)
        fits = [
            scales.fitted(v if len(v) else whole, log, quantity.unit, from_zero, padding)
            for v in (whole, *each)
        ]
        if scales.comparable(fits[1:], least_share):
            return value_axes(fits[:1], quantity.title) * len(each)
        self.request.notes.append("Each panel has a scale of its own.")
        return value_axes(fits[1:], quantity.title)

    def lay_out(
        self,
        title: str,
        x: Sequence[Axis],
        y: Sequence[Axis],
        size: PanelSize,
        legends: Sequence[Legend],
    ) -> list[tuple[Panel, pd.DataFrame]]:
        """`title` serves where the user gave none."""
        self.title = self.request.spec.title
        if self.title is None:
            self.title = title[:1].upper() + title[1:]
        titles = [text.assignments(self.facets, key) for key in self.keys]
        columns = dims.count(self.rows, self.facets[-1:])
        lines = dims.count(self.rows, self.facets[:-1])
        is_grid = len(self.facets) > 1 and lines * columns == len(titles)
        page = Page(self.title, self._context(), titles, x, y, size, legends, columns * is_grid)
        self.sheet, panels = lay_out(page)
        return list(zip(panels, self.panels, strict=True))

    def _context(self) -> str:
        """What the axes leave out: what is held still here, and what changes along with them."""
        sweep, rows = self.request.sweep, self.rows
        is_alone = dims.count(sweep.summary, sweep.parameters) == 1
        names = [
            name
            for name in [*sweep.identity, "part"]
            if dims.column(name) in rows
            and name not in self.shown
            and name not in self.request.spec.best
            if dims.count(rows, [name]) == 1
            if dims.count(sweep.summary, [name]) > 1 or (is_alone and name in sweep.info.parameters)
        ]
        words = text.assignments(names, dims.keys(rows, names)[0])
        words = ["all parts together" if word == "total" else word for word in words]
        words = [word.replace(" = ", "\xa0=\xa0") for word in words]
        chosen = {*sweep.among, *sweep.tune} - set(self.request.workers)
        of_problem = [name for name in self.shown if name not in chosen]
        if others := facets.riders(sweep, rows, of_problem):
            others = [name for name in others if name not in [*self.shown, *self.request.spec.best]]
            words += [f"also changing: {', '.join(others)}"] if others else []
        return ", ".join(filter(None, [self.request.left_out, *words]))

    def drawing(self, data: pd.DataFrame, *sentences: str) -> Drawing:
        panels = f"A panel for each {wording.joined(self.facets)}." if len(self.panels) > 1 else ""
        caption = filter(None, [*sentences, panels, *dict.fromkeys(self.request.notes)])
        return Drawing(self.sheet.figure, self.title or "", " ".join(caption), data)


def with_ends(rows: pd.DataFrame) -> np.ndarray:
    """Values and their intervals. One wild launch may not squash the rest: it is clipped."""
    value = rows["value"].to_numpy()
    reach = np.nanmax(np.abs(value), initial=0)
    least = np.nanmin(value, initial=np.inf)
    low = np.maximum(rows["low"], least / 2 if least > 0 else least - reach / 2)
    return np.concatenate([value, low, np.minimum(rows["high"], 1.5 * reach)])


def default_color(request: Request, rows: pd.DataFrame, shown: Sequence[str]) -> list[str]:
    """The user's colours, else the candidate, else a parameter with few values."""
    if request.spec.color is not None:
        return request.parameters("color")
    among = request.sweep.among
    if any(name not in shown for name in among) and dims.count(rows, among) > 1:
        return among
    rest = facets.unshown(request, rows, [*shown, *request.parameters("facet")])
    few = [name for name in rest if dims.count(rows, [name]) <= (9 if among else 72)]
    return (
        sorted(few, key=lambda name: (dims.is_numeric(rows, name), -dims.count(rows, [name])))[:1]
        or among
    )


def default_number_line(request: Request, rows: pd.DataFrame) -> list[str]:
    """The numeric parameter with most values, if there is one. A problem's goes first."""
    numeric = [name for name in request.free(rows) if dims.is_numeric(rows, name)]
    numeric.sort(key=lambda name: (name not in request.sweep.per, -dims.count(rows, [name])))
    return numeric[:1]


def default_plane(
    request: Request, rows: pd.DataFrame, x: list[str], y: list[str], prefer: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Fills an empty x or y with a parameter that varies: a preferred one, else a numeric one."""
    sweep = request.sweep
    free = [name for name in request.free(rows) if name not in [*x, *y]]
    free.sort(
        key=lambda name: (
            name not in prefer,
            name in sweep.among,
            not dims.is_numeric(rows, name),
            -dims.count(rows, [name]),
        )
    )
    chosen = sorted(free[: (not x) + (not y)], key=sweep.identity.index)
    x = x or chosen[:1]
    return x, y or [name for name in chosen if name not in x]
