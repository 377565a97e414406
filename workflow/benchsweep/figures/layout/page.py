"""Places the title, the legends and a grid of panels on a page as wide as a paper's text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from matplotlib.axes import Axes

from benchsweep.figures.layout import text
from benchsweep.figures.layout.axis import Axis
from benchsweep.figures.layout.legend import Legend
from benchsweep.figures.layout.sheet import MUTED, Box, Sheet

WIDTH = 7.2
_NARROWEST_PAGE = 4.2
_MARGIN = 0.1
_GUTTER = 0.18
_TITLE_SIZE = 10.5
_BOLD = 1.14
_AXIS_TITLE = 0.2


@dataclass(frozen=True)
class PanelSize:
    """A panel is at least `narrowest` wide, and `height` high or else `aspect` times its width."""

    narrowest: float = 1.7
    widest: float = 5.4
    aspect: float = 0.75
    height: float | None = None

    def height_at(self, width: float) -> float:
        return self.height or min(max(width * self.aspect, 1.35), max(2.9, 4.2 * self.aspect))


@dataclass
class Page:
    title: str
    subtitle: str
    panel_titles: Sequence[Sequence[str]]
    x: Sequence[Axis]
    y: Sequence[Axis]
    size: PanelSize = field(default_factory=PanelSize)
    legends: Sequence[Legend] = ()
    columns: int | None = None
    """The number of columns that would line the panels up by their parameters."""


class Panel(NamedTuple):
    axes: Axes
    box: Box


class _Grid:
    """The panels' measurements, for a number of columns."""

    def __init__(self, page: Page, columns: int) -> None:
        self.columns, self.rows = columns, math.ceil(len(page.x) / columns)
        self.shares_x, self.shares_y = len(set(page.x)) == 1, len(set(page.y)) == 1
        self.width = min(page.size.widest, WIDTH / columns)
        # Labels take room from the panel, whose size in turn chooses the labels.
        for _ in range(2):
            self.height = page.size.height_at(self.width)
            beside = max(axis.thickness("y", self.height) for axis in page.y)
            overhang = max(axis.overhang("x", self.width) for axis in page.x)
            self.left = max(beside + _AXIS_TITLE * bool(page.y[0].title), overhang)
            self.between = _GUTTER + (0 if self.shares_y else beside + 0.03)
            room = (WIDTH - 3 * _MARGIN - self.left - (columns - 1) * self.between) / columns
            self.fits = room >= min(page.size.narrowest, page.size.widest)
            self.width = min(page.size.widest, max(room, 1.0))
        self.below = max(axis.thickness("x", self.width) for axis in page.x)
        self.titles = _title_lines(page.panel_titles, self.width + 0.02)
        lines = max(map(len, self.titles))
        self.above = max(
            lines * text.LINE + 0.04 * bool(lines), page.y[0].overhang("y", self.height)
        )
        self.pitch = self.above + self.height + 0.12 + (0 if self.shares_x else self.below)
        self.total_width = self.left + columns * (self.width + self.between) - self.between
        self.total_height = (self.rows - 1) * self.pitch + self.above + self.height + self.below
        self.total_height += _AXIS_TITLE * bool(page.x[0].title)

    def box(self, index: int, top: float) -> Box:
        row, column = divmod(index, self.columns)
        left = _MARGIN + self.left + column * (self.width + self.between)
        return Box(left, top - row * self.pitch - self.above - self.height, self.width, self.height)


