"""A measured sweep's points, each with its identity."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from benchsweep.columns import Value
from benchsweep.config import grid
from benchsweep.config.expressions import Expression
from benchsweep.config.models import Config, SweepConfig
from benchsweep.decide.parameters import sources as drawn_from
from benchsweep.errors import UserError
from benchsweep.files import digest
from benchsweep.measure.recipe import Point
from benchsweep.measure.sources import SourceSet
from benchsweep.plan.checks.overwrites import check_builds_stay_apart
from benchsweep.plan.derived import Derivation
from benchsweep.plan.identity.point_maker import PointMaker
from benchsweep.plan.identity.revisions import SweepRevisions, resolve_revisions
from benchsweep.plan.jobs.resources import check_resources
from benchsweep.plan.problems import Grouping, find_grouping
from benchsweep.plan.searches import Searches
from benchsweep.store.ledger import Policy

Resources = tuple[tuple[str, str], ...]


@dataclass(slots=True)
class Problem:
    """Points that compete, and that one job can measure."""

    points: list[Point]
    resources: Resources
    #: False if rivals or a baseline need other resources, so that no job sees them all.
    whole: bool = True

    @property
    def identities(self) -> list[str]:
        return [point.identity for point in self.points]


@dataclass
class MeasuredSweep:
    name: str
    sweep: SweepConfig
    problems: list[Problem]
    #: Whether nothing is known to compete, so that jobs may share the points out freely.
    divisible: bool
    source_sets: dict[str, SourceSet]
    #: Parameters whose values the tables hold as they were written.
    textual: set[str]
    #: Whether `where` has been applied to the points, and so is not for the series.
    filtered: bool
    #: Parameters that follow from the candidate, which one problem alone may not show.
    descriptive: Sequence[str]
    #: Whether the strategy must see all problems together, as far as their resources allow.
    linked: bool = False
    revisions: SweepRevisions = field(default_factory=SweepRevisions)
    #: In a searched sweep, whose problems each list one point only.
    searches: Searches | None = None

    @property
    def points(self) -> list[Point]:
        return points_of(self.problems)

    @cached_property
    def order(self) -> dict[str, list[Value]]:
        """The values that the points have, for the revisions and for a history's parameter."""
        order = self.revisions.order
        if history := self.sweep.history:
            order.setdefault(history.over, grid.ordered_values(self.sweep.params, history.over))
        present = {name: {point.params[name] for point in self.points} for name in order}
        return {name: [it for it in order[name] if it in present[name]] for name in order}

    def scopes(self, problems: Sequence[Problem]) -> list[list[Problem]]:
        """The groups that no two jobs may share."""
        if not self.linked:
            return [[problem] for problem in problems]
        groups: dict[Resources, list[Problem]] = defaultdict(list)
        for problem in problems:
            groups[problem.resources].append(problem)
        return list(groups.values())

    @property
    def digest(self) -> str:
        """Stands for the points and how their launches are read."""
        problems = [problem.points for problem in self.problems]
        if not self.sweep.recheck:
            # Problems follow from `compare`, and only a recheck reads launches by problem.
            problems = [sorted(self.points, key=lambda point: point.identity)]
        points = [point for problem in problems for point in problem]
        # An identity is its recipe's digest, and all points have the same parameters.
        key = [vars(self.policy), [list(it.params) for it in points[:1]], list(map(len, problems))]
        values = [value for point in points for value in point.params.values()]
        return digest([*key, [point.identity for point in points], values])

    @property
    def policy(self) -> Policy:
        return Policy(self.sweep.launches.max, self.sweep.timeout, self.sweep.recheck)


def points_of(problems: Sequence[Problem]) -> list[Point]:
    return [point for problem in problems for point in problem.points]


def plan_points(name: str, config: Config) -> MeasuredSweep:
    sweep, revisions = resolve_revisions(config.sweeps[name])
    maker = PointMaker(sweep, revisions, config.machine, Path(config.results), config.unwatched)
    book, keeps = maker.book, _point_filter(sweep)
    check_builds_stay_apart(sweep, book.derived)
    searches = Searches(maker) if sweep.search else None
    points: dict[str, Point] = {}
    resources: dict[str, Resources] = {}
    for params, texts in searches.examples if searches else grid.expand(sweep.params):
        if keeps and not keeps(params):
            continue
        point = maker.point(params, texts)
        points[point.identity] = point
        if sweep.resources:
            resources[point.identity] = tuple(
                sorted(book.resources(maker.slots(params, texts)).items())
            )
    maker.sources.save()
    if not points:
        raise UserError("this keeps no point. Loosen it, or add values to `params`.", ("where",))
    for asked in set(resources.values()):
        check_resources(dict(asked))
    # Sorted, so that the order of keys and values in the config changes no job.
    ordered = [points[identity] for identity in sorted(points)]
    if searches:
        grouping = Grouping([[point] for point in ordered], True, searches.descriptive)
    else:
        grouping = find_grouping(sweep, ordered, book.machine.names)
    wholes, is_known, descriptive = grouping
    problems = [part for whole in wholes for part in _split(whole, resources)]
    divisible = not is_known and not sweep.recheck and sweep.strategy == "fixed"
    sets, filtered = maker.sources.sets, keeps is not None
    planned = MeasuredSweep(
        name, sweep, problems, divisible, sets, maker.textual, filtered, descriptive
    )
    planned.revisions, planned.searches = revisions, searches
    if sweep.strategy == "race":
        planned.linked = _leans_on_other_problems(sweep, wholes)
        if planned.linked and len(planned.scopes(problems)) > 1:
            for problem in problems:
                problem.whole = False
    else:
        planned.linked = sweep.strategy != "fixed"
    return planned


def _leans_on_other_problems(sweep: SweepConfig, problems: Sequence[Sequence[Point]]) -> bool:
    """Whether a problem's baseline or reference may lie in another."""
    named = [*((sweep.compare and sweep.compare.baseline) or ())]
    named += sweep.verify.reference if sweep.verify else ()
    names = {*named, *drawn_from(named, Derivation(sweep).inputs)}

    def values(point: Point) -> tuple[Value, ...]:
        return "machine" in names and point.recipe["machine"], *map(point.params.get, names)

    return len({frozenset(map(values, problem)) for problem in problems}) > 1


def _split(points: list[Point], resources: Mapping[str, Resources]) -> list[Problem]:
    parts: dict[Resources, list[Point]] = defaultdict(list)
    for point in points:
        parts[resources.get(point.identity, ())].append(point)
    return [Problem(part, asked, whole=len(parts) == 1) for asked, part in parts.items()]


def _point_filter(sweep: SweepConfig) -> Callable[[Mapping[str, Value]], object] | None:
    """None unless `where` follows from the config's parameters alone.

    It sees them as it would see a log's: after `rename`, and with what `derive` makes of them.
    """
    if sweep.where is None:
        return None
    where = Expression(sweep.where, ("where",))
    derivation = Derivation(sweep, where.names)
    if not where.names <= set(derivation.names):
        return None
    return lambda params: where(derivation(params))
