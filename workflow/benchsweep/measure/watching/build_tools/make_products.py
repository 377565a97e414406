"""Finds products that make takes for up to date and that are not.

Make compares only the times of the files that its rules list. It misses a change of flags, and a
header that the rules lack.
"""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypedDict

from benchsweep.files import read_cache, write_json
from benchsweep.measure.watching.build_tools.make import Rule
from benchsweep.measure.watching.events import Activity

_COMPILED = re.compile(r".*\.(c|cc|cpp|cxx|c\+\+|cu|hip|f\d*|s)", re.IGNORECASE)
_INCLUDE = re.compile(rb"""^\W*include\s*["<'](?:[^">'\n]*/)?([^">'\n]+)""", re.MULTILINE | re.I)


class _Record(TypedDict):
    content: str
    recipe: str
    #: The digest of each header that was read for it, and that its rule lacks.
    unlisted: dict[str, str]


class Review(NamedTuple):
    #: Made by another recipe, or from another version of an unlisted header.
    stale: set[str]
    #: Compiled while nobody watched, by rules that may lack a header.
    unseen: set[str]
    unlisted: set[str]


class MakeProducts:
    def __init__(self, path: Path, content: Callable[[str], str]) -> None:
        self._path, self._content = path, content

    def review(self, rules: Mapping[str, Rule], activity: Activity, lists_headers: bool) -> Review:
        """After make has run. It `lists_headers` if the compiler keeps such lists for it."""
        records: dict[str, _Record] = read_cache(self._path) or {}
        found, changed = Review(set(), set(), set()), {}
        headers = _Headers(() if lists_headers else activity.read)
        for path, rule in rules.items():
            compiled = [] if lists_headers else list(filter(_COMPILED.fullmatch, rule.inputs))
            content, record = self._content(path), records.get(path)
            if path in activity.written or not record or record["content"] != content:
                if compiled and path not in activity.written:
                    found.unseen.add(path)
                lacking = headers.behind(compiled).difference(rule.inputs)
                unlisted = {it: self._content(it) for it in lacking}
                record = changed[path] = _Record(
                    content=content, recipe=rule.recipe, unlisted=unlisted
                )
            elif record["recipe"] != rule.recipe or any(
                self._content(at) != it for at, it in record["unlisted"].items()
            ):
                found.stale.add(path)
            found.unlisted.update(filter(os.path.isfile, record["unlisted"]))
        if changed:
            with contextlib.suppress(OSError):
                write_json(self._path, records | changed)
        return found


class _Headers:
    """Shares the files that a whole build opened out among its sources."""

    def __init__(self, opened: Iterable[str]) -> None:
        self._by_name = defaultdict(list)
        for path in opened:
            self._by_name[os.path.basename(path)].append(path)
        self._included = cache(_included_names)

    def behind(self, sources: Collection[str]) -> set[str]:
        found: set[str] = set()
        pending = list(sources)
        while pending:
            names = self._included(pending.pop())
            new = {path for name in names for path in self._by_name.get(name, ())} - found
            found |= new
            pending += new
        return found


def _included_names(path: str) -> list[str]:
    try:
        return list(map(os.fsdecode, _INCLUDE.findall(Path(path).read_bytes())))
    except OSError:
        return []


def backdate(products: Iterable[str]) -> None:
    """So that the next build makes them again."""
    for path in products:
        with contextlib.suppress(OSError):
            os.utime(path, (1, 1))


def stale_warning(path: str, step: str) -> str:
    cure = "Call make in `build`, which sees to that" if step == "launch" else "Remove it"
    return (
        f"make took {path} for up to date, though it was made with other flags or from another "
        f"version of a header. {cure}."
    )
