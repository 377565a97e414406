"""One measuring job: each problem's points in shuffled rounds, every launch stored as it ends."""

import contextlib
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchsweep.decide.race import looks
from benchsweep.measure.launching import Launcher, Record, failed_step
from benchsweep.measure.preparation import Preparer, StepFailed
from benchsweep.measure.processes import Interrupted, Processes
from benchsweep.measure.progress import Progress
from benchsweep.measure.recipe import Point, readable
from benchsweep.measure.sources import SourceWatch
from benchsweep.store.index import LaunchRef
from benchsweep.store.ledger import Ledger, Policy, missing
from benchsweep.store.writer import SittingWriter

#: From a problem's points and their launches up to a look, the identities that need more.
Referee = Callable[[Sequence[Point], Ledger], set[str]]


@dataclass
class Sitting:
    writer: SittingWriter
    ledger: Ledger
    policy: Policy
    processes: Processes
    preparer: Preparer
    sources: SourceWatch
    progress: Progress
    scratch: Path
    versions: dict[str, str] = field(default_factory=dict)
    _declared: set[str] = field(default_factory=set)
    _launches: int = 0

    def prepare(self, points: Sequence[Point]) -> None:
        """Builds all that the points need, so that no compiler runs between timed launches."""
        for point in points:
            if self._lacks(point, self.policy.launches):
                self.sources.check(point.recipe)
                with contextlib.suppress(StepFailed):
                    self.preparer.prepare(point.recipe)
        self.progress.start_clock()

    def measure(self, problem: Sequence[Point]) -> None:
        self._rounds(problem, problem, self.policy.launches)
        self._skip_rest(problem)

    def race(self, problem: Sequence[Point], bounds: tuple[int, int], referee: Referee) -> None:
        """Each look sees only the launches up to it, so a stored race replays as it ran."""
        running = list(problem)
        seen: Ledger = {}
        for look in looks(*bounds):
            self._rounds(problem, running, look)
            seen |= {point.identity: self.ledger[point.identity][:look] for point in running}
            if look < bounds[1]:
                survivors = referee(problem, seen)
                # A point that had stopped runs again if the one that beat it has since failed.
                running = [point for point in problem if point.identity in survivors]
            if not running:
                break
        self._skip_rest(problem)

    def _rounds(self, problem: Sequence[Point], points: Sequence[Point], wanted: int) -> None:
        lacking = [point for point in points if self._lacks(point, wanted)]
        if not lacking:
            return
        # Under `recheck`, a sitting counts only if it set out to measure the whole problem.
        self._declare(problem if self.policy.recheck else lacking)
        launchers = {}
        for point in lacking:
            try:
                prepared = self.preparer.prepare(point.recipe)
            except StepFailed as failure:
                self._store(point, failed_step(failure, "unprepared"))
            else:
                launchers[point.identity] = Launcher(
                    point.recipe, prepared, self.processes, self.scratch, self.policy.timeout
                )
        while lacking := [point for point in lacking if self._lacks(point, wanted)]:
            random.shuffle(lacking)
            for point in lacking:
                self._launch(point, launchers[point.identity])

    def _launch(self, point: Point, launcher: Launcher) -> None:
        entries = self.ledger[point.identity]
        if (
            self._launches
            and entries
            and time.monotonic() + entries[-1].seconds > self.processes.deadline
        ):
            raise Interrupted("its time limit is near")
        self.sources.check(point.recipe)
        record = launcher.launch(keep_answer=not any(entry.has_answer for entry in entries))
        self.sources.check(point.recipe)
        self.versions |= launcher.versions
        self._store(point, record)

    def _store(self, point: Point, record: Record) -> None:
        self._launches += 1
        number, outcome = self._launches, record["outcome"]
        offset = self.writer.append(
            {"type": "launch", "id": point.identity, "number": number} | record
        )
        entry = LaunchRef(
            self.writer.id, number, offset, outcome, record.get("seconds", 0), "answer" in record
        )
        self.ledger[point.identity].append(entry)
        self.progress.advance(failed=outcome != "ok")

    def _declare(self, points: Sequence[Point]) -> None:
        for point in points:
            if point.identity not in self._declared:
                self._declared.add(point.identity)
                record: dict[str, Any] = {"type": "point", "id": point.identity}
                self.writer.append(
                    record | {"params": point.params, "recipe": readable(point.recipe)}
                )

    def _lacks(self, point: Point, wanted: int) -> int:
        return missing(self.ledger[point.identity], wanted)

    def _skip_rest(self, problem: Sequence[Point]) -> None:
        ledgers = (self.ledger[point.identity] for point in problem)
        self.progress.skip(sum(self.policy.launches - len(entries) for entries in ledgers))
