"""Units as logs spell them, and their exact factors to seconds and bytes."""

import re
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import NamedTuple


class Unit(NamedTuple):
    """A value in the log's unit is `value * times / over` in the unit `name`.

    Both are whole numbers, because 91 / 1000 is the float 0.091 and 91 * 0.001 need not be.
    """

    name: str
    times: int = 1
    over: int = 1


def _spellings(short: str, long: str) -> list[str]:
    seconds = [f"{prefix}{word}" for prefix in (short, long) for word in ("second", "seconds")]
    return [f"{short}s", f"{short}sec", f"{short}secs", *seconds]


_TIMES = {
    spelling: unit
    for spellings, unit in (
        (_spellings("p", "pico"), Unit("s", over=10**12)),
        (_spellings("n", "nano"), Unit("s", over=10**9)),
        (_spellings("u", "micro"), Unit("s", over=10**6)),
        ([*_spellings("m", "milli"), "miliseconds"], Unit("s", over=1000)),
        (_spellings("", ""), Unit("s")),
        (["min", "mins", "minute", "minutes"], Unit("s", 60)),
        (["h", "hr", "hour", "hours"], Unit("s", 3600)),
    )
    for spelling in spellings
}
#: Also as it reads where a log was decoded in another encoding than it was written in.
MICRO = "(?:[µμ\N{REPLACEMENT CHARACTER}]|Âµ|Î¼)"
_EACH = ("op", "iter", "it", "call")
_ANY_CASE = re.IGNORECASE | re.ASCII
_PREFIX = r"(?:(?P<prefix>[kmgtp])(?P<binary>i)? ?)?"
_BYTES = re.compile(rf"{_PREFIX}(?:(?-i:B)|bytes?)", _ANY_CASE)
# Spelt otherwise, as in `kbytes`, a size is as often counted in 1024s, and is best left alone.
_PLAIN_BYTES = re.compile(r"[kKMGT]?i?B|[KMGT]?byte|bytes")
# What a rate may count, with a prefix. Arithmetic stays in the unit that everyone quotes.
_COUNTED = [
    (re.compile(f"{_PREFIX}(?:{spelt})", _ANY_CASE), unit)
    for spelt, unit in (
        ("(?-i:B)|bytes?", Unit("B")),
        # In small letters throughout, `gb/s` is as often bytes as bits, and is left as it is.
        ("(?<![a-z])b|(?-i:(?<=[A-Zik])b)|bits?", Unit("bit")),
        ("flops?", Unit("GFLOP", over=10**9)),
        ("ops", Unit("ops")),
        ("elem", Unit("elem")),
        ("items", Unit("items")),
        ("io", Unit("IO")),
        ("f|frames", Unit("frames")),
        ("q|queries", Unit("queries")),
        ("r|req|requests", Unit("requests")),
        ("t|transactions", Unit("transactions")),
        ("p|packets", Unit("packets")),
        ("tok|tokens", Unit("tokens")),
    )
]
_PER_SECOND = re.compile(
    r"([kmgtp]? ?flop)s|([kmgt]?i?(?:b|io|[fpqrt]))ps|(?-i:([KMGT]?OPS))", _ANY_CASE
)
_PER = re.compile(r" ?/ ?|[ _]per[ _]", re.IGNORECASE)


def _time(spelling: str) -> Unit | None:
    return _TIMES.get(re.sub(f"^{MICRO}", "u", spelling).lower())


def _factor(found: re.Match[str]) -> int:
    power = " kmgtp".index((found["prefix"] or " ").lower())
    factor: int = (1024 if found["binary"] else 1000) ** power
    return factor


def _rate(amount: str, period: Unit) -> Unit:
    for spelt, unit in _COUNTED:
        if found := spelt.fullmatch(amount):
            factor = Fraction(_factor(found) * period.over, unit.over * period.times)
            return Unit(f"{unit.name}/s", factor.numerator, factor.denominator)
    return Unit(f"{amount}/s", period.over, period.times)


@cache
def base_unit(spelling: str) -> Unit:
    """Times become `s`, sizes `B`, and rates stay rates, per second. Others stay as they are."""
    spelling = spelling.strip()
    amount, per = [*_PER.split(spelling, maxsplit=1), ""][:2]
    if (time := _time(amount)) and (not per or per.lower() in _EACH):
        return time
    if period := _time(per):
        return _rate(amount, period)
    if rate := _PER_SECOND.fullmatch(spelling):
        return _rate(rate[1] or rate[2] or rate[3], Unit("s"))
    size = _BYTES.fullmatch(spelling)
    return Unit("B", _factor(size)) if size else Unit(spelling)


def table_units(spelt: Sequence[tuple[str, str]]) -> list[Unit]:
    """For each metric and spelling. A rate keeps its prefix, unless its metric has several."""
    own = [_own_unit(*pair) for pair in spelt]
    kinds = [(metric, base_unit(spelling).name) for metric, spelling in spelt]
    names: dict[tuple[str, str], set[str]] = {}
    for kind, unit in zip(kinds, own, strict=True):
        names.setdefault(kind, set()).add(unit.name)
    return [
        unit if len(names[kind]) == 1 else base_unit(spelling)
        for (_, spelling), kind, unit in zip(spelt, kinds, own, strict=True)
    ]


def _own_unit(metric: str, spelling: str) -> Unit:
    base = base_unit(spelling)
    amount, _, per = spelling.strip().partition("/")
    if base.name == "s" or _PLAIN_BYTES.fullmatch(amount):
        return base
    if period := _time(per):
        return Unit(f"{amount}/s", period.over, period.times)
    return base if metric == default_metric(spelling) else Unit(spelling.strip())


def time_or_own(spelling: str) -> str:
    """The metric of a tool that may measure something else in place of time, such as cycles."""
    return "time" if default_metric(spelling) == "time" else spelling


@cache
def default_metric(spelling: str) -> str | None:
    """What a value in this unit measures, where the unit alone tells."""
    name = base_unit(spelling).name
    return "rate" if name.endswith("/s") else {"s": "time", "B": "bytes"}.get(name)
