"""The programs that a step ran, as they were found after `setup`."""

import glob
import os
import re
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import filterfalse
from typing import Any

from benchsweep.dependencies import tools
from benchsweep.dependencies.contents import MISSING
from benchsweep.dependencies.present import Present
from benchsweep.dependencies.records import Dependencies
from benchsweep.files import digest
from benchsweep.measure.command_words import CommandWords
from benchsweep.measure.watching.build_tools import make
from benchsweep.measure.watching.events import Activity, Events
from benchsweep.measure.watching.tree import ENVIRONMENT_MARKERS, Tree
from benchsweep.subprocesses import output_of

#: A build may run these through make or a script. Only these and the interpreters are
#: asked for their version, since another program may take `--version` for work to do.
_COMPILERS = (
    *("cc", "c++", "gcc", "g++", "gfortran", "clang", "clang++", "flang", "icx", "icpx", "ifx"),
    *("nvcc", "nvc", "nvc++", "nvfortran", "hipcc", "mpicc", "mpicxx", "mpic++", "mpif90"),
    *("rustc", "zig", "javac", "ghc", "swiftc"),
)
_INTERPRETERS = ("python", "pypy", "node", "ruby", "perl", "julia", "java")
_MODULES = tools.MODULES_VARIABLE
_SYSTEM_FOLDER = re.compile(r"\$PATH|(/usr(/local)?)?/s?bin/?")
_VERSION_SECONDS = 10


@dataclass(frozen=True)
class Surroundings:
    """A step's environment, and how the planner can come by what chooses tools in it."""

    env: Mapping[str, str]
    #: The choosing variables that `setup` left, and those of the recipe's `env`.
    left: dict[str, str] = field(default_factory=dict)
    own: dict[str, str] = field(default_factory=dict)
    #: The digest of `setup`, and whether it wrote no file, so that the planner may repeat it.
    setup: str = ""
    is_pure: bool = False


@dataclass
class Candidates:
    surroundings: Surroundings
    #: By name, where each program that the step may run was found.
    paths: dict[str, str]
    named: set[str]
    first_words: list[str]
    make: set[str]


