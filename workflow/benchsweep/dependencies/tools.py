"""Finds programs and Python packages as a launch would, without running its set-up."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from benchsweep.dependencies.contents import MISSING
from benchsweep.files import digest

COMPILER_VARIABLES = ("CC", "CXX", "FC", "NVCC", "MPICC", "MPICXX")
MODULES_VARIABLE = "LOADEDMODULES"
#: The name under which the workflow's own interpreter is recorded.
OWN_PYTHON = ""

_INHERITED, _PROJECT = "$PATH", "$PWD"


def choosing_variables(env: Mapping[str, str], inherited: Mapping[str, str]) -> dict[str, str]:
    """Those of `env` that choose tools and were set anew, in a form that can move elsewhere."""
    chosen = {}
    for name in ("PATH", MODULES_VARIABLE, *COMPILER_VARIABLES):
        if name in env and (text := env[name]) != inherited.get(name):
            if name == "PATH" and inherited.get(name):
                text = text.replace(inherited[name], _INHERITED)
            chosen[name] = re.sub(rf"{re.escape(os.getcwd())}(?=[/:]|$)", _PROJECT, text)
    return chosen


def with_variables(chosen: Mapping[str, str]) -> dict[str, str]:
    inherited = os.environ.get("PATH", os.defpath)
    return os.environ | {
        name: text.replace(_INHERITED, inherited).replace(_PROJECT, os.getcwd())
        for name, text in chosen.items()
    }


def find_program(name: str, env: Mapping[str, str]) -> str | None:
    """`name` may be a variable such as `$CC`, of which the compiler is the last program."""
    if name == OWN_PYTHON:
        return sys.executable
    words = [name]
    if name.startswith("$"):
        try:
            words = shlex.split(env.get(name[1:], ""))
        except ValueError:
            return None
    found = (shutil.which(word, path=env.get("PATH")) for word in reversed(words))
    return next(filter(None, found), None)


def environment_of(python: str) -> str:
    return os.path.dirname(os.path.dirname(os.path.abspath(python)))


def distributions(site: str) -> dict[str, Path]:
    """The metadata folder of each distribution in `site`, by its normalised name."""
    folders = sorted(Path(site).glob("*.*-info"))
    return {re.sub(r"[_.]+", "-", it.stem.partition("-")[0]).lower(): it for it in folders}


def version_of(metadata: Path) -> str:
    return [*metadata.stem.split("-"), ""][1]


def installed_files(metadata: Path) -> list[str]:
    """The lines of its RECORD, each with a digest, that are the same in every environment."""
    try:
        lines = (metadata / "RECORD").read_text(errors="replace").splitlines()
    except OSError:
        return []
    return [it for it in lines if ",sha" in it and not it.startswith(("..", metadata.name))]


def distribution_digest(metadata: Path | None) -> str:
    """A package that is installed again from changed code often keeps its version."""
    if metadata is None:
        return MISSING
    return digest([version_of(metadata), sorted(installed_files(metadata))])
