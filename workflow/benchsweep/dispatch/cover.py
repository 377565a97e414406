"""The few candidates that between them serve all problems best."""

import itertools
import math

import numpy as np

from benchsweep.decide.frames import Floats
from benchsweep.dispatch.slowdowns import UNUSABLE

_MAX_CELLS_TRIED = 20_000_000


def cover(costs: Floats, price: float, most: int | None) -> list[int]:
    """Columns of `costs`. Each must save more than `price`, with every row at its cheapest."""

    def cheapest(columns: list[int]) -> Floats:
        return costs[:, columns].min(axis=1, initial=2 * UNUSABLE)

    def total(columns: list[int]) -> float:
        return float(cheapest(columns).sum())

    def completed(columns: list[int]) -> list[int]:
        totals = np.minimum(costs, cheapest(columns)[:, None]).sum(axis=0)
        return [*columns, int(totals.argmin())]

    def without_each(columns: list[int]) -> list[list[int]]:
        return [[other for other in columns if other != one] for one in columns]

    chosen = completed([])
    while len(chosen) != most and total(more := completed(chosen)) < total(chosen) - price:
        chosen = more
    starts = math.comb(costs.shape[1], len(chosen) - 1)
    if len(chosen) == most and starts * max(costs.size, 2000) <= _MAX_CELLS_TRIED:
        every = itertools.combinations(range(costs.shape[1]), len(chosen) - 1)
        chosen = min((completed(list(start)) for start in every), key=total)
    while total(swapped := min(map(completed, without_each(chosen)), key=total)) < total(chosen):
        chosen = swapped
    while total(fewer := min(without_each(chosen), key=total)) <= total(chosen) + price:
        chosen = fewer
    return sorted(set(chosen))
