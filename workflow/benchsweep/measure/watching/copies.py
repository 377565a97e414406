"""What is read in a private copy of a work tree counts as read in the original."""

import os
from collections.abc import Iterable
from pathlib import Path

from benchsweep.dependencies.contents import Contents
from benchsweep.dependencies.records import Dependencies
from benchsweep.measure.watching.events import Activity
from benchsweep.measure.watching.listings import listings
from benchsweep.measure.watching.tree import is_within


class Copy:
    """Points share a copy, and one may leave bytecode or a program there for the next to use.

    So a step that touches it depends on all that has been read there so far.
    """

    def __init__(self, folder: Path, original: Path) -> None:
        self._folder, self._original = str(folder), os.path.relpath(original)
        self._originals: dict[str, str] = {}
        self._read: Dependencies = {}
        for inner, _, names in os.walk(folder):
            place = os.path.relpath(original / os.path.relpath(inner, folder))
            self._originals |= {f"{inner}/{it}": os.path.normpath(f"{place}/{it}") for it in names}

    def dependencies(self, activity: Activity, contents: Contents) -> Dependencies:
        if not any(is_within(path, self._folder) for path in activity.read | activity.listed):
            return {}
        originals = Activity()
        for path in activity.read & self._originals.keys():
            originals.read.add(original := self._originals[path])
            if os.path.dirname(path) in activity.listed:
                originals.listed.add(os.path.dirname(original) or ".")
            content = contents.of_file(original if path in activity.written else path)
            self._read.setdefault(f"file:{original}", content)
        self._read |= listings(originals, lambda _: False)
        return self._read

    def as_original(self, text: str) -> str:
        return text.replace(self._folder, self._original)

    def forget(self, overwritten: set[str]) -> None:
        for path in overwritten & self._originals.keys():
            del self._originals[path]


def trace_copies(copies: Iterable[Copy], activity: Activity, contents: Contents) -> None:
    for copy in copies:
        copy.forget(activity.written - activity.read_first)
        activity.found |= copy.dependencies(activity, contents)
    for paths in (activity.read, activity.written, activity.listed):
        paths -= {path for path in paths if os.path.isabs(path)}
