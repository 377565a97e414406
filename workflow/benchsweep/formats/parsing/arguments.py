"""A benchmark's own arguments, as parameters beside those that its format gives it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from benchsweep.formats.values import snake_case

_NEXT_KEY = re.compile(r"[,;&][_ ]?(?=[A-Za-z][\w.-]{0,99}[=:])")
_VALUE_AND_KEY = re.compile(r"([^_]++)_([A-Za-z]\w*+)")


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
        pairs = [named.fullmatch(piece) for piece in _pieces(part)]
        if len(pairs) == 1 or not all(pairs):
            pairs = [named.fullmatch(part)]
        yield from ((pair[1], pair[2]) if pair else (f"arg{position}", part) for pair in pairs)


def _pieces(part: str) -> list[str]:
    """`impl=map,rows=10` is two. So is `impl=map_rows=10`, since Go prints a space as `_`."""
    pieces = _NEXT_KEY.split(part)
    if len(pieces) > 1 or not 1 < part.count("=") < 20:
        return pieces
    pieces, middles = [part.partition("=")[0]], part.split("=")[1:]
    for middle in middles[:-1]:
        if not (found := _VALUE_AND_KEY.fullmatch(middle)):
            return [part]
        pieces[-1:] = [f"{pieces[-1]}={found[1]}", found[2]]
    return [*pieces[:-1], f"{pieces[-1]}={middles[-1]}"]
