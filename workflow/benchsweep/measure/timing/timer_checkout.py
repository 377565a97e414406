"""Makes a function import the code under test from its checkout, and checks that it did.

This runs in the user's interpreter, so it needs only the standard library of Python 3.8.
"""

from __future__ import annotations

import glob
import json
import os
import sys
from collections.abc import Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_CURE = "List the checkout's folder that holds it under `imports`"


class CheckoutImports:
    """Puts `folders` first on the path, but for the function's own module."""

    def __init__(self, function: str, folders: list[str]) -> None:
        self._own = function.partition(":")[0]
        self._project_path, self._folders = list(sys.path), list(map(os.path.abspath, folders))
        self._from_project: set[str] = set()
        sys.path[:0] = self._folders
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, _target: Any = None) -> ModuleSpec | None:
        """A package around the function's module may be the code under test itself."""
        is_around = self._own.startswith(f"{name}.")
        if name != self._own and (
            not is_around or PathFinder.find_spec(name, path or self._folders)
        ):
            return None
        spec, folders = None, self._project_path
        for part in range(name.count(".") + 1):
            spec = PathFinder.find_spec(name.split(".")[part], folders)
            if spec is None:
                return None
            folders = list(spec.submodule_search_locations or ())
        self._from_project.add(name)
        return PathFinder.find_spec(name, [_folder_holding(spec, folders)])

    def check(self, modules: Mapping[str, str], facts_path: str) -> None:
        """Ends the launch unless the modules that it loaded show this revision to be timed."""
        with open(facts_path) as file:
            facts = json.load(file)
        has_any = False
        for name, path in sorted(modules.items()):
            if any(f"{name}.".startswith(f"{own}.") for own in self._from_project):
                continue
            if _is_under(path, [facts["home"]]):
                has_any = True
            elif _is_under(path, self._folders) or not os.path.isfile(path):
                continue
            elif _is_working_copy(path, facts):
                sys.exit(
                    f"{name} came from the work tree, {path}, and not from this revision. {_CURE}. "
                    "If it is a helper of the benchmark, list its own folder there too."
                )
            elif "." not in name and _has_module(facts["trees"], name):
                sys.exit(f"{name} came from {path}, and not from this revision. {_CURE}.")
        if not has_any and facts["needs_import"]:
            sys.exit(
                f"{self._own} imported nothing from the checkout, so every revision would time the "
                f"same code. Keep the code under test in another module. {_CURE}."
            )


def _folder_holding(spec: ModuleSpec | None, package_folders: list[str]) -> str:
    assert spec is not None
    return os.path.dirname(package_folders[0] if package_folders else str(spec.origin))


def _is_installed(path: str) -> bool:
    return "/site-packages/" in path or "/dist-packages/" in path


def _is_under(path: str, folders: Sequence[str]) -> bool:
    inside = tuple(os.path.join(os.path.realpath(folder), "") for folder in folders)
    return os.path.realpath(path).startswith(inside)


def _is_working_copy(path: str, facts: dict[str, Any]) -> bool:
    """A Python file that git does not track can only be the benchmark's helper."""
    if _is_installed(path) or not _is_under(path, facts["work_trees"]):
        return False
    return not path.endswith(".py") or os.path.realpath(path) in facts["tracked"]


def _has_module(trees: Sequence[str], name: str) -> bool:
    """Where projects keep their packages, and not where they keep copies of other people's."""
    for tree in map(glob.escape, trees):
        for folder in ("", "src/", "lib/", "python/", "*/src/"):
            if glob.glob(f"{tree}/{folder}{name}/__init__.py") or glob.glob(
                f"{tree}/{folder}{name}.py"
            ):
                return True
    return False
