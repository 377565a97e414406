"""The sources that are part of an identity. No launch is stored under one that has changed."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypedDict

from benchsweep.bundled import PACKAGE
from benchsweep.dependencies.contents import Contents
from benchsweep.dependencies.records import executed_key
from benchsweep.errors import UserError
from benchsweep.files import digest
from benchsweep.measure.command_words import in_launch, in_lines
from benchsweep.measure.recipe import Recipe
from benchsweep.measure.watching import bytecode

STEPS = ("setup", "build", "before", "after")
SOURCE_NAME = re.compile(
    r".*\.(c|cc|cpp|cxx|c\+\+|cu|cuh|hip|cl|h|hh|hpp|hxx|inc|f|f77|f90|f95|f03|f08|s|asm|rs|go|zig"
    r"|d|nim|swift|java|jar|kt|scala|cs|hs|ml|py|pyx|sh|bash|zsh|pl|rb|lua|r|jl|m|js|mjs|cjs|ts"
    r"|php|tcl|awk|sql|dml|mojo|chpl|mk|cmake)|(.*/)?((gnu)?makefile|cmakelists\.txt)",
    re.IGNORECASE,
)
_COMPILED_MAGIC = (b"\x7fELF", b"\xcf\xfa\xed\xfe")


class SourceSet(TypedDict):
    #: The path and the digest of each file.
    contents: dict[str, str]
    #: Those that `sources` lists. The others are only named, and may turn out to be outputs.
    listed: list[str]
    #: Hidden files in listed folders. They count without being part of the identity.
    hidden: list[str]


def seal(contents: Mapping[str, str]) -> str | None:
    """A recipe's `sources`. A bundled module has one name wherever benchsweep is installed."""
    parent = os.path.join(PACKAGE.parent, "")
    portable = {path.removeprefix(parent): it for path, it in contents.items()}
    return digest(portable) if contents else None


def is_source(path: str, compiled_too: bool, is_called: bool) -> bool:
    if SOURCE_NAME.fullmatch(path):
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


def search_folders(recipe: Recipe, variable: str) -> tuple[str, ...]:
    """The folders that `env` or `setup` put into a variable such as PYTHONPATH."""
    own, setup = recipe.get("env", {}).get(variable, ""), recipe.get("setup", "")
    if not own and variable not in setup:
        return ()
    text = os.pathsep.join([own, *re.findall(rf"\b{variable}=([^\s;&]+)", setup)])
    text = re.sub(r"\$PWD|\$\{PWD\}|\$\(pwd\)", ".", text).replace('"', "").replace("'", "")
    return tuple(os.path.abspath(folder) for folder in text.split(os.pathsep) if folder)


class SourceGuard:
    def __init__(self, sets: Mapping[str, SourceSet], contents: Contents) -> None:
        self._sets, self._contents = sets, contents
        self._fresh: set[str] = set()

    def of(self, recipe: Recipe) -> SourceSet:
        return self._sets.get(recipe.get("sources", "")) or SourceSet(
            contents={}, listed=[], hidden=[]
        )

    def check(self, recipe: Recipe, is_output: Callable[[str], bool]) -> None:
        sources = self.of(recipe)
        for path, expected in sources["contents"].items():
            if is_output(path) and path not in sources["listed"]:
                continue
            if self._contents.of_file(path) != expected:
                raise UserError(
                    f"{path} changed after this run was planned, so measuring has stopped. The "
                    "launches before the change are kept. Run the same command again. If the "
                    "benchmark rewrites this file, put it under `unwatched` and not `sources`."
                )
            if path not in self._fresh:
                self._fresh.add(path)
                bytecode.drop_older_than(path)

    def products(self, recipe: Recipe, outputs: Iterable[str]) -> dict[str, Any] | None:
        """A record that keeps the recipe's identity, if outputs would be taken for its sources."""
        sources = self.of(recipe)
        text = repr([recipe.get(key) for key in ("command", "shell", "call", *STEPS)])
        files = {
            path
            for path in outputs
            if path not in sources["listed"]
            and (path in sources["contents"] or _may_be_named(path, text))
        }
        if files := files and files - (_plain_products(recipe) - sources["contents"].keys()):
            rest = {path: it for path, it in sources["contents"].items() if path not in files}
            record = {"type": "products", "recipe": executed_key(recipe), "files": sorted(files)}
            return record | {"rest": seal(rest), "sources": recipe.get("sources")}
        return None


def _may_be_named(path: str, text: str) -> bool:
    stem, suffix = os.path.splitext(os.path.basename(path))
    is_mentioned = stem in text or f"*{suffix}" in text
    return is_mentioned and os.path.isfile(path) and is_source(path, True, True)


def _plain_products(recipe: Recipe) -> set[str]:
    steps = [in_launch(recipe), *(in_lines(str(recipe.get(key, ""))) for key in STEPS)]
    return {os.path.normpath(path) for step in steps for path in step.products}
