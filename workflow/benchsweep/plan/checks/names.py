"""Catches a misspelt name or value before anything is measured, where the config alone can tell."""

import re
from collections.abc import Iterable

from benchsweep import columns
from benchsweep.config import grid
from benchsweep.config.checks import expressions
from benchsweep.config.models import SweepConfig
from benchsweep.config.values import unspelt, written
from benchsweep.errors import Key, UserError, suggest

# Columns that expressions over series may name beside the parameters.
_OF_EVERY_SERIES = {"machine", "part", "metric"}
_MEANINGS = {"value", "unit", "part", "metric", "phase"}
_MOST_CHOICES = 30
_BY_PARAMETER = ("lines", "bars", "spread")


def known_parameters(sweep: SweepConfig) -> set[str] | None:
    """None where a log may bring more."""
    if not sweep.is_measured:
        return None
    names = {*grid.parameter_names(sweep.params), *sweep.tags, *sweep.derive}
    log = sweep.log_format
    if log is None or log.name in ("wall", "mlapse"):
        return names
    if log.name == "pattern":
        groups = re.findall(
            r"\(\?P<(\w+)>", f"{log.options.get('result')} {log.options.get('context')}"
        )
        if all(map(str.islower, groups)):
            clashing = set(groups) & (names | columns.RESERVED)
            return names | set(groups) | {f"param_{group}" for group in clashing - _MEANINGS}
    return None


def check_names(sweep: SweepConfig) -> None:
    known = known_parameters(sweep)
    if known is None:
        return
    allowed = known | _OF_EVERY_SERIES
    for expression in expressions(sweep):
        if expression.key[0] != "figures":
            expression.require(allowed)
    for key, names in _named_parameters(sweep).items():
        for name in names or ():
            if name not in allowed:
                raise UserError(f"'{name}' is not a parameter. {suggest(name, known)}", key)


def check_values(sweep: SweepConfig) -> None:
    """Call it for a measured sweep, once its revisions are resolved."""
    compare = sweep.compare
    if compare and (metrics := _known_metrics(sweep)):
        for key in ("metric", "trade_off"):
            if (name := getattr(compare, key)) and name not in metrics:
                raise UserError(
                    f"'{name}' is not measured. {suggest(name, metrics)}", ("compare", key)
                )
    chosen = {
        ("compare", "baseline"): compare and compare.baseline,
        ("verify", "reference"): sweep.verify and sweep.verify.reference,
    }
    plain = set(grid.parameter_names(sweep.params)) - {*sweep.rename, *sweep.tags, *sweep.derive}
    for place, values in chosen.items():
        for name in sorted(plain.intersection(values or ())):
            wanted = (values or {})[name]
            given = [unspelt(it) for axes in sweep.params for it in axes.get(name, [None])]
            if wanted not in given and written(wanted) not in (spelt := set(map(written, given))):
                cure = suggest(written(wanted), sorted(spelt)[:_MOST_CHOICES])
                raise UserError(f"{name} is never {written(wanted)}. {cure}", (*place, name))


def _known_metrics(sweep: SweepConfig) -> set[str] | None:
    """None where a log may bring more."""
    log, own = sweep.log_format, {"time", "peak_memory"}
    if "metric" in sweep.rename:
        return None
    if log is None:
        return own
    scripts = " ".join([sweep.command or "", *sweep.before, *sweep.after, *sweep.env.values()])
    if "{log}" in scripts or "(?P<metric>" in str(log.options.get("result")):
        return None
    named = {str(log.options["metric"])} if "metric" in log.options else set()
    return own | named | {"cpu_time"} if log.name == "wall" else None


def _named_parameters(sweep: SweepConfig) -> dict[Key, Iterable[str] | None]:
    named: dict[Key, Iterable[str] | None] = {("rename", name): [name] for name in sweep.rename}
    named |= {("tags", name, "from"): [tag.source] for name, tag in sweep.tags.items()}
    if sweep.compare:
        keys = ("among", "tune", "per", "ignore", "baseline")
        named |= {("compare", key): getattr(sweep.compare, key) for key in keys}
    if sweep.verify:
        named["verify", "reference"] = sweep.verify.reference
    for name, figure in (sweep.figures or {}).items():
        # In other kinds these keys may name a metric, which only the logs know.
        axes = ["x", "color"] if figure.kind in _BY_PARAMETER else []
        named |= {("figures", name, key): getattr(figure, key) for key in ["facet", "best", *axes]}
    return named
