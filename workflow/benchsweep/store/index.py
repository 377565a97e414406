"""Which launches the store holds. A cache spares reading the files that have not changed."""

import contextlib
import os
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from benchsweep.files import file_state, read_cache, write_json
from benchsweep.store import lines
from benchsweep.wording import count

# Raise it when `_scan` changes what it returns.
_CACHE_LAYOUT = 2


class LaunchRef(NamedTuple):
    """A launch without its output."""

    sitting: str
    number: int
    offset: int
    #: `ok`, `failed`, `timeout`, or `unprepared` after a failed set-up or build.
    outcome: str
    #: How long it took; for a timeout, the limit that it hit.
    seconds: float
    has_answer: bool
    #: The points that took turns share it, within a sitting. None where it was not recorded.
    round: int | None = None


def reference_row(record: dict[str, Any], offset: int) -> list[Any]:
    """The fields of a launch's `LaunchRef` that follow `sitting`."""
    seconds = record.get("limit") or round(record.get("seconds") or 0, 6)
    facts = [record["outcome"], seconds, "answer" in record, record.get("round")]
    return [record["number"], offset, *facts]


def store_files(store: Path) -> dict[str, list[int]]:
    """Each sitting, oldest first, with what tells whether its file has changed."""
    lines.check_version(store)
    files = {}
    for path in sorted(store.glob(f"[!.]*{lines.SUFFIX}")):
        # Opened, because NFS may otherwise answer with a size that is a minute old.
        with open(path, "rb", buffering=0) as file:
            status = os.fstat(file.fileno())
        files[path.stem] = [*file_state(status), _CACHE_LAYOUT]
    return files


class Index:
    def __init__(self, store: Path, cache: Path) -> None:
        self.store = store
        files = store_files(store)
        self.sittings = list(files)
        cached = read_cache(cache) or {}
        self._scans = {
            sitting: cached[sitting]
            if cached.get(sitting, {}).get("state") == state
            else {"state": state, **_scan(self.path(sitting))}
            for sitting, state in files.items()
        }
        if any(scan is not cached.get(sitting) for sitting, scan in self._scans.items()):
            # A full or read-only disk should not stop a reader.
            with contextlib.suppress(OSError):
                write_json(cache, self._scans)
        self._forgotten: dict[str, set[int]] = defaultdict(set)
        self._sittings_of: dict[str, list[str]] = defaultdict(list)
        for sitting, scan in self._scans.items():
            # A copy under another name, as file-sync tools leave, holds no further launches.
            if (
                original := scan["header"].get("sitting", sitting)
            ) != sitting and original in files:
                continue
            for other, numbers in scan["forget"]:
                self._forgotten[other].update(numbers)
            for identity in scan["launches"]:
                self._sittings_of[identity].append(sitting)

    def path(self, sitting: str) -> Path:
        return self.store / f"{sitting}{lines.SUFFIX}"

    def launches(self, identity: str) -> list[LaunchRef]:
        """Oldest first, without those that were set aside."""
        return [
            LaunchRef(sitting, *row)
            for sitting in self._sittings_of.get(identity, ())
            for row in self._scans[sitting]["launches"][identity]
            if row[0] not in self._forgotten.get(sitting, ())
        ]

    def sittings_of(self, identity: str) -> list[str]:
        """The sittings that set out to measure a point, even if they were cut short."""
        return self._sittings_of.get(identity, [])

    def header(self, sitting: str) -> dict[str, Any]:
        return self._scans[sitting]["header"]

    def damage(self, identities: set[str]) -> list[str]:
        """A warning for each damaged file that holds any of these points, or none at all."""
        return [
            f"{self.path(sitting)}:{scan['damaged'][0]}: skipped "
            f"{count(len(scan['damaged']), 'damaged record')}. The rest of the file is read, and "
            "launches that were lost are measured again."
            for sitting, scan in self._scans.items()
            if scan["damaged"]
            and not (scan["launches"] and identities.isdisjoint(scan["launches"]))
        ]


def _scan(path: Path) -> dict[str, Any]:
    header: dict[str, Any] = {}
    launches: dict[str, list[list[Any]]] = defaultdict(list)
    forget, damaged = [], []
    offset = 0
    with open(path, "rb") as file:
        for line_number, line in enumerate(file, 1):
            record = lines.decode(line)
            if record is None:
                # A last line without its end is a write that was cut short, or is going on.
                if line.endswith(b"\n") and line.strip():
                    damaged.append(line_number)
            elif record["type"] == "launch":
                launches[record["id"]].append(reference_row(record, offset))
            elif record["type"] == "point":
                launches.setdefault(record["id"], [])
            elif record["type"] == "forget":
                forget.append([record["sitting"], record["numbers"]])
            elif record["type"] in ("sitting", "end"):
                lines.refuse_newer(record.get("version", 0), path)
                header |= record
            offset += len(line)
    return {"header": header, "launches": launches, "forget": forget, "damaged": damaged}
