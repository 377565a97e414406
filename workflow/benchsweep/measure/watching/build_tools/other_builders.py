"""Like make, ninja and cargo open no source that is up to date. They keep lists of them."""

import glob
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from benchsweep.measure.watching.build_tools.make import TIMEOUT_SECONDS, Considered
from benchsweep.subprocesses import output_of


def considered(script: str, opened: Iterable[str], env: Mapping[str, str]) -> Considered | None:
    """None unless one of them has run."""
    found = None
    for folder, name in map(os.path.split, opened):
        if name in ("build.ninja", "Cargo.toml"):
            found = Considered() if found is None else found
            if name == "build.ninja":
                _ask_ninja(folder or ".", script, env, found)
            else:
                found.sources.update(_cargos_sources(folder, env))
    return found


def _ask_ninja(folder: str, script: str, env: Mapping[str, str], found: Considered) -> None:
    def ask(*tool: str) -> list[str]:
        words = ["ninja", "-C", folder, "-t", *tool]
        return os.fsdecode(output_of(words, TIMEOUT_SECONDS, env)).splitlines()

    rules = dict(line.rpartition(": ")[::2] for line in ask("targets", "all"))
    goals = sorted(rules.keys() & set(re.split(r"[\s;&|()'\"]+", script)))
    # Before version 1.11 there is no `inputs`, and then all that was compiled counts.
    inputs = [*goals, *ask("inputs", *(goals or rules.keys() & {"all"} or list(rules)[:1000]))]
    compiled = [path for path in inputs[len(goals) :] if path in rules]
    headers = [line[4:] for line in ask("deps", *compiled) if line.startswith("    ")]
    for name in (*inputs, *headers):
        if os.path.isfile(path := os.path.relpath(os.path.join(folder, name))):
            is_made = rules.get(name, "phony") != "phony"
            (found.products if is_made else found.sources).add(path)


def _cargos_sources(folder: str, env: Mapping[str, str]) -> Iterable[str]:
    target = glob.escape(env.get("CARGO_TARGET_DIR") or os.path.join(folder, "target"))
    for place in ("*", "*/*", "*/*/*"):
        for listing in glob.glob(f"{target}/{place}/*.d"):
            first_rule = Path(listing).read_text(errors="replace").partition("\n")[0]
            for word in re.findall(r"(?:\\ |\S)+", first_rule.partition(": ")[2]):
                path = os.path.relpath(os.path.join(folder, word.replace("\\ ", " ")))
                if os.path.isfile(path) and not path.startswith(os.path.join(folder, "target/")):
                    yield path
