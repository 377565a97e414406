"""Where a selector picks each candidate, under the winners that were measured."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from benchsweep import wording
from benchsweep.decide.labels import candidate_label
from benchsweep.decide.selection import own_column
from benchsweep.dispatch.exports import picker
from benchsweep.dispatch.selector import Selector, Tree
from benchsweep.dispatch.terms import Term
from benchsweep.figures.data.request import Request
from benchsweep.figures.data.searches import kept_problems
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.view import Drawing
from benchsweep.figures.layout import scales, text
from benchsweep.figures.layout.axis import Axis, NumberAxis
from benchsweep.figures.layout.categories import CategoryAxis
from benchsweep.figures.layout.legend import Legend, LegendEntry
from benchsweep.figures.layout.page import Page, PanelSize, lay_out
from benchsweep.figures.layout.sheet import MUTED
from benchsweep.figures.palette import Style, candidate_styles
from benchsweep.tables.parquet import read_parquet

KEYS = ("x", "y")
_MOST_PANELS = 12
_CELLS = 160
_PALE = 0.25
_OTHER = Style(MUTED, "o", "-", "")

Problem = dict[str, Any]


class _Side:
    """One side of a panel: a number line, or a place for each value."""

    def __init__(self, name: str, values: list[Any], is_number: bool) -> None:
        self.name, self.axis = name, Axis()
        self._keys = None if is_number else list(dict.fromkeys(values))
        if self._keys is not None:
            self.axis = CategoryAxis([name], [(it,) for it in self._keys])
            self.edges, self.samples = np.arange(len(self._keys) + 1) - 0.5, self._keys
            return
        scale = scales.of_parameter(np.array(values, float), None, padding=0.06)
        self.axis = NumberAxis(scale, name, grid=False)
        spaced = np.geomspace if scale.log else np.linspace
        self.edges = spaced(scale.low, scale.high, _CELLS + 1)
        middles = (self.edges[1:] + self.edges[:-1]) / 2
        self.samples = list(middles.round() if type(values[0]) is int else middles)

    def places(self, problems: list[Problem]) -> np.ndarray:
        values = [problem[self.name] for problem in problems]
        return np.array(
            values if self._keys is None else list(map(self._keys.index, values)), float
        )


def draw(request: Request) -> Drawing:
    selector = Selector.load(request.sweep.folder)
    if selector is None:
        raise request.error("kind", "regions needs a sweep with `dispatch`")
    table = read_parquet(request.sweep.folder / "picks.parquet")
    problems = table.select(list(selector.parameters)).to_pylist() or [{}]
    table = table.take(kept := kept_problems(request, problems))
    problems = [problems[row] for row in kept]
    names = ("winner", "pick", "slowdown")
    picks = pd.DataFrame({it: table[own_column(table, "picks", it)].to_pandas() for it in names})
    x, y, others = _sides(request, selector, problems)
    panel_of = [tuple(problem[name] for name in others) for problem in problems]
    # With many values of further parameters, no plane holds more than a few of the problems.
    is_flat = len(set(panel_of)) <= _MOST_PANELS
    panel_of = panel_of if is_flat else [()] * len(problems)
    keys = list(dict.fromkeys(panel_of))

    labels = list(map(candidate_label, selector.candidates))
    styles = candidate_styles(labels) if request.sweep.tune else request.sweep.styles
    entries = [LegendEntry(it, styles[it].color, styles[it].marker) for it in labels]
    if not picks["winner"].dropna().isin(labels).all():
        entries.append(LegendEntry("another won", MUTED, "o"))
    picks["x"] = x.places(problems)
    picks["y"] = y.places(problems) if y else picks["slowdown"].fillna(1)
    slowdowns = scales.fitted(np.append(picks["y"], [1, 1.1]), False, "×", padding=(0.12, 0.12))
    page = Page(
        request.spec.title or "What the selector picks, and what won",
        "",
        [text.assignments(others, key) if key else [] for key in keys],
        [x.axis] * len(keys),
        [y.axis if y else NumberAxis(slowdowns, "slowdown of the pick", grid=False)] * len(keys),
        PanelSize(narrowest=2.2, aspect=0.75 if y else 0.4),
        [Legend(entries)],
    )
    sheet, panels = lay_out(page)
    colors = np.array([*(to_rgba(styles[it].color, _PALE) for it in labels), (1, 1, 1, 0)])
    tree = _without_remainders(selector.tree)
    pick, size = picker(replace(selector, tree=tree)), marks.dot_size(len(picks))
    for panel, key in zip(panels, keys, strict=True):
        rows = [row for row, own in enumerate(panel_of) if own == key]
        own = picks.iloc[rows]
        if is_flat:
            _fill(panel.axes, x, y, problems[rows[0]], pick, colors)
        for label, group in [] if is_flat else own.groupby("pick"):
            halo = {"mfc": to_rgba(styles[label].color, _PALE), "mew": 0}
            marks.dots(panel.axes, group["x"], group["y"], _OTHER, 2.6 * size, **halo)
        for label, group in own.groupby("winner"):
            style = styles[label] if label in labels else _OTHER
            marks.dots(panel.axes, group["x"], group["y"], style, size)
        lost = own[own["winner"].isna()]
        marks.crosses(panel.axes, lost["x"], lost["y"])
    shade = "The ground" if is_flat else f"They also differ in {wording.joined(others)}, so a halo"
    caption = (
        f"A dot is a measured problem, in its winner's colour. {shade} has the colour of the "
        "selector's pick. Where it is white, nothing is picked."
    )
    if is_flat and tree != selector.tree:
        caption += " Sizes at which `where` forbids the pick by a remainder are not drawn."
    return Drawing(sheet.figure, page.title, caption, table.to_pandas())


def _without_remainders(tree: Tree) -> Tree:
    """As if every tile divided its size, since such stripes are finer than the figure's cells."""

    def has_remainder(term: Term) -> bool:
        return isinstance(term, list) and (term[0] == "%" or any(map(has_remainder, term[1:])))

    if not isinstance(tree, dict):
        return tree
    if has_remainder(tree["if"]):
        return _without_remainders(tree["then"])
    return tree | {branch: _without_remainders(tree[branch]) for branch in ("then", "else")}


