"""Fills a sweep's templates in for each point."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from benchsweep.columns import Value
from benchsweep.config.models import SweepConfig
from benchsweep.config.templates import (
    LATE_VALUES,
    ShellTemplate,
    Template,
    WordsTemplate,
    late,
    tree_name,
)
from benchsweep.errors import UserError, suggest
from benchsweep.measure.command_words import in_launch, in_lines
from benchsweep.measure.recipe import SHELL, Recipe
from benchsweep.measure.sources import STEPS, search_folders
from benchsweep.plan.derived import DerivedSlots
from benchsweep.plan.identity.revisions import SweepRevisions
from benchsweep.plan.identity.sources import Found, Sources

FINGERPRINT_TIMEOUT_SECONDS = 300
# These say how long a job may take and who pays, not what it runs on.
_NO_PART_OF_IDENTITY = ("runtime", "time", "slurm_account", "account")
# In a shell line: `512`, `-O3` or `-DKIND=tile_8`, quoted or not. A group may name a file.
_VALUE = re.compile(
    r"""(?<=[ \t])["']?(?:-[\w-]+=["']?(\w+|[0-9.]+)|(-\w+[0-9]|[0-9][0-9.]*))["']?(?![^ \t\n])"""
)
_LATE_NAMES_IN = {
    **dict.fromkeys(("command", "before", "after", "env"), ("exe", "out", "log")),
    **dict.fromkeys(("build", "imports"), ("exe",)),
}
_WITH_CHECKOUTS = (*_LATE_NAMES_IN, "python")

Texts = Mapping[str, str]


class RecipeBook:
    def __init__(
        self,
        sweep: SweepConfig,
        machine: str,
        parameters: list[str],
        sources: Sources,
        revisions: SweepRevisions,
        fingerprints: dict[str, str],
    ) -> None:
        self._revisions = revisions
        self._sweep, self._sources = sweep, sources
        scripts = {key: "\n".join(getattr(sweep, key)) for key in STEPS}
        scripts["fingerprint"] = sweep.fingerprint or ""
        self._scripts = {key: ShellTemplate(text, (key,)) for key, text in scripts.items() if text}
        self._command: ShellTemplate | WordsTemplate | None = None
        if sweep.command is not None:
            kind = ShellTemplate if sweep.shell else WordsTemplate
            self._command = kind(sweep.command, ("command",))
        self._python = WordsTemplate(sweep.python, ("python",)) if sweep.python else None
        self._env = {name: Template(text, ("env", name)) for name, text in sweep.env.items()}
        self._resources = {
            name: Template(text, ("resources", name)) for name, text in sweep.resources.items()
        }
        self._listed = [Template(text, ("sources",)) for text in sweep.sources]
        self._imports = [Template(text, ("imports",)) for text in sweep.imports or ()]
        self.machine = Template(sweep.machine or machine, ("machine",))
        self._fingerprints, self._in_lines = fingerprints, cache(in_lines)
        self._unless_number = cache(_unless_number)
        self._found: dict[tuple[str | None, ...], Found] = {}
        self._names = set(os.listdir())
        slots = {name for template in self.templates() for name in template.names}
        self.derived = DerivedSlots(sweep, slots)
        self._check_names(parameters)
        self._in_templates = [
            name
            for name in sorted(parameters)
            if {name, tree_name(name)} & self.derived.sources(slots)
        ]
        for name in sorted(revisions.by_parameter.keys() - set(self._in_templates)):
            cure = f"Use {{{tree_name(name)}}}, its checkout, in `build`, `command` or `imports`."
            raise UserError(f"every revision would run the same. {cure}", ("params", name))

    def recipe(self, params: Mapping[str, Value], texts: Texts) -> Recipe:
        values = {**texts, **LATE_VALUES}
        recipe: dict[str, Any] = {"machine": self.machine.text_of(values)}
        if self._revisions.by_parameter and (revisions := self._revisions.of_point(texts)):
            recipe["revisions"] = revisions
            values |= {tree_name(name): late(tree_name(name)) for name in revisions}
            if self._sweep.function:
                recipe["imports"] = [folder.text_of(values) for folder in self._imports]
        recipe |= {key: script.line_of(values) for key, script in self._scripts.items()}
        if isinstance(self._command, WordsTemplate):
            recipe["command"] = self._command.words_of(values)
            _check_program(recipe["command"])
        elif self._command:
            recipe["shell"] = self._command.line_of(values)
        else:
            sweep = self._sweep
            kwargs = {name: value for name, value in params.items() if name in texts}
            recipe["call"] = {"function": sweep.function, "kwargs": kwargs}
            recipe["call"] |= {"warmup": sweep.warmup, "iterations": sweep.iterations}
            if self._in_templates:
                recipe["optional"] = self._in_templates
        if self._sweep.stdout != "keep":
            recipe["stdout"] = self._sweep.stdout
        if self._sweep.pin:
            recipe["pin"] = self._sweep.pin
        if self._sweep.interleave:
            recipe["interleave"] = True
        if self._python:
            recipe["python"] = self._python.words_of(values)
        if self._env:
            recipe["env"] = {name: template.text_of(values) for name, template in self._env.items()}
        if self._resources and (
            asked := {
                name: it
                for name, it in self.resources(values).items()
                if name not in _NO_PART_OF_IDENTITY
            }
        ):
            recipe["resources"] = asked
        if script := recipe.get("fingerprint"):
            if script not in self._fingerprints:
                self._fingerprints[script] = _fingerprint(script)
            recipe["fingerprint"] = self._fingerprints[script]
        if "setup" in recipe:
            self._sources.setups.look_at(recipe["setup"])
        if sources := self._sealed_sources(recipe, values):
            recipe["sources"] = sources
        return recipe  # type: ignore[return-value]

    def resources(self, texts: Texts) -> dict[str, str]:
        return {name: template.text_of(texts) for name, template in self._resources.items()}

    def _sealed_sources(self, recipe: Any, values: Texts) -> str | None:
        """Most points differ only in numbers, and then their sources are looked for once."""
        key = (
            *map(self._unless_number, recipe.get("command", ())),
            *[self._without_values(recipe[key]) for key in ("shell", *STEPS) if key in recipe],
            recipe.get("env", {}).get("PYTHONPATH"),
            *[template.text_of(values) for template in self._listed],
        )
        if key not in self._found:
            listed = (template.text_of(values) for template in self._listed)
            self._found[key] = self._sources.found(self._named(recipe), listed)
        return self._sources.seal(self._found[key], recipe)

    def _without_values(self, script: str) -> str:
        return _VALUE.sub(lambda it: it[0] if (it[1] or it[2]) in self._names else "0", script)

    def _named(self, recipe: Any) -> list[str]:
        steps = {key: self._in_lines(recipe[key]) for key in STEPS if key in recipe}
        named = self._sources.named(steps["build"], False) if "build" in steps else []
        if "call" in recipe:
            module = recipe["call"]["function"].partition(":")[0]
            named += self._sources.module(module, search_folders(recipe, "PYTHONPATH"))
        else:
            launch = steps["command"] = in_launch(recipe)
            # A build that writes elsewhere than {exe} makes the program, which is then no source.
            prebuilt = "build" not in recipe or "exe" in self._scripts["build"].names
            named += self._sources.named(launch, prebuilt)
        for maker in (steps[key] for key in ("setup", "before") if key in steps):
            if any(maker.feeds(step) for step in steps.values() if step is not maker):
                named += self._sources.named(maker, False)
        # A generated file appears during the first run, and must not make a second one measure.
        products = {os.path.normpath(path) for step in steps.values() for path in step.products}
        return [path for path in named if path not in products]

    def templates(self) -> Iterator[Template]:
        yield from filter(None, (self._command, self._python, self.machine))
        for templates in (self._scripts, self._env, self._resources):
            yield from templates.values()
        yield from self._listed
        yield from self._imports

    def _check_names(self, parameters: list[str]) -> None:
        for template in self.templates():
            self.derived.check(template)
            allowed = [
                *parameters,
                *self.derived.known,
                *_LATE_NAMES_IN.get(str(template.key[0]), ()),
            ]
            trees = list(map(tree_name, self._revisions.by_parameter))
            allowed += trees if template.key[0] in _WITH_CHECKOUTS else []
            for name in sorted(template.names - set(allowed)):
                if name in trees:
                    cause = f"{{{name}}} exists only for a build and its launches."
                    raise UserError(
                        f"{cause} Use it in {', '.join(_WITH_CHECKOUTS)}.", template.key
                    )
                if name in map(tree_name, parameters):
                    cure = "Give the parameter values like {git: [main, WORKTREE]}."
                    raise UserError(f"{{{name}}} needs revisions. {cure}", template.key)
                hint = f"{suggest(name, allowed)} For plain braces, write {{{{{name}}}}}."
                raise UserError(f"{{{name}}} is not a parameter here. {hint}", template.key)
            build = self._scripts.get("build")
            if "exe" in template.names and not (build and "exe" in build.names):
                raise UserError("{exe} needs a `build` that writes {exe}.", template.key)


def _unless_number(word: str) -> str | None:
    """None for `512` or `--size=512`, unless a file has that name."""
    number = re.fullmatch(r"(?:-[\w-]+=)?([0-9][0-9.]*)", word)
    return None if number and not os.path.exists(number[1]) else word


def _check_program(words: list[str]) -> None:
    if not words:
        raise UserError("this is empty once its values are filled in.", ("command",))
    first, space, _ = words[0].partition(" ")
    if space and not shutil.which(words[0]) and shutil.which(first):
        raise UserError(
            f"a value stays one word, so '{words[0]}' would be the program's name. To split it, "
            "write {name:words} in place of {name}.",
            ("command",),
        )


def _fingerprint(script: str) -> str:
    try:
        done = subprocess.run(
            [SHELL, "-ec", script],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=FINGERPRINT_TIMEOUT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        cause = f"this took more than {FINGERPRINT_TIMEOUT_SECONDS} s."
        raise UserError(f"{cause} Use a quicker command.", ("fingerprint",)) from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()[-500:]
        cause = f"this failed with exit status {done.returncode}: {said}."
        raise UserError(
            f"{cause} It runs in the working directory, without `setup`.", ("fingerprint",)
        )
    return hashlib.sha256(done.stdout).hexdigest()[:24]
