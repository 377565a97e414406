"""Answers a strategy's requests: with stored launches while they last, and then by measuring."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from benchsweep.measure.recipe import Point
from benchsweep.measure.strategies.base import Fill, Observations, Outcome, SideBySide, Steps
from benchsweep.store.index import LaunchRef
from benchsweep.store.ledger import Ledger, counts_under, has_stopped, missing


class Bench(Protocol):
    """Where launches come from."""

    @property
    def timeout(self) -> float: ...

    def stored(self, point: Point) -> Sequence[LaunchRef]:
        """Oldest first, with those that ran into a shorter time limit than today's."""

    def prepare(self, points: Sequence[Point], launches: int) -> None:
        """Gets ready for that many launches of these points."""

    def rounds(self, points: Sequence[Point], ledger: Ledger, wanted: int, timeout: float) -> None:
        """Adds to `ledger` until each point has `wanted` launches there, or has stopped."""


@dataclass
class _Supply:
    """A request, and the launches that count towards it."""

    points: Sequence[Point]
    wanted: int
    timeout: float
    ledger: Ledger

    def lacks(self, point: Point) -> int:
        return missing(self.ledger[point.identity], self.wanted)


def follow(steps: Steps, seen: Observations, bench: Bench) -> Outcome:
    while True:
        try:
            requests = next(steps)
        except StopIteration as end:
            return end.value
        supplies = [
            _filled(it, seen, bench) if isinstance(it, Fill) else _shared_rounds(it, seen, bench)
            for it in requests
        ]
        lacking = [(point, n) for it in supplies for point in it.points if (n := it.lacks(point))]
        if lacking:
            bench.prepare([point for point, _ in lacking], sum(n for _, n in lacking))
        for supply in supplies:
            if any(map(supply.lacks, supply.points)):
                bench.rounds(supply.points, supply.ledger, supply.wanted, supply.timeout)
            for point in supply.points:
                launches = [*seen.launches(point), *supply.ledger[point.identity]]
                seen.points[point.identity] = point
                seen.ledger[point.identity] = list(dict.fromkeys(launches))


def _unseen(point: Point, seen: Observations, bench: Bench, timeout: float) -> list[LaunchRef]:
    known = set(seen.launches(point))
    return [it for it in bench.stored(point) if it not in known and counts_under(it, timeout)]


def _filled(request: Fill, seen: Observations, bench: Bench) -> _Supply:
    timeout = min(bench.timeout, request.cutoff or bench.timeout)
    ledger = {}
    for point in request.points:
        known = [it for it in seen.launches(point) if counts_under(it, timeout)]
        room = max(0, request.launches - len(known))
        ledger[point.identity] = known + _unseen(point, seen, bench, timeout)[:room]
    return _Supply(request.points, request.launches, timeout, ledger)


def _shared_rounds(request: SideBySide, seen: Observations, bench: Bench) -> _Supply:
    points = [
        point
        for point in request.points
        if not has_stopped([it for it in seen.launches(point) if counts_under(it, bench.timeout)])
    ]
    offered = {point.identity: _unseen(point, seen, bench, bench.timeout) for point in points}
    # A point that stopped on the way is not missed in the later rounds.
    going_on = [launches for launches in offered.values() if not has_stopped(launches)]
    attendance = Counter((it.sitting, it.round) for launches in going_on for it in launches)
    shared = [key for key, n in attendance.items() if key[1] is not None and n == len(going_on)]
    taken = set(shared[: request.rounds])
    ledger = {
        identity: launches
        if has_stopped(launches)
        else [it for it in launches if (it.sitting, it.round) in taken]
        for identity, launches in offered.items()
    }
    return _Supply(points, request.rounds, bench.timeout, ledger)
