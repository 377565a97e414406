"""A sweep's folder of tables. Each is read only when a figure needs it."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchsweep import columns
from benchsweep.decide.labels import candidate_label
from benchsweep.figures.data import totals
from benchsweep.figures.data.frame import Frame, Values, dense_ids, floats, medians
from benchsweep.figures.palette import Style, candidate_styles
from benchsweep.files import read_json
from benchsweep.tables.info import SweepInfo

_RANGES = ("min", "max", "reported_min", "reported_max")
_PRICES = ("predicted", "gflops", "gbps", "arithmetic_intensity", "roofline_share")


class SweepTables:
    """Where nothing is compared, `among`, `tune` and `per` are empty."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.info = SweepInfo.load(folder)
        roles: dict[str, Any] = read_json(folder / "selection.json")["roles"] or {}
        self.among: list[str] = roles.get("among", [])
        self.tune: list[str] = roles.get("tune", [])
        self.per: list[str] = roles.get("per", [])
        self.baseline: dict[str, Any] = roles.get("baseline") or {}
        self.lower_is_better = roles.get("better") != "higher"
        self._compared_metric: str | None = roles.get("metric")
        self.parameters = [*self.info.parameters, "machine"]

    @cached_property
    def identity(self) -> list[str]:
        """The parameters that tell points apart, with those that others follow from first."""
        secondary = {*self.info.cut_from, *self.info.derived}
        return [*self.per, *self.among, *self.tune] or sorted(
            self.parameters, key=secondary.__contains__
        )

    @cached_property
    def summary(self) -> Frame:
        """`id` is the row's number, by which `iterations` and `launches` refer to it."""
        labels = [*self.parameters, "part", "metric", "unit", "status"]
        table = self._read("summary", [*labels, "value", *_RANGES, *_PRICES])
        rows = Frame.from_arrow(table, labels, set(table.column_names) - set(labels))
        parts = [part for part in table["part"].unique().to_pylist() if part != "total"]
        usable = rows.has("status", *columns.USABLE_STATUSES) & np.isfinite(rows["value"])
        return rows.with_levels("part", [*parts, "total"]).assign(
            id=np.arange(len(rows)), usable=usable, value=np.where(usable, rows["value"], np.nan)
        )

    @cached_property
    def series(self) -> Frame:
        """The summary, with totals of the parts, and failures wherever they leave a gap."""
        rows = totals.spread_failures(self.summary, self.parameters, self.per)
        return rows.append(self._totals.rows) if len(self._totals.rows) else rows

    @cached_property
    def _totals(self) -> totals.Totals:
        return totals.add_up(self.summary, self.parameters, self.per, lambda: self._launches)

    @cached_property
    def metrics(self) -> list[str]:
        """The compared metric comes first."""
        usable = self.summary.take(self.summary["usable"])
        found = [name for (name,) in (usable if len(usable) else self.summary).keys(["metric"])]
        first = self._compared_metric or ("time" if "time" in found or not found else found[0])
        return [first, *(name for name in found if name != first)]

    @cached_property
    def ranking(self) -> Frame:
        labels = [*self.identity, "part", "standing"]
        numbers = ["value", "value_low", "value_high", "vs_baseline", "rank"]
        return Frame.from_arrow(self._read("ranking", [*labels, *numbers]), labels, numbers)

    @cached_property
    def winners(self) -> Frame:
        labels = [*self.per, *self.among, "part", "verdict", "tied_with"]
        rows = Frame.from_arrow(self._read("winners", [*labels, "lead"]), labels, ["lead"])
        return rows.with_levels("part", self.summary.levels["part"])

    @cached_property
    def iterations(self) -> Frame:
        """`id` is the series, and `launch` is the same for all that one process timed."""
        table = self._read("samples", list(columns.SAMPLES))
        rows = Frame.from_arrow(table, ["sitting", "phase"], ["launch", "iteration", "value"])
        known = self._read("summary", ["series"])["series"]
        series = floats(pc.index_in(table["series"], value_set=known.combine_chunks()))
        launch = np.unique(rows["launch"], return_inverse=True)[1]
        return rows.assign(
            id=series.astype(np.int64),
            launch=dense_ids([rows.codes["sitting"], launch], len(rows)),
            steady=rows.has("phase", "steady"),
        )

    @cached_property
    def launches(self) -> Frame:
        """The median steady iteration of each launch, for the totals too."""
        return self._launches.append(self._totals.launches)

    @cached_property
    def _launches(self) -> Frame:
        steady = self.iterations.take(self.iterations["steady"])
        ids = dense_ids([steady["id"], steady["launch"]], len(steady))
        first = np.unique(ids, return_index=True)[1]
        columns = {name: steady[name][first] for name in ("id", "launch")}
        return Frame({**columns, "value": medians(ids, steady["value"], len(first))})

    def label(self, candidate: Values) -> str:
        return candidate_label(dict(zip(self.among, candidate, strict=True)))

    @cached_property
    def styles(self) -> dict[str, Style]:
        """Of every candidate, by label."""
        return candidate_styles(map(self.label, self.summary.keys(self.among)))

    def _read(self, table: str, wanted: list[str]) -> pa.Table:
        with pq.ParquetFile(self.folder / f"{table}.parquet") as file:
            present = file.schema_arrow.names
            return file.read([name for name in dict.fromkeys(wanted) if name in present])
