"""Gets a point ready for its launches: its set-up and its build."""

import os
import re
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from benchsweep.config.templates import fill_late, late
from benchsweep.dependencies.tools import choosing_variables
from benchsweep.errors import UserError
from benchsweep.files import digest, file_digest
from benchsweep.measure.builds import Builds
from benchsweep.measure.processes import Processes
from benchsweep.measure.recipe import Point, Recipe
from benchsweep.measure.sources import SOURCE_NAME
from benchsweep.measure.steps import StepFailed, read_environment, run_step, setup_script, with_env
from benchsweep.measure.watching.observer import Step
from benchsweep.measure.watching.outputs import Outdated
from benchsweep.measure.watching.programs import Surroundings
from benchsweep.measure.watching.witness import Groundwork, Witness
from benchsweep.measure.workshops import MOST_WORKSHOPS, Workshop, Workshops

# Other variables may reach a compiler, as CFLAGS does, so each of their values gets a build.
_RUN_TIME_VARIABLE = re.compile(r"G?OMP_\w+|KMP_\w+|\w+_THREADS|\w+_VISIBLE_DEVICES")


@dataclass(frozen=True)
class Prepared:
    #: The environment that set-up left, without the recipe's own `env`.
    env: Mapping[str, str]
    exe: str
    groundwork: Groundwork
    workshop: Workshop | None = None


def _build_variables(recipe: Recipe) -> dict[str, str]:
    """`{out}` and `{log}` exist only for a launch."""
    own = recipe.get("env", {}).items()
    return {name: it for name, it in own if late("out") not in it and late("log") not in it}


@dataclass
class _Done:
    """How a set-up or a build ended."""

    step: Step
    failure: StepFailed | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    exe: str = ""


