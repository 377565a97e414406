"""Checks of the options that several formats share."""

import re

from benchsweep.errors import UserError
from benchsweep.formats.reader import Options
from benchsweep.formats.units import default_metric

UNIT_KEY = ("format", "unit")


def check_time_unit(options: Options) -> None:
    if "unit" in options and default_metric(options["unit"]) != "time":
        raise UserError(
            f"'{options['unit']}' is not a unit of time. Choose from: ns, us, ms, s, min, h",
            UNIT_KEY,
        )


def metric_of(unit: str, metric: str | None) -> str:
    """The metric of a value. Raises ValueError with the reason where that would be a guess."""
    known = default_metric(unit)
    if metric and (metric != "time" or known == "time"):
        return metric
    if known and not metric:
        return known
    raise ValueError(
        f"'{unit}' is not a unit of time (ns, us, ms, s, min, h). "
        "For another quantity, name it with `metric`"
    )


def check_expression(options: Options, option: str) -> re.Pattern[str]:
    try:
        return re.compile(options[option])
    except (re.error, OverflowError, RecursionError) as error:
        raise UserError(f"this is not a regular expression: {error}", ("format", option)) from None


def check_decimal(options: Options) -> None:
    if options.get("decimal", ".") not in (".", ","):
        raise UserError('the decimal mark is "." or ","', ("format", "decimal"))
