"""What a sweep's `cost` says about one series: the profile that it meets, and its price."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from benchsweep import wording
from benchsweep.config.sections import Cost
from benchsweep.config.templates import Template
from benchsweep.config.values import written
from benchsweep.cost.roofline import PRECISIONS, Count, Price, roofline
from benchsweep.errors import UserError, suggest
from benchsweep.machine_profile import PLAN_FIELDS, ROOFLINE_FIELDS, Profile, load_profile
from benchsweep.systemds.estimate import PlanEstimate
from benchsweep.systemds.walk import estimate_plan

#: A series' parameters, `part` and `machine`.
Row = Mapping[str, Any]


class CostTemplate:
    """The template that `cost` has under `name`."""

    def __init__(self, cost: Cost, name: str, known: Sequence[str]) -> None:
        self._template = Template(getattr(cost, name), ("cost", name))
        for unknown in sorted(self._template.names.difference(known)):
            cause = f"{{{unknown}}} is not a parameter. {suggest(unknown, known)}"
            raise UserError(cause, self._template.key)

    def __call__(self, row: Row) -> str:
        names = self._template.names
        return self._template.text_of({name: written(row.get(name)) for name in names})


class Profiles:
    """Finds each series' profile: the file that `cost` names, or else its machine's own."""

    def __init__(self, cost: Cost, calibrated: Mapping[str, Path], known: Sequence[str]) -> None:
        self._named = None if cost.profile is None else CostTemplate(cost, "profile", known)
        self._calibrated = calibrated
        self._required = ROOFLINE_FIELDS if cost.plan is None else PLAN_FIELDS
        self._loaded: dict[str, Profile] = {}

    def path(self, row: Row) -> str | None:
        if self._named:
            return self._named(row)
        return str(self._calibrated[row["machine"]]) if row["machine"] in self._calibrated else None

    def load(self, path: str) -> Profile:
        if path not in self._loaded:
            try:
                self._loaded[path] = load_profile(Path(path), self._required)
            except UserError as error:
                raise UserError(str(error), ("cost", "profile")) from None
        return self._loaded[path]


class KernelPricer:
    def __init__(self, cost: Cost, known: Sequence[str]) -> None:
        self.flops, self.bytes = Count(cost, "flops"), Count(cost, "bytes")
        self.flops.require(known)
        self.bytes.require(known)
        self._precision = None if cost.precision is None else CostTemplate(cost, "precision", known)
        self._expected = (cost.flops is not None, cost.bytes is not None)

    def precision(self, row: Row) -> str:
        if self._precision is None:
            return PRECISIONS.get(wording.scalar(row.get("precision")).lower(), "double")
        name = self._precision(row)
        if name.lower() not in PRECISIONS:
            cure = "Write single or double. For any other, give its rate as a profile's gflops"
            raise UserError(f"'{name}' is not a precision. {cure}", ("cost", "precision"))
        return PRECISIONS[name.lower()]

    def price(self, row: Row, profile: Profile | None) -> Price:
        flops, moved = self.flops(row), self.bytes(row)
        if profile is None or (flops is not None, moved is not None) != self._expected:
            return Price(flops, moved)
        return roofline(flops, moved, profile, self.precision(row))


class PlanPricer:
    def __init__(self, cost: Cost, known: Sequence[str]) -> None:
        self._plan = CostTemplate(cost, "plan", known)
        self._returns = cost.returns
        self.estimates: dict[tuple[str, Profile], PlanEstimate] = {}

    def precision(self, row: Row) -> str:
        return "double"

    def price(self, row: Row, profile: Profile | None) -> Price:
        if profile is None:
            return Price()
        key = (self._plan(row), profile)
        if key not in self.estimates:
            try:
                self.estimates[key] = estimate_plan(Path(key[0]), profile, self._returns)
            except UserError as error:
                raise UserError(str(error), ("cost", "plan")) from None
        charge = self.estimates[key].parts.get(row["part"].lower())
        if charge is None:
            return Price()
        return Price(charge.flops, charge.bytes, charge.seconds, charge.bound_by)
