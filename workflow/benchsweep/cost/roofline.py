"""The least time in which a machine can do a kernel's arithmetic and move its data."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from benchsweep import wording
from benchsweep.config.expressions import Expression
from benchsweep.config.sections import Cost
from benchsweep.errors import UserError
from benchsweep.machine_profile import Profile

PRECISIONS = {
    **dict.fromkeys(("single", "float", "float32", "fp32", "f32", "32"), "single"),
    **dict.fromkeys(("double", "float64", "fp64", "f64", "64"), "double"),
}


class Price(NamedTuple):
    """Some work, and what a model makes of it. None is not known."""

    flops: float | None = None
    bytes: float | None = None
    seconds: float | None = None
    bound_by: str | None = None


class Count:
    """A point's operations or bytes, by the expression that `cost` has under `name`."""

    def __init__(self, cost: Cost, name: str) -> None:
        self._expression = Expression(getattr(cost, name) or "null", ("cost", name))
        self.names = sorted(self._expression.names)
        self._seen: dict[tuple[Any, ...], float | None] = {}

    def require(self, known: Iterable[str]) -> None:
        self._expression.require(known)

    def __call__(self, params: Mapping[str, Any]) -> float | None:
        values = tuple(map(params.get, self.names))
        if values not in self._seen:
            self._seen[values] = self._evaluate(params)
        return self._seen[values]

    def _evaluate(self, params: Mapping[str, Any]) -> float | None:
        value = self._expression(params)
        if value is None:
            return None
        if isinstance(value, bool | str | set) or not 0 <= value < 1e300:
            where = wording.point({name: params.get(name) for name in self.names})
            raise UserError(
                f'the expression "{self._expression.text}" gives {value!r} at '
                f"{where or 'every point'}. A count is a finite number, 0 or more",
                self._expression.key,
            )
        return float(value)


def roofline(flops: float | None, moved: float | None, profile: Profile, precision: str) -> Price:
    """Arithmetic and traffic overlap, so the longer of the two is the kernel's time."""
    compute = -math.inf if flops is None else flops / profile.flops_per_second(precision)
    memory = -math.inf if moved is None else moved / profile.bytes_per_second
    if compute == memory == -math.inf:
        return Price()
    return Price(flops, moved, max(compute, memory), "compute" if compute > memory else "memory")