class Programs:
    def __init__(self, events: Events, tree: Tree, present: Present) -> None:
        self._events, self._tree, self._present = events, tree, present
        self._started_ns = time.time_ns()
        self._watch = cache(events.watch_program)
        self._version: dict[str, str] = {}
        self._found: dict[tuple[str, str | None], str | None] = {}
        self._supplied = cache(_supplied)

    def candidates(self, words: CommandWords, around: Surroundings, builds: bool) -> Candidates:
        """Each is watched from now on, to see whether it does run."""
        named = {word for word in (*words.programs, *words.paths) if _may_be_program(word)}
        names = [*named, *self._supplied((around.left | around.own).get("PATH", ""))]
        if builds:
            names += [*_COMPILERS, *(f"${name}" for name in tools.COMPILER_VARIABLES)]
        paths = self._find(names, around.env)
        interpreters = filter(None, (_interpreter(paths[it]) for it in named if it in paths))
        paths |= self._find(list(interpreters), around.env)
        makes = set(self._find(make.NAMES, around.env).values())
        return Candidates(around, paths, named, words.programs, makes)

    def used(
        self, among: Candidates, activity: Activity, is_output: Callable[[str], bool], failed: bool
    ) -> Dependencies:
        ran = {name: path for name, path in among.paths.items() if path in activity.programs}
        if self._events.gaps:
            ran |= {name: among.paths[name] for name in among.first_words if name in among.paths}
        named = {os.path.realpath(path) for name, path in ran.items() if name in among.named}
        found: Dependencies = {}
        for name, path in ran.items():
            own = os.path.relpath(path)
            is_alias = (
                name not in among.named and name[0] != "$" and os.path.realpath(path) in named
            )
            is_project_file = "/" in name and (own in activity.read or self._is_own(path))
            if not (is_alias or is_project_file or is_output(own) or self.is_new(path)):
                found |= self.describe(name, path, among.surroundings)
        if failed:
            for name in among.named.intersection(among.first_words) - among.paths.keys():
                found |= self.record(f"program:{name}", "", "", MISSING, among.surroundings)
        return found | self._modules(among.surroundings)

    def describe(
        self, name: str, path: str, around: Surroundings, version: str = ""
    ) -> Dependencies:
        content = self._present.contents.of_file(path)
        if not version and (name[:1] == "$" or _family(name) in (*_COMPILERS, *_INTERPRETERS)):
            if content not in self._version:
                self._version[content] = _ask_version(path, around.env)
            version = self._version[content]
        return self.record(f"program:{name}", os.path.abspath(path), version, content, around)

    def record(
        self, key: str, path: str, version: str, content: str, around: Surroundings, **more: str
    ) -> Dependencies:
        tool: dict[str, Any] = {"path": path, "version": version, "digest": content, **more}
        tool |= {"left": around.left, "env": around.own, "setup": around.setup}
        tool["is_pure"] = around.is_pure
        # Later runs compare what they find with what they would have found now.
        return {key: tool | {"planned": self._present.tool(key, tool)}}

    def confirm(self, dependencies: Dependencies, around: Surroundings) -> Dependencies | None:
        """An earlier build's programs, as they are recorded now. None if one has changed."""
        found = self._modules(around)
        if dependencies.get("modules:", {}).get("version") != around.left.get(_MODULES):
            return None
        for key, tool in dependencies.items():
            kind, _, name = key.partition(":")
            if kind == "program" and not self._present.outlook.is_exempt(name):
                path = tools.find_program(name, around.env)
                if not path or self._present.contents.of_file(path) != tool["digest"]:
                    return None
                found |= self.describe(name, path, around, tool["version"])
        return found

    def _modules(self, around: Surroundings) -> Dependencies:
        modules = around.left.get(_MODULES)
        return self.record("modules:", "", modules, digest(modules), around) if modules else {}

    def _find(self, names: Iterable[str], env: Mapping[str, str]) -> dict[str, str]:
        paths = {}
        for name in filterfalse(self._present.outlook.is_exempt, names):
            key = name, env.get("PATH")
            if key not in self._found or name[0] == "$" or "/" in name:
                self._found[key] = tools.find_program(name, env)
            if path := self._found[key]:
                self._watch(path)
                paths[name] = path
        return paths

    def _is_own(self, path: str) -> bool:
        """The project's own, or a build's. Those of an environment inside it are tools."""
        if self._tree.holds(path):
            environment = tools.environment_of(path)
            return not any(os.path.exists(f"{environment}/{it}") for it in ENVIRONMENT_MARKERS)
        return self._tree.is_harness(os.path.abspath(path))

    def is_new(self, path: str) -> bool:
        """Then the sweep itself has built or installed it."""
        try:
            return max(os.stat(path).st_ctime_ns, os.lstat(path).st_ctime_ns) > self._started_ns
        except OSError:
            return True


def _may_be_program(word: str) -> bool:
    return bool(word) and word[0] not in "-$" and "\0" not in word and not word.isdecimal()


def _family(name: str) -> str:
    """`gcc` for `/opt/bin/x86_64-linux-gnu-gcc-12`."""
    return os.path.basename(name).rstrip("0123456789.-").rpartition("-")[2].lower()


def _supplied(search: str) -> list[str]:
    """All that lies in the folders which `setup` or `env` put on the PATH."""
    own = (it for it in search.split(os.pathsep) if it and not _SYSTEM_FOLDER.fullmatch(it))
    folders = (tools.with_variables({"PATH": it})["PATH"] for it in own)
    return [name for folder in folders for name in glob.glob("*", root_dir=folder)]


def _start_of(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.readline(256)
    except OSError:
        return b""


def _interpreter(script: str) -> str | None:
    line = _start_of(script)
    words = os.fsdecode(line[2:]).split() if line.startswith(b"#!") else []
    return next((it for it in words if _may_be_program(it) and not it.endswith("/env")), None)


def _ask_version(path: str, env: Mapping[str, str]) -> str:
    """A script is not asked, since it may be anyone's wrapper."""
    if _start_of(path).startswith(b"#!"):
        return ""
    lines = (
        output_of([path, "--version"], _VERSION_SECONDS, env).decode(errors="replace").splitlines()
    )
    return next((it.strip() for it in lines if re.search(r"\d\.\d", it)), "")[:200]
