"""Made-up sweeps, taken through the real stages to a folder of tables."""

import itertools
import random

from benchsweep.config.sections import Compare, Cost, Figure, Format, Reading
from benchsweep.cost.apply import price_tables
from benchsweep.decide.select import select
from benchsweep.figures.data.request import Request
from benchsweep.figures.data.tables import SweepTables
from benchsweep.figures.output import house_style
from benchsweep.figures.render import draw
from benchsweep.files import write_json
from benchsweep.store.records import Launch, MeasuredPoint
from benchsweep.tables.normalise import normalise
from benchsweep.tables.sources.launches import parse_launches

RESULT = r"(?P<part>[^|\n]+)\|(?P<metric>\w+)\|(?P<phase>\w+)\|(?P<value>\S+) (?P<unit>\S+)"
LINES = Format(name="pattern", result=RESULT)
PROFILE = {"gflops": 100, "cores": 2, "heap_mib": 4096, "memory_bandwidth_mib_s": 10000}
PROFILE |= {"disk_read_mib_s": 500, "disk_write_mib_s": 500}


def log_of(seconds, memory=None):
    """A warm-up of twice the time, and three steady iterations whose median is the time."""
    parts = seconds if isinstance(seconds, dict) else {"total": seconds}
    steps = (("warmup", 2), ("steady", 1.01), ("steady", 1), ("steady", 0.99))
    lines = [f"{part}|time|{phase}|{k * t} s" for part, t in parts.items() for phase, k in steps]
    return "\n".join(lines + [f"total|memory|steady|{memory} B"] * (memory is not None))


def build(folder, grid, seconds, launches=5, noise=0.0, memory=None, cost=None, **compare):
    """`seconds(**params)` is a time, a time for each part, or None for a crash.

    The launches lie evenly within 0.2% of it, so that it is their median, unless `noise` is given.
    """
    rng, points = random.Random(0), []
    for values in itertools.product(*grid.values()):
        params = dict(zip(grid, values, strict=True))
        time, made = seconds(**params), []
        for number in range(launches):
            factor = (1 + 0.001 * (number - launches // 2)) * rng.lognormvariate(0, noise)
            if time is None:
                made.append(Launch("one", number, "failed", message="exit status 3"))
                continue
            took = (
                {p: t * factor for p, t in time.items()}
                if isinstance(time, dict)
                else time * factor
            )
            log = log_of(took, memory and memory(**params))
            made.append(Launch("one", number, "ok", stdout=log.encode()))
        points.append(MeasuredPoint(repr(values), params, "default", "again", made))
    tables = normalise(parse_launches(points, {}, LINES), Reading(), "default", list(grid))
    if cost:
        write_json(folder / "profile.json", PROFILE)
        tables = price_tables(tables, Cost(**cost, profile=str(folder / "profile.json")), {})
    return save(folder, tables, **compare)


def save(folder, tables, **compare):
    tables.save(folder)
    select(tables, Compare(**compare) if compare else None).save(folder)
    return folder


def drawn(folder, **keys):
    """The drawing, and the warnings about it."""
    request = Request(SweepTables(folder), "test", Figure(**keys))
    with house_style():
        return draw(request), request.warnings