def _sides(
    request: Request, selector: Selector, problems: list[Problem]
) -> tuple[_Side, _Side | None, list[str]]:
    """Those asked for, or else the numbers with most values. Then the other varying parameters."""
    values = {name: [problem[name] for problem in problems] for name in selector.parameters}

    def is_number(name: str) -> bool:
        return all(type(value) in (int, float) for value in values[name])

    varying = [name for name in values if len(set(values[name])) > 1]
    varying.sort(key=lambda name: (not is_number(name), -len(set(values[name]))))
    chosen: list[str] = []
    for field in ("x", "y"):
        asked = getattr(request.spec, field) or []
        if len(asked) > 1 or not set(asked) <= set(values):
            raise request.error(field, f"name one of a problem's parameters: {', '.join(values)}")
        named = [*(request.spec.x or ()), *(request.spec.y or ()), *chosen]
        chosen += asked or [name for name in varying if name not in named][:1]
    if not chosen:
        raise request.error("kind", "regions needs several problems")
    sides = [_Side(name, values[name], is_number(name)) for name in chosen]
    return sides[0], sides[1] if sides[1:] else None, [it for it in varying if it not in chosen]


def _fill(
    axes: Axes,
    x: _Side,
    y: _Side | None,
    problem: Problem,
    pick: Callable[[Problem], int],
    colors: np.ndarray,
) -> None:
    rows = [problem | {y.name: value} for value in y.samples] if y else [problem]
    picked = [[pick(row | {x.name: value}) for value in x.samples] for row in rows]
    limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
    edges = y.edges if y else np.array(limits["ylim"])
    axes.pcolormesh(x.edges, edges, colors[picked], rasterized=True, zorder=0)
    axes.set(**limits)
