"""pyproject.toml, requirements.txt, environment.yml and the code name the same packages."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support.project import REPOSITORY

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
PYTHONS = [it.split()[-1] for it in PROJECT["classifiers"] if "Python :: 3." in it]


def pins(python):
    system = {"python_full_version": f"{python}.0", "sys_platform": "linux"}
    lines = map(Requirement, (REPOSITORY / "requirements.txt").read_text().splitlines())
    return {
        line.name: str(line.specifier).removeprefix("==")
        for line in lines
        if not line.marker or line.marker.evaluate(system)
    }


def test_the_conda_environment_has_the_same_pins():
    *conda, pip = yaml.safe_load((REPOSITORY / "environment.yml").read_text())["dependencies"]
    versions = dict(it.split("=") for it in conda if it != "pip")
    versions |= dict(it.split("==") for it in pip["pip"])
    python = versions.pop("python")
    assert python in PYTHONS
    assert versions == pins(python)


@pytest.mark.parametrize("python", PYTHONS)
def test_the_pins_meet_every_requirement(python):
    pinned = pins(python)
    for group in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()):
        for wanted in map(Requirement, group):
            assert pinned[canonicalize_name(wanted.name)] in wanted.specifier, wanted


@pytest.mark.slow
def test_the_package_imports_only_what_it_requires():
    imported = set()
    for path in (REPOSITORY / "workflow/benchsweep").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    # The timer runs as a script, with its helper beside it.
    own = {"benchsweep", "timer_answer"}
    providers = packages_distributions()
    needed = {
        canonicalize_name(providers.get(name, [name])[0])
        for name in imported - own - sys.stdlib_module_names
    }
    assert needed <= {Requirement(line).name for line in PROJECT["dependencies"]}
