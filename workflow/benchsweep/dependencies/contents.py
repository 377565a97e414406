"""Digests of files, remembered so that a large one is read only when it has changed."""

import contextlib
import os
import stat
import time
from pathlib import Path
from typing import Any

from benchsweep.files import digest, file_digest, file_state, read_cache, write_json

#: Stands for the content of a file that is not there.
MISSING = "missing"
#: File times come from a coarse clock, so two writes this close may leave the same state.
CLOCK_TICK_NS = 20_000_000


class Contents:
    """All processes of a run share the cache, so each adds to it and none replaces it."""

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._known: dict[str, list[Any]] = read_cache(cache) or {}
        self._added: dict[str, list[Any]] = {}

    def __call__(self, path: str) -> str:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            files = (entry for entry in os.scandir(path) if entry.is_file())
            return digest({entry.name: self(entry.path) for entry in files})
        return self._content(path, status)

    def of_file(self, path: str) -> str:
        """Never fails, and never waits for a pipe."""
        try:
            status = os.stat(path)
        except OSError:
            return MISSING
        if not stat.S_ISREG(status.st_mode):
            return MISSING
        try:
            return self._content(path, status)
        except OSError:
            # A program may be executable and not readable.
            return digest([status.st_size, status.st_mtime_ns])

    def is_known(self, path: str, status: os.stat_result) -> bool:
        return self._known.get(path, [])[:-1] == file_state(status)

    def last_seen(self, path: str) -> str | None:
        return self._known[path][-1] if path in self._known else None

    def save(self) -> None:
        if self._added:
            every = (read_cache(self._cache) or {}) | self._added
            # A full or read-only disk should not stop a reader.
            with contextlib.suppress(OSError):
                write_json(self._cache, {at: it for at, it in every.items() if os.path.exists(at)})
            self._added = {}

    def _content(self, path: str, status: os.stat_result) -> str:
        if not self.is_known(path, status):
            content = file_digest(path)
            is_settled = abs(time.time_ns() - status.st_ctime_ns) > CLOCK_TICK_NS
            state = file_state(status) if is_settled else []
            self._known[path] = self._added[path] = [*state, content]
        return self._known[path][-1]
