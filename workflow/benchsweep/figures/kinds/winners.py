"""The map of who wins where: the lead in each cell, with ties and doubts marked."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb

from benchsweep import wording
from benchsweep.config.expressions import Expression
from benchsweep.figures.data import dims, export, facets
from benchsweep.figures.data.request import NothingUsable, Request
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.coloring import Coloring
from benchsweep.figures.drawing.maps import Map
from benchsweep.figures.drawing.view import Drawing, View
from benchsweep.figures.layout import text
from benchsweep.figures.layout.legend import Legend, LegendEntry
from benchsweep.figures.layout.page import Panel
from benchsweep.figures.layout.sheet import FAINT
from benchsweep.figures.palette import COLORS

KEYS = ("x", "y", "color")
_MOST_NAMES = 150
_MOST_LEADS = 320
_LONGEST_STRIP = 60
_PALE = 0.36


class _Doubt(NamedTuple):
    """Why a winner is not clear. Cells too small for the sign get the hatching."""

    sign: str
    meaning: str
    hatch: str


_DOUBTS = {
    "tie": _Doubt("=", "tie", "||||||"),
    "untested": _Doubt("~", "untested", "......"),
    "near": _Doubt("≈", "untested, within the margin", "------"),
    "undecided": _Doubt("?", "undecided", "//////"),
    "unopposed": _Doubt("–", "no rival", ""),
}


def draw(request: Request) -> Drawing:
    sweep = request.sweep
    if request.spec.y == sweep.metrics[:1] and request.names_quantity("y"):
        request.change(y=None)
    if not set(request.spec.color or []) <= set(sweep.among):
        request.warn("a cell always has its winner's colour. Leave color out.")
    request.change(color=None)
    rows = _winners(request)
    x, y = _axes(request, rows)
    view = View(request, rows, [*x, *y, *sweep.among])
    if not y and dims.count(rows, x) > _LONGEST_STRIP:
        # In one strip, neighbours would hide each other. A row for each winner parts them.
        y = sweep.among
    grid, coloring = Map(view, x, y), Coloring(sweep, sweep.among)
    won = view.rows[view.rows["usable"]]
    widest = text.widest([coloring.label(key) for key in dims.keys(won, sweep.among)], text.SMALL)
    cell = (0.44 if grid.cells <= _MOST_LEADS else 0.2, 0.2)
    if grid.cells <= _MOST_NAMES:
        cell = (max(0.56, widest + 0.14) if widest < 1.25 else 0.56, 0.38)

    is_fine = grid.columns * min(len(view.panels), 3) > 48 or grid.rows > 62 or grid.cells > 1500
    doubts = [
        LegendEntry(
            meaning if is_fine else f"{sign} {meaning}",
            FAINT,
            patch=True,
            hatch=hatch if is_fine else "",
        )
        for name, (sign, meaning, hatch) in _DOUBTS.items()
        if (view.rows["doubt"] == name).any()
    ]
    failures = {"no result": len(won) < len(view.rows)}
    failures["a rival has no result (in the corner)"] = bool(won["rival_failed"].any())
    doubts += [LegendEntry(meaning, marker="x") for meaning, occurs in failures.items() if occurs]
    legends = [coloring.legend(won, patch=True), Legend(doubts)]
    has_leads = False
    for panel, part in grid.lay_out(f"the best {wording.joined(sweep.among)}", legends, cell):
        _fill(panel, part, grid, coloring, is_fine)
        if not is_fine:
            has_leads = _annotate(panel, part[part["usable"]], grid, coloring, widest)
    facts = {name: view.rows[name] for name in ("value", "lead")}
    return view.drawing(
        export.table(sweep, view.rows, **facts, verdict=dims.values(view.rows, "verdict")),
        "A cell has the colour of its problem's winner, and is pale where the win is not clear.",
        "The number is the lead over the runner-up." if has_leads else "",
    )


def _winners(request: Request) -> pd.DataFrame:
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
        if name in [*sweep.among, *sweep.tune] or not dims.determines(
            sweep.summary, sweep.per, name
        ):
            raise request.error(
                field,
                f"winners has a cell for each problem, and {name} is no part of a problem. "
                f"Choose from: {', '.join(known)}",
            )
        found = sweep.summary[dims.column(name)].array[dims.match(rows, sweep.summary, sweep.per)]
        rows = rows.assign(**{dims.column(name): found})
    rows = request.select(rows)
    doubt = dims.mapped(rows, ["verdict"], lambda key: key[0] if key[0] in _DOUBTS else "")
    doubt = np.where(
        dims.has(rows, "verdict", "untested") & ~dims.has(rows, "tied_with", "", None),
        "near",
        doubt,
    )
    rows = rows.assign(usable=~dims.has(rows, "verdict", "none"), doubt=doubt)
    excluded = sweep.ranking[dims.has(sweep.ranking, "standing", "excluded")]
    rows = rows.assign(rival_failed=rows["usable"] & (dims.match(rows, excluded, known) >= 0))
    if not rows["usable"].any():
        raise NothingUsable(request.select(sweep.series))
    return rows


def _axes(request: Request, rows: pd.DataFrame) -> tuple[list[str], list[str]]:
    """What the user left out of x and y: numbers go along x, and names down y where they fit."""
    x, y = request.parameters("x"), request.parameters("y")
    shown = [*x, *y, *request.parameters("facet"), *request.sweep.among]
    rest = facets.unshown(request, rows, shown)
    rest.sort(key=lambda name: (name == "part", -dims.count(rows, [name])))
    if x or y:
        if rest and not (x and y):
            x, y = x or rest[:1], y or rest[:1]
        return x, y
    if len(rest) > 2 and "part" in rest:
        rest.remove("part")
    flags = [name for name in request.sweep.per if name in rest and dims.is_flag(rows, name)]
    blocks = [facets.with_riders(request, rows, name) for name in rest if name not in flags]
    blocks += [flags] if flags else []
    for block in sorted(blocks, key=lambda block: -dims.count(rows, block)):
        is_list = (
            isinstance(dims.level(rows, block[0])[-1], str) and dims.count(rows, [*y, *block]) <= 60
        )
        goes_down = (
            is_list if not (x or y) else dims.count(rows, y) < dims.count(rows, x) * (1 + is_list)
        )
        (y if goes_down and (x or not y) else x)[:0] = [name for name in block if name not in x + y]
    return x, y


def _tint(color: str, doubt: str) -> np.ndarray:
    return 1 - (1 - np.array(to_rgb(color))) * (_PALE if doubt else 1)


def _upwards(panel: Panel) -> int:
    return -1 if panel.axes.yaxis_inverted() else 1


def _fill(panel: Panel, rows: pd.DataFrame, grid: Map, coloring: Coloring, is_fine: bool) -> None:
    axes, (width, height) = panel.axes, grid.cell(panel)
    least = min(width, height)
    lost, rows = rows[~rows["usable"]], rows[rows["usable"]]
    marks.cells(axes, lost["column"], lost["row"], least > 0.07, marks.EMPTY_CELL)
    marks.crosses(axes, lost["column"], lost["row"], markersize=min(4.6, max(2, 45 * least)))
    for style, own in coloring.groups(rows):
        for doubt in sorted(set(own["doubt"])):
            won, fill = own[own["doubt"] == doubt], _tint(style.color, doubt)
            hatch = _DOUBTS[doubt].hatch if doubt and is_fine else ""
            marks.cells(axes, won["column"], won["row"], least > 0.07, fill, hatch=hatch)
            short = won[won["rival_failed"]]
            x = short["column"] + 0.5 - min(0.5, 0.06 / width)
            y = short["row"] + (0.5 - min(0.5, 0.06 / height)) * _upwards(panel)
            marks.crosses(axes, x, y, marks.ink_on(fill), markersize=min(3, 30 * least), mew=0.7)


def _annotate(
    panel: Panel, rows: pd.DataFrame, grid: Map, coloring: Coloring, widest: float
) -> bool:
    """As much as fits of the winner's name or marker, and its lead. Tells whether leads did."""
    axes, (width, height) = panel.axes, grid.cell(panel)
    groups, has_two_lines = dims.groups(rows, coloring.names), height >= 0.3
    # Beyond the palette's colours, a marker must have the room.
    has_lead = grid.cells <= _MOST_LEADS and width >= 0.36 and height >= 0.13
    has_lead &= has_two_lines or len(coloring.sweep.styles) <= len(COLORS)
    rise = 0.2 * _upwards(panel) if has_lead and has_two_lines else 0
    size = min(4.5, 30 * min(width, height))
    for key, own in groups:
        style = coloring.style(key)
        for doubt in sorted(set(own["doubt"])):
            won, ink = own[own["doubt"] == doubt], marks.ink_on(_tint(style.color, doubt))
            x, y = won["column"], won["row"]
            if rise and widest < width - 0.04:
                for column, row in zip(x, y, strict=True):
                    marks.write(axes, column, row + rise, coloring.label(key), color=ink)
            elif rise or not (has_lead or doubt):
                marks.dots(axes, x, y + rise, style, size, mfc=ink, mew=0)
            if has_lead:
                look = {"color": ink, "size": text.SMALL if width >= 0.48 else 5.8}
                for column, row, label in zip(x, y, _leads(won, doubt), strict=True):
                    marks.write(axes, column, row - rise, label, **look)
            elif doubt:
                marks.signs(axes, x, y, _DOUBTS[doubt].sign, size * 1.3)
    return has_lead


def _leads(rows: pd.DataFrame, doubt: str) -> list[str]:
    leads = [wording.ratio(lead) if np.isfinite(lead) else "" for lead in rows["lead"]]
    return [f"{_DOUBTS[doubt].sign}\u2009{lead}".strip() for lead in leads] if doubt else leads
