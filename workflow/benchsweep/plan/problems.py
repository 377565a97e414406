"""Groups points into problems by the ranking's own rules, as far as that needs no log."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from benchsweep.columns import Value
from benchsweep.config.models import SweepConfig
from benchsweep.config.sections import Compare
from benchsweep.decide.parameters import Parameters, sources
from benchsweep.decide.roles import assign_roles, with_defaults
from benchsweep.errors import UserError
from benchsweep.formats.registry import default_compare
from benchsweep.measure.recipe import Point
from benchsweep.plan.derived import Derivation


class Grouping(NamedTuple):
    problems: list[list[Point]]
    #: False where the config does not say what competes. All points are then one problem.
    is_known: bool = False
    #: Parameters that only describe a candidate, as in `{variant: fast, level: 3}`.
    descriptive: Sequence[str] = ()


def find_grouping(sweep: SweepConfig, points: Sequence[Point], machine_names: set[str]) -> Grouping:
    derivation = Derivation(sweep)
    derived = derivation.inputs | {"machine": sorted(machine_names)}
    rows = [derivation(point.params) for point in points]

    def column(name: str) -> list[Value]:
        if name == "machine":
            return [point.recipe["machine"] for point in points]
        return [row[name] for row in rows]

    cut_from = ["name"] if any(tag.source == "name" for tag in sweep.tags.values()) else []
    parameters = Parameters([*derivation.names, "machine"], column, derived, cut_from)
    compare = _without_logs(sweep, parameters.names, derived)
    # The one label `machine` says nothing of how this sweep's own points compete.
    if compare.among == [] or (compare.among == ["machine"] and not machine_names):
        return Grouping([list(points)])
    try:
        roles = assign_roles(parameters, compare)
    except UserError:
        # The logs may yet supply what is lacking. If not, the ranking says so.
        return Grouping([list(points)])
    problems: dict[tuple[Value, ...], list[Point]] = defaultdict(list)
    # A gate sets a problem against its baseline's, so those two must take turns as rivals do.
    joined = () if compare.fail_if_slower is None else roles.baseline or ()
    apart = [name for name in roles.per if name not in joined]
    for *values, point in zip(*map(column, apart), points, strict=True):
        problems[tuple(values)].append(point)
    placed = {*roles.among, *roles.tune, *roles.per, *compare.ignore, *derived}
    descriptive = [name for name in derivation.names if name not in placed and compare.per is None]
    return Grouping(list(problems.values()), True, descriptive)


def _without_logs(sweep: SweepConfig, known: list[str], derived: dict[str, list[str]]) -> Compare:
    """The comparison in the `known` parameters. One that needs a log stands for its sources."""
    default = (sweep.log_format and default_compare(sweep.log_format)) or Compare()
    defaults = [*default.chosen, *default.ignore]
    compare = with_defaults(sweep.compare, default, defaults)
    baseline = {name: it for name, it in (compare.baseline or {}).items() if name in known}
    update: dict[str, object] = {"baseline": baseline}
    for key in ("among", "tune"):
        if (names := getattr(compare, key)) is not None:
            found = sources([name for name in names if name not in known], derived) | set(names)
            update[key] = [name for name in known if name in found]
    for key in ("per", "ignore"):
        if (names := getattr(compare, key)) is not None:
            update[key] = [name for name in names if name in known]
    return compare.model_copy(update=update)
