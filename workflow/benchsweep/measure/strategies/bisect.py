"""Measures a history, halves each step's range down to one revision, and confirms it."""

from collections import defaultdict
from collections.abc import Generator, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchsweep.config.sections import Compare
from benchsweep.errors import UserError
from benchsweep.history.blind_spots import NOTABLE
from benchsweep.history.neighbours import FEWEST_ROUNDS, ROUNDS_TO_BISECT, most_rounds
from benchsweep.history.steps import Steps as FoundSteps
from benchsweep.history.steps import find_steps
from benchsweep.measure.preparing.workshops import MOST_WORKSHOPS
from benchsweep.measure.recipe import Point
from benchsweep.measure.strategies.base import (
    Fill,
    Observations,
    Outcome,
    Request,
    SideBySide,
    Steps,
    Task,
)

Requests = Generator[Sequence[Request], None, None]
#: The values of the config's other parameters.
Benchmark = tuple[object, ...]

# A difference that the three revisions do not show at once gets this many tries.
_TRIES = 3
# A working revision inside a step's broken range narrows the answer, so such a gap counts as wider.
_INSIDE_A_STEP = 4


class Suspect(NamedTuple):
    benchmark: Benchmark
    before: int
    after: int
    #: Whether the two have differed side by side, and whether more rounds could say more.
    is_shown: bool
    is_open: bool
    rounds: int
    shared_rounds: int


def steps(task: Task, seen: Observations) -> Steps:
    history = _History(task, seen)
    yield from history.measure(history.survey())
    try:
        yield from history.sharpen()
        while True:
            suspects = history.suspects()
            if requests := history.bisection(suspects) or history.check(suspects):
                yield from requests
            elif more := history.widest_gaps(suspects):
                yield from history.measure(more)
            else:
                return Outcome()
    except UserError:
        # A fault in how logs are read is for the later stages to report, and costs no launch.
        return Outcome()


def roundest(low: int, high: int) -> int:
    """The number strictly between that has the highest power of two as a factor.

    Unlike the middle, it stays the same while new commits move the end of a range.
    """
    shift = (low ^ (high - 1)).bit_length() - 1
    return (high - 1) >> shift << shift


