"""What a strategy is given, what it may ask for, and what it ends with.

A strategy sees only the launches that it has asked for, and stored launches answer its requests
before anything is measured. So if it depends on nothing but its task and what it has seen, a
stored run replays as it ran, a killed one resumes, and a larger budget continues.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from benchsweep.columns import Value
from benchsweep.config.models import SweepConfig
from benchsweep.measure.recipe import Point
from benchsweep.store.index import Index, LaunchRef
from benchsweep.store.ledger import Ledger

if TYPE_CHECKING:
    from benchsweep.config.sections import Compare
    from benchsweep.search.axes import Configuration
    from benchsweep.search.problems import SearchedProblem
    from benchsweep.search.space import Space
    from benchsweep.tables.model import Tables
    from benchsweep.tables.records import Records


@dataclass(frozen=True)
class SearchGround:
    """A search makes its own points, starts from all that is stored, and notes its steps there."""

    problems: Sequence[SearchedProblem]
    point: Callable[[Space, Configuration], Point]
    index: Index
    write: Callable[[dict[str, Any]], object]
    parse: Callable[[Sequence[Point], Ledger], Records]


@dataclass(frozen=True)
class Task:
    sweep: SweepConfig
    problems: Sequence[Sequence[Point]]
    #: The sweep's `compare`, with the baseline spelt as the tables hold it.
    compare: Compare | None = None
    #: The part of the sweep's problems that these are, where resources split it into several jobs.
    share: float = 1.0
    #: False if rivals or a baseline are in another job, so that these alone settle nothing.
    whole: bool = True
    #: The values of each parameter that has an order of its own.
    order: Mapping[str, Sequence[Value]] = field(default_factory=dict)
    searches: SearchGround | None = None

    @property
    def points(self) -> list[Point]:
        return [point for problem in self.problems for point in problem]


@dataclass(frozen=True)
class Fill:
    """The points take turns until `launches` of each have been seen, or it has stopped."""

    points: Sequence[Point]
    launches: int
    #: Seconds after which a launch is not worth finishing. It is then seen as a timeout.
    cutoff: float | None = None


@dataclass(frozen=True)
class SideBySide:
    """Further rounds, not seen before, in each of which all the points take part."""

    points: Sequence[Point]
    rounds: int


Request = Fill | SideBySide


@dataclass
class Outcome:
    #: The points and launches that the sweep's tables read. None stands for all that were seen.
    reads: Ledger | None = None
    #: Sentences for the sweep's warnings, such as what is still open.
    warnings: list[str] = field(default_factory=list)
    #: The strategy's own lists of JSON rows by name, which reach the tables as `info.records`.
    records: dict[str, list[dict[str, Any]]] = field(default_factory=dict)


#: All points of one step are built before any of them is launched.
Steps = Generator[Sequence[Request], None, Outcome]


class Observations:
    """What a strategy has seen so far."""

    def __init__(
        self,
        stored: Callable[[Point], Sequence[LaunchRef]],
        tabulate: Callable[[Sequence[Point], Ledger], Tables],
    ) -> None:
        #: All of a point's launches that count, seen or not. No decision may rest on them.
        self.stored = stored
        self._tabulate = tabulate
        self.points: dict[str, Point] = {}
        self.ledger: Ledger = {}

    def launches(self, point: Point) -> list[LaunchRef]:
        return self.ledger.get(point.identity, [])

    @property
    def seconds(self) -> float:
        """The time that all launches seen have taken."""
        return sum(launch.seconds for launches in self.ledger.values() for launch in launches)

    def tables(self, points: Iterable[Point] | None = None, only: Ledger | None = None) -> Tables:
        """Parsed, normalised and verified: of all points and launches seen, or of some.

        A series' `origin` is its point's identity. Logs that cannot be read raise a `UserError`.
        """
        ledger = self.ledger if only is None else only
        chosen = self.points.values() if points is None else points
        return self._tabulate([point for point in chosen if ledger.get(point.identity)], ledger)
