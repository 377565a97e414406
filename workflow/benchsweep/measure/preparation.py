"""The untimed steps: set-up, builds, and the commands around a launch."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from benchsweep.config.templates import fill_late, late
from benchsweep.errors import UserError
from benchsweep.files import digest, file_digest
from benchsweep.measure.failures import describe_failure
from benchsweep.measure.processes import Processes
from benchsweep.measure.recipe import SHELL, Recipe
from benchsweep.measure.sources import SourceWatch

STEP_TIMEOUT_SECONDS = 3600

# Other variables may reach a compiler, as CFLAGS does, so each of their values gets a build.
_RUN_TIME_VARIABLE = re.compile(r"G?OMP_\w+|KMP_\w+|\w+_THREADS|\w+_VISIBLE_DEVICES")
_DEFINE_MODULE = (
    'if ! type module >/dev/null 2>&1 && [ -r "${MODULESHOME:-}/init/bash" ]; then '
    '. "$MODULESHOME/init/bash"; fi'
)


class StepFailed(Exception):
    def __init__(self, message: str, output: bytes) -> None:
        super().__init__(message)
        self.output = output


@dataclass(frozen=True)
class Prepared:
    #: The environment that set-up left, without the recipe's own `env`.
    env: Mapping[str, str]
    exe: str


def run_step(
    processes: Processes, name: str, script: str, env: Mapping[str, str], scratch: Path
) -> None:
    """Runs shell lines, and raises `StepFailed` at the first that fails."""
    # A file and not a pipe, since a server started here must not write into a launch's output.
    log = scratch / "step.log"
    log.unlink(missing_ok=True)
    words = [SHELL, "-ec", f"exec >>{shlex.quote(str(log))} 2>&1; {script}"]
    result = processes.run(words, env, STEP_TIMEOUT_SECONDS, daemons=True)
    if result.code or result.cutoff:
        if log.exists():
            with open(log, "rb") as file:
                result.stderr += file.read(2**20)
        cause = describe_failure(result, STEP_TIMEOUT_SECONDS)
        raise StepFailed(f"`{name}` failed: {cause}", result.stderr)


def with_env(recipe: Recipe, env: Mapping[str, str], paths: Mapping[str, str]) -> dict[str, str]:
    own = recipe.get("env", {})
    return {**env, **{name: fill_late(value, paths) for name, value in own.items()}}


def _build_variables(recipe: Recipe) -> dict[str, str]:
    """`{out}` and `{log}` exist only for a launch."""
    own = recipe.get("env", {}).items()
    return {name: it for name, it in own if late("out") not in it and late("log") not in it}


class Preparer:
    """Runs each distinct set-up once a job, and each distinct build once a CPU model."""

    def __init__(
        self,
        processes: Processes,
        sources: SourceWatch,
        env: Mapping[str, str],
        cpu: str,
        builds: Path,
        scratch: Path,
    ) -> None:
        self._processes, self._sources, self._cpu = processes, sources, cpu
        self._builds, self._scratch = builds, scratch
        self._environments: dict[str, Mapping[str, str]] = {"": env}
        self._built: set[str] = set()
        self._failures: dict[str, StepFailed] = {}
        #: For each program outside {exe} that a command names, its build and its digest.
        self._programs: dict[str, tuple[str, str]] = {}

    def prepare(self, recipe: Recipe) -> Prepared:
        key = recipe.get("setup", "")
        try:
            if key not in self._environments:
                self._raise_known(key)
                self._environments[key] = self._set_up(key)
            env = self._environments[key]
            if "build" not in recipe:
                return Prepared(env, "")
            key = self._build_key(recipe)
            if key not in self._built:
                self._raise_known(key)
                self._build(recipe, env, self._builds / key)
                self._built.add(key)
                self._check_programs(recipe["build"])
            if late("exe") not in recipe["build"]:
                self._note_programs(recipe)
        except StepFailed as failure:
            self._failures[key] = failure
            raise
        return Prepared(env, str(self._builds / key / "exe"))

    def _raise_known(self, key: str) -> None:
        if key in self._failures:
            raise self._failures[key]

    def _note_programs(self, recipe: Recipe) -> None:
        for word in recipe.get("command") or recipe.get("shell", "").split():
            if word not in self._programs and os.path.isfile(word) and os.access(word, os.X_OK):
                self._programs[word] = recipe["build"], file_digest(word)

    def _check_programs(self, build: str) -> None:
        """The config cannot show what `make N={n}` writes."""
        for path, (maker, content) in self._programs.items():
            if maker != build and (not os.path.isfile(path) or file_digest(path) != content):
                raise UserError(
                    f"one point's build replaced {path}, which another point runs, so the last "
                    "build would be timed for all. Write the product to {exe}, and run {exe}.",
                    ("build",),
                )

    def _set_up(self, script: str) -> dict[str, str]:
        dump = self._scratch / "environment"
        dump.unlink(missing_ok=True)
        # A shell's -e lets `a && b` fail, so the last line's status is asked for.
        script = f"{_DEFINE_MODULE}; {script}\n(exit $?); /usr/bin/env -0 >{shlex.quote(str(dump))}"
        run_step(self._processes, "setup", script, self._environments[""], self._scratch)
        if not dump.exists():
            raise StepFailed("`setup` left its shell. Remove its `exit` or `exec`", b"")
        settings = os.fsdecode(dump.read_bytes()).split("\0")
        dump.unlink()
        return dict(setting.split("=", 1) for setting in settings if "=" in setting)

    def _build_key(self, recipe: Recipe) -> str:
        env = {
            name: value
            for name, value in _build_variables(recipe).items()
            if name in recipe["build"] or not _RUN_TIME_VARIABLE.fullmatch(name)
        }
        depends = {key: recipe.get(key) for key in ("build", "setup", "sources", "fingerprint")}
        return digest([depends, env, self._cpu])

    def _build(self, recipe: Recipe, env: Mapping[str, str], folder: Path) -> None:
        if (folder / "exe").exists():
            return
        # Built aside and renamed, since a job on another node may be building the same.
        aside = self._scratch / "build"
        shutil.rmtree(aside, ignore_errors=True)
        aside.mkdir()
        paths = {"exe": str(aside / "exe")}
        script = fill_late(recipe["build"], paths, quote=True)
        env = with_env({"env": _build_variables(recipe)}, env, paths)
        try:
            run_step(self._processes, "build", script, env, self._scratch)
        finally:
            self._sources.check(recipe)
        # Products outside {exe} may have been overwritten since, so such a build is never skipped.
        if late("exe") not in recipe["build"]:
            return
        if not (aside / "exe").exists():
            raise StepFailed("`build` succeeded, but did not write {exe}", b"")
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            aside.rename(folder)
        except OSError:
            if not (folder / "exe").exists():
                raise
