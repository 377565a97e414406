"""What a sweep has measured, and what it still has to, given the store."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from benchsweep.files import digest
from benchsweep.measure.recipe import Point
from benchsweep.plan.points import MeasuredSweep, Problem, points_of
from benchsweep.plan.remaining.courses import Course, course_key, load_courses
from benchsweep.plan.remaining.history import of_work_trees, within_budget
from benchsweep.plan.searches import Searches
from benchsweep.search.problems import FINALISTS
from benchsweep.store.history import stored_steps
from benchsweep.store.index import Index, LaunchRef
from benchsweep.store.ledger import Ledger, is_worth_retrying, ledger_digest, missing, read_sweep
from benchsweep.workspace import Workspace


@dataclass
class Measured:
    """What the sweep's tables are made from."""

    points: dict[str, Point] = field(default_factory=dict)
    ledger: Ledger = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    records: dict[str, list[dict[str, Any]]] = field(default_factory=dict)

    def add(self, points: list[Point], ledger: Ledger) -> None:
        own = {point.identity: point for point in points if point.identity in ledger}
        self.points |= own
        self.ledger |= {identity: ledger[identity] for identity in own}

    def add_course(self, course: Course) -> None:
        self.add(course.points, course.reads)
        self.warnings += [it for it in course.warnings if it not in self.warnings]
        for name, rows in course.records.items():
            self.records.setdefault(name, []).extend(rows)

    @property
    def sittings(self) -> list[str]:
        return sorted({launch.sitting for launches in self.ledger.values() for launch in launches})

    @property
    def digest(self) -> str:
        return digest([ledger_digest(self.ledger), self.warnings, self.records])


@dataclass
class Pending:
    #: The stored launches that count, less those in `retried`.
    ledger: Ledger
    #: Failed launches to set aside, so that their points are tried again.
    retried: list[LaunchRef]
    problems: list[Problem]
    #: For each point of those problems, how many more launches it may need.
    launches: dict[str, int]
    measured: Measured = field(default_factory=Measured)


def find_pending(
    planned: MeasuredSweep, index: Index, workspace: Workspace, rules: str | None, retry: bool
) -> Pending:
    """`rules` is the digest of all that steers the strategy, and None for a fixed count."""
    pending = take_stock(planned, index, workspace, rules)
    # A work tree may have been mended by a file that is new, and that no launch could have read.
    unsettled = {it: pending.ledger[it] for it in of_work_trees(planned) if it in pending.ledger}
    retried = _worth_retrying(pending.ledger, index, retry)
    if retried := retried or _worth_retrying(unsettled, index, asked=True):
        return take_stock(planned, index, workspace, rules, retried)
    return pending


def take_stock(
    planned: MeasuredSweep,
    index: Index,
    workspace: Workspace,
    rules: str | None,
    set_aside: Sequence[LaunchRef] = (),
) -> Pending:
    """As the store is, or would be without the launches in `set_aside`."""
    most = planned.policy.launches
    scopes = planned.scopes(planned.problems)
    saved = load_courses(workspace.courses(planned.name)) if rules else {}
    courses = [saved.get(course_key(rules, points_of(it))) if rules else None for it in scopes]
    problems = [problem.identities for problem in planned.problems]
    found = {point.identity for it in courses if it for point in it.points}
    if planned.searches:
        courses = [it if it and _is_current(it, planned.searches) else None for it in courses]
        found = found if all(courses) else _stepped(planned.searches, index)
    if found:
        problems += [[identity] for identity in sorted(found.difference(*problems))]
    policy = replace(planned.policy, launches=sys.maxsize) if rules else planned.policy
    stored = read_sweep(index, problems, policy, without=set(set_aside))
    ledger = {identity: it[:most] for identity, it in stored.items()} if rules else stored
    pending = Pending(ledger, list(set_aside), [], {})
    for scope, course in zip(scopes, courses, strict=True):
        points = points_of(scope)
        lacking = {point.identity: missing(ledger[point.identity], most) for point in points}
        if search := planned.sweep.search:
            lacking = dict.fromkeys(lacking, search.budget + FINALISTS * most)
        if course:
            pending.measured.add_course(course)
            now = {point.identity: stored[point.identity] for point in course.points}
            is_done = course.stored == ledger_digest(now)
        else:
            pending.measured.add(points, ledger)
            # Only a count, or a race that has run to its end, can be seen to be complete.
            is_done = not any(lacking.values()) and planned.sweep.strategy in ("fixed", "race")
        if not is_done:
            pending.problems += scope
            pending.launches |= within_budget(planned, points, lacking)
    return pending


def _is_current(course: Course, searches: Searches) -> bool:
    """The points that the planner lists may not use every source of those that were tried."""
    now = (searches.point_with(point.params) for point in course.points)
    return [it and it.identity for it in now] == [point.identity for point in course.points]


def _stepped(searches: Searches, index: Index) -> set[str]:
    steps = stored_steps(index)
    return {step["id"] for it in searches.problems.values() for step in steps.get(it.key, ())}


def _worth_retrying(ledger: Ledger, index: Index, asked: bool) -> list[LaunchRef]:
    # Where nothing at all works, the fault is seldom the points': a missing program, say.
    if not asked and any(it.outcome == "ok" for launches in ledger.values() for it in launches):
        return []
    # Also those beyond a lowered `launches`, which would take the others' place.
    return [
        launch
        for identity, launches in ledger.items()
        if is_worth_retrying(launches)
        for launch in index.launches(identity)
        if launch.outcome != "ok"
    ]
