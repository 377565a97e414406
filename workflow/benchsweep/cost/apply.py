"""Adds the cost model's columns to a sweep's summary. It changes no measurement."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa

from benchsweep import columns, wording
from benchsweep.config.sections import Cost
from benchsweep.cost.pricers import KernelPricer, PlanPricer, Profiles, Row
from benchsweep.cost.roofline import Price
from benchsweep.machine_profile import MIB, Profile
from benchsweep.systemds.estimate import warnings_of
from benchsweep.tables.info import SweepInfo
from benchsweep.tables.model import Tables

# A kernel at the limit lands on either side of it, by the noise of both measurements.
_CLEARLY_ABOVE = 1.05


@dataclass(slots=True)
class _Priced:
    """One timed series."""

    row: Row
    price: Price
    path: str | None
    profile: Profile | None
    precision: str

    def per_second(self, amount: float | None, scale: float = 1.0) -> float | None:
        usable = self.row["status"] in columns.USABLE_STATUSES and self.row["value"]
        return amount * scale / self.row["value"] if amount and usable else None

    @property
    def share(self) -> float | None:
        return self.per_second(self.price.seconds)

    @property
    def cells(self) -> tuple[float | str | None, ...]:
        """`predicted`, then the values of `columns.COST`."""
        flops, moved, seconds, bound_by = self.price
        intensity = flops / moved if flops is not None and moved else None
        rates = (self.per_second(flops, 1e-9), self.per_second(moved, 1e-9))
        return (seconds, *rates, intensity, self.share, bound_by)

    @property
    def fits_in_cache(self) -> bool:
        cache = (self.profile and self.profile.cache_mib) or 0
        return self.price.bound_by == "memory" and (self.price.bytes or 0) <= cache * MIB


def price_tables(tables: Tables, cost: Cost, profiles: Mapping[str, Path]) -> Tables:
    """`profiles` has each machine label's calibration, which serves unless `cost` names a file."""
    known = [*tables.info.parameters, "part", "machine"]
    pricer = KernelPricer(cost, known) if cost.plan is None else PlanPricer(cost, known)
    finder = Profiles(cost, profiles, known)
    rows = tables.summary.select(
        [*known, "metric", "unit", "status", "value", "origin"]
    ).to_pylist()

    priced = {}
    for index in _timed(rows):
        row = rows[index]
        path = finder.path(row)
        profile = None if path is None else finder.load(path)
        price = pricer.price(row, profile)
        priced[index] = _Priced(row, price, path, profile, pricer.precision(row))

    series = list(priced.values())
    warnings = list(_price_warnings(series, cost, tables.info))
    if cost.profile is None:
        warnings += _calibration_warnings(series, tables.info)
    if isinstance(pricer, PlanPricer):
        warnings += warnings_of(pricer.estimates.values())
    info = replace(
        tables.info,
        warnings=list(dict.fromkeys(tables.info.warnings + warnings)),
        profiles=_rooflines(series, calibrated=cost.profile is None),
    )
    return replace(tables, summary=_with_cells(tables.summary, priced), info=info)


def _timed(rows: list[dict[str, Any]]) -> list[int]:
    """The series of the metric `time`; where a log has other names for it, all in seconds."""
    in_seconds = [index for index, row in enumerate(rows) if row["unit"] == "s"]
    return [index for index, row in enumerate(rows) if row["metric"] == "time"] or in_seconds


def _with_cells(summary: pa.Table, priced: Mapping[int, _Priced]) -> pa.Table:
    names = ("predicted", *columns.COST)
    blank = (None,) * len(names)
    cells = [priced[index].cells if index in priced else blank for index in range(len(summary))]
    for position, name in enumerate(names):
        kind = pa.string() if name == "bound_by" else pa.float64()
        column = pa.array([row[position] for row in cells], kind)
        if name in summary.column_names:
            summary = summary.set_column(summary.column_names.index(name), name, column)
        else:
            summary = summary.append_column(name, column)
    return summary


def _rooflines(series: list[_Priced], calibrated: bool) -> dict[str, dict[str, Any]]:
    precisions: dict[tuple[str, str | None, Profile], set[str]] = {}
    for one in series:
        if one.profile:
            key = (one.row["machine"], one.path, one.profile)
            precisions.setdefault(key, set()).add(one.precision)
    machines = [machine for machine, _, _ in precisions]
    return {
        machine if machines.count(machine) == 1 else f"{machine} ({path})": {
            "machine": machine,
            "source": "calibrated" if calibrated else path,
            "precisions": sorted(used),
            "gflops": profile.gflops,
            "gflops_single": profile.gflops_single,
            "gbps": profile.bytes_per_second / 1e9,
            "cache_gbps": profile.cache_bandwidth_mib_s
            and profile.cache_bandwidth_mib_s * MIB / 1e9,
            "cache_bytes": profile.cache_mib and profile.cache_mib * MIB,
        }
        for (machine, path, profile), used in precisions.items()
    }


def _price_warnings(series: list[_Priced], cost: Cost, info: SweepInfo) -> Iterator[str]:
    def example(one: _Priced) -> str:
        return wording.point({name: one.row[name] for name in (*info.parameters, "part")})

    def above(group: list[_Priced]) -> str:
        top = max(group, key=lambda one: one.share or 0)
        return (
            f"{len(group):,} series beat the cost model's limit ({top.share:.0%} at {example(top)})"
        )

    if not series:
        yield "`cost` predicts times, and this sweep has none. Remove it, or check `format`."
    if unpriced := [one for one in series if one.profile and one.price.seconds is None]:
        reason = "a parameter that `cost` names is null there. Cover that case with if-else"
        if cost.plan is not None:
            reason = (
                "the plan prices no such opcode. Conditions are not priced, and SystemDS may "
                "choose other operators at run time"
            )
        first = example(unpriced[0])
        yield f"No prediction for {len(unpriced):,} series, such as {first}: {reason}."

    too_fast = [one for one in series if (one.share or 0) > _CLEARLY_ABOVE]
    if cost.plan is not None:
        if too_fast:
            yield f"{above(too_fast)}. A plan's estimate guesses at loops and sizes."
        return
    if cached := [one for one in too_fast if one.fits_in_cache]:
        yield (
            f"{above(cached)}, because their data fits in the cache and the limit is main "
            "memory's. Larger problems show the distance to it."
        )
    if others := [one for one in too_fast if not one.fits_in_cache]:
        yield (
            f"{above(others)}. Their data may stay in a cache; otherwise check that `cost` counts "
            "no more than one iteration does, and that the profile has this device and precision."
        )


def _calibration_warnings(series: list[_Priced], info: SweepInfo) -> Iterator[str]:
    cure = "Give `cost.profile` a file that describes"
    if lacking := sorted({one.row["machine"] for one in series if one.profile is None}):
        yield f"No profile, and so no prediction, for the machine {lacking[0]}. {cure} it."
    calibrated = {one.path: one.profile for one in series if one.profile}
    # An imported series' origin is file:line; a measured one's is a digest.
    if any(one.profile and ":" in (one.row["origin"] or "") for one in series):
        yield (
            "The logs were imported, but their limits are those of the machine that ran the "
            f"workflow. {cure} the machine that wrote them."
        )
    elif calibrated and any(sitting.get("gpus") for sitting in info.sittings):
        yield f"The limits are the CPU's. Does the work run on a GPU? {cure} that GPU."
    for path, profile in calibrated.items():
        if profile.disturbance:
            yield f"{profile.disturbance} Delete {path} to measure it again."
