"""Runs one process at a time, within limits, and leaves nothing of it running."""

import contextlib
import math
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from benchsweep.measure.spawning import Spawner, children_of, make_spawner

MAX_OUTPUT_BYTES = 64 * 2**20
KEPT_OF_FLOOD_BYTES = 2**20
GRACE_SECONDS = 1.0

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_ENDED_FROM_OUTSIDE = {
    code for number in (*_STOP_SIGNALS, signal.SIGKILL) for code in (-number, 128 + number)
}
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024

Cutoff = Literal["timeout", "flood"]


class Interrupted(Exception):
    """The job must stop. The process in flight is gone, and says nothing about its point."""


@dataclass(slots=True)
class Exit:
    #: The exit status, or the negated number of the signal that ended it.
    code: int
    cutoff: Cutoff | None
    seconds: float
    max_rss: int | None
    stdout: bytes
    stderr: bytes


class Processes:
    """Raises `Interrupted` on a signal, at `deadline`, or when `parent` dies."""

    def __init__(
        self,
        parent: int,
        deadline: float = math.inf,
        spawner: Callable[[int, int], Spawner] = make_spawner,
    ) -> None:
        self._parent = parent
        self.deadline = deadline
        self._signal: int | None = None
        self._pipes = (stdout, stderr, wakeup) = os.pipe(), os.pipe(), os.pipe()
        self._stdout, self._stderr, self._wakeup = stdout[0], stderr[0], wakeup[0]
        self._poll = select.poll()
        for reading, _ in self._pipes:
            os.set_blocking(reading, False)
            self._poll.register(reading, select.POLLIN)
        os.set_blocking(wakeup[1], False)
        self._previous_wakeup = signal.set_wakeup_fd(wakeup[1], warn_on_full_buffer=False)
        self._handlers = {signal.SIGCHLD: signal.signal(signal.SIGCHLD, lambda *_: None)}
        for number in _STOP_SIGNALS:
            # Under nohup, a hang-up must stay ignored.
            if signal.getsignal(number) != signal.SIG_IGN:
                self._handlers[number] = signal.signal(number, self._note_signal)
        self._spawner = spawner(stdout[1], stderr[1])
        self._earlier_children = self._daemons = children_of(os.getpid())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._spawner.close()
        self._end_children(but=self._earlier_children)
        signal.set_wakeup_fd(self._previous_wakeup)
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        for file in (file for pipe in self._pipes for file in pipe):
            os.close(file)

    def check(self) -> None:
        if self._signal is not None:
            raise Interrupted(f"it was sent {signal.Signals(self._signal).name}")
        if os.getppid() != self._parent:
            raise Interrupted("Snakemake has ended")
        if time.monotonic() > self.deadline:
            raise Interrupted("its time limit is near")

    def run(
        self, words: Sequence[str], env: Mapping[str, str], timeout: float, daemons: bool = False
    ) -> Exit:
        """With `daemons`, what a successful process leaves running lives until the job ends."""
        self.check()
        output = {self._stdout: bytearray(), self._stderr: bytearray()}
        try:
            pid, started = self._spawner.start(words, env)
        except OSError as error:
            self._await_signal()
            return Exit(127, None, 0, None, b"", f"{words[0]}: {error.strerror}".encode())
        try:
            result = self._wait(pid, started, timeout, output)
        except Interrupted:
            self._terminate(pid)
            raise
        if daemons and result.code == 0:
            self._daemons = children_of(os.getpid())
        else:
            _signal_group(pid, signal.SIGKILL)
            self._end_children(but=self._daemons)
        for file, data in output.items():
            while len(data) <= MAX_OUTPUT_BYTES and (chunk := _read(file)):
                data += chunk
            if len(data) > MAX_OUTPUT_BYTES:
                result.cutoff = "flood"
                del data[KEPT_OF_FLOOD_BYTES:]
                _read(file)
        if result.code in _ENDED_FROM_OUTSIDE and not result.cutoff:
            self._await_signal()
        if self._signal is not None:
            self.check()
        result.stdout, result.stderr = map(bytes, output.values())
        return result

    def _wait(self, pid: int, started: int, timeout: float, output: dict[int, bytearray]) -> Exit:
        cutoff: Cutoff | None = None
        elapsed = 0.0
        while True:
            for file, _ in self._poll.poll(1000 * min(timeout - elapsed, 0.25)):
                chunk = _read(file)
                if file != self._wakeup:
                    output[file] += chunk
            elapsed = (time.perf_counter_ns() - started) / 1e9
            ended, status, usage = os.wait4(pid, os.WNOHANG)
            if ended:
                rss = usage.ru_maxrss * _RSS_UNIT if self._spawner.isolates_memory else None
                return Exit(os.waitstatus_to_exitcode(status), None, elapsed, rss, b"", b"")
            self.check()
            if elapsed >= timeout:
                cutoff = "timeout"
            elif max(map(len, output.values())) > MAX_OUTPUT_BYTES:
                cutoff = "flood"
            if cutoff:
                return Exit(self._terminate(pid), cutoff, elapsed, None, b"", b"")

    def _terminate(self, pid: int) -> int:
        # SIGTERM first, so that `srun` or `mpirun` can end their tasks on other nodes.
        _signal_group(pid, signal.SIGTERM)
        give_up = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < give_up:
            ended, status = os.waitpid(pid, os.WNOHANG)
            if ended:
                _signal_group(pid, signal.SIGKILL)
                return os.waitstatus_to_exitcode(status)
            time.sleep(0.01)
        _signal_group(pid, signal.SIGKILL)
        os.kill(pid, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])

    def _end_children(self, but: set[int]) -> None:
        """Orphans become children of this process, so this reaches those that left the group."""
        while strays := [
            pid for pid in children_of(os.getpid()) - but if not self._spawner.owns(pid)
        ]:
            for pid in strays:
                try:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
                except PermissionError:
                    but.add(pid)

    def _await_signal(self) -> None:
        """A scheduler signals a job's processes one by one, and a launch may get its turn first."""
        give_up = time.monotonic() + GRACE_SECONDS
        while time.monotonic() < give_up:
            self.check()
            time.sleep(0.02)

    def _note_signal(self, number: int, _frame: object) -> None:
        self._signal = number


def _read(file: int) -> bytes:
    try:
        return os.read(file, 65536)
    except BlockingIOError:
        return b""


def _signal_group(pid: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, number)
