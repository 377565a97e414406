"""The page's sortable table: winners that open to their rankings, or else plain values."""

import base64
import gzip
import json
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate
from typing import Any

import pyarrow as pa

from benchsweep.report.coded import Coded, Kind, coded, coded_key, coded_quantities
from benchsweep.report.compact import VERDICTS
from benchsweep.report.comparison import Comparison, Winner
from benchsweep.report.phrases import percent, ratio, shortened
from benchsweep.report.results import SweepResults
from benchsweep.report.rows import tuples
from benchsweep.wording import count

# All of a page's sweeps share these, which keep it under 10 MB.
MOST_ROWS = 48_000
MOST_RANKED = 240_000
_LONGEST_LIST = 120


@dataclass
class Explorer:
    noun: str
    columns: list[Coded]
    rows: int
    #: What the page had no room for, and where to find it.
    left_out: list[str] = field(default_factory=list)
    #: Gzipped JSON in base 64, which the script unpacks when a row is first opened.
    rankings: str | None = None

    def data(self) -> dict[str, Any]:
        return {"columns": list(map(vars, self.columns)), "rankings": self.rankings}


def explorers_of(sweep: SweepResults, share: float) -> list[Explorer]:
    """`share` is the fraction of the page's room that this sweep may fill."""
    most_rows = int(MOST_ROWS * share)
    if not (sweep.comparison and sweep.comparison.winners):
        return [_values(sweep, "Values", most_rows)] if len(sweep.summary) else []
    explorers = [_winners(sweep, sweep.comparison, most_rows, int(MOST_RANKED * share))]
    if sweep.has_other_metrics:
        explorers.append(_values(sweep, "All metrics", most_rows // 10))
    return explorers


def _beyond(total: int, shown: int, path: str, noun: str = "row") -> list[str]:
    return [f"{count(total - shown, f'more {noun}')} did not fit: see {path}."] * (shown < total)


def _values(sweep: SweepResults, title: str, most_rows: int) -> Explorer:
    values, path = sweep.values, sweep.shown_path("summary.parquet")
    shown = min(most_rows // max(1, len(values.metrics) // 4), len(values))
    columns = [
        *(coded_key(name, values[name][:shown]) for name in sweep.varying_columns),
        *(coded_quantities(it.name, it.values[:shown], it.units[:shown]) for it in values.metrics),
        coded("launches", values["n_launches"][:shown], "number"),
        coded("status", values.statuses()[:shown], "badge"),
    ]
    left_out = _beyond(len(values), shown, path)
    left_out += _beyond(values.metric_count, len(values.metrics), path, "metric")
    return Explorer(title, columns, shown, left_out)


def _winners(
    sweep: SweepResults, comparison: Comparison, most_rows: int, most_ranked: int
) -> Explorer:
    part_order = {part: place for place, part in enumerate(comparison.parts)}
    winners = [
        by_part[part]
        for by_part in comparison.problems.values()
        for part in sorted(by_part, key=part_order.__getitem__)
    ][:most_rows]

    def column(title: str, name: str, kind: Kind = "text", **options: Any) -> Coded:
        return coded(title, [getattr(winner, name) for winner in winners], kind, **options)

    columns = [
        coded_key(name, [winner.problem[place] for winner in winners])
        for name, place in comparison.varying.items()
    ]
    if len(part_order) > 1:
        columns.append(column("part", "part", "brief", order=part_order.__getitem__))
    columns += [
        column("leader", "candidate", "candidate"),
        column(comparison.setting_title, "setting", "brief"),
        coded_quantities(comparison.metric, [w.value for w in winners], [w.unit for w in winners]),
        column("verdict", "verdict", "badge", order=list(VERDICTS).index),
        column("lead", "lead", "number", spell=ratio),
        column("runner-up", "runner_up", "brief"),
        column("vs baseline", "vs_baseline", "number", spell=ratio),
        column("of limit", "roofline_share", "number", spell=percent),
        column("bound by", "bound_by", "brief"),
        column("not beaten", "tied_with", "brief", spell=partial(shortened, width=_LONGEST_LIST)),
    ]
    left_out = _beyond(len(comparison.winners), len(winners), sweep.shown_path("winners.csv"))
    depth = max(2, most_ranked // max(1, len(winners)))
    rankings = _rankings(comparison, winners, depth)
    if any(rankings["beyond"]):
        path = sweep.shown_path("ranking.parquet")
        left_out.append(f"Each ranking shows its first {depth} candidates: see {path}.")
    packed = gzip.compress(json.dumps(rankings, separators=(",", ":")).encode(), 3, mtime=0)
    columns = [column for column in columns if not column.is_empty]
    return Explorer("Winners", columns, len(winners), left_out, base64.b64encode(packed).decode())


def _rankings(comparison: Comparison, winners: list[Winner], depth: int) -> dict[str, Any]:
    ranking = comparison.ranking
    rows_of: dict[tuple[Any, ...], list[int]] = {}
    for row, contest in enumerate(tuples(ranking, [*comparison.per, "part"])):
        rows_of.setdefault(contest, []).append(row)
    contests = [rows_of.get((*winner.problem, winner.part), []) for winner in winners]
    rows = [row for contest in contests for row in contest[:depth]]
    ranking = ranking.take(pa.array(rows, pa.int64()))

    def column(values: list[Any], title: str = "", **options: Any) -> dict[str, Any]:
        return vars(coded(title, values, **options))

    units = [w.unit for w, contest in zip(winners, contests, strict=True) for _ in contest[:depth]]

    def quantities(values: list[Any]) -> dict[str, Any]:
        return vars(coded_quantities(comparison.metric, values, units))

    return {
        "starts": list(accumulate((min(depth, len(rows)) for rows in contests), initial=0)),
        "beyond": [max(0, len(rows) - depth) for rows in contests],
        "notes": vars(coded("", [winner.note for winner in winners])),
        "columns": {
            "rank": column(ranking["rank"].to_pylist()),
            "candidate": column(comparison.candidates_in(ranking)),
            "setting": column(comparison.settings_in(ranking), comparison.setting_title),
            "standing": column(ranking["standing"].to_pylist()),
            "note": column(ranking["note"].to_pylist()),
            **{
                name: quantities(ranking[name].to_pylist())
                for name in ("value", "value_low", "value_high")
            },
            **{
                name: column(ranking[name].to_pylist(), spell=ratio)
                for name in ("ratio", "ratio_low", "ratio_high", "vs_baseline")
            },
        },
    }
