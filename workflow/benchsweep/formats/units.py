"""Units as logs spell them, and their exact factors to seconds and bytes."""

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
    return [f"{short}s", f"{short}sec", f"{short}secs", f"{long}second", f"{long}seconds"]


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
_BYTES = {"B": 1, "byte": 1, "bytes": 1, "kB": 1000}
for _power, _prefix in enumerate("KMGT", 1):
    _BYTES |= {f"{_prefix}B": 1000**_power, f"{_prefix}iB": 1024**_power}
_EACH = ("op", "iter", "it", "call")


def _time(spelling: str) -> Unit | None:
    return _TIMES.get(spelling.lower().replace("µ", "u").replace("μ", "u"))


@cache
def base_unit(spelling: str) -> Unit:
    """Times become `s`, sizes `B`, and rates stay rates, per second. Others stay as they are."""
    spelling = spelling.strip()
    amount, _, per = spelling.partition("/")
    if (time := _time(amount)) and (not per or per.lower() in _EACH):
        return time
    if period := _time(per):
        name, size = ("B", _BYTES[amount]) if amount in _BYTES else (amount, 1)
        return Unit(f"{name}/s", size * period.over, period.times)
    return Unit("B", _BYTES[spelling]) if spelling in _BYTES else Unit(spelling)


@cache
def default_metric(spelling: str) -> str | None:
    """What a value in this unit measures, where the unit alone tells."""
    name = base_unit(spelling).name
    return "rate" if name.endswith("/s") else {"s": "time", "B": "bytes"}.get(name)
