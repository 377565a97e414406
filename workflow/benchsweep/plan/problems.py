"""Groups points into problems, as far as the config's parameters tell."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from benchsweep.config import grid
from benchsweep.config.expressions import Expression
from benchsweep.config.models import SweepConfig
from benchsweep.config.sections import Compare
from benchsweep.formats.registry import default_compare
from benchsweep.measure.recipe import Point


class Grouping(NamedTuple):
    #: The parameters that make a problem. None where the config does not say what competes.
    per: list[str] | None
    #: Parameters that only describe a candidate, as in `{variant: fast, level: 3}`.
    following: Sequence[str] = ()


def find_grouping(sweep: SweepConfig, points: Sequence[Point], machine_names: set[str]) -> Grouping:
    names = grid.parameter_names(sweep.params)
    varying = [name for name in names if len({point.params[name] for point in points}) > 1]
    default = sweep.log_format and default_compare(sweep.log_format)
    compares = [compare for compare in (sweep.compare, default) if compare]
    among = next((compare.among for compare in compares if compare.among), None)
    if among is None:
        among = without_role(varying, sweep.compare)
        if len(among) != 1:
            return Grouping(None)
    tune = next((compare.tune for compare in compares if compare.tune is not None), [])

    def origins(chosen: Sequence[str]) -> set[str]:
        found = computed_from(sweep, chosen)
        return found | machine_names if "machine" in found else found

    if origins(among).isdisjoint(names):
        return Grouping(None)
    if sweep.compare and sweep.compare.per is not None:
        return Grouping([name for name in varying if name in sweep.compare.per])
    chosen = sorted(origins([*among, *tune]).intersection(names))
    ignored = sweep.compare.ignore if sweep.compare else []
    rest = [name for name in varying if name not in chosen and name not in ignored]
    if len(sweep.params) == 1 and sweep.where is None:
        return Grouping(rest)
    choices = _distinct(points, chosen)
    following = [name for name in rest if _distinct(points, [*chosen, name]) == choices]
    return Grouping([name for name in rest if name not in following], following)


def without_role(names: Sequence[str], compare: Compare | None) -> list[str]:
    """Those of `names` that a missing `among` could stand for."""
    taken = [*(compare.tune or ()), *(compare.per or ()), *compare.ignore] if compare else []
    return [name for name in names if name not in taken]


def computed_from(sweep: SweepConfig, names: Sequence[str]) -> set[str]:
    """`names`, and all that their tags and expressions draw on."""
    found: set[str] = set()
    pending = list(names)
    while pending:
        name = pending.pop()
        if name not in found:
            found.add(name)
            if name in sweep.derive:
                pending += Expression(sweep.derive[name]).names
            if name in sweep.tags:
                pending.append(sweep.tags[name].source)
    return found


def group(points: Sequence[Point], names: Sequence[str]) -> list[list[Point]]:
    groups: dict[tuple[object, ...], list[Point]] = defaultdict(list)
    for point in points:
        groups[tuple([point.params[name] for name in names])].append(point)
    return list(groups.values())


def _distinct(points: Sequence[Point], names: Sequence[str]) -> int:
    return len(group(points, names))
