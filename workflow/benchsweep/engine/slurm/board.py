"""One line on all of a run's jobs: launches done, jobs running and waiting, and the time left."""

import contextlib
import sys
import time
from collections import Counter
from collections.abc import Collection

from benchsweep.engine.slurm.squeue import JobState
from benchsweep.wording import count, duration

_QUIET_SECONDS = 60


class Board:
    def __init__(self, planned: int, is_bound: bool) -> None:
        """With `is_bound`, a strategy may need fewer launches than are `planned`."""
        self._planned, self._is_bound = planned, is_bound
        self._first: tuple[float, int] | None = None
        self._jobs, self._done, self._shown = "", 0, time.monotonic()
        self._said: set[str] = set()

    def say(self, text: str) -> None:
        """Once, however often it comes up."""
        if text not in self._said:
            self._said.add(text)
            _print(text)

    def show(self, done: int, states: Collection[JobState]) -> None:
        now = time.monotonic()
        if done and not self._first:
            self._first = now, done
        reasons = Counter(it.reason for it in states if it.name == "PENDING")
        jobs = f"{count(len(states) - reasons.total(), 'job')} running"
        if reasons:
            why = ", ".join(sorted(reasons.keys() - {"None", ""}))
            jobs += f", {reasons.total():,} waiting{f' ({why})' if why else ''}"
        if jobs == self._jobs and (done == self._done or now - self._shown < _QUIET_SECONDS):
            return
        self._jobs, self._done, self._shown = jobs, done, now
        bound, left = "at most " if self._is_bound else "", ""
        if self._first and self._first[1] < done < self._planned:
            pace = (now - self._first[0]) / (done - self._first[1])
            left = f", {bound or 'about '}{duration(pace * (self._planned - done))} left"
        _print(f"{done:,} of {bound}{count(self._planned, 'launch')} done, {jobs}{left}")


def _print(text: str) -> None:
    # A closed terminal must not end the run.
    with contextlib.suppress(OSError):
        print(f"cluster: {text}", file=sys.stderr, flush=True)
