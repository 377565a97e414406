"""Every problem's ranking, packed for the page's script to open a row or find a candidate."""

import base64
import gzip
import json
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import pyarrow as pa

from benchsweep.report.comparison import ComparisonView, Winner, standings_with_causes
from benchsweep.report.page.coded import Coded, coded, coded_quantities
from benchsweep.report.phrases import in_unit, interval
from benchsweep.report.terms import STANDINGS
from benchsweep.tables.grouping import tuples
from benchsweep.wording import ratio


def packed_rankings(
    comparison: ComparisonView, winners: list[Winner], depth: int
) -> tuple[str, bool]:
    """Gzipped JSON in base 64, and whether any ranking has more than `depth` candidates."""
    rows_of: dict[tuple[Any, ...], list[int]] = {}
    for row, contest in enumerate(tuples(comparison.ranking, [*comparison.per, "part"])):
        rows_of.setdefault(contest, []).append(row)
    contests = [rows_of.get((*winner.problem, winner.part), []) for winner in winners]
    rows = [row for contest in contests for row in contest[:depth]]
    units = [w.unit for w, contest in zip(winners, contests, strict=True) for _ in contest[:depth]]
    ranking = comparison.ranking.take(pa.array(rows, pa.int64()))
    columns = _columns(comparison, ranking, units)
    parameters = [*comparison.among, *comparison.tune]
    beyond = [max(0, len(contest) - depth) for contest in contests]
    data = {
        "starts": list(accumulate((min(depth, len(it)) for it in contests), initial=0)),
        "beyond": beyond,
        "notes": vars(coded("", [winner.note for winner in winners])),
        "columns": {name: vars(column) for name, column in columns.items()},
        "parameters": [vars(coded(name, ranking[name].to_pylist())) for name in parameters],
        "tight": {
            "value": _tight(ranking, columns, "value", lambda row: in_unit(units[row])),
            "ratio": _tight(ranking, columns, "ratio", lambda row: ratio),
        },
    }
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 3, mtime=0)
    return base64.b64encode(packed).decode(), any(beyond)


def _columns(comparison: ComparisonView, ranking: pa.Table, units: list[Any]) -> dict[str, Coded]:
    standings, places = standings_with_causes(ranking), list(STANDINGS)
    columns = {
        "rank": coded("#", ranking["rank"].to_pylist(), "number"),
        "candidate": coded("candidate", comparison.candidates_in(ranking), "candidate"),
        "setting": coded(comparison.setting_title, comparison.settings_in(ranking)),
        "standing": coded(
            "standing", standings, "badge", order=lambda it: (places.index(it.split()[0]), it)
        ),
        "note": coded("note", ranking["note"].to_pylist()),
    }
    for name in ("value", "value_low", "value_high"):
        columns[name] = coded_quantities(comparison.metric, ranking[name].to_pylist(), units)
    for name in ("ratio", "ratio_low", "ratio_high", "vs_baseline"):
        columns[name] = coded(name, ranking[name].to_pylist(), "number", spell=ratio)
    return columns


def _tight(
    ranking: pa.Table, columns: dict[str, Coded], name: str, spell: Callable[[int], Any]
) -> dict[int, str]:
    """With more digits, the intervals whose ends read alike in the columns."""
    ends = [f"{name}_low", f"{name}_high"]
    lows, highs = (columns[end] for end in ends)
    return {
        row: interval(low, high, spell(row))
        for row, (low, high) in enumerate(tuples(ranking, ends))
        if low != high and lows.text(row) == highs.text(row)
    }
