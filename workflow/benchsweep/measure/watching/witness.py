"""Stores with each launch what it, its set-up and its build depended on."""

import contextlib
import shlex
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from benchsweep.dependencies.records import Dependencies, files_among, is_made
from benchsweep.measure.command_words import in_launch, in_lines
from benchsweep.measure.recipe import Point, Recipe
from benchsweep.measure.sources import SourceGuard, SourceSet
from benchsweep.measure.watching import bytecode
from benchsweep.measure.watching.build_tools.make_products import stale_warning
from benchsweep.measure.watching.events import Activity
from benchsweep.measure.watching.git_refs import SLOWED
from benchsweep.measure.watching.observer import Observer, Step
from benchsweep.measure.watching.outputs import Outdated
from benchsweep.measure.watching.overwriting import Overwriting
from benchsweep.measure.watching.programs import Surroundings
from benchsweep.measure.watching.recorder import Record, Recorder
from benchsweep.store.index import Index
from benchsweep.workspace import Workspace

#: By identity.
Records = dict[str, Record]


class Groundwork(NamedTuple):
    """What a point's launches start from."""

    #: Its set-up and its build.
    steps: tuple[Step, ...]
    surroundings: Surroundings


@dataclass
class _Trail:
    """One point's launches. Each depends on what the first read, which may have filled a cache."""

    point: Point
    groundwork: Groundwork
    launches: Step
    keys: list[str] = field(default_factory=list)
    warned: int = 0