class _History:
    """A revision is a position in the order of the history's parameter."""

    def __init__(self, task: Task, seen: Observations) -> None:
        assert task.sweep.history
        self._task, self._seen = task, seen
        over, points = task.sweep.history.over, task.points
        values = task.order[over]
        positions = {value: position for position, value in enumerate(values)}
        self._others = sorted(points[0].params.keys() - {over})
        self._at: dict[int, dict[Benchmark, Point]] = defaultdict(dict)
        self._place: dict[str, tuple[Benchmark, int]] = {}
        for point in points:
            benchmark = tuple(point.params[name] for name in self._others)
            position = positions[point.params[over]]
            self._at[position][benchmark] = point
            self._place[point.identity] = benchmark, position
        self._budget = min(len(values), task.sweep.history.budget or len(values))
        self._launches = task.sweep.launches.max
        self._most = most_rounds(self._launches)
        self._tried: set[int] = set()
        self._checked: set[Suspect] = set()

    def survey(self) -> list[int]:
        """Everything, or else an even spread that leaves most of the budget for what it shows."""
        last, stride = len(self._at) - 1, 1
        while self._budget <= last and last / stride > max(1, self._budget / 5):
            stride *= 2
        return [*range(0, last, stride), last]

    def measure(self, positions: Sequence[int]) -> Requests:
        compare = self._task.compare
        rivals = compare.chosen if compare else []
        self._tried.update(positions)
        for start in range(0, len(positions), MOST_WORKSHOPS):
            problems = defaultdict(list)
            for position in positions[start : start + MOST_WORKSHOPS]:
                for point in self._at[position].values():
                    key = tuple(point.params[name] for name in self._others if name not in rivals)
                    problems[key].append(point)
            yield [Fill(problem, self._launches) for problem in problems.values()]

    def sharpen(self) -> Requests:
        """A step that the survey misses is never bisected, so a noisy survey gets more rounds."""
        tried, rounds = sorted(self._tried), self._launches
        groups = [
            tried[at:][:MOST_WORKSHOPS] for at in range(0, len(tried) - 1, MOST_WORKSHOPS - 1)
        ]
        while len(tried) < len(self._at) and rounds < self._most:
            found, places = self._analyse()
            is_blurred = (found.blur > NOTABLE) & self._is_compared(found)
            rows = np.flatnonzero(found.tracks.series["track"].isin(found.blur.index[is_blurred]))
            if not (blurred := dict.fromkeys(places[row][0] for row in rows)):
                return
            for group in groups:
                yield [SideBySide(self._points(it, group), rounds) for it in blurred]
            rounds *= 2

    def _analyse(self) -> tuple[FoundSteps, list[tuple[Benchmark, int]]]:
        """With the benchmark and the position of each of the tracks' series."""
        tables = self._seen.tables()
        found = find_steps(tables, self._task.compare, self._launches)
        origins = tables.summary["origin"].take(found.tracks.series["row"].to_numpy())
        return found, [self._place[origin] for origin in origins.to_pylist()]

    def _is_compared(self, found: FoundSteps) -> pd.Series:
        """For each track."""
        metrics = found.tracks.keys["metric"]
        is_asked = metrics == (self._task.compare or Compare()).metric
        return is_asked | ~is_asked.any()

    def suspects(self) -> list[Suspect]:
        """Those of the compared metric first, and then the largest."""
        found, places = self._analyse()
        steps = found.found.assign(
            is_compared=found.tracks.series["track"].map(self._is_compared(found)),
            magnitude=found.found["size"].abs(),
        ).dropna(subset="magnitude")
        suspects = []
        for step in steps.sort_values(["is_compared", "magnitude"], ascending=False).itertuples():
            (_, before), (benchmark, after) = places[step.Index - 1], places[step.Index]
            is_open = step.side_by_side in (None, "undecided") and step.rounds < self._most
            is_shown = step.is_shown and step.side_by_side != "refuted"
            # Under `rename`, neighbours may be points of different benchmarks.
            if benchmark in self._at[before]:
                suspects.append(
                    Suspect(
                        benchmark, before, after, is_shown, is_open, step.rounds, step.shared_rounds
                    )
                )
        return suspects

    def bisection(self, suspects: list[Suspect]) -> Requests | None:
        if len(self._tried) < self._budget:
            for suspect in filter(lambda it: it.is_shown, suspects):
                gaps = list(self._gaps(suspect.before, suspect.after))
                # Between two broken revisions, the others are most likely broken too.
                for low, high in gaps:
                    if low == suspect.before or high == suspect.after:
                        return self._split(suspect, roundest(low, high), suspects)
        return None

    def _split(self, suspect: Suspect, middle: int, suspects: list[Suspect]) -> Requests:
        """The ends run beside the middle, so that a machine's drift cannot pick the half."""
        ends = suspect.before, suspect.after
        sharing = _benchmarks(
            it for it in suspects if it.is_shown and (it.before, it.after) == ends
        )
        # As many as it took to show the step.
        rounds = max(self._launches, ROUNDS_TO_BISECT, min(suspect.shared_rounds, self._most // 2))
        for _ in range(_TRIES):
            yield [SideBySide(self._points(it, (*ends, middle)), rounds) for it in sharing]
            yield from self.measure([middle])
            located = (it for it in self.suspects() if ends[0] <= it.before and it.after <= ends[1])
            if not (sharing := [it for it in sharing if it not in _benchmarks(located)]):
                break

    def check(self, suspects: list[Suspect]) -> Iterator[Sequence[Request]] | None:
        """Each suspect is checked once at each count of rounds, in case its launches fail."""
        waiting = [it for it in suspects if it.is_open and it not in self._checked]
        if not waiting:
            return None
        self._checked.update(waiting)
        wanted: dict[tuple[int, int], dict[Benchmark, int]] = defaultdict(dict)
        for it in waiting:
            wanted[it.before, it.after][it.benchmark] = max(
                it.rounds, self._launches, FEWEST_ROUNDS
            )
        return (
            [
                SideBySide(self._points(benchmark, pair), rounds)
                for benchmark, rounds in each.items()
            ]
            for pair, each in sorted(wanted.items())
        )

    def widest_gaps(self, suspects: list[Suspect]) -> list[int]:
        """What is left of the budget looks for changes that were undone between two revisions."""
        ranges = [(it.before, it.after) for it in suspects if it.is_shown]

        def weight(gap: tuple[int, int]) -> int:
            is_inside = any(before <= gap[0] and gap[1] <= after for before, after in ranges)
            return (gap[1] - gap[0]) * (_INSIDE_A_STEP if is_inside else 1)

        room = min(self._budget - len(self._tried), 1 + len(self._tried) // 16)
        gaps = sorted(self._gaps(0, len(self._at) - 1), key=weight, reverse=True)
        return sorted(roundest(*gap) for gap in gaps[:room])

    def _gaps(self, first: int, last: int) -> Iterator[tuple[int, int]]:
        tried = sorted(position for position in self._tried if first <= position <= last)
        return ((low, high) for low, high in pairwise(tried) if high - low > 1)

    def _points(self, benchmark: Benchmark, positions: Iterable[int]) -> list[Point]:
        return [self._at[it][benchmark] for it in sorted(positions) if benchmark in self._at[it]]


def _benchmarks(suspects: Iterable[Suspect]) -> list[Benchmark]:
    return list(dict.fromkeys(suspect.benchmark for suspect in suspects))