class Preparer:
    """Runs each distinct set-up once a job, and each distinct build once a CPU model."""

    def __init__(
        self,
        processes: Processes,
        witness: Witness,
        env: Mapping[str, str],
        cpu: str,
        builds: Path,
        scratch: Path,
        workshops: Workshops,
    ) -> None:
        self._workshops = workshops
        self._processes, self._witness, self._cpu = processes, witness, cpu
        self._env: Mapping[str, str] = {**env, **witness.observer.git.env}
        self._builds, self._scratch = Builds(builds, witness), scratch
        self._setups: dict[str, _Done] = {}
        self._built: dict[str, _Done] = {}
        #: For each program outside {exe} that a command names, its build and its digest.
        self._programs: dict[str, tuple[str, str]] = {}

    def prepare(self, recipe: Recipe) -> Prepared:
        env, exe, builds, workshop = self._env, "", self._builds, None
        if "revisions" in recipe:
            workshop = self._workshops.enter(self._workshop_key(recipe), recipe)
            recipe = workshop.fill(recipe)
            builds = Builds(workshop.folder / "builds", self._witness)
        steps: tuple[Step, ...] = ()
        if script := recipe.get("setup"):
            if script not in self._setups:
                self._setups[script] = self._set_up(script)
            env, steps = self._setups[script].env, _then(steps, self._setups[script])
        around = self._surroundings(recipe, env, steps)
        if "build" in recipe:
            key = self._build_key(recipe) + (workshop.folder.name if workshop else "")
            if key not in self._built:
                self._built[key] = self._build(recipe, key, around, steps, builds)
                self._check_programs(recipe["build"])
            exe, steps = self._built[key].exe, _then(steps, self._built[key])
            if late("exe") not in recipe["build"]:
                self._note_programs(recipe)
        return Prepared(env, exe, Groundwork(steps, around), workshop)

    def portions(self, points: Sequence[Point]) -> list[list[Point]]:
        """As few groups as can each be prepared at once, with the points in their order."""
        if not any("revisions" in point.recipe for point in points):
            return [list(points)]
        numbers: dict[str, int] = {}
        groups = defaultdict(list)
        for point in points:
            number = numbers.setdefault(self._workshop_key(point.recipe), len(numbers))
            groups[number // MOST_WORKSHOPS].append(point)
        return list(groups.values())

    def _workshop_key(self, recipe: Recipe) -> str:
        """`make` would take what another point's options had built for up to date."""
        return digest([recipe.get("revisions"), "build" in recipe and self._build_key(recipe)])

    def _surroundings(
        self, recipe: Recipe, env: Mapping[str, str], setups: Sequence[Step]
    ) -> Surroundings:
        own = _build_variables(recipe)
        return Surroundings(
            {**env, **{name: it for name, it in own.items() if late("exe") not in it}},
            choosing_variables(env, self._env),
            choosing_variables(own, {}),
            digest(recipe["setup"]) if setups else "",
            is_pure=any(not setup.products for setup in setups),
        )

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

    def _set_up(self, script: str) -> _Done:
        dump = self._scratch / "environment"
        dump.unlink(missing_ok=True)
        done = _Done(self._witness.step("setup", script, Surroundings(self._env)))
        done.step.again = partial(self._run, done, setup_script(script, dump), self._env, ())
        # It may have started a server, so it is not simply repeated, as a build is.
        for path in filter(SOURCE_NAME.fullmatch, done.step.again()):
            raise Outdated(f"file:{path}")
        if dump.exists():
            done.env = read_environment(dump)
        elif not done.failure:
            done.failure = StepFailed("`setup` left its shell. Remove its `exit` or `exec`", b"")
        return done

    def _build_key(self, recipe: Recipe, *parts: str) -> str:
        env = {
            name: value
            for name, value in _build_variables(recipe).items()
            if name in recipe["build"] or not _RUN_TIME_VARIABLE.fullmatch(name)
        }
        parts = parts or ("build", "setup", "sources", "fingerprint")
        return digest([{key: recipe.get(key) for key in parts}, env, self._cpu])

    def _build(
        self, recipe: Recipe, key: str, around: Surroundings, setups: Sequence[Step], builds: Builds
    ) -> _Done:
        step = self._witness.step("build", recipe["build"], around)
        # Products outside {exe} may have been overwritten since, so such a build is never skipped.
        writes_exe = late("exe") in recipe["build"]
        if writes_exe and (exe := builds.find(key, step)):
            return _Done(step, exe=str(exe))
        done, aside = _Done(step), self._scratch / "build"
        paths = {"exe": str(aside / "exe")}
        script = fill_late(recipe["build"], paths, quote=True)
        env = with_env({"env": _build_variables(recipe)}, around.env, paths)

        def run(is_repeat: bool = True) -> set[str]:
            shutil.rmtree(aside, ignore_errors=True)
            aside.mkdir()
            return self._run(done, script, env, setups, is_repeat)

        step.again, line = run, self._build_key(recipe, "build", "setup")
        try:
            if run(is_repeat=False) or builds.age_stale_products(line, step):
                run()
        finally:
            self._witness.check_sources(recipe)
        builds.add_earlier_inputs(line, step)
        for setup in setups:
            step.dependencies = setup.dependencies | step.dependencies
        if writes_exe and not done.failure:
            if (aside / "exe").exists():
                done.exe = str(builds.keep(key, step, aside))
            else:
                done.failure = StepFailed("`build` succeeded, but did not write {exe}", b"")
        return done

    def _run(
        self,
        done: _Done,
        script: str,
        env: Mapping[str, str],
        after: Sequence[Step],
        is_repeat: bool = False,
    ) -> set[str]:
        def run() -> bool:
            done.failure = None
            try:
                run_step(self._processes, done.step.name, script, env, self._scratch)
            except StepFailed as failure:
                done.failure = failure
            return not done.failure

        return self._witness.run_step(done.step, run, after, is_repeat)


def _then(steps: tuple[Step, ...], done: _Done) -> tuple[Step, ...]:
    if done.failure:
        done.failure.steps = (*steps, done.step)
        raise done.failure
    return (*steps, done.step)
