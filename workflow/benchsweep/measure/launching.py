"""One launch of a point, from `before` to its record."""

import json
import shutil
import time
from pathlib import Path
from typing import Any

from benchsweep.config.templates import fill_late
from benchsweep.measure.failures import FLOOD, describe_failure
from benchsweep.measure.preparation import Prepared, StepFailed, run_step, with_env
from benchsweep.measure.processes import MAX_OUTPUT_BYTES, Processes
from benchsweep.measure.recipe import TIMER, Recipe, launch_words, uses
from benchsweep.store.lines import pack_output

Record = dict[str, Any]


def failed_step(failure: StepFailed, outcome: str = "failed") -> Record:
    return {"outcome": outcome, "message": str(failure), **pack_output("stderr", failure.output)}


def install_timer(scratch: Path) -> None:
    """Inside the project, a container that mounts the project can see the timer."""
    for script in (TIMER, TIMER.with_name("timer_answer.py")):
        shutil.copyfile(script, scratch / script.name)


class Launcher:
    """What stays the same among one point's launches is worked out once."""

    def __init__(
        self,
        recipe: Recipe,
        prepared: Prepared,
        processes: Processes,
        scratch: Path,
        timeout: float,
    ) -> None:
        self._recipe, self._processes, self._timeout = recipe, processes, timeout
        self._scratch = scratch
        self._is_function = "call" in recipe
        self._out = scratch / "out" if self._is_function or uses(recipe, "out") else None
        self._log = scratch / "log" if uses(recipe, "log") else None
        self._timings = scratch / "timings.json"
        self._paths = {"exe": prepared.exe, "out": str(self._out), "log": str(self._log)}
        self._words = launch_words(recipe, self._paths, scratch / TIMER.name)
        self._env = with_env(recipe, prepared.env, self._paths)
        #: Of the interpreter and libraries that a function ran on.
        self.versions: dict[str, str] = {}

    def launch(self, keep_answer: bool) -> Record:
        words, env = self._words, self._env
        if self._out:
            shutil.rmtree(self._out, ignore_errors=True)
            self._out.mkdir()
            env = env | {"BENCHSWEEP_ANSWER": str(int(keep_answer))}
        if self._log:
            self._log.unlink(missing_ok=True)
        if self._is_function:
            self._timings.unlink(missing_ok=True)
            words = [*words, str(self._timings), *([str(self._out)] if keep_answer else [])]
        try:
            self._step("before", self._recipe.get("before"), env)
        except StepFailed as failure:
            return failed_step(failure)
        record = self._run(words, env)
        try:
            self._step("after", self._recipe.get("after"), env)
        except StepFailed as failure:
            _fail(record, str(failure))
        self._collect(record, keep_answer)
        return record

    def _step(self, name: str, script: str | None, env: dict[str, str]) -> None:
        if script:
            script = fill_late(script, self._paths, quote=True)
            run_step(self._processes, name, script, env, self._scratch)

    def _run(self, words: list[str], env: dict[str, str]) -> Record:
        started = round(time.time(), 3)
        result = self._processes.run(words, env, self._timeout)
        record: Record = {"outcome": "ok", "time": started, "exit": result.code}
        record |= {"seconds": result.seconds, "max_rss": result.max_rss}
        if message := describe_failure(result, self._timeout):
            _fail(record, message)
        if result.cutoff == "timeout":
            record |= {"outcome": "timeout", "limit": self._timeout}
        return record | pack_output("stdout", result.stdout) | pack_output("stderr", result.stderr)

    def _collect(self, record: Record, keep_answer: bool) -> None:
        if self._log:
            size = self._log.stat().st_size if self._log.is_file() else 0
            if size > MAX_OUTPUT_BYTES:
                _fail(record, FLOOD)
            readable = 0 < size <= MAX_OUTPUT_BYTES
            record |= pack_output("log", self._log.read_bytes() if readable else b"")
        if self._is_function and record["outcome"] == "ok":
            try:
                result = json.loads(self._timings.read_bytes())
                record["timings"], self.versions = result["timings"], result["versions"]
            except (OSError, ValueError):
                _fail(record, "the interpreter ended before the timer had written its times")
        if self._out and keep_answer and record["outcome"] == "ok":
            record["answer"] = _describe_answer(self._out)


def _fail(record: Record, message: str) -> None:
    if record["outcome"] == "ok":
        record |= {"outcome": "failed", "message": message}


def _describe_answer(folder: Path) -> dict[str, Any] | None:
    if not any(folder.iterdir()):
        return None
    # NumPy is loaded only by a job that has answers.
    from benchsweep.verify.answers import describe_folder

    return describe_folder(folder)
