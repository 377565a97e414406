"""Speedup and efficiency over a number of workers, such as threads or ranks."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from benchsweep.decide.frames import Floats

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


def growing_with(workers: Floats, parameters: Mapping[str, Floats]) -> list[str]:
    """The parameters that may be a problem growing with the workers, as in weak scaling.

    Their least and their greatest value both rise with each further number of workers.
    """
    sizes = {name: values for name, values in parameters.items() if not counts_workers(name)}
    ends = pd.DataFrame(sizes, index=range(len(workers))).groupby(workers)
    rises = (ends.min().diff() > 0) & (ends.max().diff() > 0)
    return [name for name in sizes if len(rises) > 1 and rises[name].iloc[1:].all()]