def lay_out(page: Page) -> tuple[Sheet, list[Panel]]:
    """The page with all but the data on it, and the panels to draw that in."""
    grid = _choose_grid(page)
    wanted = [text.width(page.title, _TITLE_SIZE) * _BOLD, text.width(page.subtitle)]
    wanted += [legend.width() for legend in page.legends]
    in_one_line = sum(legend.width() for legend in page.legends)
    if in_one_line < max(grid.total_width + 0.9, _NARROWEST_PAGE):
        wanted.append(in_one_line)
    room = min(max(_NARROWEST_PAGE, *wanted) + 0.01, WIDTH - 2 * _MARGIN)
    room = max(room, grid.total_width + _MARGIN)
    title = text.wrap(page.title, room, _TITLE_SIZE * _BOLD)
    subtitle = text.wrap(page.subtitle, room)
    heights = [legend.height(room) for legend in page.legends]
    legends = max(heights, default=0) if in_one_line <= room else sum(heights)
    heading = 0.2 * len(title) + text.LINE * len(subtitle) + 0.06 + legends + 0.1 * bool(legends)
    sheet = Sheet(room + 2 * _MARGIN, heading + grid.total_height + 2 * _MARGIN)

    top = sheet.height - _MARGIN
    for line in title:
        sheet.write(_MARGIN, top - 0.08, line, "left", size=_TITLE_SIZE, weight="bold")
        top -= 0.2
    for line in subtitle:
        sheet.write(_MARGIN, top - 0.06, line, "left", color=MUTED)
        top -= text.LINE
    top -= 0.06
    left = _MARGIN
    for legend, height in zip(page.legends, heights, strict=True):
        legend.draw(sheet, left, top, room)
        left, top = (left + legend.width(), top) if in_one_line <= room else (left, top - height)
    return sheet, _draw_panels(sheet, page, grid, sheet.height - _MARGIN - heading)


def _choose_grid(page: Page) -> _Grid:
    count = len(page.x)
    usual = {4: 2, 7: 4, 8: 4}.get(count, min(count, 3) if count <= 9 else 4 if count <= 24 else 6)
    if (page.size.height or 0) > 4:
        usual = min(count, 6)
    choices = [page.columns] if page.columns and 1 < page.columns <= 6 else []
    for columns in [*choices, *range(usual, 0, -1)]:
        grid = _Grid(page, columns)
        if grid.fits:
            break
    return grid


def _title_lines(titles: Sequence[Sequence[str]], room: float) -> list[list[str]]:
    """Each panel's title, broken between its parameters and never inside one."""
    columns = []
    for parts in zip(*titles, strict=True):
        # The caption names the parameter, so a long line can do with the value alone.
        is_long = text.widest(parts) > room
        values = [(part.partition(" = ")[2] or part) if is_long else part for part in parts]
        columns.append(text.shorten(values, room))
    lines: list[list[str]] = []
    for column in columns:
        joined = [f"{a}, {b}" for a, b in zip(lines[-1], column, strict=True)] if lines else []
        if joined and text.widest(joined) <= room:
            lines[-1] = joined
        else:
            lines.append(column)
    return [[line[panel] for line in lines] for panel in range(len(titles))]


def _draw_panels(sheet: Sheet, page: Page, grid: _Grid, top: float) -> list[Panel]:
    panels = []
    for index, (x, y) in enumerate(zip(page.x, page.y, strict=True)):
        box = grid.box(index, top)
        axes = sheet.axes(box)
        is_first, is_lowest = index % grid.columns == 0, index + grid.columns >= len(page.x)
        x_labelled, y_labelled = is_lowest or not grid.shares_x, is_first or not grid.shares_y
        x.draw(sheet, axes, box, "x", x_labelled)
        y.draw(sheet, axes, box, "y", y_labelled)
        if x_labelled and is_first:
            x.draw_headings(sheet, box, "x")
        if y_labelled:
            y.draw_headings(sheet, box, "y")
        for height, line in enumerate(reversed(grid.titles[index])):
            sheet.write(box.left + box.width / 2, box.top + 0.1 + height * text.LINE, line)
        panels.append(Panel(axes, box))
    first, last = panels[0].box, panels[-1].box
    if title := page.x[0].title:
        middle = (first.left + _MARGIN + grid.total_width) / 2
        sheet.write(
            middle, _MARGIN + 0.06, text.elide(title, 2 * min(middle, sheet.width - middle))
        )
    if title := page.y[0].title:
        middle = (first.top + last.bottom) / 2
        title = text.elide(title, 2 * min(middle, sheet.height - middle))
        sheet.write(_MARGIN + 0.05, middle, title, rotation=90)
    return panels
