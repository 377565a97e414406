"""The samples table, which is many times larger than the lists that it is made from."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from benchsweep.tables.measurements.lists import lengths, stretches, values_of
from benchsweep.tables.model import SAMPLES_SCHEMA


@dataclass
class Samples:
    """A row for each run: one launch of one series."""

    #: `series`, `sitting`, `launch` and `round`.
    runs: pa.Table
    warmup: pa.ListArray
    steady: pa.ListArray

    def pieces(self) -> Iterator[pa.Table]:
        for rows in stretches(lengths(self.warmup) + lengths(self.steady)):
            yield _piece(self.runs[rows], self.warmup[rows], self.steady[rows])


def _piece(runs: pa.Table, warmup: pa.ListArray, steady: pa.ListArray) -> pa.Table:
    counts = lengths(warmup) + lengths(steady)
    run = np.repeat(np.arange(len(runs)), counts)
    iteration = np.arange(len(run)) - (np.cumsum(counts) - counts)[run]
    is_steady = iteration >= lengths(warmup)[run]
    value = np.empty(len(run))
    value[is_steady], value[~is_steady] = values_of(steady), values_of(warmup)
    columns = {name: runs[name].take(run) for name in runs.column_names}
    phase = pa.array(["warmup", "steady"]).take(is_steady.view(np.int8))
    columns |= {"iteration": iteration, "phase": phase, "value": value}
    return pa.table(columns, SAMPLES_SCHEMA)
