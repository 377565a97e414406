"""Achieved compute rate against arithmetic intensity, under the machine's limits."""

import math
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchsweep import wording
from benchsweep.figures.data import dims, export, quantities
from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing import marks
from benchsweep.figures.drawing.clouds import Cloud
from benchsweep.figures.drawing.view import Drawing
from benchsweep.figures.layout import scales, text
from benchsweep.figures.layout.axis import NumberAxis
from benchsweep.figures.layout.page import Panel, PanelSize
from benchsweep.figures.layout.sheet import INK, MUTED

KEYS = ("color", "best", "top", "tuned")


class _Limit(NamedTuple):
    name: str
    rate: float


class _Roof(NamedTuple):
    peaks: list[_Limit]
    slopes: list[_Limit]


def draw(request: Request) -> Drawing:
    sweep = request.sweep
    rate = quantities.find(sweep, "gflops", request.key("kind"))
    intensity = quantities.find(sweep, "arithmetic_intensity", request.key("kind"))
    rows = request.at_best(request.series(rate, measured_parts=True), [])
    has_place = rows["usable"] & (rows["gflops"] > 0) & (rows[intensity.name] > 0)
    x, value = np.where(has_place, (rows[intensity.name], rows["gflops"]), np.nan)
    cloud = Cloud(request, request.checked(rows.assign(x=x, value=value), rate), ("machine",))
    view = cloud.view

    roofs = _roofs(request, view.rows)
    peaks = [peak.rate for roof in roofs for peak in roof.peaks]
    ridges = [
        peak.rate / slope.rate for peaks, slopes in roofs for peak in peaks for slope in slopes
    ]
    across = scales.finite(view.rows["x"], np.divide(ridges, 3), np.multiply(ridges, 4))
    x_scale = scales.fitted(across, log=True)
    y_scale = scales.fitted(
        scales.finite(view.rows["value"], peaks),
        True,
        padding=(0.08, marks.padding(rows)[1] + 0.06),
    )
    x_axes = [NumberAxis(x_scale, "arithmetic intensity (FLOP/B)")] * len(view.panels)
    y_axes = [NumberAxis(y_scale, "compute rate (GFLOP/s)")] * len(view.panels)
    size = PanelSize(narrowest=2.6, aspect=0.7)
    for panel, part in view.lay_out("roofline", x_axes, y_axes, size, cloud.legends()):
        for roof in _roofs(request, part):
            _draw_roof(panel, roof, x_scale, y_scale)
        cloud.draw(panel, part)
    drawn = view.rows.assign(low=np.nan, high=np.nan)
    return view.drawing(
        export.of_series(sweep, drawn, rate, arithmetic_intensity=drawn["x"]),
        "A dot is one series. Under a slope, memory bounds it; under a level roof, arithmetic.",
    )


def _roofs(request: Request, rows: pd.DataFrame) -> list[_Roof]:
    machines = [machine for (machine,) in dims.keys(rows, ["machine"])]
    profiles = request.sweep.info.profiles.values()
    return [_roof(profile) for profile in profiles if profile["machine"] in machines]


def _roof(profile: dict[str, Any]) -> _Roof:
    peaks = {"double": profile["gflops"], "single": profile.get("gflops_single")}
    named = [_Limit(name, peaks[name]) for name in profile["precisions"] if peaks[name]]
    slopes = [_Limit("memory", profile["gbps"]), _Limit("cache", profile.get("cache_gbps") or 0)]
    return _Roof(named or [_Limit("peak", profile["gflops"])], [s for s in slopes if s.rate])


def _draw_roof(panel: Panel, roof: _Roof, x: scales.Scale, y: scales.Scale) -> None:
    axes, box = panel
    top = max(peak.rate for peak in roof.peaks)
    rise = box.height / math.log(y.high / y.low)
    angle = math.degrees(math.atan2(rise, box.width / math.log(x.high / x.low)))
    look = {"va": "bottom", "color": MUTED, "rotation_mode": "anchor"}
    for name, rate in roof.slopes:
        ends = np.array([max(x.low, y.low / rate), top / rate])
        dashes, color = ("-", INK) if name == "memory" else ("--", MUTED)
        marks.line(axes, ends, ends * rate, color=color, linestyle=dashes, linewidth=1)
        label = f"{name}, {wording.significant(rate)} GB/s"
        if text.width(label, text.SMALL) < np.ptp(x.fraction(ends)) * box.width / math.cos(
            math.radians(angle)
        ):
            middle = math.sqrt(ends.prod())
            marks.write(
                axes, middle, middle * rate * math.exp(0.02 / rise), label, rotation=angle, **look
            )
    for name, rate in roof.peaks:
        start = rate / max(slope.rate for slope in roof.slopes)
        marks.line(axes, [start, x.high], [rate, rate], color=INK, linewidth=1)
        label = f"{name}, {wording.significant(rate)} GFLOP/s"
        marks.write(axes, x.high, rate * math.exp(0.02 / rise), label, ha="right", **look)
