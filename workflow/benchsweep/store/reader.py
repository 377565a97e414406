"""Reads whole launches, at the places that the index gives."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, Self

from benchsweep.errors import UserError
from benchsweep.store import lines
from benchsweep.store.index import Index, LaunchRef
from benchsweep.store.observed import toolchain
from benchsweep.store.records import Launch, Sitting

_MAX_OPEN_FILES = 64


class LaunchReader:
    def __init__(self, store: Path, index_cache: Path) -> None:
        self._store = store
        self._index_cache = index_cache
        self._files: dict[str, BinaryIO] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for file in self._files.values():
            file.close()

    def read(self, entry: LaunchRef) -> Launch:
        file = self._file(entry.sitting)
        file.seek(entry.offset)
        record = lines.decode(file.readline())
        if record is None or record.get("number") != entry.number:
            # The file's time did not show the damage, so the cached index is wrong.
            self._index_cache.unlink(missing_ok=True)
            cure = "Run the same command again, to measure it anew."
            raise UserError(f"{file.name}: launch {entry.number} is damaged. {cure}")
        return Launch(
            sitting=entry.sitting,
            number=entry.number,
            outcome="failed" if record["outcome"] == "unprepared" else record["outcome"],
            message=record.get("message", ""),
            seconds=record.get("seconds"),
            max_rss=record.get("max_rss"),
            stdout=lines.unpack_output("stdout", record) or b"",
            stderr=lines.unpack_output("stderr", record) or b"",
            log=lines.unpack_output("log", record),
            timings=record.get("timings"),
            answer=record.get("answer"),
            cpu_seconds=record.get("cpu_seconds"),
            tree_rss=record.get("tree_rss"),
            tree_unsure=record.get("tree_unsure", False),
            launcher=record.get("launcher"),
            warnings=record.get("warnings", []),
            round=record.get("round"),
        )

    def _file(self, sitting: str) -> BinaryIO:
        if sitting not in self._files:
            if len(self._files) >= _MAX_OPEN_FILES:
                self._files.pop(next(iter(self._files))).close()
            self._files[sitting] = (self._store / f"{sitting}{lines.SUFFIX}").open("rb")
        return self._files[sitting]


def describe_sittings(index: Index, ids: Iterable[str]) -> dict[str, Sitting]:
    known = {field.name for field in dataclasses.fields(Sitting)}
    return {
        id: Sitting(
            id,
            **{key: value for key, value in index.header(id).items() if key in known},
            toolchain=toolchain(index, id),
        )
        for id in sorted(ids)
    }
