"""Starts processes so that their time and peak memory are their own.

Linux charges a process with the peak memory of whatever it was forked from, which would make
every small program as large as Python. So a small shell forks each launch ahead of time, and
orphans it. This process adopts it, starts the clock and lets it go on to `exec`.
"""

import ctypes
import fcntl
import os
import shlex
import shutil
import signal
import sys
import time
from collections.abc import Mapping, Sequence
from typing import Protocol

from benchsweep.errors import UserError

_PR_SET_CHILD_SUBREAPER = 36
_IGNORED_BY_PYTHON = (signal.SIGPIPE, signal.SIGXFSZ)

# Descriptors: 3 is the gate that a launch waits at, 4 and 5 are its output. The fork ends its
# own parent, because a shell's `&` would leave it deaf to SIGINT. When the runner dies, even by
# SIGKILL, the shell's input ends, and its last act is to end the launch in flight.
_PRELUDE = b"""
trap '[ -z "$_bs_pid" ] || kill -s KILL -- "-$_bs_pid"' EXIT
_bs_fork() {
    _bs_pid=$( (
        read -r _bs_pid _bs_x _bs_x _bs_parent _bs_x </proc/self/stat
        kill -s KILL "$_bs_parent"
        echo "$_bs_pid"
        exec </dev/null >&4 2>&5 4>&- 5>&-
        read -r _bs_x <&3 && exec 3<&- && exec "$@"
    ); : )
    echo "$_bs_pid"
}
"""


class Spawner(Protocol):
    #: Whether a launch's peak memory leaves out this process's.
    isolates_memory: bool

    def start(self, words: Sequence[str], env: Mapping[str, str]) -> tuple[int, int]:
        """Starts a child in a process group of its own. Returns its id and its start in ns."""

    def owns(self, pid: int) -> bool: ...

    def close(self) -> None: ...


def make_spawner(stdout: int, stderr: int) -> Spawner:
    adopts = sys.platform == "linux" and not ctypes.CDLL(None).prctl(
        _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0
    )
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
        self._files = {0: os.open(os.devnull, os.O_RDONLY), 1: stdout, 2: stderr}

    def start(self, words: Sequence[str], env: Mapping[str, str]) -> tuple[int, int]:
        started = time.perf_counter_ns()
        return _spawn(words, env, self._files), started

    def owns(self, pid: int) -> bool:
        return False

    def close(self) -> None:
        os.close(self._files[0])


class ShellSpawner:
    isolates_memory = True

    def __init__(self, stdout: int, stderr: int) -> None:
        self._output = {4: stdout, 5: stderr}
        self._env: Mapping[str, str] | None = None
        self._shell = 0

    def start(self, words: Sequence[str], env: Mapping[str, str]) -> tuple[int, int]:
        if env != self._env:
            self.close()
            self._open(env)
        self._requests.write(os.fsencode(f"_bs_fork {shlex.join(words)}\n"))
        self._requests.flush()
        reply = os.read(self._replies, 64).strip()
        if not reply:
            raise UserError("cannot start a process. Check the limits on processes and memory.")
        pid = int(reply)
        os.setpgid(pid, pid)
        started = time.perf_counter_ns()
        os.write(self._gate, b"\n")
        return pid, started

    def owns(self, pid: int) -> bool:
        return pid == self._shell

    def close(self) -> None:
        if self._env is not None:
            # Killed, so that it does not end the daemons of the last command.
            os.kill(self._shell, signal.SIGKILL)
            os.waitpid(self._shell, 0)
            os.close(self._replies)
            os.close(self._gate)
            self._requests.close()
            self._env = None

    def _open(self, env: Mapping[str, str]) -> None:
        (their_requests, requests), (gate, self._gate) = os.pipe(), os.pipe()
        self._replies, their_replies = os.pipe()
        theirs = {0: their_requests, 1: their_replies, 3: gate}
        theirs[2] = os.open(os.devnull, os.O_WRONLY)
        # dash is the smaller, but drops such variables as an exported `module` function.
        plain = all(name.isidentifier() and name.isascii() for name in env)
        shell = "/bin/sh" if plain else shutil.which("bash") or "/bin/sh"
        self._shell = _spawn([shell, "-s"], env, theirs | self._output)
        for file in theirs.values():
            os.close(file)
        self._requests = open(requests, "wb")  # noqa: SIM115
        self._requests.write(_PRELUDE)
        self._env = env
