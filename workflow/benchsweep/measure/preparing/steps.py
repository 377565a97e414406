"""Runs the untimed shell lines: `setup`, `build`, `before` and `after`."""

import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from benchsweep.config.templates import fill_late
from benchsweep.measure.processes.failures import describe_failure
from benchsweep.measure.processes.shell_pieces import WatchedScript
from benchsweep.measure.processes.supervisor import Processes
from benchsweep.measure.recipe import SHELL, Recipe
from benchsweep.measure.watching.build_tools.make_calls import noting, without_noting
from benchsweep.measure.watching.observer import Step

STEP_TIMEOUT_SECONDS = 3600

_DEFINE_MODULE = (
    'if ! type module >/dev/null 2>&1 && [ -r "${MODULESHOME:-}/init/bash" ]; then '
    '. "$MODULESHOME/init/bash"; fi'
)


class StepFailed(Exception):
    def __init__(self, message: str, output: bytes) -> None:
        super().__init__(message)
        self.output = output
        #: The set-up and build that had run by then.
        self.steps: tuple[Step, ...] = ()


def run_step(
    processes: Processes, name: str, script: str, env: Mapping[str, str], scratch: Path
) -> None:
    """Runs shell lines, and raises `StepFailed` at the first that fails."""
    # A file and not a pipe, since a server started here must not write into a launch's output.
    log = scratch / "step.log"
    log.unlink(missing_ok=True)
    watched = None if name == "setup" else WatchedScript(script, scratch, is_timed=False)
    text = watched.text if watched else script
    words = [SHELL, "-ec", f"exec >>{shlex.quote(str(log))} 2>&1; {text}"]
    result = processes.run(words, noting(env, scratch), STEP_TIMEOUT_SECONDS, daemons=True)
    piece = watched.findings().failure if watched else ""
    if result.code or result.cutoff or piece:
        if log.exists():
            with open(log, "rb") as file:
                result.stderr += file.read(2**20)
        cause = describe_failure(result, STEP_TIMEOUT_SECONDS, piece)
        raise StepFailed(f"`{name}` failed: {cause}", result.stderr)


def with_env(recipe: Recipe, env: Mapping[str, str], paths: Mapping[str, str]) -> dict[str, str]:
    own = recipe.get("env", {})
    return {**env, **{name: fill_late(value, paths) for name, value in own.items()}}


def setup_script(script: str, dump: Path) -> str:
    # A shell's -e lets `a && b` fail, so the last line's status is asked for.
    return f"{_DEFINE_MODULE}; {script}\n(exit $?); /usr/bin/env -0 >{shlex.quote(str(dump))}"


def read_environment(dump: Path) -> dict[str, str]:
    settings = os.fsdecode(dump.read_bytes()).split("\0")
    return without_noting(dict(it.split("=", 1) for it in settings if "=" in it))
