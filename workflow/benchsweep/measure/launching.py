"""One launch of a point, from `before` to its record."""

import json
import os
import shutil
import time
from pathlib import Path
from typing import Any

from benchsweep.config.templates import fill_late, late
from benchsweep.measure.machine.cores import pinned_cores
from benchsweep.measure.preparing.preparation import Prepared
from benchsweep.measure.preparing.steps import StepFailed, run_step, with_env
from benchsweep.measure.processes.failures import (
    FLOOD,
    crash_under_perf,
    describe_failure,
    signs_of_a_crash,
)
from benchsweep.measure.processes.running import MAX_OUTPUT_BYTES, Exit, Running
from benchsweep.measure.processes.shell_pieces import Findings, WatchedScript
from benchsweep.measure.processes.spawning import Program
from benchsweep.measure.processes.supervisor import Processes
from benchsweep.measure.processes.tree_watch import TreeWatch, launcher_among
from benchsweep.measure.recipe import TIMER, Recipe, launch_words, uses
from benchsweep.measure.timing.timer_calls import LAST, SECOND
from benchsweep.store.lines import pack_output

Record = dict[str, Any]

_CROWDED = (
    "A launch has more busy threads than `pin` gives it cores, so they wait for each other. "
    "Raise `pin`, or lower the number of threads, as with OMP_NUM_THREADS under `env`."
)
_OUT_OF_REACH = "`pin` holds {} itself, but not the work that it starts. Use its own options."


def failed_step(failure: StepFailed, outcome: str = "failed") -> Record:
    return {"outcome": outcome, "message": str(failure), **pack_output("stderr", failure.output)}


def warn(record: Record, *sentences: str) -> None:
    if sentences and record["outcome"] == "ok":
        record.setdefault("warnings", []).extend(sentences)


