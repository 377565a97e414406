"""Says how far a job has come, and about how long it has left."""

import contextlib
import sys
import time

from benchsweep.wording import count, duration

_FIRST_AFTER_SECONDS = 3.0
_LONGEST_SILENCE_SECONDS = 60.0
_REDRAW_SECONDS = 0.25


class Progress:
    """One line that is redrawn, on a terminal. In a log, whole lines, ever more seldom."""

    def __init__(self, sweep: str, open_ended: bool) -> None:
        """In an `open_ended` job, the launches expected so far may be followed by more."""
        self._sweep, self._open_ended = sweep, open_ended
        self._total = self._done = self._failed = 0
        self._redraws = sys.stderr.isatty()
        self._started = time.monotonic()
        self._pause = _REDRAW_SECONDS if self._redraws else _FIRST_AFTER_SECONDS
        self._next = self._started + self._pause

    def say(self, text: str, stays: bool = True) -> None:
        erase, end = ("\x1b[K", "\n" if stays else "\r") if self._redraws else ("", "\n")
        # A closed terminal must not cost the measurement.
        with contextlib.suppress(OSError):
            print(f"{erase}{self._sweep}: {text}", end=end, file=sys.stderr, flush=True)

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
        if now < self._next or (self._done >= self._total and not self._open_ended):
            return
        if not self._redraws:
            self._pause = min(1.5 * self._pause, _LONGEST_SILENCE_SECONDS)
        self._next = now + self._pause
        elapsed = now - self._started
        if self._open_ended:
            text = f"{self._so_far()}, and going on"
        else:
            left = duration(elapsed / self._done * (self._total - self._done))
            text = f"{self._done:,}/{self._total:,} launches{self._failures()}, about {left} left"
        self.say(text, stays=False)

    def finish(self) -> None:
        if self._done:
            self.say(self._so_far())

    def _so_far(self) -> str:
        elapsed = duration(time.monotonic() - self._started)
        return f"{count(self._done, 'launch')} in {elapsed}{self._failures()}"

    def _failures(self) -> str:
        return f", {self._failed:,} failed" if self._failed else ""
