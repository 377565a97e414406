"""The config's scalar values: parameters, durations and percentages."""

import math
import re
from typing import Annotated, Any

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

from benchsweep.columns import Value, is_number
from benchsweep.wording import scalar


class WrittenFloat(float):
    """A number that remembers its spelling, so that a template gets `1.10` and not `1.1`."""

    text: str


class WrittenBoolean(str):
    """`True` or `FALSE`: a boolean to a function and the tables, and this text to a template."""


def unspelt(value: Any) -> Any:
    return value.lower() == "true" if isinstance(value, WrittenBoolean) else value


def written(value: Value) -> str:
    return value.text if isinstance(value, WrittenFloat) else scalar(value)


def check_value(value: Any) -> Value:
    if isinstance(value, str) and "\0" in value:
        raise ValueError("a value cannot hold a NUL character")
    if value is None or isinstance(value, bool | int | float | str):
        return unspelt(value)
    if isinstance(value, dict) and len(value) == 1 and None in value.values():
        raise ValueError(f'YAML reads bare braces as a mapping. Quote them: "{{{min(value)}}}"')
    raise ValueError("expected one number, text or boolean, not a list or mapping")


def _text(value: Any) -> str:
    if value is None:
        raise ValueError('this is empty. Give it a value, or write "" for empty text')
    check_value(value)
    return written(value)


_SECONDS_IN = {"ms": 1e-3, "s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_NUMBER = r"(\d+\.?\d*|\.\d+)"


def parse_duration(value: Any) -> float:
    """Seconds, from a number of seconds or from text such as `10min`."""
    seconds = math.nan
    if is_number(value):
        seconds = float(value)
    elif isinstance(value, str) and (match := re.fullmatch(_NUMBER + r"\s*([a-z]*)", value)):
        seconds = float(match[1]) * _SECONDS_IN.get(match[2] or "s", math.nan)
    if not 0 < seconds < math.inf:
        raise ValueError(f"'{value}' is not a duration. Write one like 500ms, 30s, 10min or 2h")
    return seconds


def _fraction(value: Any) -> float:
    if isinstance(value, str) and (match := re.fullmatch(_NUMBER + r"\s*%", value)):
        return float(match[1]) / 100
    if is_number(value) and 0 <= value < 1:
        return float(value)
    raise ValueError(f"'{value}' is not a percentage. Write one like 5%, or the fraction 0.05")


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


SCALAR_SCHEMA = {"type": ["string", "number", "boolean", "null"]}
_NUMBER_OR_TEXT = WithJsonSchema({"type": ["string", "number"]})
_TEXT_SCHEMA = {"type": ["string", "number", "boolean"]}

Scalar = Annotated[Any, BeforeValidator(check_value), WithJsonSchema(SCALAR_SCHEMA)]
Text = Annotated[str, BeforeValidator(_text), WithJsonSchema(_TEXT_SCHEMA)]
Texts = Annotated[
    list[Text],
    BeforeValidator(_listed),
    WithJsonSchema({"anyOf": [_TEXT_SCHEMA, {"type": "array", "items": _TEXT_SCHEMA}]}),
]
Duration = Annotated[float, BeforeValidator(parse_duration), _NUMBER_OR_TEXT]
Percentage = Annotated[
    float,
    BeforeValidator(_fraction),
    PlainSerializer(lambda fraction: f"{fraction * 100:.10f}%"),
    _NUMBER_OR_TEXT,
]
