"""How long points will take, going by the points that were measured. It never ranks them."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from benchsweep.config.sections import Cost
from benchsweep.cost.curves import Curve, fit_curve
from benchsweep.cost.pricers import KernelPricer, PlanPricer
from benchsweep.errors import UserError
from benchsweep.machine_profile import Profile

Params = Mapping[str, Any]

# The fit supplies the scale, so any machine with memory enough serves to weigh a plan's work.
_ANY_MACHINE = Profile(
    gflops=100,
    memory_bandwidth_mib_s=25_000,
    cores=4,
    heap_mib=2**40,
    disk_read_mib_s=1000,
    disk_write_mib_s=500,
)
_MAX_FITTED_POINTS = 2000


class Estimate(NamedTuple):
    """`fitted` lies within its candidate's measured points; `unknown` has nothing to stand on."""

    seconds: float | None
    basis: Literal["fitted", "extrapolated", "unknown"]


UNKNOWN = Estimate(None, "unknown")


def estimate_launches(
    known: Sequence[tuple[Params, float]],
    wanted: Sequence[Params],
    cost: Cost | None,
    among: Sequence[str] = (),
) -> list[Estimate]:
    """The seconds of each `wanted` point, from `known` points and their seconds.

    Points that agree in `among` and in every parameter that is not a number share one curve.
    """
    known = [(params, seconds) for params, seconds in known if 0 < seconds < math.inf]
    if not known or not wanted:
        return [UNKNOWN] * len(wanted)
    points = _Points([*(params for params, _ in known), *wanted], cost, among)
    seconds = np.array([seconds for _, seconds in known])
    everything = _Fit(points, np.arange(len(known)), seconds)

    estimates = [UNKNOWN] * len(wanted)
    for members in points.candidates():
        measured, asked = members[members < len(known)], members[members >= len(known)]
        if asked.size:
            own = _Fit(points, measured, seconds[measured]) if measured.size else None
            for row, estimate in zip(
                asked.tolist(), _estimate(asked, own, everything), strict=True
            ):
                estimates[row - len(known)] = estimate
    return estimates


class _Points:
    """The known and the wanted points together, as arrays."""

    def __init__(self, points: list[Params], cost: Cost | None, among: Sequence[str]) -> None:
        names = sorted(set().union(*points))
        self._labels: list[list[Any]] = []
        numbers = []
        for name in names:
            column = [point.get(name) for point in points]
            if is_numeric := all(map(_is_number_or_null, set(column))):
                numbers.append(np.array(column, float))
            is_size = is_numeric and name not in among
            self._labels.append([value is None for value in column] if is_size else column)
        self.count = len(points)
        self.logs = np.array([_logarithms(column) for column in numbers]).reshape(-1, self.count).T
        self.work = _work(points, cost, names)

    def candidates(self) -> list[np.ndarray]:
        rows = defaultdict(list)
        for row, label in enumerate(zip(*self._labels, [None] * self.count, strict=True)):
            rows[label].append(row)
        return [np.array(members) for members in rows.values()]


class _Fit:
    """What some measured points say about others."""

    def __init__(self, points: _Points, rows: np.ndarray, seconds: np.ndarray) -> None:
        self.rows, self.seconds = rows, seconds
        self._points = points
        self._sizes = np.column_stack([points.logs[rows], points.work[rows]])

    @cached_property
    def _curve(self) -> Curve:
        rows = np.random.default_rng(0).permutation(len(self.rows))[:_MAX_FITTED_POINTS]
        chosen = self.rows[rows]
        return fit_curve(self._points.work[chosen], self._points.logs[chosen], self.seconds[rows])

    @cached_property
    def _range(self) -> tuple[np.ndarray, np.ndarray]:
        return self._sizes.min(axis=0), self._sizes.max(axis=0)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        return self._curve(self._points.work[rows], self._points.logs[rows])

    def measured(self, rows: np.ndarray) -> np.ndarray:
        """The seconds of the very same points, and NaN for the others."""
        seconds = dict(zip(map(bytes, self._points.logs[self.rows]), self.seconds, strict=True))
        return np.array([seconds.get(bytes(logs), np.nan) for logs in self._points.logs[rows]])

    def surrounds(self, rows: np.ndarray) -> np.ndarray:
        return self._outside(rows).sum(axis=1) == 0

    def supports(self, rows: np.ndarray) -> np.ndarray:
        """Without counted work, nothing tells the effect of a parameter that never varied."""
        if self._points.work.size:
            return np.ones(len(rows), bool)
        low, high = self._range
        return self._outside(rows)[:, low == high].sum(axis=1) == 0

    def _outside(self, rows: np.ndarray) -> np.ndarray:
        sizes = np.column_stack([self._points.logs[rows], self._points.work[rows]])
        low, high = self._range
        return (sizes < low) | (sizes > high)


def _estimate(rows: np.ndarray, own: _Fit | None, everything: _Fit) -> list[Estimate]:
    """One candidate's estimates. Where its own points say too little, all candidates' serve."""
    seconds = np.full(len(rows), np.nan) if own is None else own.measured(rows)
    inside = np.zeros(len(rows), bool) if own is None else own.surrounds(rows)
    if own is not None and (open_ := np.isnan(seconds) & own.supports(rows)).any():
        seconds[open_] = own(rows[open_])
    if (open_ := np.isnan(seconds) & everything.supports(rows)).any():
        handicap = 1.0 if own is None else np.median(own.seconds / everything(own.rows))
        seconds[open_] = handicap * everything(rows[open_])
    return [
        Estimate(value, "fitted" if within else "extrapolated") if value >= 0 else UNKNOWN
        for value, within in zip(seconds.tolist(), inside.tolist(), strict=True)
    ]


def _is_number_or_null(value: Any) -> bool:
    if isinstance(value, bool):
        return False
    return value is None or (isinstance(value, int | float) and abs(value) < 1e300)


def _logarithms(values: np.ndarray) -> np.ndarray:
    """A parameter that reaches 0 is moved up to start just above it. A null counts as typical."""
    present = np.unique(values[~np.isnan(values)])
    if present.size < 2:
        return np.zeros(len(values))
    if present[0] <= 0:
        values = values - present[0] + (present[1] - present[0]) / 16
    logs = np.log(values)
    return np.where(np.isnan(logs), np.nanmean(logs), logs)


def _work(points: list[Params], cost: Cost | None, names: list[str]) -> np.ndarray:
    """A column for each count that `cost` gives at every point."""
    counts: list[list[float | None]] = []
    if cost is not None:
        rows = [{"part": "total", **point} for point in points]
        try:
            if cost.plan is None:
                kernel = KernelPricer(cost, [*names, "part"])
                counts = [list(map(count, rows)) for count in (kernel.flops, kernel.bytes)]
            else:
                plan = PlanPricer(cost, names)
                counts = [[plan.price(row, _ANY_MACHINE).seconds for row in rows]]
        except UserError:
            # `cost` may need what only a log or a launch will tell. The tables report true faults.
            counts = []
    whole = [column for column in counts if None not in column]
    return np.array(whole, float).reshape(-1, len(points)).T
