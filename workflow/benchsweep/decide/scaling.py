"""Speedup and efficiency over a number of workers, such as threads or ranks."""

import re

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

_WORKERS = re.compile(r"thread|core|proc|rank|node|[cg]pus?$|worker|job|task|device|^n?p$", re.I)


def counts_workers(name: str) -> bool:
    return bool(_WORKERS.search(name))


def speedup_and_efficiency(
    value: Floats, first_value: Floats, growth: Floats, *, is_rate: bool, weak: bool
) -> tuple[Floats, Floats]:
    """`growth` is the number of workers over the number that gave `first_value`.

    Under weak scaling the work grows with the workers, so an unchanged time is ideal. A rate
    already counts the work, and reads the same under both kinds.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        speedup = value / first_value if is_rate else first_value / value
    speedup = np.where((value > 0) & (first_value > 0), speedup, np.nan)
    if weak and not is_rate:
        speedup = speedup * growth
    return speedup, speedup / growth
