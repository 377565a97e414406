"""The report's ways of writing ratios, shares and lists."""

from collections.abc import Sequence

from benchsweep.wording import significant


def ratio(value: float) -> str:
    return f"{value:.2f}×" if 0.1 <= value < 10 else f"{significant(value)}×"


def percent(fraction: float) -> str:
    """`34%`, `0.52%`."""
    return f"{fraction:,.0%}" if fraction >= 0.0995 else f"{fraction * 100:.2g}%"


def coverage(fraction: float) -> str:
    """Never rounded up to 100%, which would hide a failure."""
    return percent(fraction if fraction == 1 else min(fraction, 0.99))


def joined(items: Sequence[str], most: int = 4) -> str:
    """`a, b and c`, or `a, b, c and 5 more`."""
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def shortened(text: str, width: int) -> str:
    """Cut in the middle, since long names tend to differ at their ends."""
    if len(text) <= width:
        return text
    return f"{text[: width // 2]}…{text[width // 2 - width + 1 :]}"
