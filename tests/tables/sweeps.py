"""Small sweeps for the tests of the tables."""

from benchsweep.config.sections import Format, Reading
from benchsweep.store.records import Launch, MeasuredPoint
from benchsweep.tables.normalise import normalise
from benchsweep.tables.reading import read_logs
from benchsweep.tables.sources.launches import parse_launches

TOOK = {"name": "pattern", "result": r"took (?P<value>\S+) ms", "unit": "ms"}
BY_PART = {"name": "pattern", "result": r"(?P<part>\w+) n=(?P<n>\S+) (?P<value>\S+)", "unit": "s"}


def point(params, *outputs, machine="default", sitting="one"):
    """Each output is what a successful launch printed, or a launch's fields."""
    launches = []
    for number, output in enumerate(outputs):
        if not isinstance(output, dict):
            output = {"stdout": output if isinstance(output, bytes) else output.encode()}
        launches.append(Launch(**{"sitting": sitting, "number": number, "outcome": "ok"} | output))
    return MeasuredPoint(f"id{sorted(params.items())}{machine}", params, machine, "again", launches)


def crash(message="exit status 3", **fields):
    return {"outcome": "failed", "message": message, **fields}


def measure(points, fmt=TOOK, sittings=None, **reading):
    records = parse_launches(points, sittings or {}, fmt and Format.model_validate(fmt))
    return normalise(records, Reading(**reading), "default")


def read(paths, fmt="auto", machine="default", **reading):
    paths = paths if isinstance(paths, list) else [paths]
    return read_logs(paths, Format.model_validate(fmt), Reading(**reading), machine)


def rows(tables, *names):
    return list(zip(*(tables.summary[name].to_pylist() for name in names), strict=True))
