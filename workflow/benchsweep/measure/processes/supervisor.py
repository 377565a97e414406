"""Lets one process run at a time, within limits, and leaves nothing of it running."""

import math
import mmap
import os
import select
import signal
import sys
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Self

from benchsweep.measure.processes.running import (
    GRACE_SECONDS,
    KEPT_OF_FLOOD_BYTES,
    MAX_OUTPUT_BYTES,
    Exit,
    Running,
    cpu_seconds,
    drain,
    read_waiting,
    signal_group,
    terminate,
)
from benchsweep.measure.processes.spawning import Forks, Program, Spawner, children_of, make_spawner
from benchsweep.measure.processes.tree_watch import TreeWatch

_STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_ENDED_FROM_OUTSIDE = {
    code for number in (*_STOP_SIGNALS, signal.SIGKILL) for code in (-number, 128 + number)
}
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Interrupted(Exception):
    """The job must stop. The process in flight is gone, and says nothing about its point."""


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
        #: The processes that have been started and have not ended. Each leads a process group.
        self._alive: set[int] = set()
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
        self._forks = Forks()
        self._earlier_children = self._daemons = children_of(os.getpid())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for pid in list(self._alive):
            self._terminate(pid)
        self._spawner.close()
        self._forks.close()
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
        return self.finish(self.start(Program(words, env), timeout), daemons)

    def finish(self, started: Running | Exit, daemons: bool = False) -> Exit:
        if isinstance(started, Exit):
            return started
        result = self._wait(started, None)
        assert result, "only a turn ends without an exit"
        return self._clear_up(started, result, daemons)

    def start(
        self, program: Program, timeout: float, watch: TreeWatch | None = None
    ) -> Running | Exit:
        """Follow this at once with `finish` or `turn`."""
        self.check()
        try:
            pid, started = self._spawner.start(program, self._alive)
        except OSError as error:
            self._await_signal()
            return Exit(127, None, 0, stderr=f"{program.words[0]}: {error.strerror}".encode())
        self._alive.add(pid)
        output = {self._stdout: bytearray(), self._stderr: bytearray()}
        return Running(pid, started, timeout, watch, output=output)

    def turn(self, running: Running, done: int) -> Exit | None:
        """Lets it run until it ends, or writes to the pipe `done`. It is then paused."""
        if running.seconds:
            running.resumed = time.perf_counter_ns()
            signal_group(running.pid, signal.SIGCONT)
        self._poll.register(done, select.POLLIN)
        try:
            result = self._wait(running, done)
        finally:
            self._poll.unregister(done)
        if result:
            return self._clear_up(running, result, daemons=False)
        # Stopped, so that its idle threads do not spin, and all output is the next one's.
        signal_group(running.pid, signal.SIGSTOP)
        drain(running.output)
        return None

    def blame(self, code: int) -> None:
        """Call it before holding an exit status against a point. It may have been the job's."""
        if code in _ENDED_FROM_OUTSIDE:
            self._await_signal()

    def _wait(self, running: Running, done: int | None) -> Exit | None:
        earlier, watch, output = running.seconds, running.watch, running.output
        while True:
            due = min(running.timeout, watch.due if watch else math.inf)
            ready = self._poll.poll(1000 * max(0, min(due - running.seconds, 0.25)))
            has_paused = False
            for file, _ in ready:
                chunk = read_waiting(file)
                has_paused |= file == done
                if file in output:
                    output[file] += chunk
            running.seconds = earlier + (time.perf_counter_ns() - running.resumed) / 1e9
            ended, status, usage = os.wait4(running.pid, os.WNOHANG)
            if ended:
                self._alive.remove(running.pid)
                rss = usage.ru_maxrss * _RSS_UNIT if self._spawner.isolates_memory else None
                code = os.waitstatus_to_exitcode(status)
                faulted = usage.ru_minflt * mmap.PAGESIZE
                return Exit(code, None, running.seconds, rss, cpu_seconds(usage), faulted)
            try:
                self.check()
            except Interrupted:
                self._terminate(running.pid)
                raise
            flooded = max(map(len, output.values())) > MAX_OUTPUT_BYTES
            if flooded or running.seconds >= running.timeout:
                code, cpu = self._terminate(running.pid)
                return Exit(code, "flood" if flooded else "timeout", running.seconds, None, cpu)
            if watch and running.seconds >= watch.due:
                watch.look(running.seconds, lambda: self._roots(running.pid))
            if has_paused:
                return None

    def _roots(self, pid: int) -> Collection[int]:
        """A launch's process and its orphans, unless those could be another launch's."""
        return self._strays(self._daemons) | {pid} if len(self._alive) == 1 else [pid]

    def _clear_up(self, running: Running, result: Exit, daemons: bool) -> Exit:
        if daemons and result.code == 0:
            self._daemons = children_of(os.getpid()) - self._alive
        else:
            signal_group(running.pid, signal.SIGKILL)
            if not self._alive and self._forks.may_have_happened():
                self._end_children(but=self._daemons)
        drain(running.output)
        for file, data in running.output.items():
            if len(data) > MAX_OUTPUT_BYTES:
                result.cutoff = "flood"
                del data[KEPT_OF_FLOOD_BYTES:]
                read_waiting(file)
        if not result.cutoff:
            self.blame(result.code)
        if self._signal is not None:
            self.check()
        result.stdout, result.stderr = map(bytes, running.output.values())
        return result

    def _terminate(self, pid: int) -> tuple[int, float]:
        self._alive.remove(pid)
        return terminate(pid)

    def _strays(self, but: set[int]) -> set[int]:
        return {pid for pid in children_of(os.getpid()) - but if not self._spawner.owns(pid)}

    def _end_children(self, but: set[int]) -> None:
        """Orphans become children of this process, so this reaches those that left the group."""
        while strays := self._strays(but):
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
