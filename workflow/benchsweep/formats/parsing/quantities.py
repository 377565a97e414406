"""The measured columns of `table` and groups of `pattern`, and the numbers and units in them."""

import re
from collections.abc import Container, Mapping
from functools import cache
from typing import NamedTuple

from benchsweep.errors import UserError
from benchsweep.formats.options import UNIT_KEY, metric_of
from benchsweep.formats.reader import Options
from benchsweep.formats.units import default_metric
from benchsweep.formats.values import snake_case

#: What both formats take.
OPTIONS: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("unit", "metric", "decimal", "divide_by", "failed"), str),
    "candidates": (str, list, tuple),
    "metrics": (str, list, tuple, dict),
}
BY_CANDIDATE = {"among": ["candidate"]}

_AFTER_NUMBER = re.compile(r"(?<=[0-9])\s?([^\W\d_][^\d]{0,30}|%)$")
_BRACKETED = re.compile(r"(.*?) ?[(\[](?:in )?([^()\[\]]+)[)\]]")
_WORD_START = re.compile(r"[_ ,]+|(?<=[a-z])(?=[MUN]s$|Sec)")
_LOWER_BYTES = re.compile(r"\A([kmgt])(i?)b(?:[_/](?:per_)?(s|sec))?\Z")
# After another word, `_s` may as well mean per second, as in `tokens_s`.
_OF_TIME = re.compile(
    r"(?:time|latency|duration|elapsed|wall|cpu|real|user|sys|total|mean|median|avg|min|max|p\d+)$"
)
_NOT_PLAINLY_UNITS = ("min", "h", "b", "ps")


class Measured(NamedTuple):
    name: str
    #: The option that names it.
    option: str
    #: As the options give it.
    unit: str | None

    def metric(self, options: Options, header: str) -> str | None:
        """None where the unit decides."""
        if self.option == "metrics":
            return snake_case(split_header(header)[0] or header)
        return options.get("metric")

    def candidate(self, header: str, others: Container[str]) -> dict[str, str]:
        """The parameter that names this column, if it is a candidate's."""
        key = "param_candidate" if "candidate" in others else "candidate"
        return {key: split_header(header)[0] or header} if self.option == "candidates" else {}


def listed(names: object) -> list[str]:
    """From a config's list or mapping, or from `a,b` on the command line."""
    if isinstance(names, str):
        return [name.strip() for name in names.split(",")]
    return list(map(str, names)) if isinstance(names, list | tuple | Mapping) else []


def measured(options: Options, value: str | None) -> list[Measured]:
    unit, metrics = options.get("unit"), options.get("metrics")
    main = [Measured(name, "candidates", unit) for name in listed(options.get("candidates"))]
    if main and (value or metrics):
        raise UserError(
            "`candidates` takes the place of `value` and `metrics`. Give one or the other",
            ("format", "candidates"),
        )
    main += [Measured(value, "value", unit)] if value else []
    if isinstance(metrics, Mapping):
        return main + [Measured(str(k), "metrics", str(v or "")) for k, v in metrics.items()]
    return main + [Measured(name, "metrics", None if main else unit) for name in listed(metrics)]


def check_unit(options: Options, columns: list[Measured]) -> None:
    """A misspelt `ms` must not pass as a new unit."""
    try:
        if "unit" in options and columns[0].option != "metrics":
            metric_of(options["unit"], options.get("metric"))
    except ValueError as error:
        raise UserError(str(error), UNIT_KEY) from None


def split_cell(cell: str, expected: str | None = None) -> tuple[str, str | None]:
    """`310.2 ns` as its number and unit. `9x` is no number, unless `x` is `expected`."""
    found = None if cell[-1:].isdigit() else _AFTER_NUMBER.search(cell)
    if found and (found[1] in (expected, "%") or default_metric(found[1])):
        return cell[: found.start()], found[1]
    return cell, None


@cache
def split_header(name: str) -> tuple[str, str | None]:
    """`time_ms` or `Time (us)` as the quantity and its unit, where that is beyond doubt."""
    name = name.strip()[:100]
    if found := _BRACKETED.fullmatch(name):
        is_unit = default_metric(found[2]) and found[2].lower() not in _NOT_PLAINLY_UNITS[:1]
        return (found[1], found[2]) if is_unit else (name, None)
    if " per " in name.lower().replace("_", " ") and default_metric(name) == "rate":
        return name, _LOWER_BYTES.sub(_in_capitals, name)
    for start, end in [(0, 0), *(gap.span() for gap in _WORD_START.finditer(name))]:
        quantity, unit = name[:start], _LOWER_BYTES.sub(_in_capitals, name[end:])
        if not default_metric(unit) or re.search("[ _]", unit):
            continue
        is_second = unit.lower() in ("s", "sec") and quantity
        # `gbps` in a header is as often bytes as bits.
        is_doubtful = unit.lower() in _NOT_PLAINLY_UNITS or re.fullmatch("[kmgt]bps", unit)
        if not is_doubtful and (not is_second or _OF_TIME.search(quantity.lower())):
            return quantity, unit
    return name, None


def _in_capitals(found: re.Match[str]) -> str:
    return f"{found[1].upper()}{found[2]}B{'/s' if found[3] else ''}"
