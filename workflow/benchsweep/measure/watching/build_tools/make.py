"""Asks make which files it considered, since it opens none that it finds up to date."""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from benchsweep.files import digest
from benchsweep.measure.recipe import SHELL
from benchsweep.measure.watching.build_tools.make_calls import MakeCall
from benchsweep.subprocesses import output_of

NAMES = ("make", "gmake")
MAKEFILES = ("Makefile", "makefile", "GNUmakefile")
TIMEOUT_SECONDS = 120
_CALL = re.compile(r"(?<![\w.-])g?make(?![^\s;&|)])((?:\$\([^()]*\)|(?!\d>)[^;&|<>()#\n])*)")
_OTHER_FOLDER = re.compile(r"\s(-C|--directory|-f|--file|--makefile)")
_CMAKE_GOALS = re.compile(r"\bcmake\s[^;&|\n]*(?:--target|-t)((?: +\w[\w./-]*)+)")
_BOOKKEEPING = re.compile(r"(^|/)(CMakeFiles/|\.deps/|\.ninja_\w+$|\.depend$)")
_RULE = re.compile(rb"[\w./+-]+\.\w+( [\w./+-]+)* ?:")
_TARGET = re.compile(r"^([^#\t\n][^\n]*?)::?(?: (?!\S+ [:+?]?= )(.*))?\n#  ", re.MULTILINE)
_CLEANING = frozenset({"clean", "distclean", "realclean", "mrproper"})
_DRY_RUN = ("--dry-run", "--print-data-base", "--jobs=1")
#: A variable of the whole makefile or of a pattern, one of several lines, and a target's own.
_DEFINITION = re.compile(r"^(?:# )?(\S+) [:+?]*= (.*)|^define (\S+)\n((?s:.*?))\nendef", re.M)
_TARGETS_DEFINITION = re.compile(r"^[^#\t\n]+: (?:\w+ )?(\S+) [:+?]*= (.*)", re.MULTILINE)
#: The second group is there where the name is only begun, as in `$(FLAGS_$(KIND))`.
_REFERENCE = re.compile(r"\$[({]?(?:call )?(?!MAKE|MFLAGS)([\w.-]+|[+^])(\$?)")


class Rule(NamedTuple):
    inputs: list[str]
    #: The digest of its recipe, with the variables that it uses.
    recipe: str


@dataclass
class Considered:
    sources: set[str] = field(default_factory=set)
    #: What it has a recipe and prerequisites for.
    products: set[str] = field(default_factory=set)
    #: For each product, where make was asked exactly as it had been called.
    rules: dict[str, Rule] = field(default_factory=dict)


def considered(
    calls: Sequence[MakeCall], further_calls: Callable[[], list[MakeCall]]
) -> Considered:
    """A dry run leads to `further_calls` through `$(MAKE)`, and answers for those too."""
    databases, asked = [], set()
    for call in calls:
        # Even a dry run executes a line with `$(MAKE)` in it, which here may also remove things.
        if (call.folder, call.words[1:]) not in asked and _CLEANING.isdisjoint(call.words):
            databases.append(_database([*call.words, *_DRY_RUN], call.folder, call.env))
            asked |= {(it.folder, it.words[1:]) for it in (call, *further_calls())}
    return _read("".join(databases))


def guessed(script: str, opened: Iterable[str], env: Mapping[str, str]) -> Considered:
    """Where no call was noted: `script` ran make somehow, and `opened` those files."""
    folders = {os.path.dirname(it) or "." for it in opened if os.path.basename(it) in MAKEFILES}
    outermost = [it for it in folders if not _has_ancestor(it, folders)]

    def ask(arguments: str, folders: Iterable[str]) -> str:
        words = [SHELL, "-c", f"make {arguments} {' '.join(_DRY_RUN)}"]
        return "".join(_database(words, folder, env) for folder in folders)

    databases = (
        ask(it, ["."] if _OTHER_FOLDER.search(it) else outermost) for it in _CALL.findall(script)
    )
    found = _read("".join(databases))
    if not found.sources and not found.products:
        found = _read(ask(" ".join(_CMAKE_GOALS.findall(script)), outermost))
    return Considered(found.sources, found.products)


def is_bookkeeping(path: str) -> bool:
    """A build tool's notes on what depends on what, which any other goal's build may change."""
    if path.endswith(".d"):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            return _RULE.match(file.readline(1000)) is not None
    return _BOOKKEEPING.search(path) is not None


def _has_ancestor(folder: str, others: set[str]) -> bool:
    whole = os.path.abspath(folder)
    return any(whole.startswith(os.path.join(os.path.abspath(it), "")) for it in others)


def _database(words: Sequence[str], folder: str, env: Mapping[str, str]) -> str:
    return os.fsdecode(output_of(words, TIMEOUT_SECONDS, {**env, "LC_ALL": "C"}, folder))


def _read(databases: str) -> Considered:
    found = Considered()
    for database in databases.split("\n# Finished Make data base"):
        head, _, files = database.partition("\n# Files\n")
        if not (folder := re.search(r"^CURDIR :?= (.*)", head, re.MULTILINE)):
            continue
        entries = [it for it in files.split("\n\n") if "#  File has been updated" in it]
        variables = _variables(head.partition("\n# Variables\n")[2], entries)
        for entry in entries:
            if not (rule := _TARGET.search(entry)):
                continue
            target, *inputs = (
                os.path.relpath(os.path.join(folder[1], it))
                for it in (rule[1], *(rule[2] or "").split())
            )
            if not os.path.isfile(target):
                continue
            recipe = entry.partition("#  recipe to execute")[2]
            if inputs and recipe:
                variables["^"] = variables["+"] = sorted(inputs)
                found.products.add(target)
                found.rules[target] = Rule(inputs, _digest(recipe.partition("\n")[2], variables))
            else:
                found.sources.add(target)
    return found


def _variables(section: str, entries: Iterable[str]) -> dict[str, list[str]]:
    """Each one's definitions. A target's own reach its prerequisites too."""
    variables = defaultdict(list)
    for name, value, long_name, long_value in _DEFINITION.findall(section):
        variables[name or long_name].append(value or long_value)
    for name, value in sorted(_TARGETS_DEFINITION.findall("\n".join(entries))):
        variables[name].append(value)
    return dict(variables)


def _digest(recipe: str, variables: Mapping[str, list[str]]) -> str:
    used: dict[str, list[str]] = {}
    pending = [recipe]
    while pending:
        for start, goes_on in _REFERENCE.findall(pending.pop()):
            for name in [it for it in variables if it.startswith(start)] if goes_on else [start]:
                if name in variables and name not in used:
                    used[name] = variables[name]
                    pending += variables[name]
    return digest([recipe, used])