class Witness:
    def __init__(
        self,
        workspace: Workspace,
        index: Index,
        write: Callable[[Record], object],
        source_sets: Mapping[str, SourceSet],
        scratch: Path,
        restless: Collection[str] = (),
    ) -> None:
        """`restless` files have changed so often that they are taken for the sweep's own."""
        self._index, self._present = index, index.present
        self.recorder = Recorder(index, write)
        self._guard = SourceGuard(source_sets, self._present.contents)
        self.observer = Observer(workspace, self._present, scratch, self.recorder.write)
        self.mirror = self.observer.mirror
        self._outputs, self._events = self.observer.outputs, self.observer.events
        self._overwriting = Overwriting(self.observer)
        self._trails: dict[str, _Trail] = {}
        self._keys: dict[Step, str] = {}
        for path in index.files_outside():
            bytecode.drop_older_than(path)
        for path in restless:
            self._outputs.give_up(path)
            self._events.gap(
                f"{path} kept changing, and is taken for an output. If it is one, put it under "
                "`unwatched`"
            )

    @contextlib.contextmanager
    def attending(self) -> Iterator["Witness"]:
        """Raises `Outdated` at the end, if a launch of the sitting no longer counts."""
        try:
            yield self
            self.observer.begin()
            self._outputs.settle()
            if changed := self.recorder.first_change():
                raise Outdated(changed)
        except Outdated as outdated:
            outdated.spared_some = self.recorder.has_launch_without(outdated.key)
            raise
        finally:
            self._events.close()
            self._present.contents.save()

    def step(self, name: str, script: str, around: Surroundings) -> Step:
        # What a set-up runs, such as `seq`, is no part of a toolchain.
        return self.observer.step(name, script, in_lines(script if name == "build" else ""), around)

    def run_step(
        self,
        step: Step,
        run: Callable[[], str],
        after: Sequence[Step] = (),
        is_repeat: bool = False,
    ) -> set[str]:
        """`run` gives a failure's output. Returns what it may have read in a wrong state."""
        self._overwriting.restore(after)
        self.observer.begin()
        complaint = run()
        activity = self.observer.end([step])
        unsure = self._outputs.after_step(activity, is_repeat)
        unsure |= self._overwriting.find(after, activity)
        step.dependencies |= self.observer.dependencies(step, activity, complaint)
        step.opened |= activity.read - activity.considered
        content = self._present.contents.of_file
        made = {it: content(it) for it in activity.written if it in self._outputs}
        kept = (step.considered or set()) - step.stale
        step.products |= made
        step.expects |= made | {it: content(it) for it in kept if it in self._outputs}
        self._keys.pop(step, None)
        return unsure

    def check_sources(self, recipe: Recipe) -> None:
        self._guard.check(recipe, self._outputs.__contains__)

    def unprepared(self, steps: Sequence[Step], record: Record) -> Record:
        """The record of a point whose set-up or build has failed."""
        return self.recorder.stamped(record, [self._key_of(step) for step in steps])

    def launch(
        self, points: Sequence[tuple[Point, Groundwork]], run: Callable[[], Records]
    ) -> Records:
        """`run` launches the points, or some of them, and may be called again."""
        trails = [self._trail(point, groundwork) for point, groundwork in points]
        try:
            records, activity = self._observe(trails, run)
            while any(self._overwriting.find(it.groundwork.steps, activity) for it in trails):
                records, activity = self._observe(trails, run)
        except Outdated:
            # A new sitting would not help a point whose identity is outdated.
            for trail in trails:
                self.check_sources(trail.point.recipe)
            raise
        return {it: self._finish(self._trails[it], records[it], activity) for it in records}

    def _observe(
        self, trails: Sequence[_Trail], run: Callable[[], Records]
    ) -> tuple[Records, Activity]:
        self._overwriting.restore([step for it in trails for step in it.groundwork.steps])
        self.observer.begin()
        records = run()
        activity = self.observer.end([trail.launches for trail in trails])
        owner = tuple(sorted(trail.point.identity for trail in trails))
        named = {
            path
            for trail in (trails if activity.written else ())
            for path in self._guard.of(trail.point.recipe)["contents"]
        }
        self._outputs.after_launch(activity, owner, named, lambda: self._observe(trails, run))
        return records, activity

    def _finish(self, trail: _Trail, record: Record, activity: Activity) -> Record:
        recipe, launches = trail.point.recipe, trail.launches
        self.check_sources(recipe)
        found = self.observer.dependencies(launches, activity, _complaint(record), not trail.keys)
        if loaded := record.pop("loaded", None):
            imported, own = self.observer.imports.dependencies(
                loaded, recipe, trail.groundwork.surroundings, self.observer.started_ns
            )
            found |= imported | self.observer.files(own)
        self._warn(trail, record)
        if self._events.gaps:
            found["unseen:"] = ""
        if not trail.keys:
            self._start(trail, found, activity)
        first = launches.dependencies
        further = {key: it for key, it in found.items() if key not in first or first[key] != it}
        return self.recorder.stamped(record, [*trail.keys, self.recorder.key(further)])

    def _warn(self, trail: _Trail, record: Record) -> None:
        env, launcher = trail.groundwork.surroundings.env, record.get("launcher")
        if launcher in ("ssh", "srun") and "SLURM_JOB_ID" not in env:
            self._events.gap(f"{launcher} may have had it read on another host")
        warnings = [SLOWED] if self.observer.git.was_slowed else []
        if not trail.keys:
            steps = (*trail.groundwork.steps, trail.launches)
            warnings += [stale_warning(min(it.stale), it.name) for it in steps if it.stale]
        if len(self._events.gaps) > trail.warned and record["outcome"] == "ok":
            trail.warned = len(self._events.gaps)
            warnings += self._events.gaps
        if warnings:
            record.setdefault("warnings", []).extend(warnings)

    def _start(self, trail: _Trail, found: Dependencies, activity: Activity) -> None:
        recipe, steps = trail.point.recipe, trail.groundwork.steps
        # An earlier sitting may have filled the cache.
        earlier = self._index.dependencies_of(self._index.launches(trail.point.identity)[:1])
        known = {key for step in steps for key in step.dependencies}
        paths = [path for path, it in files_among(earlier).items() if not is_made(it)]
        paths = [path for path in paths if f"file:{path}" not in known]
        own = self.observer.files([*paths, *self._guard.of(recipe)["hidden"]]) | found
        trail.keys = [*map(self._key_of, steps), self.recorder.key(own)]
        for step in steps:
            trail.launches.dependencies |= step.dependencies
        trail.launches.dependencies |= own
        if "sources" in recipe:
            self.recorder.spell_out(recipe["sources"], self._guard.of(recipe)["contents"])
        touched = activity.written | activity.read
        outputs = {path for path in touched if path in self._outputs}
        if products := self._guard.products(recipe, outputs.union(*(it.products for it in steps))):
            self.recorder.write(products)

    def _trail(self, point: Point, groundwork: Groundwork) -> _Trail:
        recipe, trail = point.recipe, self._trails.get(point.identity)
        if trail is None or trail.groundwork.steps != groundwork.steps:
            self._guard.check(recipe, lambda _: True)
            if groundwork.surroundings.env.get("SLURM_JOB_NUM_NODES", "1") != "1":
                self._events.gap("only the first node of a job is seen")
            command = recipe.get("shell") or shlex.join(recipe.get("command", ()))
            script = "\n".join([recipe.get("before", ""), command, recipe.get("after", "")])
            launches = self.observer.step(
                "launch", script, in_launch(recipe), groundwork.surroundings
            )
            trail = self._trails[point.identity] = _Trail(point, groundwork, launches)
        return trail

    def _key_of(self, step: Step) -> str:
        if step not in self._keys:
            self._keys[step] = self.recorder.key(step.dependencies)
        return self._keys[step]


def _complaint(record: Record) -> str:
    if record["outcome"] == "ok":
        return ""
    return "\n".join(record.get(it) or "" for it in ("stdout", "stderr"))
