"""Spaces for tests and benchmarks: from a config's keys, and from recorded GPU tuning runs."""

import csv
import gzip
import math

from benchsweep.config.expressions import Expression
from benchsweep.search.chooser import Chooser
from benchsweep.search.constraints import Condition, clauses, parsed
from benchsweep.search.problems import spaces_of

CONSTRAINTS = {
    "convolution": (
        "(use_padding == 0 or block_size_x % 32 != 0) and block_size_x * block_size_y <= 1024 "
        "and (use_padding == 0 or use_shmem != 0) and (use_shmem == 0 or "
        "(block_size_x * tile_size_x + 14) * (block_size_y * tile_size_y + 14) < 12288)"
    ),
    "dedispersion": (
        "32 <= block_size_x * block_size_y <= 1024 and (tile_size_x > 1 or tile_stride_x == 0) "
        "and (tile_size_y > 1 or tile_stride_y == 0)"
    ),
}


def space_of(*grids, where="true"):
    tests = [Expression(clause) for clause in clauses(where)]
    conditions = [Condition(frozenset(test.names), test, parsed(test.text)) for test in tests]
    [space] = spaces_of(grids, {name for grid in grids for name in grid}, conditions)
    return space


def replay(space, cost, seed, budget, elsewhere=(), together=1):
    """The costs of what a search tries, in order."""
    chooser, costs = Chooser(space, seed, elsewhere), {}
    while len(costs) < budget and (chosen := chooser.choose(costs, together)):
        costs |= {configuration: cost(configuration) for configuration in chosen}
    return costs


class Recorded:
    """A table of every configuration with its `time_ms` and `status`."""

    def __init__(self, path):
        self.name = path.name.partition(".")[0]
        self.kernel = self.name.partition("_")[0]
        self.where = CONSTRAINTS[self.kernel]
        with gzip.open(path, "rt") as file:
            header, *rows = csv.reader(file)
        self.names = header[:-2]
        #: By the values of `names`; infinite for a failure.
        self.times = {
            tuple(map(int, row[:-2])): float(row[-2]) if row[-1] == "ok" else math.inf
            for row in rows
        }
        columns = zip(*self.times, strict=True)
        self.grid = {name: sorted(set(it)) for name, it in zip(self.names, columns, strict=True)}
        self.space = space_of(self.grid, where=self.where)

    def cost(self, configuration):
        return self.times[tuple(map(self.space.params(configuration).get, self.names))]

    def share_of_best(self, times):
        return min(self.times.values()) / min(times)
