"""A sweep's summary with its metrics side by side: a row for each point and part."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.report.terms import STATUSES
from benchsweep.tables.grouping import first_rows, group_numbers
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


class MetricsByPoint:
    """`names` are the columns that tell points and parts apart."""

    def __init__(self, summary: pa.Table, names: Sequence[str]) -> None:
        self._summary = summary
        keys = [_codes(summary[name])[0] for name in names]
        self._row = group_numbers(keys, len(summary))
        self._firsts = first_rows(self._row)

        metric, found = _codes(summary["metric"])
        has_value = summary["value"].is_valid().to_numpy()
        counts = dict(zip(found, np.bincount(metric, has_value), strict=True))
        ordered = sorted(counts, key=lambda name: (name != "time", -counts[name], name))
        self.metric_count = len(ordered)
        #: Time first, and then those that most points have.
        self.metrics = [
            self._metric(name, np.flatnonzero(metric == found.index(name)))
            for name in ordered[:_MOST_METRICS]
        ]

    def _metric(self, name: str, series: np.ndarray) -> Metric:
        of_row = np.full(len(self), -1)
        of_row[self._row[series]] = series
        taken = self._summary.select(["value", "unit"]).take(pa.array(of_row, mask=of_row < 0))
        unit, units = _codes(taken["unit"])
        return Metric(name, taken["value"].to_pylist(), np.array(units, object)[unit].tolist())

    def __len__(self) -> int:
        return len(self._firsts)

    def __getitem__(self, name: str) -> list[Any]:
        """A column of the summary, for each row's first series."""
        return self._summary[name].take(self._firsts).to_pylist()

    def statuses(self) -> list[str]:
        """A row has its series' gravest status. A metric that was skipped does not count."""
        gravity = pc.index_in(self._summary["status"], pa.array(_GRAVEST_FIRST)).to_numpy()
        gravest = np.full(len(self), len(_GRAVEST_FIRST))
        np.minimum.at(gravest, self._row, gravity)
        return np.array(_GRAVEST_FIRST, object)[gravest].tolist()

    def find(self, wanted: Iterable[tuple[Any, ...]], names: Sequence[str]) -> list[int | None]:
        """For each tuple of values for `names`, the row that has them, if only one does."""
        rows: dict[tuple[Any, ...], int | None] = {}
        for row, key in enumerate(zip(*(self[name] for name in names), strict=True)):
            rows[key] = None if key in rows else row
        return list(map(rows.get, wanted))


def _codes(column: pa.ChunkedArray) -> tuple[np.ndarray, list[Any]]:
    """Each cell's place among the distinct values, and those. Null is one of them."""
    distinct = column.unique()
    return pc.index_in(column, distinct).to_numpy(), distinct.to_pylist()
