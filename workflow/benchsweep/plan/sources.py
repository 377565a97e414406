"""The files that a measurement depends on."""

import glob
import os
import re
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path

from benchsweep.bundled import PACKAGE
from benchsweep.errors import UserError
from benchsweep.files import digest, file_digest
from benchsweep.plan.command_words import CommandWords

_SOURCE_NAME = re.compile(
    r".*\.(c|cc|cpp|cxx|c\+\+|cu|cuh|hip|cl|h|hh|hpp|hxx|inc|f|f77|f90|f95|f03|f08|s|asm|rs|go|zig"
    r"|d|nim|swift|java|jar|kt|scala|cs|hs|ml|py|pyx|sh|bash|zsh|pl|rb|lua|r|jl|m|js|mjs|cjs|ts"
    r"|php|tcl|awk|sql|dml|mojo|chpl|mk|cmake)|(.*/)?((gnu)?makefile|cmakelists\.txt)",
    re.IGNORECASE,
)
_COMPILED_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe")
_PACKAGE_PARENT = str(PACKAGE.parent)


class Sources:
    """Finds and hashes sources. Each file is looked at once, however many points name it."""

    def __init__(self, results: Path) -> None:
        #: For each digest that `seal` gave, the path and the content's digest of every file.
        self.sets: dict[str, dict[str, str]] = {}
        self._results = os.path.join(os.path.abspath(results), "")
        self._files_in, self._is_source = cache(_files_in), cache(_is_source)
        self._module_file = cache(_module_file)
        self._listed: dict[str, list[str]] = {}
        self._contents: dict[str, str] = {}
        self._sealed: dict[frozenset[str], str] = {}

    def listed(self, pattern: str) -> list[str]:
        """The files under an entry of `sources`: a file, a folder or a glob."""
        if pattern not in self._listed:
            expanded = os.path.expanduser(pattern)
            matches = (
                [expanded] if os.path.exists(expanded) else glob.glob(expanded, recursive=True)
            )
            files = [
                _listed_name(file)
                for match in matches
                for file in _files_under(match)
                if not os.path.abspath(file).startswith(self._results) or file == expanded
            ]
            if not files:
                cure = f"Paths start at the working directory, {os.getcwd()}."
                raise UserError(f"no file matches '{pattern}'. {cure}", ("sources",))
            self._listed[pattern] = files
        return self._listed[pattern]

    def named(self, mentions: CommandWords, compiled_too: bool) -> list[str]:
        """The project's programs, scripts and source files among a command's words.

        Any other file may be one that the command writes, which would change its own identity.
        """
        found = [
            path
            for word in mentions.paths
            for path in self._files_in(word)
            if word in mentions.scripts or self._is_source(path, compiled_too, "./" in word)
        ]
        for module in mentions.modules:
            found += self.module(module) + self.module(f"{module}.__main__")
        return found

    def module(self, name: str, search: tuple[str, ...] = ()) -> list[str]:
        """A module's file, if it is the project's or a bundled one."""
        path = self._module_file(name, search)
        return [path] if path else []

    def seal(self, paths: Iterable[str]) -> str:
        """One digest for the names and contents of `paths`."""
        paths = frozenset(paths)
        if paths not in self._sealed:
            for path in paths - self._contents.keys():
                self._contents[path] = file_digest(path)
            contents = {path: self._contents[path] for path in paths}
            self._sealed[paths] = digest({_portable(path): it for path, it in contents.items()})
            self.sets[self._sealed[paths]] = contents
        return self._sealed[paths]


def _files_in(word: str) -> list[str]:
    paths: Iterable[str] = [word]
    # A lone `*` is arithmetic, or a `case`, more often than it is a glob.
    if "*" in word and word != "*" and "\0" not in word:
        paths = filter(_SOURCE_NAME.fullmatch, glob.glob(word))
    return [os.path.relpath(path) for path in paths if _is_project_file(path)]


def _module_file(module: str, search: Sequence[str]) -> str | None:
    """Nothing is imported."""
    bundled = module.startswith("benchsweep.")
    folders = [_PACKAGE_PARENT] if bundled else [os.getcwd(), *search, *sys.path]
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


def _portable(path: str) -> str:
    """A bundled module has one name wherever benchsweep is installed."""
    return path.removeprefix(os.path.join(_PACKAGE_PARENT, ""))


def _listed_name(path: str) -> str:
    """A name that stays the same when the project moves, with the folders beside it or not."""
    relative = os.path.relpath(path)
    is_fixed = os.path.isabs(path) and relative.split(os.sep)[0] == os.pardir
    return os.path.normpath(path) if is_fixed else relative


def _is_source(path: str, compiled_too: bool, is_called: bool) -> bool:
    if _SOURCE_NAME.fullmatch(path):
        return True
    if not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        start = file.read(4)
    if start in _COMPILED_MAGIC:
        return compiled_too
    # A script without a first line still runs, if it is called by its path.
    is_plain_script = is_called and os.access(path, os.X_OK) and not os.path.splitext(path)[1]
    return start.startswith(b"#!") or is_plain_script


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
