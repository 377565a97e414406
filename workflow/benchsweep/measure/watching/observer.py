"""What happened while one step or launch ran, as dependencies."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from benchsweep.dependencies.present import Present
from benchsweep.dependencies.records import Dependencies, files_among
from benchsweep.measure.command_words import CommandWords
from benchsweep.measure.sources import SOURCE_NAME
from benchsweep.measure.watching.absences import absent
from benchsweep.measure.watching.build_tools import make, other_builders
from benchsweep.measure.watching.build_tools.make_calls import MakeCall, MakeCalls
from benchsweep.measure.watching.build_tools.make_products import MakeProducts
from benchsweep.measure.watching.copies import Copy, trace_copies
from benchsweep.measure.watching.events import Activity, Events
from benchsweep.measure.watching.git_refs import GitTrace
from benchsweep.measure.watching.imports import Imports
from benchsweep.measure.watching.listings import listings
from benchsweep.measure.watching.outputs import Outputs
from benchsweep.measure.watching.programs import Candidates, Programs, Surroundings
from benchsweep.measure.watching.tree import Tree, is_within
from benchsweep.workspace import Workspace


@dataclass(eq=False)
class Step:
    """A set-up, a build, or all launches of one point."""

    #: `setup`, `build` or `launch`.
    name: str
    #: The shell text, with that of `before` and `after` for launches.
    script: str
    candidates: Candidates
    dependencies: Dependencies = field(default_factory=dict)
    #: The files that a set-up or build opened to read.
    opened: set[str] = field(default_factory=set)
    #: The programs that its first launch was seen to run.
    ran: set[str] = field(default_factory=set)
    #: What a set-up or build wrote, with the content that it left.
    products: dict[str, str] = field(default_factory=dict)
    #: Those, and the products that it found up to date.
    expects: dict[str, str] = field(default_factory=dict)
    #: The files that make, ninja or cargo looked at, if one of them ran.
    considered: set[str] | None = None
    #: What make has left as it was in the last run, and should make again.
    stale: set[str] = field(default_factory=set)
    #: Runs a set-up or build once more.
    again: Callable[[], object] | None = None


class Observer:
    def __init__(
        self,
        workspace: Workspace,
        present: Present,
        scratch: Path,
        write: Callable[[dict[str, Any]], object],
    ) -> None:
        self.contents, self._outlook = present.contents, present.outlook
        self._tree = Tree(workspace, self._outlook.is_exempt)
        self.events, self.git = (
            Events(self._tree),
            GitTrace(scratch, self._outlook.is_exempt(".git")),
        )
        self.outputs = Outputs(present, write, self.events.gap)
        self.programs = Programs(self.events, self._tree, present)
        self.imports = Imports(self.programs, self._tree, self.contents.of_file)
        self._scratch, self._make_calls = os.path.realpath(scratch), MakeCalls(scratch)
        self._make_products = MakeProducts(workspace.work / "made.json", self.contents.of_file)
        #: The step that last wrote each file.
        self.makers: dict[str, Step] = {}
        self._copies: list[Copy] = []
        self.started_ns = 0
        self._watch_bytecode_under = cache(self.events.watch_bytecode_under)

    def step(self, name: str, script: str, words: CommandWords, around: Surroundings) -> Step:
        """`words` may name the programs that belong to its toolchain."""
        if prefix := around.env.get("PYTHONPYCACHEPREFIX"):
            self._watch_bytecode_under(prefix)
        return Step(name, script, self.programs.candidates(words, around, name == "build"))

    def mirror(self, copy: Path, original: Path) -> None:
        """What is read in `copy` from now on counts as read in `original`."""
        self.events.watch_copy(str(copy))
        self._copies.append(Copy(copy, original))

    def begin(self) -> None:
        self.outputs.between(self.events.drain(Activity()))
        self.started_ns = time.time_ns()

    def end(self, steps: Sequence[Step]) -> Activity:
        activity, calls = self.events.drain(Activity()), self._make_calls.drain()
        for step in steps:
            # Later launches depend on all that the first did.
            if step.name != "launch" or not step.dependencies:
                self._ask_builders(step, activity, calls)
        if any(step.considered is not None for step in steps):
            activity.read = {path for path in activity.read if not make.is_bookkeeping(path)}
            activity.read_first &= activity.read
        if self._copies:
            trace_copies(self._copies, activity, self.contents)
        self._tree.forget_links(activity.written)
        activity.read |= {
            link
            for path in activity.read - activity.written
            if path not in self.outputs
            for link in self._tree.links_to(path)
        }
        if self._outlook.unwatched:
            for paths in (activity.read, activity.written):
                paths -= {path for path in paths if self._outlook.is_exempt(path)}
        activity.confirm_writes(self.started_ns, self.contents)
        activity.found |= {
            key: commit
            for key, commit in self.git.drain().items()
            if not self._tree.is_harness(os.path.abspath(key.split(":", 2)[2]))
        }
        if self.git.is_too_old:
            self.events.gap("git tells which refs it reads only from version 2.29 on")
        return activity

    def dependencies(
        self, step: Step, activity: Activity, complaint: str, is_first: bool = True
    ) -> Dependencies:
        """Once `outputs` has judged the activity. What a file was made from counts as read.

        `complaint` is all that a failure said, and empty for a success.
        """
        found: Dependencies = {}
        failed = bool(complaint)
        makers = {self.makers.get(path) for path in activity.read - activity.written}
        for maker in makers - {step}:
            if maker:
                found |= _handed_down(maker, step)
        self.makers |= dict.fromkeys(activity.written, step)
        found |= self.files(activity.read) | activity.found
        if is_first or failed or not activity.programs <= step.ran:
            found |= self.programs.used(
                step.candidates, activity, self.outputs.__contains__, failed
            )
        if is_first or failed:
            found |= self._absent(step, activity, complaint)
        if is_first:
            step.ran = activity.programs
            found |= listings(activity, self.outputs.__contains__, step.script)
            found |= {f"unwatched:{pattern}": "" for pattern in self._outlook.unwatched}
        return found

    def files(self, paths: Iterable[str]) -> Dependencies:
        contents = ((path, self.outputs.dependency(path)) for path in paths)
        return {f"file:{path}": content for path, content in contents if content}

    def _absent(self, step: Step, activity: Activity, complaint: str) -> Dependencies:
        def counts(path: str) -> bool:
            is_output = path in activity.written or path in self.outputs
            return not is_output and self._tree.holds(path) and not self._outlook.is_exempt(path)

        script, read = step.script, activity.read.union(files_among(activity.found))
        for copy in self._copies:
            script, complaint = copy.as_original(script), copy.as_original(complaint)
        return absent(read, script, step.candidates.surroundings.env, complaint, counts)

    def _ask_builders(self, step: Step, activity: Activity, calls: Sequence[MakeCall]) -> None:
        if not (answers := self._answers(step, activity, calls)):
            return
        self.events.drain(activity)
        holds = self._tree.holds
        products = {path for it in answers for path in it.products if holds(path)}
        sources = {path for it in answers for path in it.sources if holds(path)}
        rules = {path: rule for it in answers for path, rule in it.rules.items() if holds(path)}
        lists_headers = any(map(make.is_bookkeeping, activity.read | sources))
        review = self._make_products.review(rules, activity, lists_headers)
        # On a cluster, other jobs may be running what was built for them all.
        may_rebuild = step.name != "launch" and "SLURM_JOB_ID" not in os.environ
        step.stale = review.stale | review.unseen if may_rebuild else review.stale
        step.considered = sources | products | review.unlisted
        activity.considered |= step.considered - activity.read
        activity.read |= step.considered
        for path in products - activity.written:
            # Generated code is also edited by hand, and then make leaves it so.
            if not SOURCE_NAME.fullmatch(path):
                self.outputs.take_for_made(path, is_kept=not step.stale)

    def _answers(
        self, step: Step, activity: Activity, calls: Sequence[MakeCall]
    ) -> list[make.Considered]:
        asked = step.script, activity.read, step.candidates.surroundings.env
        answers = [other_builders.considered(*asked)]
        if not self._outlook.is_exempt("make"):
            # A revision's checkout is built from nothing.
            if own := [it for it in calls if not is_within(it.folder, self._scratch)]:
                answers.append(make.considered(own, self._make_calls.drain))
            ran_make = not step.candidates.make.isdisjoint(activity.programs)
            if ran_make and (step.name == "launch" or not calls):
                answers.append(make.guessed(*asked))
        return list(filter(None, answers))


def _handed_down(maker: Step, reader: Step) -> Dependencies:
    """A build tool knows which of the maker's sources the reader's goals do not need."""
    if maker.considered is None or reader.considered is None:
        return maker.dependencies
    others = {f"file:{path}" for path in maker.considered - reader.considered}
    return {key: it for key, it in maker.dependencies.items() if key not in others}
