"""Starts processes so that their time and peak memory are their own.

Linux charges a process with the peak memory of whatever it was forked from, which would make
every small program as large as Python. So a small shell forks blanks ahead of time, and is
killed. This process adopts them, and at each launch lets one go on to `exec` the command.
"""

import contextlib
import ctypes
import fcntl
import os
import shlex
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

import psutil

from benchsweep.errors import UserError

_PR_SET_CHILD_SUBREAPER = 36
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)

_MAX_BLANKS = 64

# A blank says on 6 that it is ready, waits at the gate 3, and runs what the file 7 holds, with 4
# and 5 as its output. Blanks are a pipeline's stages, since `&` would make them deaf to SIGINT.
_BLANK = """_blank() {
    echo >&6
    exec </dev/null >&4 2>&5 4>&- 5>&- 6>&-
    read -r _blank <&3 && . /proc/self/fd/7
}
"""
# Its input ends when this process dies, even by SIGKILL. It then ends the process groups that the
# file's first line names: the launches in flight, and the blanks.
_GUARD = "read -r x; read -r x groups </proc/self/fd/7; kill -s KILL -- $groups 2>/dev/null"


class Program(NamedTuple):
    words: Sequence[str]
    env: Mapping[str, str]
    #: What it is held to; empty if it is not.
    cores: Sequence[int] = ()
    discards_stdout: bool = False


class Spawner(Protocol):
    #: Whether a launch's peak memory leaves out this process's.
    isolates_memory: bool

    def start(self, program: Program, beside: Collection[int]) -> tuple[int, int]:
        """Starts a child in a process group of its own. Returns its id and its start in ns.

        `beside` are the children that are still alive.
        """

    def owns(self, pid: int) -> bool: ...

    def close(self) -> None: ...


def make_spawner(stdout: int, stderr: int) -> Spawner:
    adopts = sys.platform == "linux" and os.path.exists("/proc/self/fd")
    adopts = adopts and ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    return ShellSpawner(stdout, stderr) if adopts else DirectSpawner(stdout, stderr)


def _spawn(words: Sequence[str], env: Mapping[str, str], files: Mapping[int, int]) -> int:
    # Moved out of the way first, so that no descriptor is overwritten before it is copied.
    moved = {to: fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, 10) for to, file in files.items()}
    try:
        return os.posix_spawn(
            shutil.which(words[0], path=env.get("PATH")) or words[0],
            list(words),
            env,
            file_actions=[(os.POSIX_SPAWN_DUP2, file, to) for to, file in moved.items()],
            setpgroup=0,
            setsigdef=_IGNORED_BY_PYTHON,
        )
    finally:
        for file in moved.values():
            os.close(file)


class DirectSpawner:
    """For systems on which a process cannot adopt orphans."""

    isolates_memory = sys.platform != "linux"

    def __init__(self, stdout: int, stderr: int) -> None:
        self._files = {0: os.open(os.devnull, os.O_RDWR), 1: stdout, 2: stderr}

    def start(self, program: Program, beside: Collection[int]) -> tuple[int, int]:
        files = self._files | ({1: self._files[0]} if program.discards_stdout else {})
        started = time.perf_counter_ns()
        pid = _spawn(program.words, program.env, files)
        if program.cores:
            os.sched_setaffinity(pid, program.cores)
        return pid, started

    def owns(self, pid: int) -> bool:
        return False

    def close(self) -> None:
        os.close(self._files[0])


