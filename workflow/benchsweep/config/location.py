"""Finds the config file, or says where it is more likely to be."""

import contextlib
import itertools
import os
import re
import shlex
from pathlib import Path

from benchsweep.config.loader import Document, load_yaml
from benchsweep.errors import UserError

DEFAULT_CONFIG = Path("config/config.yaml")
_MOST_NAMED = 5


def load_config(path: Path | None) -> Document:
    """None stands for the default."""
    if path is None and not DEFAULT_CONFIG.exists():
        raise UserError(f"{DEFAULT_CONFIG} is not in this folder. {_whereabouts()}")
    if path and (path / DEFAULT_CONFIG).exists():
        raise UserError(f"{path} is a project's folder, not a config. {_enter(path)}")
    if path and (path.is_dir() or not path.exists()):
        found = "is a folder" if path.is_dir() else "does not exist"
        raise UserError(f"the config {path} {found}. {_whereabouts()}")
    document = load_yaml(path or DEFAULT_CONFIG)
    if not isinstance(document.data, dict):
        raise document.error((), "a config is a mapping with the key `sweeps`.")
    return document


def _whereabouts() -> str:
    if DEFAULT_CONFIG.exists():
        default, others = f"Name none to use {DEFAULT_CONFIG}.", _configs_here()
        return f"{default} {_choose(others)}" if others else default
    above = (Path(os.path.relpath(folder)) for folder in Path.cwd().parents)
    below = sorted(path.parents[1] for path in Path().glob(f"*/{DEFAULT_CONFIG}"))
    projects = (it for it in itertools.chain(above, below) if _is_config(it / DEFAULT_CONFIG))
    here = _configs_here()
    cures = [_choose(here)] if here else []
    # Inside `config/`, the file at hand is the project's, whose paths start a folder further up.
    if Path.cwd().name == DEFAULT_CONFIG.parent.name and Path(DEFAULT_CONFIG.name) in here:
        cures = []
    if project := next(projects, None):
        cures.append(f"There is a project in {project}{os.sep}. {_enter(project)}")
    return " ".join(cures) or (
        "Name a config file with --configfile, or start a project with `benchsweep init`."
    )


def _configs_here() -> list[Path]:
    return sorted(filter(_is_config, [*Path().glob("*.yaml"), *Path().glob("*.yml")]))


def _is_config(path: Path) -> bool:
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return bool(re.search(rb"(?m)^sweeps:", file.read(1 << 16)))
    return False


def _choose(configs: list[Path]) -> str:
    names = " or ".join(shlex.quote(str(path)) for path in configs[:_MOST_NAMED])
    return f"Did you mean --configfile {names}?"


def _enter(folder: Path) -> str:
    return f"Go there first: cd {shlex.quote(str(folder))}"
