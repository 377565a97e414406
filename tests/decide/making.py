"""Tables made from plain numbers, with no logs or workflow in between."""

import statistics

import numpy as np
import pyarrow as pa

from benchsweep.config.sections import Compare
from benchsweep.decide.select import select
from benchsweep.tables.info import SweepInfo
from benchsweep.tables.model import SAMPLES_SCHEMA, SUMMARY_SCHEMA, Tables

DEFAULTS = {
    "machine": "default",
    "part": "total",
    "metric": "time",
    "unit": "s",
    "status": "ok",
    "n_failed": 0,
    "printed_step": 0.0,
}


def around(value, launches=10, spread=0.002):
    """Launches spaced evenly about `value`, which is their median."""
    return list(value * (1 + spread * np.linspace(-1, 1, launches)))


def series(launches=(), **fields):
    """A launch is a number or a list of iterations; a mapping gives each sitting's launches.

    `fields` are the summary's columns and the parameters.
    """
    return {"launches": launches if isinstance(launches, dict) else {"s1": launches}, **fields}


def make_tables(*listed, rounds=False, **info):
    names = [name for one in listed for name in one if name not in SUMMARY_SCHEMA.names]
    parameters = [name for name in dict.fromkeys(names) if name != "launches"]
    summary, samples = [], []
    for index, one in enumerate(listed):
        launches = [
            (sitting, np.atleast_1d(launch).tolist())
            for sitting, launches in one["launches"].items()
            for launch in launches
        ]
        samples += [
            dict(zip(SAMPLES_SCHEMA.names, (f"s{index}", sitting, n, i, "steady", v), strict=False))
            | {"round": n if rounds else None}
            for n, (sitting, values) in enumerate(launches)
            for i, v in enumerate(values)
        ]
        medians = [statistics.median(values) for _, values in launches]
        origin = " ".join(str(one[name]) for name in parameters if name in one)
        value = statistics.median(medians) if medians else None
        found = {"series": f"s{index}", "origin": origin, "value": value}
        found["n_launches"] = len(launches) + one.get("n_failed", 0)
        summary.append(DEFAULTS | found | one)
    columns = {name: [one.get(name) for one in listed] for name in parameters}
    own = pa.Table.from_pylist(summary, SUMMARY_SCHEMA)
    return Tables(
        pa.table(columns | dict(zip(own.column_names, own.columns, strict=True))),
        pa.Table.from_pylist(samples, SAMPLES_SCHEMA),
        info=SweepInfo(parameters, **info),
    )


def choose(*listed, race=None, info=None, rounds=False, **compare):
    """The selection among `method`, unless told otherwise."""
    tables = make_tables(*listed, rounds=rounds, **info or {})
    return select(tables, Compare(**{"among": ["method"]} | compare), race)


def pair(old, new, **fields):
    sides = {"old": old, "new": new}
    return [series(it, method=side, **fields) for side, it in sides.items() if it is not None]


def gate(*listed, **compare):
    return choose(*listed, **{"baseline": {"method": "old"}, "fail_if_slower": "5%"} | compare)


def only(table):
    (row,) = table.to_pylist()
    return row


def by(table, *names):
    """The rows by the values of the columns `names`, which must tell them apart."""
    rows = table.to_pylist()
    keyed = {row[names[0]] if len(names) == 1 else tuple(map(row.get, names)): row for row in rows}
    assert len(keyed) == len(rows)
    return keyed


def standings(selection):
    return {name: row["standing"] for name, row in by(selection.ranking, "method").items()}


def simulate(rng, truth, problems, launches=10, iterations=5):
    """Times by problem, candidate, launch and iteration, about each candidate's `truth`.

    The noise is 3% between launches and 1% inside, and 3% of launches are slowed by 10% to 100%.
    """
    shape = (problems, len(truth), launches, 1)
    slowed = np.where(rng.random(shape) < 0.03, rng.uniform(1.1, 2, shape), 1)
    noise = rng.normal(0, 0.03, shape) + rng.normal(0, 0.01, (*shape[:3], iterations))
    return np.asarray(truth)[:, None, None] * slowed * np.exp(noise)


def grid_tables(times, counts=None, rounds=False):
    """The tables of `simulate`'s times, with the first `counts[problem, method]` launches."""
    problems, methods, launches, iterations = times.shape
    size = problems * methods
    counts = np.full(size, launches) if counts is None else counts.ravel()
    row, launch = np.nonzero(np.arange(launches) < counts[:, None])
    values = times.reshape(size, launches, iterations)[row, launch]
    names = pa.array(np.arange(size)).cast(pa.string())
    samples = {
        "series": names.take(np.repeat(row, iterations)),
        "sitting": pa.repeat("s1", values.size),
        "launch": np.repeat(launch, iterations),
        "iteration": np.tile(np.arange(iterations), len(row)),
        "phase": pa.repeat("steady", values.size),
        "value": values.ravel(),
        "round": pa.array(np.repeat(launch, iterations), mask=np.full(values.size, not rounds)),
    }
    summary = {"problem": np.arange(size) // methods, "method": np.arange(size) % methods}
    for field in SUMMARY_SCHEMA:
        summary[field.name] = pa.repeat(pa.scalar(DEFAULTS.get(field.name), field.type), size)
    summary |= {"series": names, "origin": names, "n_launches": counts}
    return Tables(pa.table(summary), pa.table(samples), info=SweepInfo(["problem", "method"]))
