"""Digests of input files, remembered so that a large log is read only when it has changed."""

import os
from pathlib import Path

from benchsweep.files import digest, file_digest, file_state, read_cache, write_json


class Contents:
    def __init__(self, cache: Path) -> None:
        self._cache = cache
        self._before = read_cache(cache) or {}
        self._now: dict[str, list[object]] = {}

    def __call__(self, path: str) -> str:
        if os.path.isdir(path):
            files = (entry for entry in os.scandir(path) if entry.is_file())
            return digest({entry.name: self(entry.path) for entry in files})
        state = file_state(os.stat(path))
        *state_before, content = self._before.get(path, [None])
        if state_before != state:
            content = file_digest(path)
        self._now[path] = [*state, content]
        return content

    def save(self) -> None:
        if self._now != self._before:
            write_json(self._cache, self._now)
