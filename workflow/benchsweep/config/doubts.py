"""Warnings about values and conditions that are valid, but may not be what was meant."""

import difflib
import operator
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal

from benchsweep.columns import Value
from benchsweep.config.expressions import ConstantTest, Expression
from benchsweep.wording import scalar

_VERSION = re.compile(r"[0-9]+(?:\.[0-9]+)*")
_ENDS_IN_ZERO = re.compile(r"[0-9]+\.[0-9]+0")
_HASH = re.compile(r"(?=.{7})[0-9]+e[0-9]+")


def loses_meaning(text: str) -> bool:
    """Whether the number that `text` spells drops a part of it: a version's, hash's or stamp's."""
    if _ENDS_IN_ZERO.fullmatch(text) or _HASH.fullmatch(text):
        return True
    return Decimal(text) != Decimal(repr(float(text)))


def has_invisible(text: str) -> bool:
    return not text.isascii() and any(map(_is_invisible, text))


def _is_invisible(character: str) -> bool:
    return character != " " and unicodedata.category(character) in ("Zs", "Zl", "Zp", "Cf")


def _as_printed(text: str) -> str:
    if not text.isascii():
        text = "".join(map(_glyph, unicodedata.normalize("NFC", text)))
    return " ".join(text.split())


def _glyph(character: str) -> str:
    kind = unicodedata.category(character)
    if kind in ("Ll", "Lu"):
        # The micro sign and the Greek mu, or a ligature and its letters.
        return unicodedata.normalize("NFKC", character)
    return "" if kind == "Cf" else "-" if kind == "Pd" or character == "\u2212" else character


def lookalikes(name: str, values: Iterable[Value]) -> Iterator[str]:
    """At most one warning, if two of the values print alike."""
    seen: dict[str, str] = {}
    for text in sorted(map(scalar, values)):
        if (first := seen.setdefault(_as_printed(text), text)) != text:
            yield (
                f"Two values of {name} look alike but differ, and so are kept apart: {first!a} and "
                f"{text!a}. If they are one, retype it, or join them with `rename`."
            )
            return


def futile_comparisons(
    expression: Expression, values_of: Callable[[str], Sequence[Value]]
) -> Iterator[str]:
    """A warning for each constant that cannot be compared with its parameter as it seems to be."""
    # A `derive` may well provide for values that `where` has left out.
    is_filter = expression.key[-1:] == ("where",)
    for comparison in dict.fromkeys(expression.comparisons):
        values = [value for value in values_of(comparison.name) if value is not None]
        if comparison.orders:
            doubt = _alphabetical(comparison, values)
        else:
            doubt = _never_equal(comparison, values, is_filter)
        if doubt:
            yield f"In the expression `{expression.text}`, {doubt}"


def _kind(value: Value) -> str:
    return {bool: "a boolean", str: "text"}.get(type(value), "a number")


def _never_equal(comparison: ConstantTest, values: Sequence[Value], is_filter: bool) -> str | None:
    name, constant, _ = comparison
    if constant is None or not values or constant in values:
        return None
    never = f"{name} never equals {constant!r}"
    for value in values:
        if _kind(value) != _kind(constant) and _spell_one_value(value, constant):
            cure = repr(value) if isinstance(value, str) else f"{scalar(value)}, without quotes"
            return f"{never}, since it is {_kind(value)} there. Write {cure}."
    if not any(isinstance(value, str) == isinstance(constant, str) for value in values):
        return f"{never}, since it is {_kind(values[0])}, such as {values[0]!r}."
    texts = [value for value in values if isinstance(value, str)]
    if is_filter and isinstance(constant, str):
        for close in difflib.get_close_matches(constant, texts[:1000], 1, cutoff=0.75):
            return f"{name} never equals {constant!a}. Did you mean {close!a}?"
    return None


def _spell_one_value(*pair: Value) -> bool:
    first, second = (scalar(value).lower() for value in pair)
    try:
        return float(first) == float(second)
    except ValueError:
        return first == second


def _alphabetical(comparison: ConstantTest, values: Sequence[Value]) -> str | None:
    name, constant, _ = comparison
    if not (isinstance(constant, str) and _VERSION.fullmatch(constant)):
        return None
    for value in values:
        if isinstance(value, str) and _VERSION.fullmatch(value):
            by_number = (list(map(Decimal, text.split("."))) for text in (value, constant))
            if (value < constant) != operator.lt(*by_number):
                low, high = sorted((value, constant))
                return (
                    f"{name} is text, which is compared letter by letter: '{low}' comes before "
                    f"'{high}'. List the values that you mean, as in {name} in ['{value}']."
                )
    return None
