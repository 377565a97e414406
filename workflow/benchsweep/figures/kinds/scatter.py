"""One quantity against another, such as time against peak memory."""

import numpy as np
import pandas as pd

from benchsweep.figures.data import dims, export, quantities
from benchsweep.figures.data.quantities import Quantity
from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.clouds import Cloud
from benchsweep.figures.drawing.view import Drawing, default_number_line
from benchsweep.figures.kinds import spread
from benchsweep.figures.layout.page import PanelSize

KEYS = ("x", "y", "color", "log", "best", "top", "tuned")


def draw(request: Request) -> Drawing:
    sweep, spec = request.sweep, request.spec
    others = [metric for metric in sweep.metrics if metric not in (spec.x or [])]
    y = request.quantity("y", default=(others or sweep.metrics)[0])
    others = [metric for metric in sweep.metrics if metric != y.name]
    rows, parameter = request.series(y), None
    if spec.x[0] in request.dimensions if spec.x else not others:
        named = request.parameters("x") or default_number_line(request, rows)
        if len(named) != 1 or not dims.is_numeric(rows, named[0]):
            # Names have no scale, so their dots stand in categories.
            return spread.draw(request)
        parameter = named[0]
    rows = request.at_best(rows, [parameter] if parameter else [])
    if parameter:
        x, along = Quantity(parameter, parameter, "", ""), dims.numeric(rows, parameter)
    else:
        x = request.quantity("x", default=(others or [y.name])[0])
        along = _values_of(request, x, rows)
    request.checked(rows.assign(value=along), x)
    rows = rows.assign(x=along)[np.isfinite(along) | ~rows["usable"]]
    cloud = Cloud(request, request.compute(rows, y))

    view = cloud.view
    x_axes = view.value_axes(x, lambda panel: panel["x"], "x")
    y_axes = view.value_axes(y, lambda panel: panel["value"], padding=marks.padding(view.rows))
    title = f"{y.title} against {x.title}"
    for panel, part in view.lay_out(title, x_axes, y_axes, PanelSize(widest=4.6), cloud.legends()):
        cloud.draw(panel, part)
    across = {} if parameter else {x.name: view.rows["x"]}
    return view.drawing(export.of_series(sweep, view.rows, y, **across), "A dot is one series.")


def _values_of(request: Request, quantity: Quantity, points: pd.DataFrame) -> np.ndarray:
    """A metric that has no parts, such as peak memory, serves every part of its point."""
    sweep = request.sweep
    rows = sweep.series[dims.has(sweep.series, "metric", quantity.metric)]
    rows = quantities.compute(
        sweep, quantities.with_ranking(sweep, rows), quantity, request.key("x")
    )
    names = request.dimensions if dims.count(rows, ["part"]) > 1 else sweep.parameters
    return dims.pick(rows["value"], dims.match(points, rows, names))
