"""Says how far a job has come, and about how long it has left."""

import contextlib
import sys
import time

from benchsweep.wording import count, duration

_FIRST_AFTER_SECONDS = 3.0
_LONGEST_SILENCE_SECONDS = 60.0


class Progress:
    """Whole lines, ever more seldom, since Snakemake and cluster logs share the stream."""

    def __init__(self, sweep: str, open_ended: bool) -> None:
        """In an `open_ended` job, the launches expected so far may be followed by more."""
        self._sweep, self._open_ended = sweep, open_ended
        self._total = self._done = self._failed = 0
        self._started = time.monotonic()
        self._pause = _FIRST_AFTER_SECONDS
        self._next = self._started + self._pause

    def say(self, text: str) -> None:
        # A closed terminal must not cost the measurement.
        with contextlib.suppress(OSError):
            print(f"{self._sweep}: {text}", file=sys.stderr, flush=True)

    def expect(self, launches: int) -> None:
        if not self._total:
            self._started = time.monotonic()
        self._total += launches

    def skip(self, launches: int) -> None:
        """Launches that turned out not to be needed."""
        self._total -= launches

    def advance(self, failed: bool) -> None:
        self._done += 1
        self._failed += failed
        now = time.monotonic()
        if now >= self._next and self._done < self._total:
            self._pause = min(1.5 * self._pause, _LONGEST_SILENCE_SECONDS)
            self._next = now + self._pause
            left = (now - self._started) / self._done * (self._total - self._done)
            bound = "at least" if self._open_ended else "about"
            done = f"{self._done:,}/{self._total:,} launches{self._failures()}"
            self.say(f"{done}, {bound} {duration(left)} left")

    def finish(self) -> None:
        if self._done:
            elapsed = duration(time.monotonic() - self._started)
            self.say(f"{count(self._done, 'launch')} in {elapsed}{self._failures()}")

    def _failures(self) -> str:
        return f", {self._failed:,} failed" if self._failed else ""
