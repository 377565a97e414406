"""Reports of made-up sweeps, whose tables come from the real selection."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from benchsweep.config.sections import Compare
from benchsweep.decide.select import select
from benchsweep.report.build import SweepSource, build_report
from tests.decide.making import around, grid_tables, make_tables, series

HOSTILE = (
    "<img src=x onerror=alert(1)>",
    "</script><script>alert(2)</script>",
    "a|b *c* [d](http://e.example) `f`",
    "bell\x07 \x1b]0;title\x07\x1b[2J\u202e\nnext",
)


@dataclass
class Report:
    text: str
    path: Path

    @property
    def html(self):
        return self.path.read_text(encoding="utf-8")

    @property
    def markdown(self):
        return self.path.with_suffix(".md").read_text(encoding="utf-8")

    @property
    def prose(self):
        """The closing text as one line, with single spaces."""
        return " ".join(self.text.split())


def source(results, tables, name="demo", figures=(), **compare):
    """`compare` is among `method` unless told otherwise; `among=None` leaves it out."""
    compare = {"among": ["method"]} | compare
    folder = results / "tables" / name
    tables.save(folder)
    select(tables, Compare(**compare) if compare["among"] else None).save(folder)
    return SweepSource(name, "launches: 10\n", folder, results / "figures" / name, list(figures))


def report_of(results, *sources):
    return Report(build_report(list(sources), results).text, results / "report.html")


def report(results, *listed, info=None, **compare):
    return report_of(results, source(results, make_tables(*listed, **info or {}), **compare))


def contest(times, **fields):
    """A series for each method of `times`, with ten tight launches about its time."""
    return [series(around(time), method=method, **fields) for method, time in times.items()]


def large_tables(problems, methods, parts=1):
    """Noisy times, so that no two rows of the page are alike and it packs badly."""
    rng = np.random.default_rng(0)
    contests = problems * parts
    truth = np.exp(rng.uniform(-9, 0, (contests, 1, 1, 1)) + rng.random((contests, methods, 1, 1)))
    tables = grid_tables(truth * rng.lognormal(0, 0.03, (contests, methods, 5, 1)))
    problem, part = np.divmod(tables.summary["problem"].to_numpy(), parts)
    method = tables.summary["method"].to_numpy()
    columns = {"problem": problem, "method": np.char.add("method-", method.astype(str))}
    if parts > 1:
        columns["part"] = np.char.add("pass ", part.astype(str))
    for name, values in columns.items():
        place = tables.summary.column_names.index(name)
        tables.summary = tables.summary.set_column(place, name, pa.array(values))
    return tables
