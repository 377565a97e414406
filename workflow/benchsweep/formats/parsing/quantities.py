"""The measured columns of `table` and groups of `pattern`, and the numbers and units in them."""

import re
from collections.abc import Container, Mapping
from functools import cache
from typing import NamedTuple

from benchsweep.errors import UserError
from benchsweep.formats.options import UNIT_KEY, metric_of
from benchsweep.formats.reader import Options
from benchsweep.formats.units import MICRO, base_unit, default_metric
from benchsweep.formats.values import snake_case

#: What both formats take.
OPTIONS: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("unit", "metric", "decimal", "divide_by", "failed"), str),
    "candidates": (str, list, tuple),
    "metrics": (str, list, tuple, dict),
}
BY_CANDIDATE = {"among": ["candidate"]}

_AFTER_NUMBER = re.compile(rf"(?<=[0-9])\s?((?:{MICRO}|[^\W\d_])[^\d]{{0,30}}|%)$")
# In `3 ± 1 ms` the unit is that of both, and in `3 s ± 9 ms` the spread's own.
_SPREAD = re.compile(r"(?<=[0-9]) ?(?:±|\+/-) ?[0-9.,]++|(?<=[a-z]) ?(?:±|\+/-) ?[0-9].*")
_BRACKETED = re.compile(r"(.*?) ?[(\[](?:in )?([^()\[\]]+)[)\]]")
_WORD_START = re.compile(r"[_ ,]+|(?<=[a-z])(?=[MUN]s$|Sec)")
_LOWER_BYTES = re.compile(r"\A([kmgt])(i?)b(?:[_/](?:per_)?(s|sec))?\Z")
# After another word, `_s` may as well mean per second, as in `tokens_s`.
_OF_TIME = re.compile(
    r"(?:time|latency|duration|elapsed|wall|cpu|real|user|sys|total|mean|median|avg|min|max|p\d+)$"
)
_USAGE = re.compile(r"(?:^|_)(?:mem|memory|rss|alloc|allocated)(?:_|$)")
_NOT_PLAINLY_UNITS = ("min", "h", "b", "ps")


class MeasuredField(NamedTuple):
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


def measured(options: Options, value: str | None) -> list[MeasuredField]:
    unit, metrics = options.get("unit"), options.get("metrics")
    main = [MeasuredField(name, "candidates", unit) for name in listed(options.get("candidates"))]
    if main and (value or metrics):
        raise UserError(
            "`candidates` takes the place of `value` and `metrics`. Give one or the other",
            ("format", "candidates"),
        )
    main += [MeasuredField(value, "value", unit)] if value else []
    if isinstance(metrics, Mapping):
        return main + [MeasuredField(str(k), "metrics", str(v or "")) for k, v in metrics.items()]
    return main + [
        MeasuredField(name, "metrics", None if main else unit) for name in listed(metrics)
    ]


def check_unit(options: Options, columns: list[MeasuredField]) -> None:
    """A misspelt `ms` must not pass as a new unit."""
    try:
        if "unit" in options and columns[0].option != "metrics":
            metric_of(options["unit"], options.get("metric"))
    except ValueError as error:
        raise UserError(str(error), UNIT_KEY) from None


def split_cell(cell: str, expected: str | None = None) -> tuple[str, str | None]:
    """`310.2 ns` as its number and unit. `9x` is no number, unless `x` is `expected`."""
    if "±" in cell or "+/-" in cell:
        cell = _SPREAD.sub("", cell, 1)
    if cell[-1:].isdigit() or not (found := _AFTER_NUMBER.search(cell)):
        return cell, None
    number, unit = cell[: found.start()], found[1]
    if unit in (expected, "%") or default_metric(unit):
        return number, unit
    # `12.3k` of IOPS.
    if unit in ("k", "K", "M", "G") and expected and default_metric(expected) == "rate":
        scaled, plain = base_unit(unit + expected), base_unit(expected)
        if scaled.name == plain.name:
            return number, unit + expected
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


def is_measure(name: str, unit: str | None) -> bool:
    """A size is rather a setting, unless it is one of memory."""
    metric = default_metric(unit or "")
    return metric in ("time", "rate") or bool(metric and _USAGE.search(snake_case(name)))


def _in_capitals(found: re.Match[str]) -> str:
    return f"{found[1].upper()}{found[2]}B{'/s' if found[3] else ''}"
