"""Scaling: a quantity along a parameter, with bands, and the ideal line of a speedup."""

import re
from dataclasses import replace

import numpy as np

from benchsweep.figures import marks
from benchsweep.figures.coloring import Coloring
from benchsweep.figures.data import facets, quantities
from benchsweep.figures.data.frame import Frame, pick
from benchsweep.figures.data.quantities import Quantity
from benchsweep.figures.data.request import Request
from benchsweep.figures.layout import scales, text
from benchsweep.figures.layout.axis import Axis, NumberAxis
from benchsweep.figures.layout.categories import CategoryAxis, category_axes
from benchsweep.figures.layout.legend import Entry, Legend
from benchsweep.figures.layout.page import Panel, PanelSize
from benchsweep.figures.layout.sheet import MUTED
from benchsweep.figures.view import Drawing, View, default_color, with_ends

KEYS = ("x", "y", "color", "log", "best", "tuned", "against")
_WORKERS = re.compile(r"thread|core|proc|rank|node|[cg]pus?$|worker|job|task|device|^n?p$", re.I)


def draw(request: Request) -> Drawing:
    sweep, quantity = request.sweep, request.quantity()
    rows = request.series(quantity)
    x = request.parameters("x") or _default_x(request, rows)
    rows = request.at_best(rows, x)
    color = default_color(request, rows, [*x, *request.spec.best])
    coloring = Coloring(sweep, [name for name in color if name not in [*x, *request.spec.best]])
    rows, intervals = quantities.with_intervals(sweep, rows)
    is_numeric = len(x) == 1 and rows.is_numeric(x[0]) and not rows.has(x[0], None).any()
    rows, quantity, guide = _with_quantity(request, rows, quantity, x, is_numeric)
    view = View(request, rows, [*x, *coloring.names])

    x_axes = _x_axes(view, x, is_numeric)
    has_failures = not view.rows["usable"].all()
    is_log_log = isinstance(x_axes[0], NumberAxis) and x_axes[0].scale.log
    y_axes = view.value_axes(
        quantity,
        lambda panel: np.append(with_ends(panel), panel["guide"]),
        log_from=(3 if guide == "ideal" else 8) if is_log_log else scales.LOG_FROM,
        from_zero=False if guide == "baseline" else _starts_at_zero(view.rows),
        padding=(0.06, 0.14 if has_failures else 0.06),
    )
    extras = [Entry(guide, dashes="--")] if guide else []
    legends = [coloring.legend(view.rows, line=True), Legend(extras + marks.failure_entries(rows))]
    title = f"{quantity.title} by {text.listing(x)}" if x else quantity.title
    placed = view.lay_out(title, x_axes, y_axes, PanelSize(aspect=0.72), legends)
    for (panel, part), axis in zip(placed, x_axes, strict=True):
        along = axis.place(part) if isinstance(axis, CategoryAxis) else part.numeric(x[0])
        _draw_panel(panel, part.assign(x=along).take(np.argsort(along, kind="stable")), coloring)
    return view.drawing(f"Bands are {intervals}." if intervals else "")


def _default_x(request: Request, rows: Frame) -> list[str]:
    """The numeric parameter with most values: a problem's if there is one."""
    taken = [*request.parameters("color"), *request.parameters("facet"), *request.spec.best]
    sweep = request.sweep
    free = [name for name in sweep.identity if name not in taken and rows.count([name]) > 1]
    numeric = [name for name in free if rows.is_numeric(name)]
    if numeric:
        return [max(numeric, key=lambda name: (name in sweep.per, rows.count([name])))]
    return facets.spread_over_x(request, rows, [*taken, *sweep.among]) or free[:1]


def _starts_at_zero(rows: Frame) -> bool:
    values = scales.finite(rows["value"])
    return bool(values.min() < 0.7 * values.max())


