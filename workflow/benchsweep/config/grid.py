"""Parameter grids: their ranges, their size and their points."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Annotated, Any

from pydantic import BeforeValidator, WithJsonSchema

from benchsweep.columns import Value, is_number
from benchsweep.config.git_axis import GIT_AXIS_SCHEMA, GitAxis
from benchsweep.config.values import SCALAR_SCHEMA, check_value, unspelt, written
from benchsweep.errors import suggest
from benchsweep.wording import scalar

MAX_POINTS = 1_000_000

_RANGE_KEYS = ("from", "to", "step", "times")


class Range(Sequence[Value]):
    """`{from, to, step}` or `{from, to, times}`. Its length is known without expanding it."""

    def __init__(self, bounds: Mapping[str, Any]) -> None:
        for key, value in bounds.items():
            if key not in _RANGE_KEYS:
                raise ValueError(f"a range has no key '{key}'. {suggest(key, _RANGE_KEYS)}")
            if not is_number(value):
                raise ValueError(f"a range's '{key}' must be a number, not '{value}'")
        if not {"from", "to"} <= set(bounds) or {"step", "times"} <= set(bounds):
            raise ValueError("a range needs from and to, and may have either step or times")
        # Decimals, so that steps of 0.1 give 0.3 and reach their end.
        exact = {key: Decimal(repr(value)) for key, value in bounds.items()}
        self.start, self.geometric = exact["from"], "times" in exact
        self.stride = exact.get("times", exact.get("step", Decimal(1)))
        self.whole = self.start == int(self.start) and self.stride == int(self.stride)
        if self.geometric and (min(exact.values()) <= 0 or self.stride == 1):
            raise ValueError("a range with times needs numbers above 0, and times other than 1")
        if self.stride == 0:
            raise ValueError("a range's step cannot be 0")
        if self.geometric:
            strides = (exact["to"] / self.start).ln() / self.stride.ln()
        else:
            strides = (exact["to"] - self.start) / self.stride
        self.length = math.floor(strides + Decimal("1e-20")) + 1
        if self.length < 1:
            raise ValueError("this range is empty: its steps lead away from its end")
        if self.length > MAX_POINTS:
            raise ValueError(f"this range has more than the limit of {MAX_POINTS:,} points")

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: Any) -> Any:
        if not 0 <= index < self.length:
            raise IndexError(index)
        start, stride = self.start, self.stride
        if self.whole:
            first, by = int(start), int(stride)
            return first * by**index if self.geometric else first + by * index
        value = start * stride**index if self.geometric else start + stride * index
        # Halving from 1024 should give a program `512`, not `512.0`.
        return int(value) if self.geometric and value == int(value) else float(value)


def _axis(value: Any) -> Sequence[Value]:
    if isinstance(value, dict):
        return GitAxis(value) if value.keys() & {"git", "repo"} else Range(value)
    values = value if isinstance(value, list) else [value]
    if not values or value is None:
        raise ValueError("this has no values. Give one, a list or a range")
    seen = set()
    for item in values:
        check_value(item)
        if (text := written(item)) in seen:
            raise ValueError(f"the value '{text}' is listed twice")
        seen.add(text)
    return values


_RANGE = {
    "type": "object",
    "properties": {key: {"type": "number"} for key in _RANGE_KEYS},
    "required": ["from", "to"],
    "additionalProperties": False,
}
_LIST = {"type": "array", "items": SCALAR_SCHEMA, "minItems": 1}
_AXIS = {"anyOf": [SCALAR_SCHEMA, _LIST, _RANGE, GIT_AXIS_SCHEMA]}
_GRID = {"type": "object", "additionalProperties": _AXIS}

Grid = dict[str, Annotated[Any, BeforeValidator(_axis)]]
Grids = Annotated[
    list[Grid],
    BeforeValidator(lambda value: [value] if isinstance(value, dict) else value),
    WithJsonSchema({"anyOf": [_GRID, {"type": "array", "items": _GRID}]}),
]


def size(grids: Sequence[Grid]) -> int:
    return sum(math.prod(map(len, grid.values())) for grid in grids)


def parameter_names(grids: Sequence[Grid]) -> list[str]:
    return sorted({name for grid in grids for name in grid})


def git_parameters(grids: Sequence[Grid]) -> list[str]:
    return sorted({name for grid in grids for name in grid if isinstance(grid[name], GitAxis)})


def ordered_values(grids: Sequence[Grid], name: str) -> list[Value]:
    """As the points have them: numbers by size, and all else as it is listed."""
    given = [value for grid in grids for value in grid.get(name, []) if value is not None]
    is_text = name in textual_parameters(grids)
    values = list(dict.fromkeys(map(written if is_text else unspelt, given)))
    return sorted(values) if all(map(is_number, values)) else values


def varying(grids: Sequence[Grid]) -> list[str]:
    """The parameters with several values, before `where` has kept some of the points."""

    def first_two(name: str) -> set[str]:
        axes = (itertools.islice(grid.get(name, [None]), 2) for grid in grids)
        return {written(value) for axis in axes for value in axis}

    return [name for name in parameter_names(grids) if len(first_two(name)) > 1]


def expand(grids: Sequence[Grid]) -> Iterator[tuple[dict[str, Value], dict[str, str]]]:
    """Each point of the grids' union, once: its values, and their texts for templates.

    A parameter that a grid lacks is null among the values, and absent from the texts.
    """
    names = parameter_names(grids)
    seen = set()
    for grid in grids or [{}]:
        axes = [list(grid.get(name, [None])) for name in names]
        values = [[unspelt(value) for value in axis] for axis in axes]
        texts = [[None if value is None else written(value) for value in axis] for axis in axes]
        for chosen, spelling in zip(
            itertools.product(*values), itertools.product(*texts), strict=True
        ):
            if len(grids) > 1:
                if spelling in seen:
                    continue
                seen.add(spelling)
            spelt = {
                name: text for name, text in zip(names, spelling, strict=True) if text is not None
            }
            yield dict(zip(names, chosen, strict=True)), spelt


def textual_parameters(grids: Sequence[Grid]) -> set[str]:
    """Parameters that no typed column could tell apart: `1.1` beside `1.10`, `1` beside `auto`."""
    textual = set()
    for name in parameter_names(grids):
        axes = [grid[name] for grid in grids if name in grid]
        if len(axes) == 1 and isinstance(axes[0], Range):
            # Distinct numbers, and perhaps a million.
            continue
        given = [value for axis in axes for value in axis if value is not None]
        values = set(map(unspelt, given))
        kinds = {"number" if is_number(value) else type(value).__name__ for value in values}
        if len(kinds) > 1 or len(values) < len(set(map(written, given))):
            textual.add(name)
    return textual


def untexted(grids: Sequence[Grid]) -> dict[str, dict[str, Value]]:
    """Those parameters' numbers and booleans by their text, unless one is spelt like `1.10`."""
    found: dict[str, dict[str, Value]] = {}
    for name in sorted(textual_parameters(grids)):
        given = [unspelt(it) for grid in grids for it in grid.get(name, [])]
        if all(written(it) == scalar(it) for it in given):
            found[name] = {written(it): it for it in given if isinstance(it, int | float)}
    return found
