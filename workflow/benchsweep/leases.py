"""Mutual exclusion that survives `kill -9`, and needs neither file locks nor clocks that agree.

Each contender writes a file of its own and then reads the others', so of two that overlap at
least one sees the other and steps back. A holder whose process can be seen lives as long as that
does. Any other lives while its file keeps growing, which a contender must watch for itself.
"""

import contextlib
import os
import random
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchsweep.files import read_cache, write_json

HEARTBEAT_SECONDS = 5
SILENT_SECONDS = 60


@dataclass(frozen=True)
class Rival:
    host: str
    pid: int
    #: False while it has only been silent for too short a time to be taken for dead.
    is_surely_alive: bool


class Lease:
    def __init__(self, folder: Path, keys: Iterable[str]) -> None:
        self.path = folder / f"{os.urandom(8).hex()}.json"
        self.keys = set(keys)
        self._released = threading.Event()
        #: For each file watched: its first state, its last, and since when it has had that.
        self._watched: dict[Path, tuple[object, object, float]] = {}

    def acquire(self, on_conflict: Callable[[Rival], None]) -> None:
        """Returns once no live lease shares a key. `on_conflict` may raise to stop the wait."""
        me: dict[str, Any] = {"host": socket.gethostname(), "pid": os.getpid()}
        me |= {"processes": _process_table(), "ticks": _start_ticks(os.getpid())}
        pause = 0.05
        while True:
            write_json(self.path, me | {"keys": sorted(self.keys)})
            rival = self._rival()
            if rival is None:
                threading.Thread(target=self._beat, daemon=True).start()
                return
            self.path.unlink()
            on_conflict(rival)
            time.sleep(random.uniform(pause, 2 * pause))
            pause = min(1.5 * pause, 2)

    def release(self) -> None:
        self._released.set()
        self.path.unlink(missing_ok=True)

    def _beat(self) -> None:
        while not self._released.wait(HEARTBEAT_SECONDS):
            try:
                with open(os.open(self.path, os.O_WRONLY | os.O_APPEND), "wb") as file:
                    file.write(b" ")
            except FileNotFoundError:
                # This process was suspended for so long that another has taken the lease.
                if not self._released.is_set():
                    os.kill(os.getpid(), signal.SIGTERM)
                return
            except OSError:
                # On a full disk, a new time is a sign of life too.
                with contextlib.suppress(OSError):
                    os.utime(self.path)

    def _rival(self) -> Rival | None:
        rivals = []
        for path in self.path.parent.glob("[!.]*.json"):
            # Opening the file also makes NFS fetch its present size.
            held = read_cache(path) if path != self.path else None
            if held is None:
                continue
            with contextlib.suppress(FileNotFoundError):
                if held.get("processes") and held["processes"] == _process_table():
                    is_alive = is_sure = _start_ticks(held["pid"]) == held["ticks"]
                else:
                    is_alive, is_sure = self._watch(path)
                if not is_alive:
                    path.unlink()
                elif not self.keys.isdisjoint(held["keys"]):
                    rivals.append(Rival(held["host"], held["pid"], is_sure))
        return max(rivals, key=lambda rival: rival.is_surely_alive, default=None)

    def _watch(self, path: Path) -> tuple[bool, bool]:
        """Whether its holder may be alive, and whether it has been seen to be."""
        status, now = path.stat(), time.monotonic()
        state = status.st_size, status.st_mtime_ns
        first, last, since = self._watched.get(path, (state, state, now))
        since = since if state == last else now
        self._watched[path] = first, state, since
        return now - since < SILENT_SECONDS, state != first


def _process_table() -> str | None:
    """Equal for processes that can see each other. A container may share its host's name."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot} {os.readlink('/proc/self/ns/pid')} {os.getuid()}"
    except OSError:
        return None


def _start_ticks(pid: int) -> int | None:
    """Since the boot, so that no step of the clock moves it. None for a process that has ended."""
    try:
        state, *fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return None
    return None if state == b"Z" else int(fields[18])
