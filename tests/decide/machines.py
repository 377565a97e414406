"""Simulated machines, and races run on them. A machine is the factor by which it slows each
launch, with a row for each problem."""

import numpy as np
from scipy.signal import lfilter

from benchsweep.config.sections import Compare
from benchsweep.decide.inference.looks import looks
from benchsweep.decide.select import select
from benchsweep.decide.unsettled import still_racing
from tests.decide.making import grid_tables, simulate

COMPARE = Compare(among=["method"])


def steady(rng, problems, launches):
    """`simulate`'s noise, in which no launch is like its neighbours."""
    return simulate(rng, [1], problems, launches, iterations=1)[:, 0, :, 0]


def restless(rng, problems, launches):
    """That noise, a drift of about 10% that lasts a hundred launches, and spells at 1.3 to 2 times
    the time. A spell lasts 20 launches on average, and they fill a third of the time."""
    shape = problems, launches
    drift = lfilter([1], [1, -0.99], rng.normal(0, 0.014, shape))
    period = np.cumsum(rng.random(shape) < 1 / 20, axis=1)
    heights = np.where(rng.random(shape) < 1 / 3, rng.uniform(1.3, 2, shape), 1)
    spells = np.take_along_axis(heights, np.minimum(period, launches - 1), axis=1)
    return steady(rng, *shape) * np.exp(drift) * spells


def recorded(trace):
    """A machine that replays a real one's times, from a random launch on."""

    def machine(rng, problems, launches):
        starts = rng.integers(len(trace), size=(problems, 1))
        return trace[(starts + np.arange(launches)) % len(trace)]

    return machine


def measure(machine, truth, launches, problems, rounds=True, compare=COMPARE, seed=7):
    """The selection, and each series' launch count. `launches` is a number or a race.

    Candidates take turns in shuffled rounds, which the tables record if `rounds` is set.
    """
    rng, truth = np.random.default_rng(seed), np.asarray(truth, float)
    race = None if isinstance(launches, int) else launches
    schedule = looks(race) or [launches]
    noise = machine(rng, problems, schedule[-1] * len(truth))
    times = np.full((problems, len(truth), schedule[-1], 1), np.nan)
    counts, clock = np.zeros(times.shape[:2], int), np.zeros(problems, int)
    running = np.ones(counts.shape, bool)
    for look in schedule:
        while (due := running & (counts < look)).any():
            turn = (rng.random(due.shape) + ~due).argsort().argsort()
            problem, method = np.nonzero(due)
            slowed = noise[problem, clock[problem] + turn[due]]
            times[problem, method, counts[due], 0] = truth[method] * slowed
            counts, clock = counts + due, clock + due.sum(axis=1)
        tables = grid_tables(times, counts, rounds)
        running[:] = False
        if race:
            running.flat[list(map(int, still_racing(tables, compare, race)))] = True
        if not running.any():
            break
    return select(tables, compare, race), counts


def found(selection):
    """For each problem, whether its first candidate is the clear winner."""
    return is_clear(selection) & (selection.winners["method"].to_numpy() == 0)


def is_clear(selection):
    return selection.winners["verdict"].to_numpy() == "clear"
