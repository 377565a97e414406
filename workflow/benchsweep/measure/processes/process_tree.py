"""A look at some processes and their descendants, from Linux's /proc. Elsewhere it sees none.

psutil takes ten times as long, which a launch beside it would notice.
"""

import mmap
import os
import re
from collections.abc import Iterable
from typing import NamedTuple

_FORKED_WITHOUT_EXEC = 0x40


class Process(NamedTuple):
    pid: int
    parent: int
    name: str
    #: Whether it still runs its parent's program, and so may share that one's private memory.
    is_fork: bool
    threads: list[str]
    #: The bytes that its page faults can have copied.
    faulted: int


class Resident(NamedTuple):
    """A process's resident bytes."""

    anonymous: int
    #: Of files and shared memory.
    mapped: int


def descendants(roots: Iterable[int]) -> list[Process]:
    """Each comes after its parent."""
    found, pids = [], list(roots)
    for pid in pids:
        start, _, rest = _read(f"/proc/{pid}/stat").rpartition(b") ")
        fields = rest.split()
        if not fields or fields[0] == b"Z":
            continue
        threads = [str(pid)] if fields[17] == b"1" else _threads(pid)
        for thread in threads:
            pids += map(int, _read(f"/proc/{pid}/task/{thread}/children").split())
        name = start.partition(b"(")[2].decode(errors="replace")
        is_fork = bool(int(fields[6]) & _FORKED_WITHOUT_EXEC)
        faulted = int(fields[7]) * mmap.PAGESIZE
        found.append(Process(pid, int(fields[1]), name, is_fork, threads, faulted))
    return found


def resident(pid: int) -> Resident:
    total, mapped = map(int, _read(f"/proc/{pid}/statm").split()[1:3] or (0, 0))
    return Resident((total - mapped) * mmap.PAGESIZE, mapped * mmap.PAGESIZE)


def proportional_bytes(pid: int) -> int | None:
    """Its share of each resident page. The kernel walks them all, so this is slow."""
    return _kilobytes(f"/proc/{pid}/smaps_rollup", b"Pss")


def peak_bytes(pid: int) -> int:
    return _kilobytes(f"/proc/{pid}/status", b"VmHWM") or 0


def runnable_threads(process: Process) -> int:
    states = (_read(f"/proc/{process.pid}/task/{thread}/stat") for thread in process.threads)
    return sum(state.rpartition(b") ")[2].startswith(b"R") for state in states)


def _kilobytes(path: str, name: bytes) -> int | None:
    found = re.search(rb"^%s:\s*(\d+) kB" % name, _read(path), re.MULTILINE)
    return 1024 * int(found[1]) if found else None


def _threads(pid: int) -> list[str]:
    try:
        return os.listdir(f"/proc/{pid}/task")
    except OSError:
        return []


def _read(path: str) -> bytes:
    """Empty if the process has ended."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read(65536)
    except OSError:
        return b""
