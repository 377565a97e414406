"""What a figure can plot: a metric, a rate from the cost model, or a ratio between series."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchsweep.errors import Key, UserError, suggest
from benchsweep.figures.data import dims
from benchsweep.figures.data.tables import SweepTables

_RATIOS = ("speedup", "slowdown", "ratio", "efficiency")
_RATES = ("gflops", "gbps", "roofline_share")
_PRICED = {
    "gflops": ("compute rate", "GFLOP/s"),
    "gbps": ("memory traffic", "GB/s"),
    "arithmetic_intensity": ("arithmetic intensity", "FLOP/B"),
    "predicted": ("predicted time", "s"),
    "roofline_share": ("share of the limit", "%"),
}


@dataclass(frozen=True)
class Quantity:
    name: str
    title: str
    unit: str
    metric: str
    """The metric of the series that it is computed from."""
    lower_is_better: bool = True

    @property
    def is_metric(self) -> bool:
        return self.name == self.metric

    @property
    def plain_unit(self) -> str:
        """Of the values as they are held: a ratio or a share has none."""
        return "" if self.unit in ("×", "%") else self.unit


def names(sweep: SweepTables) -> list[str]:
    return [*sweep.metrics, *_RATIOS, *_PRICED]


def find(sweep: SweepTables, name: str | None, key: Key) -> Quantity:
    """By default, the compared metric. A metric hides a computed quantity of the same name."""
    compared = sweep.metrics[0]
    if not name or (name == "value" and name not in sweep.metrics):
        name = compared
    if name in sweep.metrics:
        rows = sweep.summary[dims.has(sweep.summary, "metric", name) & sweep.summary["usable"]]
        unit = dims.keys(rows, ["unit"])[0][0] or "" if len(rows) else ""
        # `%` is the unit of a fraction, which an axis multiplies by 100.
        unit = "percent" if unit == "%" else unit
        lower = sweep.lower_is_better if sweep.among and name == compared else "/s" not in unit
        return Quantity(name, name.replace("_", " "), unit, name, lower)
    if name in _PRICED:
        if name not in sweep.summary.columns or np.isnan(sweep.summary[name]).all():
            raise UserError(
                f"no series has a value for {name}. Give the sweep a cost, such as "
                "cost: {flops: 2 * size**3, bytes: 24 * size**2}",
                key,
            )
        return Quantity(name, *_PRICED[name], "time", lower_is_better=name == "predicted")
    if name in _RATIOS:
        unit = "%" if name == "efficiency" else "×"
        title = "ratio to the best" if name == "ratio" else name
        return Quantity(name, title, unit, compared, name in ("slowdown", "ratio"))
    hint = "It is a parameter" if name in sweep.parameters else "It is not a metric"
    raise UserError(f"'{name}' cannot be plotted here. {hint}. {suggest(name, names(sweep))}", key)


def has_samples(quantity: Quantity) -> bool:
    """Whether a single launch or iteration has a value of it."""
    return quantity.is_metric or quantity.name in (*_RATES, "speedup", "slowdown", "ratio")


def converted(
    sweep: SweepTables, seen: pd.DataFrame, rows: pd.DataFrame, quantity: Quantity
) -> pd.DataFrame:
    """The samples `seen` as the quantity. Their series, `rows`, have it, and `measured` too."""
    if quantity.is_metric:
        return seen
    own = rows.set_index("id").loc[seen["id"]].set_axis(seen.index)
    same_way = quantity.lower_is_better == find(sweep, quantity.metric, ()).lower_is_better
    factor = (seen["value"] / own["measured"]) ** (1 if same_way else -1)
    return seen.assign(value=own["value"] * factor)


def with_ranking(sweep: SweepTables, rows: pd.DataFrame) -> pd.DataFrame:
    """Adds `ranked`, and gives ranked series the value and interval that they were judged by."""
    ranked = np.zeros(len(rows), dtype=bool)
    value, (low, high) = rows["value"], np.full((2, len(rows)), np.nan)
    if sweep.among and dims.has(rows, "metric", sweep.metrics[0]).all():
        found = dims.match(rows, sweep.ranking, [*sweep.identity, "part"])
        judged = dims.pick(sweep.ranking["value"], found)
        ranked = np.isfinite(judged) & rows["usable"]
        value = np.where(ranked, judged, value)
        low, high = (dims.pick(sweep.ranking[end], found) for end in ("value_low", "value_high"))
    return rows.assign(ranked=ranked, value=value, low=low, high=high)


def with_intervals(sweep: SweepTables, rows: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """Fills `low` and `high` with one kind of interval for all the rows, and names the kind."""
    usable = rows["usable"]
    if np.isfinite(rows["low"][usable]).all():
        return rows, "95% intervals"
    ranges = sweep.launches.groupby("id")["value"].agg(["min", "max", "size"]).reindex(rows["id"])
    if (ranges["size"] > 1).any():
        low, high = ranges["min"], ranges["max"]
        kind = "the range of the launches"
    else:
        low, high = (
            np.where(np.isnan(rows[end]), rows[f"reported_{end}"], rows[end])
            for end in ("min", "max")
        )
        kind = "the range of the iterations"
    low, high = np.where(usable, (low, high), np.nan)
    return rows.assign(low=low, high=high), kind if (high > low).any() else ""


def divided(rows: pd.DataFrame, reference: np.ndarray, invert: bool) -> pd.DataFrame:
    """Values and intervals over `reference`, or the other way up."""
    ends = (rows[name] for name in ("value", "low", "high"))
    results = [reference / end if invert else end / reference for end in ends]
    value, one, other = (np.where(np.isfinite(each), each, np.nan) for each in results)
    return rows.assign(value=value, low=np.minimum(one, other), high=np.maximum(one, other))


def baseline_values(sweep: SweepTables, rows: pd.DataFrame) -> np.ndarray:
    known = sweep.ranking[sweep.ranking["vs_baseline"] > 0]
    return dims.pick(
        known["value"] / known["vs_baseline"], dims.match(rows, known, [*sweep.per, "part"])
    )


def compute(sweep: SweepTables, rows: pd.DataFrame, quantity: Quantity, key: Key) -> pd.DataFrame:
    """Turns the metric's values into the quantity's."""
    name = quantity.name
    if quantity.is_metric:
        return rows
    if name in _RATES:
        return divided(rows, rows[name] * rows["value"], invert=True)
    if name in _PRICED:
        unknown = np.full(len(rows), np.nan)
        value = np.where(rows["usable"], rows[name], np.nan)
        return rows.assign(value=value, low=unknown, high=unknown)
    if name == "efficiency":
        raise UserError("efficiency grows from the first x. Use kind: lines or bars", key)
    if name == "ratio" and sweep.among:
        leaders = sweep.ranking[sweep.ranking["rank"] == 1]
        reference = dims.pick(leaders["value"], dims.match(rows, leaders, [*sweep.per, "part"]))
    elif name != "ratio" and sweep.baseline:
        reference = baseline_values(sweep, rows)
    else:
        needed = "among: [method]" if name == "ratio" else "baseline: {method: naive}"
        raise UserError(f"{name} needs a comparison, such as compare: {{{needed}}}", key)
    return divided(rows, reference, invert=quantity.lower_is_better != sweep.lower_is_better)
