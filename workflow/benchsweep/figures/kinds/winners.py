"""The map of who wins where: the lead in each cell, with ties and doubts marked."""

import numpy as np
from matplotlib.colors import to_rgb

from benchsweep.config.expressions import Expression
from benchsweep.figures import marks
from benchsweep.figures.coloring import Coloring
from benchsweep.figures.data import facets
from benchsweep.figures.data.frame import Frame
from benchsweep.figures.data.request import NothingUsable, Request
from benchsweep.figures.layout import text
from benchsweep.figures.layout.legend import Entry, Legend
from benchsweep.figures.layout.page import Panel
from benchsweep.figures.maps import Map
from benchsweep.figures.view import Drawing, View

KEYS = ("x", "y")
_MOST_LABELS = 200
_LONGEST_STRIP = 60
_PALE = 0.36
# Each doubt's sign in a cell, and its line in the legend.
_SIGNS = {"tie": "=", "undecided": "?", "near": "≈", "unopposed": "–"}
_MEANINGS = {
    "tie": "= tie",
    "undecided": "? undecided",
    "near": "≈ within the margin",
    "unopposed": "– no rival",
}


def draw(request: Request) -> Drawing:
    sweep = request.sweep
    rows = _winners(request)
    x, y = _axes(request, rows)
    by_winner = not y and rows.count(x) > _LONGEST_STRIP
    view = View(request, rows, [*x, *y, *sweep.among])
    coloring = Coloring(sweep, sweep.among)
    won = view.rows.take(view.rows["usable"])
    names = [coloring.label(key) for key in won.keys(sweep.among)]

    grid = Map(view, x, sweep.among if by_winner else y)
    is_named = grid.cells <= _MOST_LABELS and text.widest(names, text.SMALL) < 1.25
    cell = (max(0.56, text.widest(names, text.SMALL) + 0.14) if is_named else 0.56, 0.38)
    if grid.cells > _MOST_LABELS:
        cell = (0.2, 0.2)
    doubts = [
        Entry(meaning, "#c9cdd2", patch=True)
        for doubt, meaning in _MEANINGS.items()
        if (view.rows["doubt"] == doubt).any()
    ]
    if len(won) < len(view.rows):
        doubts.append(Entry("no usable result", marker="x"))
    legends = [coloring.legend(won, patch=True), Legend(doubts)]
    for panel, part in grid.lay_out(f"the best {text.listing(sweep.among)}", legends, cell):
        _draw_panel(panel, part, grid, coloring)
    untested = bool(view.rows.has("verdict", "untested").any())
    return view.drawing(
        "A cell has the colour of its problem's winner, and the number in it is the lead over the "
        "runner-up. A pale cell has no clear winner.",
        "A lead in brackets rests on one number for each candidate, and is untested." * untested,
    )


def _winners(request: Request) -> Frame:
    sweep, spec = request.sweep, request.spec
    if not sweep.among:
        raise request.error(
            "kind",
            "winners needs a comparison. Give the sweep one, as in compare: {among: [method]}",
        )
    rows = sweep.winners
    known = [*sweep.per, "part"]
    where = sorted(Expression(spec.where, request.key("where")).names) if spec.where else []
    named = {field: request.parameters(field) for field in ("x", "y", "facet")}
    named["where"] = [name for name in where if name in request.dimensions]
    for field, name in ((field, name) for field, names in named.items() for name in names):
        if name in known:
            continue
        if name in [*sweep.among, *sweep.tune] or not sweep.summary.determines(sweep.per, name):
            raise request.error(
                field,
                f"winners has a cell for each problem, and {name} is no part of a problem. "
                f"Choose from: {', '.join(known)}",
            )
        rows = rows.borrow(sweep.summary, name, by=sweep.per)
    rows = request.select(rows)
    doubt = rows.map(["verdict"], lambda key: key[0] if key[0] in _SIGNS else "")
    doubt = np.where(
        rows.has("verdict", "untested") & ~rows.has("tied_with", "", None), "near", doubt
    )
    rows = rows.assign(usable=~rows.has("verdict", "none"), doubt=doubt)
    if not rows["usable"].any():
        raise NothingUsable(request.select(sweep.series))
    return rows


