"""Typed access to the fields of a JSON record, which may hold anything."""

from typing import Any, TypeVar

from benchsweep.columns import is_number
from benchsweep.formats.results import Reported

Object = dict[str, Any]
_T = TypeVar("_T")
_KINDS: dict[type, str] = {str: "text", list: "a list", dict: "an object"}


class Damaged(ValueError):
    """One record cannot be read. The message is the reason for rejects.csv."""


def checked(value: Any, kind: type[_T], name: str) -> _T:
    if not isinstance(value, kind):
        raise Damaged(f"'{name}' is {'missing' if value is None else f'not {_KINDS[kind]}'}")
    return value


def required(fields: Object, key: str, kind: type[_T]) -> _T:
    return checked(fields.get(key), kind, key)


def optional(fields: Object, key: str, kind: type[_T]) -> _T:
    """Empty where the field is missing or null."""
    return kind() if fields.get(key) is None else required(fields, key, kind)


def objects(fields: Object, key: str) -> list[Object]:
    """The members of an optional list of objects."""
    return [checked(member, dict, f"{key}[]") for member in optional(fields, key, list)]


def text_at(value: Any, *keys: str) -> str | None:
    """Text that only describes a log, and whose absence is no fault."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if value and isinstance(value, str) else None


def number(value: Any, name: str) -> float:
    """A JSON number, or one that is spelt as text: `"0.25"`, `"NaN"`, `"+INF"`."""
    try:
        if is_number(value) or (isinstance(value, str) and "_" not in value):
            return float(value)
    except (ValueError, OverflowError):
        pass
    raise Damaged(f"'{name}' is {'missing' if value is None else 'not a number'}")


def numbers(values: Any, name: str) -> list[float]:
    """The members of an optional list of numbers."""
    if values is None:
        return []
    members = checked(values, list, name)
    return [value if type(value) is float else number(value, f"{name}[]") for value in members]


def statistics(fields: Object) -> Reported:
    """The fields `median`, `mean`, `min` and `max`, as far as they are there."""
    return Reported(
        *(None if fields.get(key) is None else number(fields[key], key) for key in Reported._fields)
    )