class ShellSpawner:
    isolates_memory = True

    def __init__(self, stdout: int, stderr: int) -> None:
        self._output = {4: stdout, 5: stderr}
        self._script, path = tempfile.mkstemp()
        os.unlink(path)
        lifeline, self._lifeline = os.pipe()
        self._guard = _spawn(["/bin/sh", "-c", _GUARD], {}, {0: lifeline, 7: self._script})
        os.close(lifeline)
        self._env: Mapping[str, str] = {}
        #: Stopped, so that only the chosen one passes the gate. They share a process group.
        self._blanks: set[int] = set()
        self._group = self._gate = self._forked = 0

    def start(self, program: Program, beside: Collection[int]) -> tuple[int, int]:
        words, env, cores, discards_stdout = program
        if env != self._env or not self._blanks or self._disturbed():
            # Few at first, since they are of no use once the environment changes.
            self._fork(env, min(2 * self._forked, _MAX_BLANKS) if env == self._env else 2)
        pid = self._blanks.pop()
        # What is left of a longer script behind this one is never reached.
        groups = " ".join(f"-{group}" for group in (pid, self._group, *beside))
        command = shlex.join(words) + " >/dev/null" * discards_stdout
        script = f"# {groups}\nexec 3<&- 7<&-; exec {command}\n"
        os.pwrite(self._script, os.fsencode(script), 0)
        os.setpgid(pid, pid)
        if cores:
            os.sched_setaffinity(pid, cores)
        os.write(self._gate, b"\n")
        started = time.perf_counter_ns()
        os.kill(pid, signal.SIGCONT)
        return pid, started

    def owns(self, pid: int) -> bool:
        return pid in self._blanks or pid == self._guard

    def close(self) -> None:
        self._discard_blanks()
        _end(self._guard)
        os.close(self._lifeline)
        os.close(self._script)

    def _disturbed(self) -> bool:
        """Whether someone else has woken or killed a blank, as a scheduler's resume does."""
        return bool(
            os.waitid(os.P_PGID, self._group, os.WCONTINUED | os.WEXITED | os.WNOHANG | os.WNOWAIT)
        )

    def _fork(self, env: Mapping[str, str], count: int) -> None:
        self._discard_blanks()
        (gate, self._gate), (ready, their_ready) = os.pipe(), os.pipe()
        # dash is the smaller, but drops such variables as an exported `module` function.
        plain = all(name.isidentifier() and name.isascii() for name in env)
        shell = "/bin/sh" if plain else shutil.which("bash") or "/bin/sh"
        script = _BLANK + " | ".join(["_blank"] * count)
        files = {3: gate, 6: their_ready, 7: self._script, **self._output}
        self._group = _spawn([shell, "-c", script], env, files)
        os.close(gate)
        os.close(their_ready)
        with open(ready, "rb") as signs:
            forked = len(signs.read(count))
        self._blanks = children_of(self._group)
        _end(self._group)
        if forked < count:
            raise UserError("cannot start a process. Check the limits on processes and memory.")
        self._env, self._forked = env, count
        for pid in self._blanks:
            os.kill(pid, signal.SIGSTOP)
        for pid in self._blanks:
            os.waitid(os.P_PID, pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)

    def _discard_blanks(self) -> None:
        while self._blanks:
            _end(self._blanks.pop())
        if self._gate:
            os.close(self._gate)
            self._gate = 0


def _end(pid: int) -> None:
    os.kill(pid, signal.SIGKILL)
    os.waitpid(pid, 0)


class Forks:
    """Most short launches start no process, which is far quicker to see than to list children."""

    def __init__(self) -> None:
        self._file: int | None = None
        self._newest_pid = b""
        with contextlib.suppress(OSError):
            self._file = os.open("/proc/sys/kernel/ns_last_pid", os.O_RDONLY)

    def may_have_happened(self) -> bool:
        """Since the last call."""
        if self._file is None:
            return True
        earlier, self._newest_pid = self._newest_pid, os.pread(self._file, 32, 0)
        return self._newest_pid != earlier

    def close(self) -> None:
        if self._file is not None:
            os.close(self._file)


def children_of(pid: int) -> set[int]:
    # psutil reads every process of the host, which takes longer than a short launch.
    try:
        with open(f"/proc/{pid}/task/{pid}/children", "rb", buffering=0) as file:
            return set(map(int, file.read().split()))
    except FileNotFoundError:
        return {child.pid for child in psutil.Process(pid).children()}
