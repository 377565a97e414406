"""Fills a sweep's templates in for each point."""

import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from benchsweep.config.models import Sweep
from benchsweep.config.templates import LATE_VALUES, ShellTemplate, Template, WordsTemplate
from benchsweep.config.values import Value
from benchsweep.errors import UserError, suggest
from benchsweep.measure.recipe import SHELL, Recipe
from benchsweep.plan.sources import Sources, module_file, shell_words

FINGERPRINT_TIMEOUT_SECONDS = 300
# These say how long a job may take and who pays, not what it runs on.
_NO_PART_OF_IDENTITY = ("runtime", "time", "slurm_account", "account")
_LATE_NAMES_IN = {
    **dict.fromkeys(("command", "before", "after", "env"), ("exe", "out", "log")),
    "build": ("exe",),
}

Texts = Mapping[str, str]


class RecipeBook:
    def __init__(self, sweep: Sweep, machine: str, parameters: list[str], sources: Sources) -> None:
        self._sweep, self._sources = sweep, sources
        scripts = {
            key: "\n".join(getattr(sweep, key)) for key in ("setup", "build", "before", "after")
        }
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
        self.machine = Template(sweep.machine or machine, ("machine",))
        self._known: dict[tuple[Any, ...], Any] = {}
        self._check_names(parameters)

    def recipe(self, params: Mapping[str, Value], texts: Texts) -> Recipe:
        values = {**texts, **LATE_VALUES}
        recipe: dict[str, Any] = {"machine": self.machine.text_of(values)}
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
        if self._python:
            recipe["python"] = self._python.words_of(values)
        if self._env:
            recipe["env"] = {name: template.text_of(values) for name, template in self._env.items()}
        if asked := {
            name: it
            for name, it in self.resources(values).items()
            if name not in _NO_PART_OF_IDENTITY
        }:
            recipe["resources"] = asked
        if "fingerprint" in recipe:
            recipe["fingerprint"] = self._once(_fingerprint, recipe["fingerprint"])
        if paths := self._source_paths(recipe, values):
            recipe["sources"] = self._sources.seal(paths)
        return recipe  # type: ignore[return-value]

    def resources(self, texts: Texts) -> dict[str, str]:
        return {name: template.text_of(texts) for name, template in self._resources.items()}

    def _source_paths(self, recipe: dict[str, Any], values: Texts) -> list[str]:
        paths = [path for it in self._listed for path in self._sources.listed(it.text_of(values))]
        # A build that writes elsewhere than {exe} makes the program, which is then no source.
        prebuilt = "build" not in recipe or "exe" in self._scripts["build"].names
        if "build" in recipe:
            paths += self._sources.named(self._once(shell_words, recipe["build"]), False)
        if "call" in recipe:
            module = recipe["call"]["function"].partition(":")[0]
            search = tuple(
                filter(None, recipe.get("env", {}).get("PYTHONPATH", "").split(os.pathsep))
            )
            return [*paths, *filter(None, [self._once(module_file, module, search)])]
        return paths + self._sources.named(
            recipe.get("command") or shell_words(recipe["shell"]), prebuilt
        )

    def _once(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if (function, *arguments) not in self._known:
            self._known[function, *arguments] = function(*arguments)
        return self._known[function, *arguments]

    def templates(self) -> Iterator[Template]:
        yield from filter(None, (self._command, self._python, self.machine))
        for templates in (self._scripts, self._env, self._resources):
            yield from templates.values()
        yield from self._listed

    def _check_names(self, parameters: list[str]) -> None:
        for template in self.templates():
            allowed = [*parameters, *_LATE_NAMES_IN.get(str(template.key[0]), ())]
            for name in sorted(template.names - set(allowed)):
                hint = f"{suggest(name, allowed)} For plain braces, write {{{{{name}}}}}."
                raise UserError(f"{{{name}}} is not a parameter here. {hint}", template.key)
            build = self._scripts.get("build")
            if "exe" in template.names and not (build and "exe" in build.names):
                raise UserError("{exe} needs a `build` that writes {exe}.", template.key)
        self._check_builds_stay_apart()

    def _check_builds_stay_apart(self) -> None:
        build = self._scripts.get("build")
        if build is None or "exe" in build.names or self._command is None:
            return
        varying = {
            name
            for grid in self._sweep.params
            for name, values in grid.items()
            if len(values) > 1 or values != self._sweep.params[0].get(name)
        }
        used = self._command.names.union(*(template.names for template in self._env.values()))
        for name in sorted(build.names & varying - used):
            raise UserError(
                f"each value of '{name}' is built before any is timed, so the last build would be "
                "timed for all. Write the product to {exe}, and run {exe}.",
                ("build",),
            )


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
