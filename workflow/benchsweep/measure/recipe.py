"""A recipe is all that is executed for a point. Its digest is the point's identity."""

import json
import shlex
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from benchsweep.bundled import PACKAGE
from benchsweep.columns import Value
from benchsweep.config.git_axis import WORKTREE
from benchsweep.config.templates import fill_late, late, tree_name
from benchsweep.files import digest

TIMER = Path(__file__).parent / "timing" / "timer.py"
SHELL = "bash" if shutil.which("bash") else "sh"


class Recipe(TypedDict, total=False):
    """A key that is not in use is left out, so that a new key changes no stored identity."""

    machine: str
    #: One of these three: a command's words, a line for the shell, or a function's call.
    command: list[str]
    shell: str
    call: dict[str, Any]
    python: list[str]
    setup: str
    build: str
    before: str
    after: str
    env: dict[str, str]
    resources: dict[str, str]
    #: The digest of the mapping from each source's path to the digest of its content.
    sources: str
    fingerprint: str
    stdout: str
    #: These two change what a time means, so launches with and without them are never pooled.
    pin: int | list[int]
    interleave: bool
    #: Parameters that templates use, and so a function need not take. No part of the identity.
    optional: list[str]
    #: For each parameter of revisions, its `value`, its `commit` and its `repo`.
    revisions: dict[str, dict[str, str]]
    imports: list[str]
    #: Set only at a launch: the file by which the timer checks where its modules came from.
    import_facts: str


@dataclass(slots=True)
class Point:
    identity: str
    params: dict[str, Value]
    recipe: Recipe

    def row(self) -> list[Any]:
        """For a spec. `Point(*row)` reads it back."""
        return [self.identity, self.params, self.recipe]


def identity_of(recipe: Recipe) -> str:
    return digest(_identifying(recipe))


def _identifying(recipe: Recipe) -> Mapping[str, Any]:
    if "optional" not in recipe and "revisions" not in recipe:
        return recipe
    kept = {key: value for key, value in recipe.items() if key not in ("optional", "revisions")}
    # Only full hashes count, since git's abbreviations grow and a repository may move.
    for name, revision in recipe.get("revisions", {}).items():
        kept = json.loads(json.dumps(kept).replace(revision["value"], revision["commit"]))
        kept[f"revision of {name}"] = revision["commit"]
    return kept


def uses(recipe: Recipe, name: str) -> bool:
    """Whether a launch needs `{exe}`, `{out}` or `{log}`."""
    texts = [*recipe.get("command", ()), *recipe.get("env", {}).values()]
    texts += [recipe.get("shell", ""), recipe.get("before", ""), recipe.get("after", "")]
    return any(late(name) in text for text in texts)


def checkouts(recipe: Recipe) -> dict[str, dict[str, str]]:
    """Those of the recipe's revisions whose files it needs, by their late slots."""
    text = json.dumps(recipe) if "revisions" in recipe else ""
    slots = {tree_name(name): it for name, it in recipe.get("revisions", {}).items()}
    return {name: it for name, it in slots.items() if _in_json(name) in text}


def _in_json(name: str) -> str:
    return json.dumps(late(name))[1:-1]


def launch_words(recipe: Recipe, paths: Mapping[str, str], timer: Path = TIMER) -> list[str]:
    if "command" in recipe:
        return [fill_late(word, paths) for word in recipe["command"]]
    if "shell" in recipe:
        return [SHELL, "-c", fill_late(recipe["shell"], paths, quote=True)]
    call = recipe["call"]
    if "optional" in recipe:
        call = call | {"optional": recipe["optional"]}
    if call["function"].startswith("benchsweep."):
        call = call | {"path": [str(PACKAGE.parent)]}
    if "imports" in recipe:
        folders = [fill_late(folder, paths) for folder in recipe["imports"]]
        call = call | {"imports": folders, "facts": recipe.get("import_facts")}
    python = [fill_late(word, paths) for word in recipe.get("python", [sys.executable])]
    return [*python, str(timer), json.dumps(call)]


def repeat_command(recipe: Recipe) -> str:
    """Shell lines that make one launch, in the project's folder."""
    paths = {"exe": "./repeat.exe", "out": "repeat.out", "log": "repeat.log"}
    steps = [recipe.get("setup", ""), "mkdir -p repeat.out" if uses(recipe, "out") else ""]
    for name, revision in checkouts(recipe).items():
        clone = ["git", "clone", "--quiet", "--shared", "--no-checkout", revision["repo"]]
        paths[name] = folder = f"repeat.{revision['commit'][:12]}"
        if revision["commit"] == WORKTREE:
            paths[name] = revision["repo"]
        else:
            steps.append(f"test -d {folder} || {shlex.join([*clone, folder])}")
            steps.append(f"git -C {folder} checkout --quiet {revision['commit']}")
    if env := recipe.get("env"):
        settings = (f"{name}={fill_late(value, paths)}" for name, value in sorted(env.items()))
        steps.append(shlex.join(["export", *settings]))
    steps += [recipe.get("build", ""), recipe.get("before", "")]
    launch = shlex.join(launch_words(recipe, paths)) + " >/dev/null" * ("stdout" in recipe)
    steps += [launch, recipe.get("after", "")]
    return "\n".join(fill_late(step, paths) for step in steps if step)


def readable(recipe: Recipe) -> dict[str, Any]:
    """The recipe as the store keeps it, with `{exe}`, `{out}` and `{log}` spelt so."""
    text = json.dumps(_identifying(recipe))
    for name in ("exe", "out", "log", *checkouts(recipe)):
        text = text.replace(_in_json(name), f"{{{name}}}")
    return json.loads(text)
