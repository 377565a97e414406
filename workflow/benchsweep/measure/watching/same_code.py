"""Finds points that were meant to load their code from different folders, and did not."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from benchsweep import wording
from benchsweep.columns import Value
from benchsweep.dependencies.records import Dependencies
from benchsweep.files import digest
from benchsweep.measure.recipe import Point, Recipe
from benchsweep.measure.sources import SOURCE_NAME, search_folders
from benchsweep.measure.watching.tree import is_within, project_root
from benchsweep.store.index import Index
from benchsweep.store.ledger import Ledger

_VARIABLES = ("PYTHONPATH", "LD_LIBRARY_PATH", "NODE_PATH", "CLASSPATH", "PERL5LIB", "RUBYLIB")
_MOST_EXAMPLES = 20
_PROGRAM = ("call", "command", "shell")


class Use(NamedTuple):
    """What a point's first success depended on."""

    params: Mapping[str, Value]
    recipe: Recipe
    used: Dependencies


class _Loaded(NamedTuple):
    point: Use
    folders: tuple[str, ...]
    #: By the name of each module, its file.
    code: Mapping[str, str]


def same_code(points: Iterable[Point], ledger: Ledger, index: Index) -> list[str]:
    """A sentence for each variable that failed to set two points apart."""
    points = [it for it in points if "env" in it.recipe or "setup" in it.recipe]
    recipes = [point.recipe for point in points]
    return _findings(recipes, lambda at: _use(points[at], ledger, index))


def examples(points: Iterable[Point], ledger: Ledger, index: Index) -> list[Use]:
    """Enough of a sweep to set it against those that it is combined with."""
    return [_use(point, ledger, index) for point in islice(points, _MOST_EXAMPLES)]


def same_code_across(sweeps: Mapping[str, Iterable[Use]]) -> list[str]:
    """Among the `examples` of several sweeps that run one program."""
    groups: dict[str, list[Use]] = defaultdict(list)
    for sweep, uses in sweeps.items():
        for params, recipe, used in uses:
            program = digest([recipe.get(key) for key in _PROGRAM])
            groups[program].append(Use({"sweep": sweep, **params}, recipe, used))
    found = (_findings([it.recipe for it in uses], uses.__getitem__) for uses in groups.values())
    return next(filter(None, found), [])


def _use(point: Point, ledger: Ledger, index: Index) -> Use:
    return Use(point.params, point.recipe, index.of_first_success(ledger[point.identity]))


def _findings(recipes: Sequence[Recipe], use_at: Callable[[int], Use]) -> list[str]:
    found = []
    for variable in _VARIABLES:
        folders = [search_folders(recipe, variable) for recipe in recipes]
        if len(set(folders)) > 1:
            shared = set(folders[0]).intersection(*set(folders))
            loads = []
            for at, own in enumerate(folders):
                use, own = use_at(at), tuple(it for it in own if it not in shared)
                if use.used and _can_tell(use.recipe, variable, own, use.used):
                    loads.append(_Loaded(use, own, _code(use.recipe, variable, use.used)))
            if finding := next(_shadowed(loads), None) or next(_alike(loads), None):
                found.append(_sentence(variable, *finding))
    return found


def _can_tell(recipe: Recipe, variable: str, folders: Iterable[str], used: Dependencies) -> bool:
    """The timer lists a function's modules wherever they are. Other files are seen in the tree."""
    if "call" in recipe and variable == "PYTHONPATH":
        return any(key.startswith("module:") for key in used)
    is_blind = any(key.startswith(("unseen:", "unwatched:")) for key in used)
    return not is_blind and all(map(_is_watched, folders))


def _is_watched(folder: str) -> bool:
    return is_within(folder, project_root()) and not re.search(r"[$\0]|site-packages", folder)


def _code(recipe: Recipe, variable: str, used: Dependencies) -> dict[str, str]:
    if "call" in recipe and variable == "PYTHONPATH":
        return {key[7:]: it for key, it in used.items() if key.startswith("module:")}
    files = (key[5:] for key in used if key.startswith("file:"))
    return {path: path for path in files}


def _shadowed(loads: list[_Loaded]) -> Iterator[tuple[_Loaded, _Loaded, list[str]]]:
    """One point's folder has a module of its own, but it loaded the same file as another."""
    by_file: dict[tuple[str, str], dict[tuple[str, ...], _Loaded]] = defaultdict(dict)
    for load in loads:
        for name, path in load.code.items():
            by_file[name, path].setdefault(load.folders, load)
    for (name, path), users in sorted(by_file.items()):
        for load in users.values() if len(users) > 1 and path.endswith(".py") else ():
            if name not in _entry_points(load.point.recipe) and _hides(path, name, load.folders):
                yield load, next(it for it in users.values() if it is not load), [name]


def _hides(path: str, name: str, folders: Iterable[str]) -> bool:
    stem = name.removesuffix(".py").replace(".", "/")
    versions = (f"{folder}/{stem}{end}" for folder in folders for end in (".py", "/__init__.py"))
    version = next(filter(os.path.isfile, versions), None)
    return version is not None and os.path.realpath(version) != os.path.realpath(path)


def _alike(loads: list[_Loaded]) -> Iterator[tuple[_Loaded, _Loaded, list[str]]]:
    firsts: dict[frozenset[tuple[str, str]], _Loaded] = {}
    for load in loads:
        first = firsts.setdefault(frozenset(load.code.items()), load)
        if first.folders != load.folders:
            code = sorted(name for name, path in load.code.items() if _is_code(path))
            own = _entry_points(load.point.recipe)
            yield first, load, [name for name in code if name not in own] or code


def _is_code(path: str) -> bool:
    return ".so" in os.path.basename(path) or SOURCE_NAME.fullmatch(path) is not None


def _entry_points(recipe: Recipe) -> list[str]:
    """The benchmark's own module or script, which all are meant to share."""
    if "call" in recipe:
        names = recipe["call"]["function"].partition(":")[0].split(".")
        return [".".join(names[:length]) for length in range(1, len(names) + 1)]
    return list(map(os.path.normpath, recipe.get("command") or recipe["shell"].split()))


def _sentence(variable: str, one: _Loaded, other: _Loaded, names: list[str]) -> str:
    modules = [
        name if one.code[name] == name else f"`{name}` from {one.code[name]}" for name in names[:3]
    ]
    cure = "Check that the folders exist, and hold the code."
    if variable == "PYTHONPATH":
        cure = (
            "Python looks in the working directory, or a script's, first. Move the code under "
            "test out of it, and check that the folders exist."
        )
    return (
        f"{wording.point(one.point.params)} and {wording.point(other.point.params)} differ in "
        f"{variable}, but loaded the same {', '.join(modules) or 'files'}. {cure}"
    )
