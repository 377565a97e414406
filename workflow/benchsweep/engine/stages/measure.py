"""Lets a sweep's strategy measure a batch of problems."""

from __future__ import annotations

import importlib
import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from benchsweep.engine.specs import MeasureSpec
from benchsweep.errors import UserError
from benchsweep.measure.recipe import Point
from benchsweep.measure.runner import Batch, open_sitting
from benchsweep.measure.sitting import OpenSitting
from benchsweep.measure.strategies.base import Observations, Outcome, SearchGround, Task
from benchsweep.measure.strategies.driver import follow
from benchsweep.measure.watching.restarts import until_settled
from benchsweep.plan.points import MeasuredSweep, points_of
from benchsweep.plan.remaining.courses import Course, course_key, save_courses
from benchsweep.search.problems import SearchedProblem
from benchsweep.store import records
from benchsweep.store.ledger import Ledger, ledger_digest
from benchsweep.workspace import Workspace

if TYPE_CHECKING:
    from benchsweep.tables.model import Tables
    from benchsweep.tables.records import Records


def run(spec: MeasureSpec, workspace: Workspace, snakemake: int | None) -> None:
    planned, name = spec.planned, spec.planned.sweep.strategy
    problems = [problem.points for problem in planned.problems]
    whole = all(problem.whole for problem in planned.problems)
    task = Task(planned.sweep, problems, spec.compare, spec.share, whole, planned.order)
    searches, searched = planned.searches, _searched(planned)
    sources = searches.maker.sources.sets if searches else planned.source_sets
    batch = Batch(
        planned.name,
        problems,
        planned.policy,
        name,
        sources,
        spec.runtime,
        planned.sweep.parallel_builds,
    )
    if snakemake:
        # BLAS's idle threads would spin beside the next launch, which gets the user's own value.
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
    strategy = importlib.import_module(f"benchsweep.measure.strategies.{name}")

    def sit(restless: Collection[str]) -> None:
        with open_sitting(batch, workspace, snakemake, restless) as sitting:
            parse = partial(_parse, spec, sitting, workspace)
            seen = Observations(sitting.counting, partial(_tabulate, spec, parse))
            ground = None
            if searches:
                ground = SearchGround(
                    searched, searches.point, sitting.index, sitting.writer.append, parse
                )
            outcome = follow(strategy.steps(replace(task, searches=ground), seen), seen, sitting)
            if spec.rules:
                courses = {}
                for scope in planned.scopes(planned.problems):
                    points = points_of(scope)
                    own = list(seen.points.values()) if planned.linked else points
                    courses[course_key(spec.rules, points)] = _course(own, seen, outcome)
                save_courses(workspace.courses(planned.name), courses)

    until_settled(planned.name, sit)


def _searched(planned: MeasuredSweep) -> list[SearchedProblem]:
    """This job's problems, in the order in which they are searched."""
    if not planned.searches:
        return []
    own = {point.identity for point in planned.points}
    if not own <= planned.searches.problems.keys():
        raise UserError("a source changed after this run was planned. Run the same command again.")
    return [problem for identity, problem in planned.searches.problems.items() if identity in own]


def _course(points: list[Point], seen: Observations, outcome: Outcome) -> Course:
    stored = ledger_digest({point.identity: list(seen.stored(point)) for point in points})
    reads = seen.ledger if outcome.reads is None else outcome.reads
    own = {point.identity: reads[point.identity] for point in points if reads.get(point.identity)}
    return Course(points, stored, own, outcome.warnings, outcome.records)


def _parse(
    spec: MeasureSpec,
    sitting: OpenSitting,
    workspace: Workspace,
    points: Sequence[Point],
    ledger: Ledger,
) -> Records:
    # A fixed count never looks, and starts a second sooner without the tables.
    from benchsweep.engine.stages.parse import parse_stored

    names = {launch.sitting for point in points for launch in ledger[point.identity]}
    sittings = {name: records.Sitting(name) for name in names}
    return parse_stored(points, ledger, sitting.stored, sittings, spec.format, workspace)


def _tabulate(
    spec: MeasureSpec, parse: Callable[..., Records], points: Sequence[Point], ledger: Ledger
) -> Tables:
    from benchsweep.engine.stages.normalise import checked_tables

    return checked_tables(parse(points, ledger), spec.normalise)
