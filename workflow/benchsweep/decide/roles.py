"""What competes with what: the parameters that make a candidate, a setting and a problem."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from benchsweep.config.sections import Compare
from benchsweep.decide.metrics import (
    Better,
    better_is_a_guess,
    choose_metric,
    units_by_metric,
    usual_better,
)
from benchsweep.decide.parameters import Parameters
from benchsweep.errors import UserError, suggest

if TYPE_CHECKING:
    from benchsweep.tables.model import Tables


@dataclass
class Roles:
    among: list[str]
    tune: list[str]
    per: list[str]
    metric: str
    better: Better
    baseline: dict[str, Any] | None = None
    #: What had to be inferred, for the user to confirm.
    warnings: list[str] = field(default_factory=list)


def resolve_roles(tables: Tables, compare: Compare | None) -> Roles | None:
    """None where the sweep asks for no comparison and implies none, or has nothing to compare."""
    parameters, units = Parameters.of(tables), units_by_metric(tables.summary)
    default = Compare.model_validate(tables.info.default_compare or {})
    try:
        roles = assign_roles(parameters, with_defaults(compare, default, parameters.names))
        roles.metric = choose_metric(roles.metric, units, roles.warnings)
    except UserError:
        # Where no log could be read, the names that only logs give are missing through no fault
        # of `compare`. The failures are what the user must see.
        if compare is None or not any(units.values()):
            return None
        raise
    if not (compare and compare.better):
        roles.better = usual_better(roles.metric, units.get(roles.metric, ()))
        if better_is_a_guess(roles.metric, units.get(roles.metric, ())):
            roles.warnings.append(
                f"{roles.metric} has no unit, and lower is taken to be better. Say which with "
                "better: lower or better: higher under compare."
            )
    return roles


def with_defaults(compare: Compare | None, default: Compare, known: list[str]) -> Compare:
    """The format's comparison, under whatever the user wrote."""
    asked = compare or Compare()
    named = {*(asked.among or []), *(asked.tune or []), *(asked.per or []), *asked.ignore}

    def free(names: list[str] | None) -> list[str]:
        return [name for name in names or [] if name in known and name not in named]

    update: dict[str, Any] = {"ignore": asked.ignore + free(default.ignore)}
    if asked.among is None and free(default.among):
        update["among"] = free(default.among)
        update["tune"] = free(default.tune) if asked.tune is None else asked.tune
    return asked.model_copy(update=update)


def assign_roles(parameters: Parameters, compare: Compare) -> Roles:
    """The one definition of a problem, for the planner and the ranking alike."""
    for key in ("among", "tune", "per", "ignore", "baseline"):
        for name in getattr(compare, key) or ():
            _check_parameter(name, key, parameters.names)
    tune = list(compare.tune or [])
    among = list(compare.among or _implied_among(parameters, compare))
    warnings: list[str] = []
    # Several machines make several problems even where `per` forgets them.
    others = parameters.names if compare.per is None else ["machine"]
    taken = [*among, *tune, *(compare.per or []), *compare.ignore]
    rest = parameters.problem([name for name in others if name not in taken], among, tune, warnings)
    per, better = [*(compare.per or []), *rest], compare.better or "lower"
    return Roles(among, tune, per, compare.metric, better, compare.baseline or None, warnings)


def _check_parameter(name: str, key: str, known: list[str]) -> None:
    if name in known:
        return
    cure = suggest(name, known)
    if name == "part":
        cure = "Each part is always compared on its own, so leave it out."
    raise UserError(f"{key} names '{name}', which is not a parameter. {cure}", ("compare", key))


def _implied_among(parameters: Parameters, compare: Compare) -> list[str]:
    """The only parameter that varies, or else those of several that the baseline names."""
    taken = {*(compare.tune or []), *(compare.per or []), *compare.ignore}
    varying = [name for name in parameters.varying() if name not in taken]
    if len(varying) == 1:
        return varying
    if named := [name for name in varying if name in (compare.baseline or ())]:
        return named
    raise UserError(
        f"compare needs `among`, since several parameters vary: {', '.join(varying)}. "
        f"Name those that make a candidate, as in among: [{varying[0]}]"
        if varying
        else "compare needs `among`, but no parameter varies. Give one a second value",
        ("compare", "among"),
    )
