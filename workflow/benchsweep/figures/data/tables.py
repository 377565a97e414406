"""A sweep's folder of tables. Each is read only when a figure needs it."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from benchsweep import columns
from benchsweep.decide.labels import candidate_label
from benchsweep.decide.selection import own_column
from benchsweep.figures.data import dims, totals
from benchsweep.figures.data.dims import Values
from benchsweep.figures.palette import Style, candidate_styles, natural_order
from benchsweep.files import read_json
from benchsweep.tables.info import SweepInfo
from benchsweep.tables.parquet import read_parquet

_RANGES = ("min", "max", "reported_min", "reported_max")
_PRICES = ("predicted", "gflops", "gbps", "arithmetic_intensity", "roofline_share")


class SweepTables:
    """Where nothing is compared, `among`, `tune` and `per` are empty."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.info = SweepInfo.load(folder)
        selection = read_json(folder / "selection.json")
        roles: dict[str, Any] = selection["roles"] or {}
        self.scaling_kind: str | None = selection.get("scaling_kind")
        self.workers: str | None = selection.get("workers")
        self.trade_off: dict[str, str] | None = selection.get("trade_off")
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
    def summary(self) -> pd.DataFrame:
        """`id` is the row's number, by which `iterations` and `launches` refer to it."""
        names = [*self.parameters, "part", "metric", "unit", "status"]
        rows = self._frame("summary", names, ["value", *_RANGES, *_PRICES])
        usable = dims.has(rows, "status", *columns.USABLE_STATUSES) & np.isfinite(rows["value"])
        return rows.assign(
            id=np.arange(len(rows)), usable=usable, value=rows["value"].where(usable)
        )

    @cached_property
    def series(self) -> pd.DataFrame:
        """The summary, with totals of the parts, and failures wherever they leave a gap."""
        rows = totals.spread_failures(self.summary, self.parameters, self.per)
        return dims.stacked(rows, self._totals.rows) if len(self._totals.rows) else rows

    @cached_property
    def _totals(self) -> totals.Totals:
        return totals.add_up(self.summary, self.parameters, self.per, lambda: self._launches)

    @cached_property
    def metrics(self) -> list[str]:
        """The compared metric comes first."""
        usable = self.summary[self.summary["usable"]]
        found = [name for (name,) in dims.keys(usable if len(usable) else self.summary, ["metric"])]
        first = self._compared_metric or ("time" if "time" in found or not found else found[0])
        return [first, *(name for name in found if name != first)]

    @cached_property
    def ranking(self) -> pd.DataFrame:
        numbers = ["value", "value_low", "value_high", "vs_baseline", "rank"]
        return self._frame("ranking", [*self.identity, "part", "standing"], numbers)

    @cached_property
    def winners(self) -> pd.DataFrame:
        names = [*self.per, *self.among, "part", "verdict", "tied_with"]
        return self._frame("winners", names, ["value", "lead"])

    @cached_property
    def has_speedups(self) -> bool:
        """Whether the sweep is a study of scaling, and its kind is known."""
        if not (path := self.folder / "scaling.parquet").exists():
            return False
        table = read_parquet(path)
        return table[own_column(table, "scaling", "speedup")].null_count < len(table)

    @cached_property
    def trade_offs(self) -> pd.DataFrame:
        """Only where `trade_off` is set. `low` and `high` bound `value`."""
        table = read_parquet(self.folder / "trade_offs.parquet")
        numbers = (
            "value",
            "value_low",
            "value_high",
            "other",
            "other_low",
            "other_high",
            "unbeaten",
        )
        names = {own_column(table, "trade_offs", it): it.removeprefix("value_") for it in numbers}
        rows = dims.from_arrow(table, [*self.identity, "part"], names, self._orders)
        rows = rows.rename(columns=names).dropna(subset=["value", "other"])
        return rows.assign(usable=True, unbeaten=rows["unbeaten"] == 1)

    @cached_property
    def iterations(self) -> pd.DataFrame:
        """`id` is the series, and `launch` is the same for all that one process timed."""
        table = self._read("samples", ["series", "sitting", "launch", "phase", "value"])
        known = self._read("summary", ["series"])["series"].combine_chunks()
        processes = table.select(["sitting", "launch"]).to_pandas(strings_to_categorical=True)
        processes["sitting"] = processes["sitting"].cat.set_categories(
            sorted(processes["sitting"].cat.categories, key=natural_order)
        )
        return pd.DataFrame(
            {
                "id": pc.index_in(table["series"], known).to_numpy(),
                "launch": processes.groupby(["sitting", "launch"], dropna=False).ngroup(),
                "steady": pc.equal(table["phase"], "steady").to_numpy(),
                "value": table["value"].to_numpy(),
            }
        )

    @cached_property
    def launches(self) -> pd.DataFrame:
        """The median steady iteration of each launch, for the totals too."""
        return pd.concat([self._launches, self._totals.launches], ignore_index=True)

    @cached_property
    def _launches(self) -> pd.DataFrame:
        steady = self.iterations[self.iterations["steady"]]
        return steady.groupby(["id", "launch"], as_index=False)["value"].median()

    def label(self, candidate: Values) -> str:
        return candidate_label(dict(zip(self.among, candidate, strict=True)))

    @cached_property
    def styles(self) -> dict[str, Style]:
        """Of every candidate, by label."""
        return candidate_styles(map(self.label, dims.keys(self.summary, self.among)))

    @cached_property
    def _orders(self) -> dict[str, list[Any]]:
        parts = self._read("summary", ["part"])["part"].unique().to_pylist()
        return self.info.order | {"part": [*(part for part in parts if part != "total"), "total"]}

    def _frame(self, table: str, names: list[str], numbers: list[str]) -> pd.DataFrame:
        read = self._read(table, [*names, *numbers])
        numbers = [name for name in numbers if name in read.column_names]
        return dims.from_arrow(read, names, numbers, self._orders)

    def _read(self, table: str, wanted: list[str]) -> pa.Table:
        with pq.ParquetFile(self.folder / f"{table}.parquet") as file:
            present = file.schema_arrow.names
            return file.read([name for name in dict.fromkeys(wanted) if name in present])
