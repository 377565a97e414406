"""A function's interpreter and what it imported, from the timer's list of loaded modules."""

import glob
import os
import time
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlparse

from benchsweep.dependencies import tools
from benchsweep.dependencies.contents import MISSING
from benchsweep.dependencies.records import Dependencies
from benchsweep.files import read_cache
from benchsweep.measure.recipe import Recipe
from benchsweep.measure.watching.outputs import Outdated
from benchsweep.measure.watching.programs import Programs, Surroundings
from benchsweep.measure.watching.tree import Tree, is_within

_SITES = ("/site-packages/", "/dist-packages/")


class Imports:
    def __init__(self, programs: Programs, tree: Tree, content: Callable[[str], str]) -> None:
        self._programs, self._tree, self._content = programs, tree, content
        self._installed, self._editable = cache(_installed), cache(_editable)
        self._digest, self._real = cache(tools.distribution_digest), cache(os.path.realpath)

    def dependencies(
        self, loaded: Mapping[str, Any], recipe: Recipe, around: Surroundings, started_ns: int
    ) -> tuple[Dependencies, set[str]]:
        """Also the project's own modules, which the interpreter may have had as bytecode."""
        python = recipe.get("python", [tools.OWN_PYTHON])[0]
        resolved = tools.find_program(python, around.env) or ""
        # A wrapper, such as a version manager's or a container's, started the real one.
        is_direct = self._real(resolved) == self._real(loaded["python"])
        found: Dependencies = {}
        if not self._programs.is_new(loaded["python"]):
            name = python if is_direct else loaded["python"]
            found |= self._programs.describe(name, loaded["python"], around, loaded["version"])
        environment = tools.environment_of(loaded["python"])
        packages: dict[str, Path] = {}
        own = set()
        for module, file in loaded["modules"].items():
            if module.partition(".")[0] == "benchsweep":
                continue
            if module.isidentifier() and module[0] != "_" and not os.path.exists(f"{module}.py"):
                # One in the working directory would take its place.
                found[f"file:{module}.py"] = MISSING
            if owners := self._owners(file):
                packages |= owners
            elif not self._tree.is_harness(whole := os.path.abspath(file)):
                found[f"module:{module}"] = os.path.relpath(self._real(whole))
                editable = {
                    name: metadata
                    for folder, name, metadata in self._editable(environment)
                    if is_within(whole, folder) and name != "benchsweep"
                }
                packages |= editable
                if self._tree.holds(whole):
                    own.add(os.path.relpath(whole))
                elif "/.cache/" not in whole and (content := self._content(whole)) != MISSING:
                    if editable and started_ns < os.stat(whole).st_ctime_ns < time.time_ns():
                        raise Outdated(f"outside:{whole}")
                    # What is not installed may move with the project.
                    found[f"outside:{whole if editable else os.path.relpath(whole)}"] = content
        for name, metadata in packages.items():
            if self._programs.is_new(str(metadata)):
                continue
            site = str(metadata.parent)
            is_inside = is_direct and is_within(site, environment)
            more = (
                {"python": python, "site": os.path.relpath(site, environment)} if is_inside else {}
            )
            version, content = tools.version_of(metadata), self._digest(metadata)
            found |= self._programs.record(
                f"package:{name}", site, version, content, around, **more
            )
        return found, own

    def _owners(self, file: str) -> dict[str, Path]:
        for marker in _SITES:
            site, is_installed, rest = file.rpartition(marker)
            if is_installed:
                owners = self._installed(site + marker.rstrip("/"))
                # Several distributions may share a namespace package.
                return owners.get(rest) or owners.get(rest.partition("/")[0], {})
        return {}


def _installed(site: str) -> dict[str, dict[str, Path]]:
    """For each installed file, its distribution. One without a RECORD owns what bears its name."""
    owners: dict[str, dict[str, Path]] = {}
    for name, metadata in tools.distributions(site).items():
        files = [line.rsplit(",", 2)[0] for line in tools.installed_files(metadata)]
        owners |= {file: {name: metadata} for file in files or [name.replace("-", "_")]}
    return owners


def _editable(environment: str) -> list[tuple[str, str, Path]]:
    """The folder, name and metadata of each editable install."""
    sites = glob.glob(os.path.join(glob.escape(environment), "lib/python*/site-packages"))
    return [
        (unquote(urlparse(origin["url"]).path), name, metadata)
        for site in sites
        for name, metadata in tools.distributions(site).items()
        if (origin := read_cache(metadata / "direct_url.json"))
        and origin.get("dir_info", {}).get("editable")
    ]