def install_timer(scratch: Path) -> None:
    """Inside the project, a container that mounts the project can see the timer."""
    for script in TIMER.parent.glob("timer*.py"):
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
        recipe = prepared.workshop.fill(recipe) if prepared.workshop else recipe
        self._recipe, self._processes, self._timeout = recipe, processes, timeout
        self._scratch, self.groundwork = scratch, prepared.groundwork
        #: For a launch's own files. Launches that are alive together have one each.
        self.folder = scratch / os.urandom(6).hex() if "interleave" in recipe else scratch
        self._is_function = "call" in recipe
        self._out = self.folder / "out" if self._is_function or uses(recipe, "out") else None
        self.can_answer = self._out is not None
        self._log = self.folder / "log" if uses(recipe, "log") else None
        self._timings = self.folder / "timings.json"
        self._paths = {"exe": prepared.exe, "out": str(self._out), "log": str(self._log)}
        self._words = launch_words(recipe, self._paths, scratch / TIMER.name)
        self._script = WatchedScript(self._words[-1], scratch) if "shell" in recipe else None
        if self._script:
            self._words[-1] = self._script.text
        self._named_launcher = launcher_among(self._words[:1])
        self._env = with_env(recipe, prepared.env, self._paths)
        self._cores = pinned_cores(recipe.get("pin"))
        #: Of the interpreter and libraries that a function ran on.
        self.versions: dict[str, str] = {}

    @property
    def shared_before(self) -> str | None:
        """`before`, if it may write where another launch reads."""
        before = self._recipe.get("before")
        return before if before and late("out") not in before else None

    def launch(self, keep_answer: bool) -> Record:
        try:
            started = self.begin(keep_answer)
        except StepFailed as failure:
            return failed_step(failure)
        return self.end(self._processes.finish(started))

    def begin(self, keep_answer: bool, *timer_arguments: str) -> Running | Exit:
        """Runs `before`, and starts the process."""
        words, self._keeps_answer = self._words, keep_answer
        if self._out:
            shutil.rmtree(self._out, ignore_errors=True)
            self._out.mkdir()
            self._env = self._env | {"BENCHSWEEP_ANSWER": str(int(keep_answer))}
        if self._log:
            self._log.unlink(missing_ok=True)
        if self._is_function:
            self._timings.unlink(missing_ok=True)
            words = [*words, str(self._timings), str(self._out) if keep_answer else ""]
            words += timer_arguments
        self._step("before", self._recipe.get("before"))
        program = Program(words, self._env, self._cores, self._recipe.get("stdout") == "discard")
        self._watch, self._started = TreeWatch(len(self._cores)), round(time.time(), 3)
        return self._processes.start(program, self._timeout, self._watch)

    def end(self, result: Exit) -> Record:
        record: Record = {"outcome": "ok", "time": self._started, "exit": result.code}
        record |= {"seconds": result.seconds, "cpu_seconds": result.cpu_seconds}
        record |= {"max_rss": result.max_rss}
        self._judge(record, result)
        self._add_watched(record, result)
        record |= pack_output("stdout", result.stdout) | pack_output("stderr", result.stderr)
        try:
            self._step("after", self._recipe.get("after"))
        except StepFailed as failure:
            _fail(record, str(failure))
        self._collect(record)
        if self.folder != self._scratch:
            shutil.rmtree(self.folder, ignore_errors=True)
        return record

    def _step(self, name: str, script: str | None) -> None:
        if script:
            script = fill_late(script, self._paths, quote=True)
            run_step(self._processes, name, script, self._env, self._scratch)

    def _judge(self, record: Record, result: Exit) -> None:
        pieces = self._script.findings() if self._script else Findings()
        if pieces.failure and not result.cutoff:
            self._processes.blame(pieces.status)
        inner = pieces.failure or crash_under_perf(self._words, result.stderr)
        if message := describe_failure(result, self._timeout, inner):
            _fail(record, message)
        if result.cutoff == "timeout":
            record |= {"outcome": "timeout", "limit": self._timeout}
        warn(record, *pieces.warnings, *signs_of_a_crash(result.stderr))

    def _add_watched(self, record: Record, result: Exit) -> None:
        watch = self._watch
        if watch.memory.peak:
            record["tree_rss"] = watch.memory.peak
        if watch.memory.is_unsure(result.max_rss or 0, result.faulted):
            record["tree_unsure"] = True
        if launcher := watch.launcher or self._named_launcher:
            record["launcher"] = launcher
            if self._cores:
                warn(record, _OUT_OF_REACH.format(launcher))
        elif watch.was_crowded:
            warn(record, _CROWDED)

    def _collect(self, record: Record) -> None:
        if self._log:
            size = self._log.stat().st_size if self._log.is_file() else 0
            if size > MAX_OUTPUT_BYTES:
                _fail(record, FLOOD)
            readable = 0 < size <= MAX_OUTPUT_BYTES
            record |= pack_output("log", self._log.read_bytes() if readable else b"")
        if self._is_function:
            self._collect_timings(record)
        if self._out and self._keeps_answer and record["outcome"] == "ok":
            record["answer"] = None
            if any(self._out.iterdir()):
                # NumPy is loaded only by a job that has answers.
                from benchsweep.verify.answers import describe_folder
                from benchsweep.verify.later_calls import answer_warnings

                record["answer"] = describe_folder(self._out)
                if self._is_function:
                    later = [self._out / SECOND, self._out / LAST]
                    warn(record, *answer_warnings(record["answer"], self._out, later))

    def _collect_timings(self, record: Record) -> None:
        try:
            result = json.loads(self._timings.read_bytes())
        except (OSError, ValueError):
            result = {}
        if "loaded" in result:
            record["loaded"] = result["loaded"]
        if "timings" not in result:
            _fail(record, "the interpreter ended before the timer had written its times")
        if record["outcome"] == "ok":
            record["timings"], self.versions = result["timings"], result["versions"]
            if record["max_rss"] and result["peak"]:
                record["max_rss"] = max(record["max_rss"], result["peak"])


def _fail(record: Record, message: str) -> None:
    if record["outcome"] == "ok":
        record |= {"outcome": "failed", "message": message}
