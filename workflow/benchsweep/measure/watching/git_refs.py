"""The refs that git resolved, from its own trace. Files would not tell: refs may be packed."""

import os
import re
from functools import cache
from pathlib import Path

from benchsweep.dependencies.present import refs_of
from benchsweep.dependencies.records import Dependencies
from benchsweep.subprocesses import output_of

_LINE = re.compile(
    r"setup: cwd: (?P<folder>.+)"
    r"|ref_store for (?P<repository>.+)"
    r"|read_raw_ref: (?P<ref>HEAD|refs/\S+): (?P<commit>[0-9a-f]{40,}) "
    r"\(=> \S*\) type (?P<type>\w+)"
    r"|(?:create_symref|\s\d+): (?P<moved>HEAD|refs/\S+) "
)
_CLONE = re.compile(r'"clone: from (.+)"')
_SYMBOLIC = 1
_MANY_LINES = 500

SLOWED = (
    "A launch made git look at many refs, and noting each took time. If git itself is what is "
    "timed, put `.git` under `unwatched`."
)


class GitTrace:
    def __init__(self, scratch: Path, is_off: bool) -> None:
        self._path = str(scratch / "git-trace")
        #: Makes git 2.29 and later append to the trace.
        self.env = (
            {} if is_off else dict.fromkeys(("GIT_TRACE_REFS", "GIT_TRACE_SETUP"), self._path)
        )
        #: Whether the last trace was so long that writing it took a millisecond or more.
        self.was_slowed = False
        self._has_run = self._has_traced_refs = False
        #: Refs that the sweep moves itself, as `git checkout` does.
        self._moved: set[str] = set()

    @property
    def is_too_old(self) -> bool:
        return self._has_run and not self._has_traced_refs and _version() < (2, 29)

    def drain(self) -> Dependencies:
        self.was_slowed = False
        if not os.access(self._path, os.F_OK):
            return {}
        text = os.fsdecode(Path(self._path).read_bytes())
        os.unlink(self._path)
        self._has_run, self.was_slowed = True, text.count("\n") > _MANY_LINES
        self._has_traced_refs |= "ref_store for" in text
        found: Dependencies = {}
        folder = repository = alias = ""
        for line in _LINE.finditer(text):
            if line["folder"]:
                folder = line["folder"]
            elif line["repository"]:
                repository = os.path.relpath(os.path.join(folder, line["repository"]))
            elif line["moved"]:
                self._moved.add(f"ref:{line['moved']}:{repository}")
            elif int(line["type"], 16) & _SYMBOLIC:
                alias = alias or line["ref"]
            else:
                found.setdefault(f"ref:{alias or line['ref']}:{repository}", line["commit"])
                alias = ""
        found = {key: commit for key, commit in found.items() if key not in self._moved}
        for origin in set(_CLONE.findall(text)):
            found |= _cloned(origin, text)
        return found


def _cloned(origin: str, trace: str) -> Dependencies:
    """The refs of a local repository that were resolved in a clone, and the HEAD that it got."""
    if not os.path.isdir(origin):
        return {}
    repository = os.path.relpath(inner if os.path.exists(inner := f"{origin}/.git") else origin)
    resolved = {
        (re.sub(r"^refs/remotes/[^/]+", "refs/heads", line["ref"]), line["commit"])
        for line in _LINE.finditer(trace)
        if line["ref"]
    }
    return {
        f"ref:{ref}:{repository}": commit
        for ref, commit in refs_of(repository).items()
        if ref == "HEAD" or (ref, commit) in resolved
    }


@cache
def _version() -> tuple[int, ...]:
    return tuple(map(int, re.findall(rb"\d+", output_of(["git", "--version"], 30))[:2]))
