"""One line on all of a run's jobs: launches done, jobs running and waiting, and the time left."""

import contextlib
import sys
import time
from collections.abc import Collection

from benchsweep.engine.slurm.squeue import JobState
from benchsweep.wording import count, duration

_QUIET_SECONDS = 60


class Board:
    def __init__(self) -> None:
        self._first: tuple[float, int] | None = None
        self._jobs, self._done, self._shown = "", 0, time.monotonic()
        self._said: set[str] = set()

    def say(self, text: str) -> None:
        """Once, however often it comes up."""
        if text not in self._said:
            self._said.add(text)
            _print(text)

    def show(self, done: int, to_do: int, is_bound: bool, states: Collection[JobState]) -> None:
        """With `is_bound`, a strategy may need fewer launches than are still `to_do`."""
        now = time.monotonic()
        if done and not self._first:
            self._first = now, done
        waiting = [it.reason if it.name == "PENDING" else it.name for it in states if it.is_waiting]
        jobs = f"{count(len(states) - len(waiting), 'job')} running"
        if waiting:
            why = ", ".join(sorted(set(waiting) - {"None", ""}))
            jobs += f", {len(waiting):,} waiting{f' ({why})' if why else ''}"
        if jobs == self._jobs and (done == self._done or now - self._shown < _QUIET_SECONDS):
            return
        self._jobs, self._done, self._shown = jobs, done, now
        bound, left = "at most " if is_bound else "", ""
        if states and to_do and self._first and self._first[1] < done:
            pace = (now - self._first[0]) / (done - self._first[1])
            left = f", {bound or 'about '}{duration(pace * to_do)} left"
        _print(f"{done:,} of {bound}{count(done + to_do, 'launch')} done, {jobs}{left}")


def _print(text: str) -> None:
    # A closed terminal must not end the run.
    with contextlib.suppress(OSError):
        print(f"cluster: {text}", file=sys.stderr, flush=True)
