"""A history's strategy on made-up launches, with no processes in between."""

import random

import pyarrow as pa

from benchsweep.config.models import SweepConfig
from benchsweep.history.steps import find_steps
from benchsweep.history.table import steps_table
from benchsweep.measure.recipe import Point
from benchsweep.measure.strategies import bisect
from benchsweep.measure.strategies.base import Observations, Task
from benchsweep.measure.strategies.driver import follow
from benchsweep.store.index import LaunchRef
from benchsweep.store.ledger import missing
from tests.decide.making import make_tables, series


class Simulation:
    """A launch takes its revision's time, or fails to build at None, times the next of `noise`."""

    timeout = 1e9

    def __init__(self, times, noise):
        self.times, self.noise, self.store = times, noise, {}
        self.launches = self.round = 0
        self.shuffle = random.Random(0).shuffle

    def stored(self, point):
        return self.store.get(point.identity, [])

    def prepare(self, points, launches):
        pass

    def rounds(self, points, ledger, wanted, timeout):
        while lacking := [it for it in points if missing(ledger[it.identity], wanted)]:
            self.round += 1
            self.shuffle(lacking)
            for point in lacking:
                self.launches += 1
                time = self.times[point.params["commit"]]
                result = ("ok", time * next(self.noise)) if time else ("unprepared", 0)
                launch = LaunchRef("s1", self.launches, 0, *result, False, self.round)
                self.store.setdefault(point.identity, []).append(launch)
                ledger[point.identity].append(launch)

    def tabulate(self, points, ledger):
        runs = [[it for it in ledger[point.identity] if it.outcome == "ok"] for point in points]
        listed = [
            series([it.seconds for it in run], **point.params, status="ok" if run else "failed")
            for point, run in zip(points, runs, strict=True)
        ]
        tables = make_tables(*listed, history="commit", order=self.order)
        rounds = pa.array([it.round for run in runs for it in run], pa.int64())
        tables.samples = tables.samples.drop_columns("round").append_column("round", rounds)
        return tables

    def run(self, budget=None, launches=10):
        """The rows of steps.parquet."""
        self.order = {"commit": list(range(len(self.times)))}
        points = [Point(str(it), {"commit": it}, {}) for it in self.order["commit"]]
        history = {"over": "commit", "budget": budget}
        sweep = SweepConfig(command="true", launches=launches, history=history)
        seen = Observations(self.stored, self.tabulate)
        follow(bisect.steps(Task(sweep, [points], order=self.order), seen), seen, self)
        tables = seen.tables()
        return steps_table(tables, find_steps(tables, None, launches), None).to_pylist()
