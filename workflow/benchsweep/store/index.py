"""Which of the store's launches count now. A cache spares reading unchanged files."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from benchsweep.dependencies.present import Present, contents_in, outlook_in
from benchsweep.dependencies.records import (
    DAMAGED,
    RECORD_TYPES,
    Dependencies,
    Notes,
    no_notes,
    take_note,
)
from benchsweep.files import file_state, read_cache, write_json
from benchsweep.store import lines
from benchsweep.wording import count

# Raise it when `_scan` changes what it returns.
_CACHE_LAYOUT = 3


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
    #: The keys of its sitting's `dependencies` records, with spaces between.
    dependencies: str = ""


def reference_row(record: dict[str, Any], offset: int) -> list[Any]:
    """The fields of a launch's `LaunchRef` that follow `sitting`."""
    seconds = record.get("limit") or round(record.get("seconds") or 0, 6)
    facts = [record["outcome"], seconds, "answer" in record, record.get("round")]
    return [record["number"], offset, *facts, " ".join(record.get("dependencies", ()))]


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
        self._work = cache.parent
        self._changes: dict[tuple[str, str], list[str]] = {}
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
        """Oldest first: those that were not set aside, and whose dependencies are unchanged."""
        launches = self.unforgotten(identity)
        # One without a record stands or falls with the point's first that has one.
        first = next((it for it in launches if it.dependencies), None) if self.notes else None
        if first is None:
            return [it for it in launches if not it.dependencies]
        return [it for it in launches if not self.changes(it if it.dependencies else first)]

    def unforgotten(self, identity: str) -> list[LaunchRef]:
        return [
            LaunchRef(sitting, *row)
            for sitting in self._sittings_of.get(identity, ())
            for row in self._scans[sitting]["launches"][identity]
            if row[0] not in self._forgotten.get(sitting, ())
        ]

    @cached_property
    def notes(self) -> dict[str, Notes]:
        """Of the sittings that observed something."""
        return {name: scan["notes"] for name, scan in self._scans.items() if "notes" in scan}

    @cached_property
    def present(self) -> Present:
        return Present(contents_in(self._work), outlook_in(self._work), self.notes.values())

    def changes(self, launch: LaunchRef) -> list[str]:
        """The keys of its dependencies that are no longer as it found them."""
        return self._changes_of(launch.sitting, launch.dependencies)

    def _changes_of(self, sitting: str, keys: str) -> list[str]:
        if (known := self._changes.get((sitting, keys))) is None:
            notes = self.notes.get(sitting) or no_notes()
            if " " in keys:
                known = [it for key in keys.split() for it in self._changes_of(sitting, key)]
            elif keys in notes["sets"]:
                known = self.present.changes(notes["sets"][keys], notes)
            else:
                known = [DAMAGED] if keys else []
            self._changes[sitting, keys] = known
        return known

    def last_changes(self, identity: str) -> list[str]:
        """What has changed since the last sitting that launched a point."""
        launches = self.unforgotten(identity)
        last = (it for it in launches if it.sitting == launches[-1].sitting)
        return sorted({key for launch in last for key in self.changes(launch)})

    def dependencies_of(self, launches: Iterable[LaunchRef]) -> Dependencies:
        keys = {(it.sitting, key) for it in launches for key in it.dependencies.split()}
        found: Dependencies = {}
        for sitting, key in sorted(keys):
            found |= self.notes[sitting]["sets"][key]
        return found

    def of_first_success(self, launches: Iterable[LaunchRef]) -> Dependencies:
        return self.dependencies_of([it for it in launches if it.outcome == "ok"][:1])

    def source_contents(self, sealed: str | None) -> dict[str, str] | None:
        """The files behind a recipe's `sources`. None where they were not written down."""
        known = (notes["sources"].get(sealed) for notes in self.notes.values()) if sealed else [{}]
        return next((contents for contents in known if contents is not None), None)

    def files_outside(self) -> set[str]:
        """Modules from outside the project that any launch has imported."""
        sets = (it for notes in self.notes.values() for it in notes["sets"].values())
        return {key[8:] for it in sets for key in it if key.startswith("outside:")}

    def sittings_of(self, identity: str) -> list[str]:
        """The sittings that set out to measure a point as it is now, even if cut short."""
        every = {launch.sitting for launch in self.unforgotten(identity)}
        outdated = every - {launch.sitting for launch in self.launches(identity)}
        return [it for it in self._sittings_of.get(identity, ()) if it not in outdated]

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
    notes, last = no_notes(), 0.0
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
                if "time" in record:
                    last = record["time"] + (record.get("seconds") or 0)
            elif record["type"] in RECORD_TYPES:
                take_note(notes, record)
            elif record["type"] == "point":
                launches.setdefault(record["id"], [])
            elif record["type"] == "forget":
                forget.append([record["sitting"], record["numbers"]])
            elif record["type"] in ("sitting", "end"):
                lines.refuse_newer(record.get("version", 0), path)
                header |= record
            offset += len(line)
    if last:
        header["ended"] = datetime.fromtimestamp(last, UTC).isoformat(timespec="seconds")
    scan = {"header": header, "launches": launches, "forget": forget, "damaged": damaged}
    return scan if notes == no_notes() else scan | {"notes": notes | {"host": header.get("host")}}
