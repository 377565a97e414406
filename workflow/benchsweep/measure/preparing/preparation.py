"""Gets a point ready for its launches: its set-up and its build."""

import contextlib
import re
import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from benchsweep.config.templates import fill_late, late
from benchsweep.dependencies.tools import choosing_variables
from benchsweep.files import digest
from benchsweep.measure.preparing.builds import Builds
from benchsweep.measure.preparing.named_products import NamedProducts
from benchsweep.measure.preparing.side_by_side_builds import BuildOrder, build_side_by_side
from benchsweep.measure.preparing.steps import (
    StepFailed,
    read_environment,
    run_step,
    setup_script,
    with_env,
)
from benchsweep.measure.preparing.workshops import MOST_WORKSHOPS, Workshop, Workshops
from benchsweep.measure.processes.supervisor import Processes
from benchsweep.measure.recipe import Point, Recipe
from benchsweep.measure.sources import SOURCE_NAME
from benchsweep.measure.watching.build_tools.make_products import backdate
from benchsweep.measure.watching.observer import Step
from benchsweep.measure.watching.outputs import Outdated
from benchsweep.measure.watching.programs import Surroundings
from benchsweep.measure.watching.witness import Groundwork, Witness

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
    started_ns: int = field(default_factory=time.time_ns)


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
        self._builds_stay_apart = True
        observer = witness.observer
        self._named = NamedProducts(observer.contents.of_file, observer.outputs)

    def prepare(self, recipe: Recipe) -> Prepared:
        exe, builds, workshop = "", self._builds, None
        if "revisions" in recipe:
            workshop = self._workshops.enter(self._workshop_key(recipe), recipe)
            recipe = workshop.fill(recipe)
            builds = Builds(workshop.folder / "builds", self._witness)
        env, steps = self._after_setup(recipe)
        if steps:
            self._named.note_inputs(recipe, self._setups[recipe["setup"]].started_ns)
        around = self._surroundings(recipe, env, steps)
        if "build" in recipe:
            key = self._build_key(recipe) + (workshop.folder.name if workshop else "")
            if key not in self._built:
                self._built[key] = self._build(recipe, key, around, steps, builds)
                self._named.check("build", recipe["build"])
            exe, steps = self._built[key].exe, _then(steps, self._built[key])
            if late("exe") not in recipe["build"]:
                self._named.note_programs(recipe)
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

    def build_ahead(self, recipes: Sequence[Recipe], most: int) -> None:
        """Fills the cache that `prepare` looks in, with `most` builds at a time.

        The watcher cannot tell whose a file is, so each depends on what any of its group read.
        """
        groups: dict[str, dict[str, Recipe]] = defaultdict(dict)
        for recipe in recipes:
            key = self._build_key(recipe) if "build" in recipe else None
            if key and key not in self._built and "revisions" not in recipe:
                variables = choosing_variables(_build_variables(recipe), {})
                groups[digest([recipe.get("setup"), variables])][key] = recipe
        for group in groups.values():
            first = next(iter(group.values()))
            with contextlib.suppress(StepFailed):
                env, setups = self._after_setup(first)
                around = self._surroundings(first, env, setups)
                lacking = [
                    (key, recipe)
                    for key, recipe in group.items()
                    if not self._builds.find(
                        key, self._witness.step("build", recipe["build"], around)
                    )
                ]
                while len(lacking) > 1 and self._builds_stay_apart:
                    self._build_together(dict(lacking[:most]), env, setups, around)
                    lacking = lacking[most:]

    def _build_together(
        self,
        recipes: Mapping[str, Recipe],
        env: Mapping[str, str],
        setups: Sequence[Step],
        around: Surroundings,
    ) -> None:
        step = self._witness.step(
            "build", "\n".join(it["build"] for it in recipes.values()), around
        )
        shutil.rmtree(top := self._scratch / "builds", ignore_errors=True)
        orders, succeeded = [], []
        for key, recipe in recipes.items():
            (top / key / "build").mkdir(parents=True)
            paths = {"exe": str(top / key / "build" / "exe")}
            variables = with_env({"env": _build_variables(recipe)}, {}, paths)
            orders.append(
                BuildOrder(fill_late(recipe["build"], paths, quote=True), variables, top / key)
            )

        def run() -> str:
            succeeded.extend(build_side_by_side(self._processes, orders, env))
            return ""

        if self._witness.run_step(step, run, setups) or step.products:
            # They wrote into the project, perhaps over each other. From now on they go singly.
            self._builds_stay_apart = False
            return
        for setup in setups:
            step.dependencies = setup.dependencies | step.dependencies
        for (key, recipe), has_succeeded in zip(recipes.items(), succeeded, strict=True):
            self._witness.check_sources(recipe)
            if has_succeeded and (top / key / "build" / "exe").exists():
                self._builds.keep(key, step, top / key / "build")

    def _after_setup(self, recipe: Recipe) -> tuple[Mapping[str, str], tuple[Step, ...]]:
        if not (script := recipe.get("setup")):
            return self._env, ()
        if script not in self._setups:
            self._setups[script] = self._set_up(script)
        return self._setups[script].env, _then((), self._setups[script])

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

    def _set_up(self, script: str) -> _Done:
        dump = self._scratch / "environment"
        dump.unlink(missing_ok=True)
        done = _Done(self._witness.step("setup", script, Surroundings(self._env)))
        run = partial(self._run, done, setup_script(script, dump), self._env, ())
        done.step.again = partial(_until_fresh, done.step, run, False)
        self._named.forget_changed_inputs()
        # It may have started a server, so it is not simply repeated, as a build is.
        for path in filter(SOURCE_NAME.fullmatch, done.step.again()):
            raise Outdated(f"file:{path}")
        self._named.check("setup", script)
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

        def run(is_repeat: bool) -> set[str]:
            shutil.rmtree(aside, ignore_errors=True)
            aside.mkdir()
            return self._run(done, script, env, setups, is_repeat)

        step.again = partial(_until_fresh, step, run, True)
        line = self._build_key(recipe, "build", "setup")
        builds.recall_products(line)
        try:
            unsure = run(is_repeat=False)
            backdate(stale := step.stale.union(builds.stale_products(line, step)))
            if unsure or stale:
                run(is_repeat=True)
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
        is_repeat: bool,
    ) -> set[str]:
        def run() -> str:
            done.failure = None
            try:
                run_step(self._processes, done.step.name, script, env, self._scratch)
            except StepFailed as failure:
                done.failure = failure
                return failure.output.decode(errors="replace") or str(failure)
            return ""

        return self._witness.run_step(done.step, run, after, is_repeat)


def _until_fresh(step: Step, run: Callable[[bool], set[str]], is_repeat: bool) -> set[str]:
    """Runs a step, and once more if make has kept what it should have made again."""
    unsure = run(is_repeat)
    if step.stale:
        backdate(step.stale)
        run(True)
    return unsure


def _then(steps: tuple[Step, ...], done: _Done) -> tuple[Step, ...]:
    if done.failure:
        done.failure.steps = (*steps, done.step)
        raise done.failure
    return (*steps, done.step)
