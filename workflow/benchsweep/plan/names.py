"""Catches a misspelt parameter before anything is measured, where the config alone can tell."""

import re

from benchsweep.config import grid
from benchsweep.config.checks import expressions
from benchsweep.config.models import Sweep
from benchsweep.errors import Key, UserError, suggest

# Columns that expressions over series may name beside the parameters.
_OF_EVERY_SERIES = {"machine", "part", "metric"}


def known_parameters(sweep: Sweep) -> set[str] | None:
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
        if all(group.islower() and group not in ("min", "max", "mean") for group in groups):
            return names | set(groups)
    return None


def check_names(sweep: Sweep) -> None:
    known = known_parameters(sweep)
    if known is None:
        return
    for expression in expressions(sweep):
        if expression.key[0] != "figures":
            expression.require(known | _OF_EVERY_SERIES)
    named: dict[Key, list[str]] = {}
    if compare := sweep.compare:
        named |= {
            ("compare", key): list(getattr(compare, key) or ())
            for key in ("among", "tune", "per", "ignore", "baseline")
        }
    if sweep.verify:
        named["verify", "reference"] = list(sweep.verify.reference)
    for key, names in named.items():
        for name in names:
            if name not in known | _OF_EVERY_SERIES:
                raise UserError(f"'{name}' is not a parameter. {suggest(name, known)}", key)
