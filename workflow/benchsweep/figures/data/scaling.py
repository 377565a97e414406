"""Speedup and efficiency along a parameter, such as a number of threads."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from benchsweep.figures.data import dims, facets, quantities
from benchsweep.figures.data.quantities import Quantity
from benchsweep.figures.data.request import Request
from benchsweep.wording import scalar

_WORKERS = re.compile(r"thread|core|proc|rank|node|[cg]pus?$|worker|job|task|device|^n?p$", re.I)


def is_number_line(rows: pd.DataFrame, x: list[str]) -> bool:
    return len(x) == 1 and dims.is_numeric(rows, x[0]) and not dims.has(rows, x[0], None).any()


def counts_workers(x: list[str]) -> bool:
    return len(x) == 1 and bool(_WORKERS.search(x[0]))


def compute(
    request: Request, rows: pd.DataFrame, quantity: Quantity, x: list[str]
) -> tuple[pd.DataFrame, Quantity, str]:
    """`value` becomes the quantity. Adds `guide`, the dashed line, and gives its name."""
    sweep, against, is_numeric = request.sweep, request.spec.against, is_number_line(rows, x)
    is_scaling = quantity.name in ("speedup", "efficiency") and not quantity.is_metric
    if against is None and is_scaling:
        is_strong = counts_workers(x) and x[0] not in sweep.baseline
        wants_first = quantity.name == "efficiency" and not set(x) & set(sweep.baseline)
        against = "first" if is_strong or wants_first or not sweep.baseline else "baseline"
    start = sweep.baseline.get(x[0]) if is_numeric and against == "baseline" else None
    has_start = isinstance(start, int | float) and start > 0
    if not is_scaling or (against == "baseline" and not has_start and quantity.name == "speedup"):
        rows, is_ratio = request.compute(rows, quantity), quantity.unit == "×"
        guide = ("the best" if quantity.name == "ratio" else "baseline") if is_ratio else ""
        return rows.assign(guide=np.full(len(rows), 1.0 if guide else np.nan)), quantity, guide
    if not is_numeric or dims.numeric(rows, x[0]).min() <= 0:
        raise request.error(
            "x",
            f"{quantity.name} needs one parameter of positive numbers in x, such as "
            "a number of threads. For a speedup over another candidate, give compare a baseline",
        )
    along = dims.numeric(rows, x[0])
    if against == "baseline":
        if not sweep.baseline:
            raise request.error("against", "the sweep has no baseline. Give compare one")
        reference, first = quantities.baseline_values(sweep, rows), float(start or 1)
        origin = "the baseline"
    else:
        first = along.min()
        starts = rows[along == first]
        lines = facets.unshown(request, rows, x)
        reference = dims.pick(starts["value"], dims.match(rows, starts, lines))
        origin = f"{x[0]} = {scalar(dims.values(starts, x[0])[0])}"
    ideal = along / first
    share = ideal if quantity.name == "efficiency" else 1.0
    lower = quantities.find(sweep, quantity.metric, ()).lower_is_better
    rows = quantities.divided(rows, reference / share if lower else reference * share, lower)
    quantity = replace(quantity, title=f"{quantity.name} against {origin}")
    return request.checked(rows.assign(guide=ideal / share), quantity), quantity, "ideal"
