"""What the model says of a plan."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from benchsweep import wording


class Charge(NamedTuple):
    """Seconds by cause, which add up, and the work behind them.

    Arithmetic overlaps with scanning the inputs, so only the longer of the two is counted.
    """

    compute: float = 0.0
    memory: float = 0.0
    io: float = 0.0
    flops: float = 0.0
    bytes: float = 0.0

    @property
    def seconds(self) -> float:
        return self.compute + self.memory + self.io

    @property
    def bound_by(self) -> str | None:
        causes = {"memory": self.memory, "compute": self.compute, "io": self.io}
        return max(causes, key=causes.__getitem__) if self.seconds else None

    def times(self, factor: float) -> "Charge":
        return Charge(*(factor * amount for amount in self))


def total(charges: list[Charge]) -> Charge:
    return Charge(*map(sum, zip(*charges, strict=True)))


class PricedStep(NamedTuple):
    """One instruction. A function's instructions get a step for each place that calls it."""

    line: int
    opcode: str
    #: One visit, with the files that it is the first to use.
    visit: Charge
    #: Passes of the loops around it, halved for each branch around it.
    visits: float
    #: Its part of the program's time. A file is not read again on each visit.
    overall: Charge


@dataclass
class PlanEstimate:
    steps: list[PricedStep]
    peak_bytes: int
    budget_bytes: float
    #: By the lower-case names of SystemDS's statistics: each opcode and function, and `total`.
    parts: dict[str, Charge]
    #: Each thing that the model had to assume, and the places where it did.
    doubts: dict[str, list[str]]

    @property
    def total(self) -> Charge:
        return self.parts["total"]

    @property
    def warnings(self) -> list[str]:
        return warnings_of([self])


def warnings_of(estimates: Iterable[PlanEstimate]) -> list[str]:
    """One sentence for each kind of doubt, however many plans and lines have it."""
    places: dict[str, dict[str, None]] = {}
    for estimate in estimates:
        for doubt, found in estimate.doubts.items():
            places.setdefault(doubt, {}).update(dict.fromkeys(found))
    sentences = []
    for doubt, (first, *others) in places.items():
        more = f" and {wording.count(len(others), 'more line')}" if others else ""
        sentences.append(f"{first}{more}: {doubt}")
    return sentences
