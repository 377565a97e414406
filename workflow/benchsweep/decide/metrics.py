"""Which metric is compared, and which way is better."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Literal

from benchsweep.columns import USABLE_STATUSES
from benchsweep.errors import UserError, suggest

if TYPE_CHECKING:
    import pyarrow as pa

Better = Literal["lower", "higher"]

_RATE_UNIT = re.compile(r"(/|per[ _])([mnuµ]?s|sec|second|min|h)$|(hz|ops|[bfpqrt]ps)$", re.I)
_RATE_METRIC = re.compile(r"per_sec|throughput|bandwidth|flops$|^(fps|qps|rps|[gm]bps)$", re.I)
_COST = re.compile(
    r"time|size|byte|mem|rss|alloc|miss|fault|error|loss|cycle|instr|latency|cost|energy", re.I
)


def units_by_metric(summary: pa.Table) -> dict[str, set[str]]:
    """The units of each metric's usable series, of which it may have none."""
    found: dict[str, set[str]] = {}
    kinds = summary.group_by(["metric", "unit", "status"], use_threads=False).aggregate([])
    for kind in kinds.to_pylist():
        units = found.setdefault(kind["metric"], set())
        if kind["status"] in USABLE_STATUSES:
            units.add(kind["unit"] or "")
    return found


def choose_metric(asked: str, units: dict[str, set[str]], warnings: list[str]) -> str:
    usable = [metric for metric in units if units[metric]]
    if asked in usable or not usable or (asked in units and asked != "time"):
        return asked
    if asked == "time" and "rate" in usable:
        return "rate"
    if asked == "time" and len(usable) == 1:
        warnings.append(
            f"The logs hold no times, so their only metric, {usable[0]}, is compared. "
            f"Write metric: {usable[0]} under compare to confirm it."
        )
        return usable[0]
    raise UserError(
        f"no usable series has the metric '{asked}'. {suggest(asked, usable)}",
        ("compare", "metric"),
    )


def is_rate(metric: str, units: Collection[str]) -> bool:
    has_rate_name = "s" not in units and _RATE_METRIC.search(metric)
    return bool(has_rate_name) or any(_RATE_UNIT.search(unit) for unit in units)


def better_is_a_guess(metric: str, units: Collection[str]) -> bool:
    """A bare number, such as a score or a harness's own counter, may go either way."""
    return set(units) == {""} and not (is_rate(metric, units) or _COST.search(metric))


def usual_better(metric: str, units: Collection[str]) -> Better:
    return "higher" if is_rate(metric, units) else "lower"
