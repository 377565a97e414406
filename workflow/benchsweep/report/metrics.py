"""A sweep's summary with its metrics side by side: a row for each point and part."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from benchsweep.report.rows import tuples
from benchsweep.report.terms import STATUSES
from benchsweep.wording import quantity

#: A harness may have hundreds of counters.
_MOST_METRICS = 24
_GRAVEST_FIRST = sorted(["ok", *STATUSES], key=lambda status: (status == "skipped", status == "ok"))


@dataclass
class Metric:
    name: str
    values: list[float | None]
    units: list[str | None]

    def text(self, row: int | None) -> str:
        if row is None or (value := self.values[row]) is None:
            return ""
        return quantity(value, self.units[row] or "")


class SideBySide:
    """`names` are the columns that tell points and parts apart."""

    def __init__(self, summary: pa.Table, names: Sequence[str]) -> None:
        self._summary = summary
        keys = list(tuples(summary, names))
        self._series: dict[tuple[Any, ...], list[int]] = {}
        for series, key in enumerate(keys):
            self._series.setdefault(key, []).append(series)
        self._firsts = [series[0] for series in self._series.values()]
        row_of = {key: row for row, key in enumerate(self._series)}

        counts: Counter[str] = Counter()
        for name, value in tuples(summary, ["metric", "value"]):
            counts[name] += value is not None
        ordered = sorted(counts, key=lambda name: (name != "time", -counts[name], name))
        self.metric_count = len(ordered)
        #: Time first, and then those that most points have.
        self.metrics = [
            Metric(name, [None] * len(self), [None] * len(self)) for name in ordered[:_MOST_METRICS]
        ]
        named = {metric.name: metric for metric in self.metrics}
        measured = tuples(summary, ["metric", "value", "unit"])
        for key, (name, value, unit) in zip(keys, measured, strict=True):
            if metric := named.get(name):
                metric.values[row_of[key]], metric.units[row_of[key]] = value, unit

    def __len__(self) -> int:
        return len(self._firsts)

    def __getitem__(self, name: str) -> list[Any]:
        """A column of the summary, for each row's first series."""
        return self._summary[name].take(self._firsts).to_pylist()

    def statuses(self) -> list[str]:
        """A row has its series' gravest status. A metric that was skipped does not count."""
        status = self._summary["status"].to_pylist()
        return [
            min((status[at] for at in series), key=_GRAVEST_FIRST.index)
            for series in self._series.values()
        ]

    def find(self, wanted: Iterable[tuple[Any, ...]], names: Sequence[str]) -> list[int | None]:
        """For each tuple of values for `names`, the row that has them, if only one does."""
        rows: dict[tuple[Any, ...], int | None] = {}
        for row, key in enumerate(zip(*(self[name] for name in names), strict=True)):
            rows[key] = None if key in rows else row
        return list(map(rows.get, wanted))
