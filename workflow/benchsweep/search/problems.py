"""A sweep's grids as one space for each problem."""

import itertools
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from benchsweep.config import grid
from benchsweep.config.grid import Grid
from benchsweep.errors import UserError
from benchsweep.search.axes import Configuration, SearchAxis
from benchsweep.search.constraints import Condition
from benchsweep.search.space import Box, Space

MAX_PROBLEMS = 10_000
#: How many of a problem's best are raced, beside the baseline and a rival.
FINALISTS = 8
#: For `dispatch`: how many of a problem's best go to the others, and how many guests one races.
DELEGATES, RACED_GUESTS = 3, 16


@dataclass(frozen=True)
class SearchedProblem:
    space: Space
    #: Any one of its configurations, but always the same.
    example: Configuration
    #: Stands for the search in the store. It stays when the budget rises, or other problems join.
    key: str
    #: The parts of the space that hold the reference, and the baseline, if this problem has them.
    reference: Space | None
    baseline: Space | None
    #: The positions of the axes that make a candidate.
    among: Sequence[int]

    def candidate(self, configuration: Configuration) -> Configuration:
        return tuple(configuration[position] for position in self.among)


def descriptive(grids: Sequence[Grid], searched: Collection[str]) -> list[str]:
    """Parameters that only describe a named candidate, as in `{variant: fast, level: 3}`."""
    axes = {name: SearchAxis.of(name, grids) for name in grid.parameter_names(grids)}
    labels = [axes[name] for name in searched if axes[name].numbers < len(axes[name].values)]

    def is_described(axis: SearchAxis) -> bool:
        pairs = itertools.combinations(range(len(grids)), 2)
        return all(
            any(set(label.codes_in[a]).isdisjoint(label.codes_in[b]) for label in labels)
            for a, b in pairs
            if axis.codes_in[a] != axis.codes_in[b]
        )

    return [
        name
        for name, axis in axes.items()
        if name not in searched and len(axis.values) > 1
        if all(len(codes) == 1 for codes in axis.codes_in) and is_described(axis)
    ]


def spaces_of(
    grids: Sequence[Grid], searched: Collection[str], conditions: Sequence[Condition]
) -> list[Space]:
    """In the order of the problems' values, so that the small sizes come first."""
    every = [SearchAxis.of(name, grids) for name in grid.parameter_names(grids)]
    axes = [axis for axis in every if axis.name in searched]
    others = [axis for axis in every if axis.name not in searched]
    boxes: dict[tuple[int, ...], list[Box]] = defaultdict(list)
    for number in range(len(grids)):
        box = tuple(axis.codes_in[number] for axis in axes)
        for problem in itertools.product(*(axis.codes_in[number] for axis in others)):
            boxes[problem].append(box)
            if len(boxes) > MAX_PROBLEMS:
                names = ", ".join(axis.name for axis in others if len(axis.values) > 1)
                raise UserError(
                    f"{names} make more than the limit of {MAX_PROBLEMS:,} problems, each with a "
                    "search of its own. Name those to be searched under `among` or `tune`.",
                    ("search",),
                )
    solved: dict[Any, Any] = {}
    return [
        Space(
            axes,
            sorted(boxes[problem], key=repr),
            {axis.name: axis.values[code] for axis, code in zip(others, problem, strict=True)},
            conditions,
            solved,
        )
        for problem in sorted(boxes)
    ]
