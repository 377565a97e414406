"""The course of each search, from the records that it left in a sweep's tables."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.decide.metrics import Better
from benchsweep.decide.roles import Roles
from benchsweep.search.space import Size
from benchsweep.tables.info import SweepInfo
from benchsweep.tables.model import Tables
from benchsweep.tables.parquet import write_parquet

_OWN_COLUMNS = pa.schema(
    {"step": pa.int64(), "status": pa.string(), "value": pa.float64()}
    | {"best_so_far": pa.float64(), "finalist": pa.bool_()}
)
#: A search whose last gain came in this last part of its steps might well gain more.
_LATE = 0.25


@dataclass(frozen=True)
class SearchTrace:
    budget: int
    size: Size
    #: Each parameter's share, largest first.
    importance: dict[str, float]
    #: In the order tried, each with its point's `origin`, `step`, `status`, `value`, `finalist`.
    trials: Sequence[dict[str, Any]]

    @property
    def extent(self) -> str:
        return f"best of {len(self.trials):,} tried, of {self.size}"

    @property
    def is_exhaustive(self) -> bool:
        return self.size == (len(self.trials), True)

    @property
    def steps(self) -> int:
        return max((trial["step"] or 0 for trial in self.trials), default=0)

    def best_so_far(self, better: Better) -> list[float | None]:
        def best(*values: float | None) -> float | None:
            known = (value for value in values if value is not None)
            return (min if better == "lower" else max)(known, default=None)

        return list(itertools.accumulate((trial["value"] for trial in self.trials), best))

    def last_gain(self, better: Better, margin: float) -> int | None:
        """The first step that came within `margin` of the best of all steps."""
        course = zip(self.trials, self.best_so_far(better), strict=True)
        known = [(it["step"], best) for it, best in course if None not in (it["step"], best)]
        end = known[-1][1] if known else None
        return next((step for step, best in known if abs(best - end) <= margin * abs(end)), None)  # type: ignore[operator, arg-type]

    def was_improving(self, better: Better, margin: float) -> bool:
        late = (self.last_gain(better, margin) or 0) > (1 - _LATE) * self.steps
        return late and not self.is_exhaustive


def searches_in(info: SweepInfo) -> list[SearchTrace]:
    trials: dict[str, list[dict[str, Any]]] = {}
    for trial in info.records.get("trials", ()):
        trials.setdefault(trial["search"], []).append(trial)
    return [
        SearchTrace(
            it["budget"], Size(it["size"], it["is_exact"]), it["importance"], trials[it["search"]]
        )
        for it in info.records.get("searches", ())
        if it["search"] in trials
    ]


def write_search_table(tables: Tables, roles: Roles | None, folder: Path) -> None:
    """A row for each configuration tried. A parameter that varies within one is left out."""
    summary, names = tables.summary, tables.info.parameters
    better = roles.better if roles else "lower"
    points = pc.count_distinct(summary["origin"]).as_py()
    names = [it for it in names if len(summary.group_by(["origin", it]).aggregate([])) == points]
    rows = [
        trial | {"best_so_far": best}
        for search in searches_in(tables.info)
        for trial, best in zip(search.trials, search.best_so_far(better), strict=True)
    ]
    origins = pa.array([row["origin"] for row in rows], pa.string())
    params = summary.take(pc.index_in(origins, summary["origin"].combine_chunks()))
    own = pa.Table.from_pylist(rows, _OWN_COLUMNS)
    columns = {name: params[name] for name in names}
    columns |= {f"search_{it}" if it in names else it: own[it] for it in own.column_names}
    write_parquet(pa.table(columns), folder / "search.parquet")


def with_cutoffs(tables: Tables) -> Tables:
    """A launch that a search cut off is no failure, though the store has it as a time-out."""
    if not (trials := tables.info.records.get("trials")):
        return tables
    cut = pa.array([it["origin"] for it in trials if it["status"] == "skipped"], pa.string())
    summary, is_cut = tables.summary, pc.is_in(tables.summary["origin"], cut)
    message = "The search cut its launch off, since it was far behind the best so far."
    for name, text in (("status", "skipped"), ("message", message)):
        column = pc.if_else(is_cut, text, summary[name])
        summary = summary.set_column(summary.column_names.index(name), name, column)
    return replace(tables, summary=summary)


def with_problems(
    info: SweepInfo, summary: pa.Table, per: Sequence[str]
) -> list[tuple[dict[str, Any], SearchTrace]]:
    """Each search with those parameters of a problem that all its points share."""
    searches = searches_in(info)
    found = []
    for search in searches:
        origins = pa.array([trial["origin"] for trial in search.trials])
        own = summary.filter(pc.field("origin").isin(origins))
        values = {name: own[name].unique().drop_null().to_pylist() or [None] for name in per}
        found.append(({name: it[0] for name, it in values.items() if len(it) == 1}, search))
    names = [name for name in per if all(name in problem for problem, _ in found)]
    return [({name: problem[name] for name in names}, search) for problem, search in found]


def mean_importance(searches: Sequence[SearchTrace]) -> dict[str, float]:
    """Over the searches that can tell, largest first."""
    shares = [search.importance for search in searches if search.importance]
    names = sorted({name for own in shares for name in own})
    means = {name: sum(own.get(name, 0) for own in shares) / len(shares) for name in names}
    return dict(sorted(means.items(), key=lambda item: -item[1]))