def _with_quantity(
    request: Request, rows: Frame, quantity: Quantity, x: list[str], is_numeric: bool
) -> tuple[Frame, Quantity, str]:
    """Adds `guide`, the height of the dashed line, and gives that line's name."""
    sweep, against = request.sweep, request.spec.against
    is_scaling = quantity.name in ("speedup", "efficiency") and not quantity.is_metric
    if against is None and is_scaling:
        counts_workers = len(x) == 1 and _WORKERS.search(x[0]) and x[0] not in sweep.baseline
        wants_first = quantity.name == "efficiency" and not set(x) & set(sweep.baseline)
        against = "first" if counts_workers or wants_first or not sweep.baseline else "baseline"
    start = sweep.baseline.get(x[0]) if is_numeric and against == "baseline" else None
    has_start = isinstance(start, int | float) and start > 0
    if not is_scaling or (against == "baseline" and not has_start and quantity.name == "speedup"):
        rows, is_ratio = request.compute(rows, quantity), quantity.unit == "×"
        guide = ("the best" if quantity.name == "ratio" else "baseline") if is_ratio else ""
        return rows.assign(guide=np.full(len(rows), 1.0 if guide else np.nan)), quantity, guide
    if not is_numeric or rows.numeric(x[0]).min() <= 0:
        raise request.error(
            "x",
            f"{quantity.name} along a line needs one parameter of positive numbers in x, such as "
            "a number of threads. For a speedup over another candidate, give compare a baseline",
        )
    along = rows.numeric(x[0])
    if against == "baseline":
        if not sweep.baseline:
            raise request.error("against", "the sweep has no baseline. Give compare one")
        reference, first = quantities.baseline_values(sweep, rows), float(start or 1)
        origin = "the baseline"
    else:
        first = along.min()
        starts = rows.take(along == first)
        lines = facets.unshown(request, rows, x)
        reference = pick(starts["value"], rows.match(starts, lines))
        origin = f"{x[0]} = {text.label(first)}"
    ideal = along / first
    share = ideal if quantity.name == "efficiency" else 1.0
    lower = quantities.find(sweep, quantity.metric, ()).lower_is_better
    rows = quantities.scaled(rows, (reference if lower else 1 / reference) / share, invert=lower)
    quantity = replace(quantity, title=f"{quantity.name} against {origin}")
    return request.checked(rows.assign(guide=ideal / share), quantity), quantity, "ideal"


def _x_axes(view: View, x: list[str], is_numeric: bool) -> list[Axis]:
    if not is_numeric:
        return list(category_axes(view.panels, x))
    along = view.rows.numeric(x[0])
    whole = scales.of_parameter(along, view.request.is_log("x", along))
    own = [scales.of_parameter(panel.numeric(x[0]), whole.log) for panel in view.panels]
    if scales.comparable(own):
        return [NumberAxis(whole, x[0])] * len(own)
    return [NumberAxis(scale, x[0]) for scale in own]


def _draw_panel(panel: Panel, rows: Frame, coloring: Coloring) -> None:
    axes, groups = panel.axes, coloring.groups(rows)
    marks.line(axes, rows["x"], rows["guide"], color=MUTED, linestyle="--", linewidth=0.9)
    spacing = panel.box.width / len(np.unique(rows["x"]))
    size = min(4.8 if len(groups) <= 12 else 3.2, spacing * 60)
    failing = 0
    for style, line in groups:
        x, value = line["x"], line["value"]
        if (line["high"] > line["low"]).any():
            shade = 0.17 if len(groups) <= 12 else 0.07
            look = {"color": style.color, "alpha": shade, "linewidth": 0}
            axes.fill_between(x, line["low"], line["high"], **look)
            if len(x) == 1:
                marks.strokes(axes, x, line["low"], x, line["high"], color=style.color)
        width = 1.3 if len(groups) <= 12 and spacing > 0.01 else 0.8
        marks.line(axes, x, value, color=style.color, linestyle=style.dashes, linewidth=width)
        # On a crowded line a few markers still name it, and a point between two gaps needs one.
        gaps = np.isnan(np.concatenate([[np.nan], value, [np.nan]]))
        marked = (np.arange(len(x)) % (1 if size >= 3 else len(x) // 8 + 1) == 0) | (
            gaps[2:] & gaps[:-2]
        )
        marks.dots(axes, x[marked], value[marked], style, size if size >= 3 else 4)
        if len(failed := x[~line["usable"]]):
            height = np.full(len(failed), 0.975 - failing % 3 * 0.065 / panel.box.height)
            marks.crosses(axes, failed, height, style.color, transform=axes.get_xaxis_transform())
            failing += 1
