"""The report's ways of writing changes, intervals and long names."""

from collections.abc import Callable, Sequence

from benchsweep.wording import percent, quantity

_MOST_DIGITS = 9


def change(fraction: float, digits: int = 3) -> str:
    """`+31.0%`, `-0.5%`."""
    return f"{fraction:+z,.{digits - 2}%}"


def coverage(fraction: float) -> str:
    """Never rounded up to 100%, which would hide a failure."""
    return percent(fraction if fraction == 1 else min(fraction, 0.99))


def in_unit(unit: str | None) -> Callable[..., str]:
    return lambda value, digits=3: quantity(value, unit or "", digits)


def interval(low: float | None, high: float | None, spell: Callable[[float, int], str]) -> str:
    """With as many digits as tell the ends apart. Empty where there is no interval."""
    if low is None or high is None:
        return ""
    for digits in range(3, _MOST_DIGITS + 1):
        if spell(low, digits) != spell(high, digits):
            return f"{spell(low, digits)} to {spell(high, digits)}"
    return ""


def span(values: Sequence[float], spell: Callable[[float], str]) -> str:
    """`12% to 41%`, or one value where the least and the greatest read alike."""
    return " to ".join(dict.fromkeys([spell(min(values)), spell(max(values))]))


def shortened(text: str, width: int) -> str:
    """Cut in the middle, since long names tend to differ at their ends."""
    if len(text) <= width:
        return text
    return f"{text[: width // 2]}…{text[width // 2 - width + 1 :]}"


def shortened_apart(texts: Sequence[str], width: int) -> list[str]:
    """Texts that would read alike if they were cut stay whole."""
    alike: dict[str, set[str]] = {}
    for text in texts:
        alike.setdefault(shortened(text, width), set()).add(text)
    return [text if len(alike[cut := shortened(text, width)]) > 1 else cut for text in texts]
