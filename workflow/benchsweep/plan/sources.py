"""The files that a measurement depends on."""

import glob
import os
import re
import shlex
import sys
from collections.abc import Iterable, Sequence
from importlib.machinery import PathFinder
from pathlib import Path

from benchsweep.bundled import PACKAGE
from benchsweep.errors import UserError
from benchsweep.files import digest, file_digest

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
        self._named: dict[tuple[str, bool], str | None] = {}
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
                _inside_project(file) or os.path.abspath(file)
                for match in matches
                for file in _files_under(match)
                if not os.path.abspath(file).startswith(self._results) or file == expanded
            ]
            if not files:
                cure = f"Paths start at the working directory, {os.getcwd()}."
                raise UserError(f"no file matches '{pattern}'. {cure}", ("sources",))
            self._listed[pattern] = files
        return self._listed[pattern]

    def named(self, words: Sequence[str], compiled_too: bool) -> list[str]:
        """The project's programs, scripts and source files among a command's words.

        Any other file may be one that the command writes, which would change its own identity.
        """
        found = []
        for previous, word in zip(("", *words), words, strict=False):
            if previous not in ("-o", ">", ">>"):
                if (word, compiled_too) not in self._named:
                    self._named[word, compiled_too] = _source_in(word, compiled_too)
                if path := self._named[word, compiled_too]:
                    found.append(path)
            if previous == "-m" and (module := module_file(word, ())):
                found.append(module)
        return found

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


def shell_words(script: str) -> list[str]:
    """The words and operators of shell lines, with their globs expanded."""
    lexer = shlex.shlex(script, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        words = script.split()
    return [match for word in words for match in (_expanded(word) if "*" in word else [word])]


def _expanded(word: str) -> list[str]:
    return sorted(filter(_SOURCE_NAME.fullmatch, glob.glob(word.replace("\0", "")))) or [word]


def module_file(module: str, search: Sequence[str]) -> str | None:
    """A module's file, if it is the project's or a bundled one. Nothing is imported."""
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
    return None if "site-packages" in origin else _inside_project(origin)


def _portable(path: str) -> str:
    """A bundled module has one name wherever benchsweep is installed."""
    return path.removeprefix(os.path.join(_PACKAGE_PARENT, ""))


def _source_in(word: str, compiled_too: bool) -> str | None:
    path = word.rpartition("=")[2] if word.startswith("-") else word
    if "\0" in path or not os.path.isfile(path) or not (inside := _inside_project(path)):
        return None
    if _SOURCE_NAME.fullmatch(path):
        return inside
    if not os.access(path, os.R_OK):
        return None
    with open(path, "rb") as file:
        start = file.read(4)
    is_program = start.startswith(b"#!") or (compiled_too and start in _COMPILED_MAGIC)
    # A script without a first line still runs, if it is called by its path.
    is_plain_script = (
        path.startswith("./") and os.access(path, os.X_OK) and not os.path.splitext(path)[1]
    )
    return inside if is_program or (is_plain_script and start not in _COMPILED_MAGIC) else None


def _inside_project(path: str) -> str | None:
    """The relative path, unless it leaves the project or lies in a virtual environment."""
    relative = os.path.relpath(path)
    top = relative.split(os.sep)[0]
    return None if top == os.pardir or os.path.exists(f"{top}/pyvenv.cfg") else relative


def _files_under(path: str) -> list[str]:
    if os.path.isdir(path):
        found = glob.glob(os.path.join(glob.escape(path), "**"), recursive=True)
    else:
        found = [path]
    return [file for file in found if os.path.isfile(file) and "__pycache__" not in file]
