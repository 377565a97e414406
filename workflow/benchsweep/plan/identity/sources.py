"""The files that are part of a point's identity: those that its config names or lists."""

import glob
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.machinery import PathFinder
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

from benchsweep.bundled import PACKAGE
from benchsweep.dependencies.present import contents_in, outlook_in
from benchsweep.dependencies.records import executed_key
from benchsweep.errors import UserError
from benchsweep.measure.command_words import CommandWords
from benchsweep.measure.recipe import Recipe
from benchsweep.measure.sources import SOURCE_NAME, SourceSet, is_source, seal
from benchsweep.measure.watching.tree import is_skipped_name
from benchsweep.plan.identity.setups import Setups
from benchsweep.store.observed import stored_notes
from benchsweep.workspace import Workspace

#: What editors and file systems leave in a folder.
_LITTER = re.compile(r".*(\.sw.|~)|\.(#.*|_.*|nfs.*|DS_Store|ipynb_checkpoints|idea|vscode)")


class Found(NamedTuple):
    named: frozenset[str]
    #: The entries of `sources`.
    patterns: tuple[str, ...]


class Sources:
    """Finds and hashes sources. Each file is looked at once, however many points name it."""

    def __init__(self, results: Path, unwatched: Sequence[str] = ()) -> None:
        #: By each digest that `seal` gave.
        self.sets: dict[str, SourceSet] = {}
        workspace = Workspace(results.expanduser())
        self._results = os.path.join(os.path.abspath(results), "")
        self._contents, self._outlook = contents_in(workspace.work), outlook_in(workspace.work)
        self._outlook.exempt(unwatched)
        sittings = stored_notes(workspace).values()
        self.setups = Setups(sittings, self._outlook)
        #: By `executed_key`, the records of named files that launches were seen to write.
        self._products: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for record in (record for notes in sittings for record in notes["products"]):
            self._products[record["recipe"]].append(record)
        self._files_in, self._is_source = cache(_files_in), cache(is_source)
        self._module_file, self._content = cache(_module_file), cache(self._contents)
        self._listed: dict[str, tuple[list[str], list[str]]] = {}
        self._sealed: dict[Found, str | None] = {}

    def found(self, named: Iterable[str], patterns: Iterable[str]) -> Found:
        return Found(frozenset(filterfalse(self._outlook.is_exempt, named)), tuple(patterns))

    def listed(self, pattern: str) -> tuple[list[str], list[str]]:
        """The plain and the hidden files under an entry of `sources`: a file, folder or glob."""
        if pattern not in self._listed:
            expanded = os.path.expanduser(pattern)
            matches = (
                [expanded] if os.path.exists(expanded) else glob.glob(expanded, recursive=True)
            )
            plain, hidden = (
                [
                    _listed_name(file)
                    for match in matches
                    for file in find(match)
                    if not os.path.abspath(file).startswith(self._results) or file == expanded
                ]
                for find in (_files_under, _hidden_under)
            )
            if not plain and not hidden:
                cure = f"Paths start at the working directory, {os.getcwd()}."
                raise UserError(f"no file matches '{pattern}'. {cure}", ("sources",))
            self._listed[pattern] = (plain, hidden) if plain else (hidden, [])
        return self._listed[pattern]

    def named(self, command: CommandWords, compiled_too: bool) -> list[str]:
        """The project's programs, scripts and source files among a command's words.

        Any other file may be one that the command writes, which would change its own identity.
        """
        found = [
            path
            for word in command.paths
            for path in self._files_in(word)
            if word in command.scripts or self._is_source(path, compiled_too, "./" in word)
        ]
        for module in command.modules:
            found += self.module(module) + self.module(f"{module}.__main__")
        return found

    def module(self, name: str, search: tuple[str, ...] = ()) -> list[str]:
        """A module's file, if it is the project's or a bundled one."""
        path = self._module_file(name, search)
        return [path] if path else []

    def seal(self, found: Found, recipe: Recipe) -> str | None:
        """One digest for the names and contents of the files, less those that the recipe writes."""
        records = self._products.get(executed_key(recipe)) if self._products else None
        if not records:
            return self._seal(found)
        products = (record["files"] for record in records)
        rest = self._seal(found._replace(named=found.named.difference(*products)))
        # The first launches were stored before anyone knew, perhaps with an output's old content.
        first = next((it["sources"] for it in records if it["rest"] == rest), rest)
        if first and rest:
            self.sets.setdefault(first, self.sets[rest])
        return first

    def save(self) -> None:
        self._contents.save()
        self._outlook.save()

    def _seal(self, found: Found) -> str | None:
        if found not in self._sealed:
            listed = [path for pattern in found.patterns for path in self.listed(pattern)[0]]
            hidden = [path for pattern in found.patterns for path in self.listed(pattern)[1]]
            contents = {path: self._content(path) for path in (*listed, *found.named)}
            self._sealed[found] = sealed = seal(contents)
            if sealed:
                self.sets[sealed] = SourceSet(contents=contents, listed=listed, hidden=hidden)
        return self._sealed[found]


def _files_in(word: str) -> list[str]:
    paths: Iterable[str] = [word]
    # A lone `*` is arithmetic, or a `case`, more often than it is a glob.
    if "*" in word and word != "*" and "\0" not in word:
        paths = filter(SOURCE_NAME.fullmatch, glob.glob(word))
    return [os.path.relpath(path) for path in paths if _is_project_file(path)]


def _module_file(module: str, search: Sequence[str]) -> str | None:
    """Nothing is imported."""
    bundled = module.startswith("benchsweep.")
    folders = [str(PACKAGE.parent)] if bundled else [os.getcwd(), *search, *sys.path]
    origin = None
    for name in module.split("."):
        spec = PathFinder.find_spec(name, folders) if name else None
        if spec is None:
            return None
        origin, folders = spec.origin, list(spec.submodule_search_locations or ())
    if origin is None or bundled:
        return origin
    is_own = _is_project_file(origin) and "site-packages" not in origin
    return os.path.relpath(origin) if is_own else None


def _listed_name(path: str) -> str:
    """A name that stays the same when the project moves, with the folders beside it or not."""
    relative = os.path.relpath(path)
    is_fixed = os.path.isabs(path) and relative.split(os.sep)[0] == os.pardir
    return os.path.normpath(path) if is_fixed else relative


def _is_project_file(path: str) -> bool:
    """A virtual environment is no part of the project."""
    if not os.path.isfile(path):
        return False
    top = os.path.relpath(path).split(os.sep)[0]
    return top != os.pardir and not os.path.exists(f"{top}/pyvenv.cfg")


def _files_under(path: str) -> list[str]:
    if os.path.isdir(path):
        found = glob.glob(os.path.join(glob.escape(path), "**"), recursive=True)
    else:
        found = [path]
    return [file for file in found if os.path.isfile(file) and "__pycache__" not in file]


def _hidden_under(path: str) -> list[str]:
    hidden = []
    for folder, inner, names in os.walk(path):
        is_environment = "pyvenv.cfg" in names
        inner[:] = (
            []
            if is_environment
            else [it for it in inner if not (is_skipped_name(it) or _LITTER.fullmatch(it))]
        )
        is_hidden = "/." in folder[len(path) - 1 :]
        own = (it for it in names if is_hidden or it.startswith("."))
        hidden += [
            os.path.join(folder, it) for it in own if not (is_environment or _LITTER.fullmatch(it))
        ]
    return hidden
