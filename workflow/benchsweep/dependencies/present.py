"""Compares recorded dependencies with how things are now. Each is looked at once."""

import os
import socket
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from benchsweep.dependencies import tools
from benchsweep.dependencies.contents import MISSING, Contents
from benchsweep.dependencies.outlook import Outlook
from benchsweep.dependencies.records import MADE, Dependencies, Notes, is_made
from benchsweep.files import digest
from benchsweep.subprocesses import output_of


def contents_in(work: Path) -> Contents:
    return Contents(work / "digests.json")


def outlook_in(work: Path) -> Outlook:
    return Outlook(work / "outlook.json")


class Present:
    def __init__(self, contents: Contents, outlook: Outlook, sittings: Iterable[Notes]) -> None:
        self.contents, self.outlook = contents, outlook
        self.host = socket.gethostname()
        #: Of outputs that are also read: what any sitting left there, or that it keeps changing.
        self.left: dict[str, set[str]] = defaultdict(set)
        self.rewritten: set[str] = set()
        for notes in sittings:
            self.rewritten.update(notes["rewritten"])
            for path, digests in notes["left"].items():
                self.left[path].update(digests)
        self.look_again()

    def look_at_files_again(self) -> None:
        self._file.cache_clear()
        self._exists.cache_clear()

    def look_again(self) -> None:
        self._file, self._listing = cache(self.contents.of_file), cache(listing_digest)
        self._exists = cache(os.path.exists)
        self._refs, self._distributions = cache(refs_of), cache(tools.distributions)
        self._package, self._program = cache(tools.distribution_digest), cache(_program)

    def changes(self, dependencies: Dependencies, notes: Notes) -> list[str]:
        """The keys that are not as the sitting found them. Another host's tools are not seen."""
        is_here = notes["host"] == self.host
        return [key for key, it in dependencies.items() if not self._holds(key, it, notes, is_here)]

    def changes_elsewhere(self, dependencies: Dependencies, notes: Notes) -> list[str]:
        """Tools of another host that differ here, and that both may well get from one place."""
        if notes["host"] == self.host:
            return []
        return [
            key
            for key, tool in dependencies.items()
            if key.startswith(("program:", "package:"))
            and not tool["path"].startswith(("/usr/", "/bin/"))
            and not self.outlook.is_exempt(key.partition(":")[2])
            and self.tool(key, tool) not in (tool["digest"], MISSING)
        ]

    def tool(self, key: str, tool: Mapping[str, Any]) -> str:
        """The digest of what would be found in its place."""
        kind, _, name = key.partition(":")
        chosen = self.outlook.setups.get(tool["setup"], tool["left"]) | tool["env"]
        if kind == "modules":
            return digest(tools.with_variables(chosen).get(tools.MODULES_VARIABLE))
        if kind == "program":
            path = self._program(name, *chosen.items())
            return self._file(path) if path else MISSING
        site = tool["path"]
        if "python" in tool:
            python = self._program(tool["python"], *chosen.items())
            site = os.path.join(tools.environment_of(python), tool["site"]) if python else site
        return self._package(self._distributions(site).get(name))

    def _holds(self, key: str, found: Any, notes: Notes, is_here: bool) -> bool:
        kind, _, name = key.partition(":")
        if kind == "unwatched":
            return name in self.outlook.unwatched
        if self.outlook.is_exempt(name):
            return True
        match kind:
            case "file" if name in notes["rewritten"]:
                return True
            case "file" if is_made(found):
                if name in self.rewritten or self._file(name) == MISSING:
                    return True
                return self._file(name) + found.removeprefix(MADE) in self.left[name]
            case "file":
                return self._file(name) == found
            case "outside":
                return self._file(name) == found or (not is_here and self._file(name) == MISSING)
            case "absent":
                return not self._exists(name)
            case "listing":
                return self._listing(name) == found
            case "ref":
                ref, _, repository = name.partition(":")
                refs = self._refs(repository)
                return not refs or refs.get(ref) == found or self.outlook.is_exempt(".git")
            case "program" | "package" | "modules":
                return not is_here or self.tool(key, found) == found["planned"]
        return True


def names_like(pattern: str) -> list[str]:
    """`pattern` is `FOLDER/*.SUFFIX`, or `FOLDER/*` for the files without a suffix."""
    folder, name = os.path.split(pattern)
    try:
        with os.scandir(folder or ".") as entries:
            names = [it.name for it in entries if it.is_file() and not it.name.startswith(".")]
    except OSError:
        return []
    return sorted(it for it in names if os.path.splitext(it)[1] == name[1:])


def listing_digest(pattern: str) -> str:
    return digest(names_like(pattern))


def _program(name: str, *chosen: tuple[str, str]) -> str | None:
    return tools.find_program(name, tools.with_variables(dict(chosen)))


def refs_of(repository: str) -> dict[str, str]:
    """Empty where the repository is gone, as a build's own clone may be."""
    refs = output_of(["git", "--git-dir", repository, "show-ref", "--head"], timeout=None)
    lines = (line.split(" ", 1) for line in os.fsdecode(refs).splitlines())
    return {ref: commit for commit, ref in lines}
