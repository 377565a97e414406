"""One measuring job: points take turns in shuffled rounds, each launch stored as it ends."""

import contextlib
import random
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from benchsweep.measure.interleaving import Interleaver, group_size
from benchsweep.measure.launching import Launcher, Record, failed_step
from benchsweep.measure.preparing.preparation import Preparer
from benchsweep.measure.preparing.steps import StepFailed
from benchsweep.measure.processes.supervisor import Interrupted, Processes
from benchsweep.measure.progress import Progress
from benchsweep.measure.recipe import Point, readable
from benchsweep.measure.watching.witness import Witness
from benchsweep.store.index import Index, LaunchRef, reference_row
from benchsweep.store.ledger import Ledger, Policy, counts_under, missing, read_sweep
from benchsweep.store.writer import SittingWriter


@dataclass
class OpenSitting:
    """The `Bench` of real processes."""

    writer: SittingWriter
    index: Index
    problems: Sequence[Sequence[Point]]
    policy: Policy
    processes: Processes
    preparer: Preparer
    witness: Witness
    progress: Progress
    scratch: Path
    parallel_builds: int = 1
    versions: dict[str, str] = field(default_factory=dict)
    #: Whether a launch has had its work done by processes that this job cannot account for.
    has_delegated: bool = False
    _stored: Ledger = field(default_factory=dict)
    _declared: set[str] = field(default_factory=set)
    _launches: int = 0
    _rounds: int = 0

    def __post_init__(self) -> None:
        self._interleaver = Interleaver(self.processes)
        self._rechecked = {}
        if self.policy.recheck:
            self._rechecked = {it.identity: rivals for rivals in self.problems for it in rivals}
            identities = [[point.identity for point in problem] for problem in self.problems]
            every = replace(self.policy, launches=sys.maxsize)
            self._stored = read_sweep(self.index, identities, every)

    @property
    def timeout(self) -> float:
        return self.policy.timeout

    def stored(self, point: Point) -> list[LaunchRef]:
        if point.identity not in self._stored:
            self._stored[point.identity] = self.index.launches(point.identity)
        return self._stored[point.identity]

    def counting(self, point: Point) -> list[LaunchRef]:
        return [launch for launch in self.stored(point) if counts_under(launch, self.timeout)]

    def prepare(self, points: Sequence[Point], launches: int) -> None:
        """Builds all that the points need, so that no compiler runs between timed launches."""
        if self.parallel_builds > 1:
            self.preparer.build_ahead([point.recipe for point in points], self.parallel_builds)
        for point in self.preparer.portions(points)[0]:
            with contextlib.suppress(StepFailed):
                self.preparer.prepare(point.recipe)
        self.progress.expect(launches)

    def rounds(self, points: Sequence[Point], ledger: Ledger, wanted: int, timeout: float) -> None:
        lacking = [point for point in points if missing(ledger[point.identity], wanted)]
        for portion in self.preparer.portions(lacking):
            self._take_turns(portion, ledger, wanted, timeout)

    def _take_turns(
        self, lacking: list[Point], ledger: Ledger, wanted: int, timeout: float
    ) -> None:
        def lacks(point: Point) -> int:
            return missing(ledger[point.identity], wanted)

        # Under `recheck`, a sitting counts only if it set out to measure the whole problem.
        self._declare([*self._rechecked.get(lacking[0].identity, ()), *lacking])
        planned, before = sum(map(lacks, lacking)), self._launches
        launchers = {}
        for point in lacking:
            try:
                prepared = self.preparer.prepare(point.recipe)
            except StepFailed as failure:
                record = self.witness.unprepared(failure.steps, failed_step(failure, "unprepared"))
                ledger[point.identity].append(self._store(point, record))
            else:
                launchers[point.identity] = Launcher(
                    point.recipe, prepared, self.processes, self.scratch, timeout
                )
        while lacking := list(filter(lacks, lacking)):
            random.shuffle(lacking)
            for point, record in self._one_pass(lacking, launchers):
                ledger[point.identity].append(self._store(point, record | {"round": self._rounds}))
        self.progress.skip(planned - (self._launches - before))

    def _one_pass(
        self, points: Sequence[Point], launchers: Mapping[str, Launcher]
    ) -> Iterator[tuple[Point, Record]]:
        """A launch of each point. It is one round, or one for each group that is interleaved."""
        if "interleave" not in points[0].recipe:
            self._rounds += 1
            for point in points:
                yield from self._launch([point], launchers)
            return
        waiting = {point.identity: point for point in points}
        while waiting:
            self._rounds += 1
            group = list(waiting.values())[: group_size(len(waiting))]
            for point, record in self._launch(group, launchers):
                yield waiting.pop(point.identity), record

    def _launch(
        self, points: Sequence[Point], launchers: Mapping[str, Launcher]
    ) -> list[tuple[Point, Record]]:
        """One point, or those of an interleaved group that fit in memory."""
        expected = sum(earlier[-1].seconds for earlier in map(self.stored, points) if earlier)
        if self._launches and expected and time.monotonic() + expected > self.processes.deadline:
            raise Interrupted("its time limit is near")
        chosen = {point.identity: launchers[point.identity] for point in points}
        unanswered = {
            point.identity
            for point in points
            if chosen[point.identity].can_answer
            and not any(launch.has_answer for launch in self.stored(point))
        }

        def run() -> dict[str, Record]:
            if "interleave" in points[0].recipe:
                return self._interleaver.launch(chosen, unanswered)
            return {key: it.launch(key in unanswered) for key, it in chosen.items()}

        records = self.witness.launch([(it, chosen[it.identity].groundwork) for it in points], run)
        for point in points:
            self.versions |= chosen[point.identity].versions
        self.has_delegated |= any("launcher" in record for record in records.values())
        return [(point, records[point.identity]) for point in points if point.identity in records]

    def _store(self, point: Point, record: Record) -> LaunchRef:
        self._launches += 1
        record = {"type": "launch", "id": point.identity, "number": self._launches} | record
        launch = LaunchRef(self.writer.id, *reference_row(record, self.writer.append(record)))
        self.stored(point).append(launch)
        self.progress.advance(failed=launch.outcome != "ok")
        return launch

    def _declare(self, points: Sequence[Point]) -> None:
        for point in points:
            if point.identity not in self._declared:
                self._declared.add(point.identity)
                record: dict[str, Any] = {"type": "point", "id": point.identity}
                self.writer.append(
                    record | {"params": point.params, "recipe": readable(point.recipe)}
                )
