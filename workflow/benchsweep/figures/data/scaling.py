"""Speedup and efficiency along a parameter, such as a number of threads."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchsweep.decide import scaling
from benchsweep.figures.data import dims, facets, quantities
from benchsweep.figures.data.quantities import Quantity
from benchsweep.figures.data.request import Request, Unanswered
from benchsweep.wording import scalar


def is_number_line(rows: pd.DataFrame, x: list[str]) -> bool:
    return len(x) == 1 and dims.is_numeric(rows, x[0]) and not dims.has(rows, x[0], None).any()


def counts_workers(x: list[str]) -> bool:
    return len(x) == 1 and scaling.counts_workers(x[0])


def compute(
    request: Request, rows: pd.DataFrame, quantity: Quantity, x: list[str]
) -> tuple[pd.DataFrame, Quantity, str]:
    """`value` becomes the quantity. Adds `guide`, the dashed line, and gives its name."""
    sweep, against, is_numeric = request.sweep, request.spec.against, is_number_line(rows, x)
    is_scaling = quantity.name in ("speedup", "efficiency") and not quantity.is_metric
    if against is None and is_scaling:
        by_workers = counts_workers(x) and x[0] not in sweep.baseline
        wants_first = quantity.name == "efficiency" and not set(x) & set(sweep.baseline)
        against = "first" if by_workers or wants_first or not sweep.baseline else "baseline"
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
    is_rate = not quantities.find(sweep, quantity.metric, ()).lower_is_better
    weak = not is_rate and _is_weak(request, rows, quantity, x[0])
    if against == "baseline":
        if not sweep.baseline:
            raise request.error("against", "the sweep has no baseline. Give compare one")
        reference, first = quantities.baseline_values(sweep, rows), float(start or 1)
        origin = "the baseline"
    else:
        first = along[rows["usable"]].min()
        starts = rows[along == first]
        placed = [*request.parameters("color"), *request.parameters("facet")]
        placed = [name for name in placed if not dims.determines(rows, x, name)]
        lines = [*placed, *facets.unshown(request, rows, [*x, *placed])]
        reference = dims.pick(starts["value"], dims.match(rows, starts, lines))
        origin = f"{x[0]} = {scalar(dims.values(starts, x[0])[0])}"
    ideal, pick = along / first, int(quantity.name == "efficiency")
    value, one, other = (
        scaling.speedup_and_efficiency(
            rows[end].to_numpy(), reference, ideal, is_rate=is_rate, weak=weak
        )[pick]
        for end in ("value", "low", "high")
    )
    rows = rows.assign(value=value, low=np.minimum(one, other), high=np.maximum(one, other))
    title = f"{'weak-scaling ' * weak}{quantity.name} against {origin}"
    quantity = replace(quantity, title=title)
    return request.checked(rows.assign(guide=1.0 if pick else ideal), quantity), quantity, "ideal"


def _is_weak(request: Request, rows: pd.DataFrame, quantity: Quantity, workers: str) -> bool:
    kind = request.spec.scaling or request.sweep.scaling_kind
    numeric = [name for name in request.sweep.info.parameters if dims.is_numeric(rows, name)]
    others = {name: dims.numeric(rows, name) for name in numeric if name != workers}
    if not kind and (growing := scaling.growing_with(dims.numeric(rows, workers), others)):
        raise Unanswered(
            f"{growing[0]} grows with {workers}, so the {quantity.name} depends on the kind of "
            f"study. Give the figure `scaling: weak` if the work grows with {workers}, or "
            "`scaling: strong` if it stays the same."
        )
    if kind == "weak":
        request.notes.append(f"The work grows with {workers}, so an unchanged time is ideal.")
    elif not kind:
        request.notes.append(
            f"The work is taken to be the same for any {workers}. If not, set `scaling: weak`."
        )
    return kind == "weak"
