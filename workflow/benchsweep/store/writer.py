"""Appends records. A sitting has a file of its own, so no two processes ever write to one."""

import os
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from benchsweep.errors import UserError
from benchsweep.files import write_atomically
from benchsweep.store import lines
from benchsweep.store.index import LaunchRef

_SYNC_SECONDS = 1.0


class SittingWriter:
    """The file is made with the first record, so a job with nothing to add leaves none."""

    def __init__(self, store: Path, header: dict[str, Any]) -> None:
        now = datetime.now(UTC)
        self.id = f"{now:%Y%m%dT%H%M%S.%f}Z-{os.urandom(3).hex()}"
        self.path = store / f"{self.id}{lines.SUFFIX}"
        self._header = {"type": "sitting", "version": lines.VERSION, "sitting": self.id}
        self._header |= {"started": now.isoformat(timespec="seconds"), **header}
        self._file: int | None = None
        self._size = 0
        self._synced = time.monotonic()

    @property
    def is_empty(self) -> bool:
        return self._file is None

    def append(self, record: dict[str, Any]) -> int:
        """Returns the record's offset. It survives the death of this process from then on."""
        try:
            if self._file is None:
                self._file = self._create()
                self.append(self._header)
            offset, data = self._size, memoryview(lines.encode(record))
            while data:
                written = os.write(self._file, data)
                self._size += written
                data = data[written:]
            # A sync for every record would take longer than a short launch does.
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                os.fsync(self._file)
                self._synced = time.monotonic()
        except OSError as error:
            raise self._failure(error) from None
        return offset

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        if self._file is not None:
            try:
                os.fsync(self._file)
            except OSError as failure:
                raise self._failure(failure) from None
            finally:
                os.close(self._file)

    def _create(self) -> int:
        version = self.path.with_name(lines.VERSION_FILE)
        if not version.exists():
            write_atomically(version, f"{lines.VERSION}\n")
        return os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o666)

    def _failure(self, error: OSError) -> UserError:
        return UserError(
            f"cannot write to {self.path}: {error.strerror}. The launches so far are kept. "
            "Free some space on the disk, or mend its permissions, and run the same command again."
        )


def set_aside(store: Path, entries: Iterable[LaunchRef], reason: str) -> Path:
    """Marks launches as not to be read, and returns the marker. Their records stay."""
    by_sitting: dict[str, list[int]] = {}
    for entry in entries:
        by_sitting.setdefault(entry.sitting, []).append(entry.number)
    with SittingWriter(store, {}) as writer:
        for sitting, numbers in by_sitting.items():
            writer.append(
                {"type": "forget", "reason": reason, "sitting": sitting, "numbers": numbers}
            )
    return writer.path
