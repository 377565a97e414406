"""A benchmark's own arguments, as parameters beside those that its format gives it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from benchsweep.formats.values import snake_case


def with_arguments(own: dict[str, Any], arguments: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """No argument replaces a parameter: one called `name` becomes `param_name`."""
    params = dict(own)
    for position, (label, value) in enumerate(arguments):
        key = snake_case(label) or f"arg{position}"
        if key in own:
            key = f"param_{key}"
        while key in params:
            key = f"{key}_{position}"
        params[key] = value
    return params


def labelled(parts: Iterable[str], named: re.Pattern[str]) -> Iterator[tuple[str, str]]:
    """The parts of a benchmark's name: as `named` splits them, or else `arg0`, `arg1` by place."""
    for position, part in enumerate(parts):
        match = named.fullmatch(part)
        yield (match[1], match[2]) if match else (f"arg{position}", part)
