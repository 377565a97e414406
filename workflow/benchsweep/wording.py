"""Numbers and points as people read them."""

import math
import re
from collections.abc import Mapping, Sequence

_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[mK]")
_TIME_UNITS = ((1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns"))


def time_unit(seconds: float) -> tuple[float, str]:
    """The size in seconds and the name of the unit that suits `seconds`."""
    if seconds == 0:
        return _TIME_UNITS[0]
    fitting = (unit for unit in _TIME_UNITS if abs(seconds) >= unit[0] * 0.9995)
    return next(fitting, _TIME_UNITS[-1])


def significant(value: float, digits: int = 3) -> str:
    """So many significant digits, with no exponent at everyday sizes."""
    if value == 0 or not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits}g}"
    magnitude = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    return f"{value:,.{max(0, digits - 1 - magnitude)}f}"


def quantity(value: float, unit: str, digits: int = 3) -> str:
    """`1.50 ms`, `12.0 MB`, `431 ops/s`."""
    if unit == "s":
        size, name = time_unit(value)
        return f"{significant(value / size, digits)} {name}"
    if unit in ("B", "B/s", "bit/s"):
        for size, prefix in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
            if abs(value) >= size:
                return f"{significant(value / size, digits)} {prefix}{unit}"
    return f"{significant(value, digits)} {unit}".rstrip()


def ratio(value: float, digits: int = 3) -> str:
    """`0.52×`, `1.45×`, `12.0×`."""
    return f"{value:.{digits - 1}f}×" if 0.1 <= value < 1 else f"{significant(value, digits)}×"


def percent(fraction: float) -> str:
    """`34%`, `0.52%`."""
    return f"{fraction:,.0%}" if fraction >= 0.0995 else f"{fraction * 100:.2g}%"


def precise_percent(fraction: float) -> str:
    """`12.5%`, for a limit that the user wrote, and what is held against it."""
    return f"{fraction * 100:.3g}%" if fraction < 9.9 else f"{fraction:,.0%}"


def joined(items: Sequence[str], most: int = 4) -> str:
    """`a, b and c`, or `a, b, c and 5 more`."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def duration(seconds: float) -> str:
    """A rough length of time: `40 s`, `12 min`, `3.5 h`."""
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    if seconds < 5400:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3600:.1f} h" if seconds < 172800 else f"{seconds / 86400:.1f} days"


def count(number: int, noun: str) -> str:
    """`1 launch`, `2 launches`."""
    if number == 1 or noun.endswith("series"):
        return f"{number:,} {noun}"
    return f"{number:,} {noun}{'es' if noun.endswith(('ch', 's')) else 's'}"


def scalar(value: object) -> str:
    """A parameter's value as a config would spell it."""
    if isinstance(value, bool):
        return "true" if value else "false"
    return "null" if value is None else str(value)


def point(params: Mapping[str, object]) -> str:
    """`size=8 method=naive`, leaving out the parameters that the point lacks."""
    return " ".join(f"{key}={scalar(value)}" for key, value in params.items() if value is not None)


def printable(text: str) -> str:
    """One line with no colours, and with control and direction-changing characters spelt out."""
    if text.isprintable():
        return text
    plain = _COLOUR_CODE.sub("", text)
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in plain)
