"""Writes what a sitting observes into the store, each set of dependencies once."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from benchsweep.dependencies.records import Dependencies, no_notes, take_note
from benchsweep.files import digest
from benchsweep.store.index import Index

Record = dict[str, Any]


class Recorder:
    def __init__(self, index: Index, append: Callable[[Record], object]) -> None:
        self._index, self._present, self._append = index, index.present, append
        self._notes = no_notes(self._present.host)
        #: The keys of each launch so far.
        self._stamps: set[tuple[str, ...]] = set()

    def write(self, record: Record) -> None:
        take_note(self._notes, record)
        self._append(record)

    def key(self, dependencies: Dependencies) -> str:
        key = digest(dependencies)[:12] if dependencies else ""
        if key and key not in self._notes["sets"]:
            self.write({"type": "dependencies", "key": key, "on": dict(dependencies)})
        return key

    def stamped(self, launch: Record, keys: Iterable[str]) -> Record:
        self._stamps.add(used := tuple(filter(None, keys)))
        return launch | {"dependencies": list(used)} if used else launch

    def spell_out(self, sealed: str, contents: Mapping[str, str]) -> None:
        """So that `plan` can later name the source that has changed."""
        if sealed not in self._notes["sources"] and not self._index.source_contents(sealed):
            self.write({"type": "sources", "key": sealed, "files": contents})

    def changes(self, dependencies: Dependencies) -> list[str]:
        """Among the files, listings and refs that an earlier build read."""
        self._present.look_at_files_again()
        own = {key: it for key, it in dependencies.items() if not isinstance(it, dict)}
        return self._present.changes(own, self._notes)

    def first_change(self) -> str | None:
        """A dependency of the sitting's launches that no longer holds."""
        self._present.look_again()
        sets = (self._notes["sets"][key] for key in set().union(*self._stamps))
        return next((key for it in sets for key in self._present.changes(it, self._notes)), None)

    def has_launch_without(self, dependency: str) -> bool:
        sets = self._notes["sets"]
        return any(all(dependency not in sets[key] for key in keys) for keys in self._stamps)
