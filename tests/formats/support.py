"""Reads logs as a user's sweep would.

In logs/, the files of Google Benchmark, Go's text, hyperfine 1, pyperf and pytest-benchmark are
those tools' own output. The others are written for these tests.
"""

from pathlib import Path

import pytest

from benchsweep.config.sections import Compare
from benchsweep.decide.select import select
from benchsweep.formats.reader import Log
from benchsweep.formats.registry import find_reader
from benchsweep.formats.results import Results
from tests.tables.sweeps import read

LOGS = Path(__file__).parent / "logs"


def sample(name):
    return (LOGS / name).read_text()


def entries_of(name, text, **options):
    results = Results()
    find_reader(name).read(Log(text.encode(), options), results)
    return results


def read_text(folder, text, fmt="auto", **reading):
    (folder / "log").write_text(text)
    return read(folder / "log", fmt, **reading)


def by(tables, *keys, metric="time"):
    """The summary's rows of one metric, each under its values of `keys`."""
    rows = [row for row in tables.summary.to_pylist() if row["metric"] == metric]
    found = {tuple(row[key] for key in keys) if keys[1:] else row[keys[0]]: row for row in rows}
    assert len(found) == len(rows)
    return found


def column(rows, name):
    return {key: row[name] for key, row in rows.items()}


def compare(tables, **section):
    return select(tables, Compare(**section) if section else None)


def near(value):
    return pytest.approx(value, rel=1e-12, abs=0)


def warns(tables, words):
    return any(words in warning for warning in tables.info.warnings)