def _axes(request: Request, rows: Frame) -> tuple[list[str], list[str]]:
    """What the user left out of x and y: numbers go along x, and names down y where they fit."""
    x, y = request.parameters("x"), request.parameters("y")
    shown = [*x, *y, *request.parameters("facet"), *request.sweep.among]
    rest = facets.unshown(request, rows, shown)
    rest.sort(key=lambda name: (name == "part", -rows.count([name])))
    if x or y:
        if rest and not (x and y):
            x, y = x or rest[:1], y or rest[:1]
        return x, y
    if len(rest) > 2 and "part" in rest:
        rest.remove("part")
    flags = [name for name in request.sweep.per if name in rest and rows.is_flag(name)]
    blocks = [[name] for name in rest if name not in flags] + [flags] * bool(flags)
    for block in sorted(blocks, key=lambda block: -rows.count(block)):
        is_list = isinstance(rows.levels[block[0]][-1], str) and rows.count([*y, *block]) <= 60
        goes_down = is_list if not (x or y) else rows.count(y) < rows.count(x) * (1 + is_list)
        (y if goes_down and (x or not y) else x)[:0] = block
    return x, y


def _draw_panel(panel: Panel, rows: Frame, grid: Map, coloring: Coloring) -> None:
    axes, (width, height) = panel.axes, grid.cell(panel)
    least = min(width, height)
    lost = rows.take(~rows["usable"])
    marks.cells(axes, lost["column"], lost["row"], marks.EMPTY_CELL, least > 0.08)
    marks.crosses(axes, lost["column"], lost["row"], markersize=min(4.6, max(2, 45 * least)))
    rows = rows.take(rows["usable"])
    names = [coloring.label(key) for key in rows.keys(coloring.names)]
    has_lead = grid.cells <= _MOST_LABELS and width >= 0.4 and height >= 0.13
    has_name = has_lead and height >= 0.3 and text.widest(names, text.SMALL) < width - 0.04
    for key, own in rows.groups(coloring.names):
        style = coloring.style(key)
        for is_pale in (False, True):
            won = own.take((own["doubt"] != "") == is_pale)
            if not len(won):
                continue
            x, y = won["column"], won["row"]
            fill = 1 - (1 - np.array(to_rgb(style.color))) * (_PALE if is_pale else 1)
            marks.cells(axes, x, y, [fill], least > 0.08)
            ink = marks.ink_on(fill)
            # Up the page, whichever way the axis runs.
            rise = 0.2 * np.sign(np.diff(axes.get_ylim())[0]) * (has_lead and height >= 0.3)
            if has_name:
                for column, row in zip(x, y, strict=True):
                    marks.write(axes, column, row + rise, coloring.label(key), color=ink)
            elif rise or (least >= 0.09 and not has_lead and not is_pale):
                marks.dots(axes, x, y + rise, style, min(4.5, 30 * least), mfc=ink, mew=0)
            if has_lead:
                for column, row, label in zip(x, y, _leads(won), strict=True):
                    marks.write(axes, column, row - rise, label, color=ink)
            elif is_pale and least >= 0.09:
                for sign in sorted(set(won["doubt"])):
                    at = won["doubt"] == sign
                    marks.signs(axes, x[at], y[at], _SIGNS[sign], min(6, 40 * least))


def _leads(rows: Frame) -> list[str]:
    labels = []
    for lead, verdict, doubt in zip(
        rows["lead"], rows.values("verdict"), rows["doubt"], strict=True
    ):
        label = text.times(lead) if np.isfinite(lead) else ""
        if verdict == "untested" and label and not doubt:
            label = f"({label})"
        labels.append(f"{_SIGNS.get(doubt, '')} {label}".strip())
    return labels
