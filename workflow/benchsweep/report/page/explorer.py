"""The page's sortable tables: winners that open to their rankings, plain values, and chapters'."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any

from benchsweep.report import terms
from benchsweep.report.chapter import Chapter
from benchsweep.report.comparison import ComparisonView
from benchsweep.report.page.coded import (
    Coded,
    Kind,
    coded,
    coded_cells,
    coded_key,
    coded_quantities,
)
from benchsweep.report.page.rankings import packed_rankings
from benchsweep.report.papers import file_stem
from benchsweep.report.phrases import shortened
from benchsweep.report.results import SweepResults
from benchsweep.tables.grouping import distinct
from benchsweep.wording import count, percent, point, ratio

# All of a page's sweeps share these, which keep it under 10 MB.
MOST_ROWS = 48_000
MOST_RANKED = 240_000
_LONGEST_LIST = 120


@dataclass
class Explorer:
    title: str
    #: The name of its files for papers.
    stem: str
    columns: list[Coded]
    rows: int
    #: What the page had no room for, and where to find it.
    left_out: list[str] = field(default_factory=list)
    #: What its headings and badges mean.
    terms: dict[str, str] = field(default_factory=dict)
    #: What all rows share. It is not shown, but the filter knows it.
    fixed: list[Coded] = field(default_factory=list)
    rankings: str | None = None

    def data(self) -> dict[str, Any]:
        lists = {name: list(map(vars, getattr(self, name))) for name in ("columns", "fixed")}
        return {**lists, "rankings": self.rankings}


def explorers_of(sweep: SweepResults, share: float) -> list[Explorer]:
    """`share` is the fraction of the page's room that this sweep may fill."""
    most_rows = int(MOST_ROWS * share)
    if not (sweep.comparison and sweep.comparison.winners):
        return [_values(sweep, "Values", most_rows)] if len(sweep.summary) else []
    explorers = []
    # Where each number of workers has a problem of its own, the speedups say it all.
    if not sweep.selection.workers or len(sweep.comparison.ranking) > len(sweep.comparison.winners):
        explorers.append(_winners(sweep, sweep.comparison, most_rows, int(MOST_RANKED * share)))
    if sweep.has_other_metrics:
        explorers.append(_values(sweep, "All metrics", most_rows // 10))
    return explorers


def chapter_explorer(sweep: SweepResults, chapter: Chapter, share: float) -> Explorer:
    shown = min(chapter.rows, max(100, int(MOST_ROWS * share) // 4))
    columns = [
        coded_cells(column, sweep.info.order.get(column.title))
        for column in chapter.first_rows(shown)
    ]
    left_out = _beyond(chapter.rows, shown, sweep.shown_path(chapter.file))
    return Explorer(chapter.title, file_stem(chapter), columns, shown, left_out, chapter.terms)


def _beyond(total: int, shown: int, path: str, noun: str = "row") -> list[str]:
    return [f"{count(total - shown, f'more {noun}')} did not fit: see {path}."] * (shown < total)


def _values(sweep: SweepResults, title: str, most_rows: int) -> Explorer:
    values, path, order = sweep.values, sweep.shown_path("summary.parquet"), sweep.info.order
    shown = min(most_rows // max(1, len(values.metrics) // 4), len(values))
    columns = [
        *(coded_key(name, values[name][:shown], order.get(name)) for name in sweep.varying_columns),
        *(coded_quantities(it.name, it.values[:shown], it.units[:shown]) for it in values.metrics),
        coded("launches", values["n_launches"][:shown], "number"),
        coded("status", values.statuses()[:shown], "badge"),
    ]
    left_out = _beyond(len(values), shown, path)
    left_out += _beyond(values.metric_count, len(values.metrics), path, "metric")
    meanings = {word: f"it {it}" for word, it in terms.STATUSES.items() if word in sweep.statuses}
    return Explorer(title, "values", columns, shown, left_out, meanings)


def _winners(
    sweep: SweepResults, comparison: ComparisonView, most_rows: int, most_ranked: int
) -> Explorer:
    part_order = {part: place for place, part in enumerate(comparison.parts)}
    winners = [
        by_part[part]
        for by_part in comparison.problems.values()
        for part in sorted(by_part, key=part_order.__getitem__)
    ][:most_rows]

    def column(title: str, name: str, kind: Kind = "text", **options: Any) -> Coded:
        return coded(title, [getattr(winner, name) for winner in winners], kind, **options)

    keys = [
        coded_key(name, [winner.problem[place] for winner in winners], sweep.info.order.get(name))
        for place, name in enumerate(comparison.per)
    ]
    keys.append(column("part", "part", order=part_order.__getitem__))
    shown = [*comparison.varying, *["part"] * (len(part_order) > 1)]
    is_shown = [name in shown for name in [*comparison.per, "part"]]
    columns = [key for key, varies in zip(keys, is_shown, strict=True) if varies]
    columns += [
        column("leader", "candidate", "candidate"),
        column(comparison.setting_title, "setting"),
        coded_quantities(comparison.metric, [w.value for w in winners], [w.unit for w in winners]),
        column("verdict", "verdict", "badge", order=list(terms.VERDICTS).index),
        column("lead", "lead", "number", spell=ratio),
        column("runner-up", "runner_up"),
        column("vs baseline", "vs_baseline", "number", spell=ratio),
        column("of limit", "roofline_share", "number", spell=percent),
        column("bound by", "bound_by"),
        column("not beaten", "tied_with", spell=partial(shortened, width=_LONGEST_LIST)),
    ]
    # The leader's ratio would hide a regression, since the baseline leads there.
    unwanted = "vs baseline" if sweep.selection.old_against_new else None
    columns = [it for it in columns if not it.is_empty and it.title != unwanted]
    left_out = _beyond(len(comparison.winners), len(winners), sweep.shown_path("winners.csv"))
    depth = max(2, most_ranked // max(1, len(winners)))
    rankings, is_cut = packed_rankings(comparison, winners, depth)
    if is_cut:
        path = sweep.shown_path("ranking.parquet")
        left_out.append(f"Each ranking shows its first {depth} candidates: see {path}.")
    fixed = [key for key, varies in zip(keys, is_shown, strict=True) if not varies]
    meanings = _winner_terms(comparison, columns)
    return Explorer(
        "Winners", "winners", columns, len(winners), left_out, meanings, fixed, rankings
    )


def _winner_terms(comparison: ComparisonView, columns: list[Coded]) -> dict[str, str]:
    used = {winner.verdict for winner in comparison.winners} | {it.title for it in columns}
    used |= {*distinct(comparison.ranking, "standing"), *terms.RANKING_COLUMNS}
    verdicts = {word: meaning for word, (_, meaning) in terms.VERDICTS.items()}
    known = verdicts | terms.WINNER_COLUMNS | terms.STANDINGS | terms.RANKING_COLUMNS
    margin = f"the margin of {percent(comparison.margin)}"
    known["vs baseline"] += f", {point(comparison.baseline or {})}"
    return {word: it.replace("the margin", margin) for word, it in known.items() if word in used}
