"""One process, while it runs and once it has ended."""

import contextlib
import os
import resource
import signal
import time
from dataclasses import dataclass, field
from typing import Literal

from benchsweep.measure.processes.tree_watch import TreeWatch

MAX_OUTPUT_BYTES = 64 * 2**20
KEPT_OF_FLOOD_BYTES = 2**20
GRACE_SECONDS = 1.0

Cutoff = Literal["timeout", "flood"]


@dataclass(slots=True)
class Exit:
    #: The exit status, or the negated number of the signal that ended it.
    code: int
    cutoff: Cutoff | None
    seconds: float
    max_rss: int | None = None
    cpu_seconds: float | None = None
    #: The bytes of all the pages that it touched for the first time.
    faulted: int = 0
    stdout: bytes = b""
    stderr: bytes = b""


@dataclass(slots=True)
class Running:
    """A process that has been started, and may be paused."""

    pid: int
    #: When it was last let run, in nanoseconds.
    resumed: int
    timeout: float
    watch: TreeWatch | None
    #: How long it has been let run.
    seconds: float = 0.0
    output: dict[int, bytearray] = field(default_factory=dict)


def terminate(pid: int) -> tuple[int, float]:
    """Ends a child's process group. Returns its exit status and its CPU time."""
    # SIGTERM first, so that `srun` or `mpirun` can end their tasks on other nodes.
    signal_group(pid, signal.SIGTERM)
    signal_group(pid, signal.SIGCONT)
    give_up = time.monotonic() + GRACE_SECONDS
    while not (ending := os.wait4(pid, os.WNOHANG))[0]:
        if time.monotonic() > give_up:
            os.kill(pid, signal.SIGKILL)
        time.sleep(0.01)
    signal_group(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(ending[1]), cpu_seconds(ending[2])


def read_waiting(file: int) -> bytes:
    try:
        return os.read(file, 65536)
    except BlockingIOError:
        return b""


def drain(output: dict[int, bytearray]) -> None:
    for file, data in output.items():
        while len(data) <= MAX_OUTPUT_BYTES and (chunk := read_waiting(file)):
            data += chunk


def cpu_seconds(usage: resource.struct_rusage) -> float:
    return round(usage.ru_utime + usage.ru_stime, 6)


def signal_group(pid: int, number: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, number)
