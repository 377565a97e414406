"""Mutual exclusion that survives `kill -9` and needs no file locks, which NFS and Lustre may lack.

Each contender writes a file of its own and then reads the others', so of two that overlap at
least one sees the other and steps back. A holder on this host lives as long as its process; one
on another host, as long as it keeps touching its file.
"""

import contextlib
import os
import random
import socket
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchsweep.files import read_cache, write_json

HEARTBEAT_SECONDS = 5
SILENT_SECONDS = 60


@dataclass(frozen=True)
class Rival:
    host: str
    pid: int
    #: When it last touched its file. None on this host, where it is known to be alive.
    heartbeat: float | None


class Lease:
    def __init__(self, folder: Path, keys: Iterable[str]) -> None:
        self.path = folder / f"{os.urandom(8).hex()}.json"
        self.keys = set(keys)
        self._released = threading.Event()

    def acquire(self, on_conflict: Callable[[Rival], None]) -> None:
        """Returns once no live lease shares a key. `on_conflict` may raise to stop the wait."""
        me = {"host": socket.gethostname(), "pid": os.getpid()}
        me |= {"started": psutil.Process().create_time(), "keys": sorted(self.keys)}
        pause = 0.05
        while True:
            write_json(self.path, me)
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
            with contextlib.suppress(OSError):
                os.utime(self.path)

    def _rival(self) -> Rival | None:
        # The file server's clock, since those of two hosts may differ.
        now = self.path.stat().st_mtime
        for path in self.path.parent.glob("*.json"):
            # Opening the file also makes NFS fetch its present time.
            held = read_cache(path) if path != self.path else None
            if held is None:
                continue
            with contextlib.suppress(FileNotFoundError):
                heartbeat = None if held["host"] == socket.gethostname() else path.stat().st_mtime
                if heartbeat is None:
                    alive = _is_running(held["pid"], held["started"])
                else:
                    alive = now - heartbeat < SILENT_SECONDS
                if not alive:
                    path.unlink()
                elif not self.keys.isdisjoint(held["keys"]):
                    return Rival(held["host"], held["pid"], heartbeat)
        return None


def _is_running(pid: int, started: float) -> bool:
    try:
        process = psutil.Process(pid)
        return abs(process.create_time() - started) < 2 and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
