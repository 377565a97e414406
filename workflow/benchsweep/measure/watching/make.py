"""Asks make which files it considered, since it opens none that it finds up to date."""

import contextlib
import os
import re
import subprocess
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from benchsweep.measure.recipe import SHELL

NAMES = ("make", "gmake")
MAKEFILES = ("Makefile", "makefile", "GNUmakefile")
TIMEOUT_SECONDS = 120
_CALL = re.compile(r"(?<![\w.-])g?make(?![^\s;&|)])((?:\$\([^()]*\)|(?!\d>)[^;&|<>()#\n])*)")
_OTHER_FOLDER = re.compile(r"\s(-C|--directory|-f|--file|--makefile)")
_CMAKE_GOALS = re.compile(r"\bcmake\s[^;&|\n]*(?:--target|-t)((?: +\w[\w./-]*)+)")
_BOOKKEEPING = re.compile(r"(^|/)(CMakeFiles/|\.deps/|\.ninja_\w+$|\.depend$)")
_RULE = re.compile(rb"[\w./+-]+\.\w+( [\w./+-]+)* ?:")
_TARGET = re.compile(r"^([^#\t\n][^\n]*?)::?(?: (?!\S+ [:+?]?= )(.*))?\n#  ", re.MULTILINE)


class Considered(NamedTuple):
    sources: set[str]
    #: What it has a recipe and prerequisites for.
    products: set[str]


def considered(script: str, opened: Iterable[str], env: Mapping[str, str]) -> Considered:
    """`script` ran make, by itself or through another program, and `opened` those files."""
    folders = {os.path.dirname(it) or "." for it in opened if os.path.basename(it) in MAKEFILES}
    outermost = [it for it in folders if not _has_ancestor(it, folders)]
    databases = [
        _database(arguments, folder, env)
        for arguments in _CALL.findall(script)
        for folder in (["."] if _OTHER_FOLDER.search(arguments) else outermost)
    ]
    found = _read("".join(databases))
    if found.sources or found.products:
        return found
    goals = " ".join(_CMAKE_GOALS.findall(script))
    return _read("".join(_database(goals, folder, env) for folder in outermost))


def is_bookkeeping(path: str) -> bool:
    """A build tool's notes on what depends on what, which any other goal's build may change."""
    if path.endswith(".d"):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            return _RULE.match(file.readline(1000)) is not None
    return _BOOKKEEPING.search(path) is not None


def _has_ancestor(folder: str, others: set[str]) -> bool:
    whole = os.path.abspath(folder)
    return any(whole.startswith(os.path.join(os.path.abspath(it), "")) for it in others)


def _database(arguments: str, folder: str, env: Mapping[str, str]) -> str:
    try:
        done = subprocess.run(
            [SHELL, "-c", f"make --dry-run --print-data-base {arguments} --jobs=1"],
            cwd=folder,
            env={**env, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(done.stdout)


def _read(databases: str) -> Considered:
    found = Considered(set(), set())
    for database in databases.split("\n# Finished Make data base"):
        folder = re.search(r"^CURDIR :?= (.*)", database, re.MULTILINE)
        for entry in database.partition("\n# Files\n")[2].split("\n\n"):
            if folder and "#  File has been updated" in entry and (rule := _TARGET.search(entry)):
                path = os.path.relpath(os.path.join(folder[1], rule[1]))
                if os.path.isfile(path):
                    is_product = rule[2] and "#  recipe to execute" in entry
                    (found.products if is_product else found.sources).add(path)
    return found
