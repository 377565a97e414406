"""Which parameters make a candidate, a setting and a problem, once the defaults are filled in."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.columns import USABLE_STATUSES
from benchsweep.config.sections import Compare
from benchsweep.errors import UserError, suggest
from benchsweep.tables.following import Parameters
from benchsweep.tables.model import Tables

Better = Literal["lower", "higher"]

_RATE_UNIT = re.compile(r"(/|per[ _])([mnuµ]?s|sec|second|min|h)$|(hz|ops|fps|bps|qps|rps)$", re.I)
_RATE_METRIC = re.compile(r"per_sec|throughput|bandwidth|flops$|^(fps|qps|rps|[gm]bps)$", re.I)


@dataclass
class Roles:
    among: list[str]
    tune: list[str]
    per: list[str]
    metric: str
    better: Better
    baseline: dict[str, Any] | None = None
    #: What had to be inferred, for the user to confirm.
    warnings: list[str] = field(default_factory=list)


def resolve_roles(tables: Tables, compare: Compare | None) -> Roles | None:
    """None where the sweep asks for no comparison and implies none, or has nothing to compare."""
    parameters = Parameters(tables)
    try:
        return _resolve(parameters, _with_defaults(compare, parameters))
    except UserError:
        # Where no log could be read, the names that only logs give are missing through no fault
        # of `compare`. The failures are what the user must see.
        if compare is None or not parameters.usable.any():
            return None
        raise


def _with_defaults(compare: Compare | None, parameters: Parameters) -> Compare:
    """The format's comparison, under whatever the user wrote."""
    asked = compare or Compare()
    default = Compare.model_validate(parameters.info.default_compare or {})
    named = {*(asked.among or []), *(asked.tune or []), *(asked.per or []), *asked.ignore}

    def free(names: list[str] | None) -> list[str]:
        return [name for name in names or [] if name in parameters.names and name not in named]

    update: dict[str, Any] = {"ignore": asked.ignore + free(default.ignore)}
    if asked.among is None and free(default.among):
        update["among"] = free(default.among)
        update["tune"] = free(default.tune) if asked.tune is None else asked.tune
    return asked.model_copy(update=update)


def _resolve(parameters: Parameters, compare: Compare) -> Roles:
    for key in ("among", "tune", "per", "ignore", "baseline"):
        for name in getattr(compare, key) or ():
            _check_parameter(name, key, parameters.names)
    tune = list(compare.tune or [])
    among = list(compare.among or [_only_varying(parameters, compare)])
    warnings: list[str] = []
    metric = _metric(parameters, compare.metric, warnings)
    # Several machines make several problems even where `per` forgets them.
    others = parameters.names if compare.per is None else ["machine"]
    taken = [*among, *tune, *(compare.per or []), *compare.ignore]
    rest = parameters.problem([name for name in others if name not in taken], among, tune, warnings)
    better = compare.better or _better(parameters.keys.table, metric)
    per = [*(compare.per or []), *rest]
    return Roles(among, tune, per, metric, better, compare.baseline or None, warnings)


def _check_parameter(name: str, key: str, known: list[str]) -> None:
    if name in known:
        return
    cure = suggest(name, known)
    if name == "part":
        cure = "Each part is always compared on its own, so leave it out."
    raise UserError(f"{key} names '{name}', which is not a parameter. {cure}", ("compare", key))


def _only_varying(parameters: Parameters, compare: Compare) -> str:
    taken = {*(compare.tune or []), *(compare.per or []), *compare.ignore}
    varying = [name for name in parameters.varying() if name not in taken]
    if len(varying) == 1:
        return varying[0]
    raise UserError(
        f"compare needs `among`, since several parameters vary: {', '.join(varying)}. "
        f"Name those that make a candidate, as in among: [{varying[0]}]"
        if varying
        else "compare needs `among`, but no parameter varies. Give one a second value",
        ("compare", "among"),
    )


def _metric(parameters: Parameters, asked: str, warnings: list[str]) -> str:
    metrics = parameters.keys.table["metric"].filter(parameters.usable).unique().to_pylist()
    if asked in metrics or not metrics:
        return asked
    if asked == "time" and "rate" in metrics:
        return "rate"
    if asked == "time" and len(metrics) == 1:
        warnings.append(
            f"The logs hold no times, so their only metric, {metrics[0]}, is compared. "
            f"Write metric: {metrics[0]} under compare to confirm it."
        )
        return metrics[0]
    if np.any(parameters.keys.holds("metric", asked)) and asked != "time":
        return asked
    raise UserError(
        f"no usable series has the metric '{asked}'. {suggest(asked, metrics)}",
        ("compare", "metric"),
    )


def _better(summary: pa.Table, metric: str) -> Better:
    usable = pc.field("status").isin(USABLE_STATUSES) & (pc.field("metric") == metric)
    units = summary.select(["status", "metric", "unit"]).filter(usable)["unit"].unique().to_pylist()
    is_rate = any(_RATE_UNIT.search(unit or "") for unit in units) or (
        "s" not in units and _RATE_METRIC.search(metric)
    )
    return "higher" if is_rate else "lower"
