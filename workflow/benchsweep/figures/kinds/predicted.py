"""The cost model's time against the measured one."""

import numpy as np

from benchsweep import wording
from benchsweep.figures.data import export, quantities
from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.clouds import Cloud
from benchsweep.figures.drawing.view import Drawing
from benchsweep.figures.layout import scales
from benchsweep.figures.layout.axis import value_axes
from benchsweep.figures.layout.legend import LegendEntry
from benchsweep.figures.layout.page import PanelSize
from benchsweep.figures.layout.sheet import INK, MUTED

KEYS = ("color", "log", "best", "top", "tuned")


def draw(request: Request) -> Drawing:
    predicted = quantities.find(request.sweep, "predicted", request.key("kind"))
    measured = quantities.find(request.sweep, "time", request.key("kind"))
    rows = request.at_best(request.series(predicted, measured_parts=True), [])
    x, value = np.where(rows["predicted"] > 0, (rows["predicted"], rows["value"]), np.nan)
    rows = request.checked(rows.assign(x=x, value=value), predicted)
    cloud = Cloud(request, rows)
    view, usable = cloud.view, cloud.view.rows[cloud.view.rows["usable"]]

    both = np.append(usable["x"], usable["value"])
    log = request.is_log("y", both)
    scale = scales.fitted(
        both, bool((both > 0).all()) if log is None else log, "s", padding=marks.padding(rows)
    )
    x_axes, y_axes = (
        value_axes([scale], name) * len(view.panels) for name in ("predicted time", "measured time")
    )
    ratio = float(np.median(usable["value"] / usable["x"]))
    guides = [LegendEntry("as predicted", INK, dashes="-")]
    guides.append(LegendEntry(f"median: {wording.ratio(ratio)} the prediction", MUTED, dashes="--"))
    size = PanelSize(widest=3.9, aspect=1.0)
    ends = np.array([scale.low, scale.high])
    title = "measured against predicted time"
    for panel, part in view.lay_out(title, x_axes, y_axes, size, cloud.legends(*guides)):
        marks.line(panel.axes, ends, ends, color=INK, linewidth=0.9)
        marks.line(panel.axes, ends, ends * ratio, color=MUTED, linestyle="--", linewidth=0.9)
        cloud.draw(panel, part)
    return view.drawing(
        export.of_series(request.sweep, view.rows, measured, predicted=view.rows["x"]),
        "A dot is one series. Above the solid line it is slower than predicted.",
    )
