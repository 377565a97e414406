"""Digests, and writes that a reader sees whole or not at all."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":"), check_circular=False).encode


def digest(value: Any) -> str:
    """96 bits that depend on the JSON `value` alone, whatever the order of its keys."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()[:24]


def file_digest(path: Path | str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]


def file_state(status: os.stat_result) -> list[int]:
    """While this stays the same, so does the file. No copy or `touch -r` can fake its ctime."""
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


class Written:
    """Tells which of a folder's files are written after it is made."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._before = self._states()

    def files(self) -> list[Path]:
        return [path for path, state in self._states().items() if self._before.get(path) != state]

    def _states(self) -> dict[Path, list[int]]:
        paths = sorted(self._folder.glob("[!.]*"))
        return {path: file_state(path.stat()) for path in paths if path.is_file()}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def write_json(path: Path, value: Any) -> None:
    write_atomically(path, json.dumps(value, separators=(",", ":"), check_circular=False))


def text_or_nothing(path: str, most: int = -1) -> str:
    """Of a user's source, which may be gone or a pipe."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, errors="replace") as file:
            return file.read(most)
    except OSError:
        return ""


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def read_cache(path: Path) -> Any:
    """The JSON in a file that can be made again; None where it is missing or damaged."""
    try:
        return read_json(path)
    except (OSError, ValueError):
        return None
