"""What changed against the baseline, worst first."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from benchsweep.decide.selection import own_column
from benchsweep.report import terms
from benchsweep.report.chapter import Chapter
from benchsweep.report.compact import filled, parameter
from benchsweep.report.comparison import ComparisonView
from benchsweep.report.headline.winning import who_wins
from benchsweep.report.phrases import change, interval, shortened
from benchsweep.report.results import SweepResults
from benchsweep.tables.grouping import tuples, varying
from benchsweep.texttable import Column
from benchsweep.wording import count, joined, percent, point, quantity, scalar

Row = dict[str, Any]

_OWN = ("baseline", "value", "change", "change_low", "change_high", "outcome", "metric", "unit")
_LISTED = {"failed": "Failed", "missing": "Removed", "new": "Added"}
_MOST_MEANS = 4
_LONGEST_NAME = 100


def chapter(sweep: SweepResults) -> Chapter | None:
    table, comparison = sweep.selection.changes, sweep.comparison
    if table is None or not len(table) or not comparison:
        return None
    own = tuples(table, [own_column(table, "changes", name) for name in _OWN])
    rows = [dict(zip(_OWN, values, strict=True)) for values in own]
    names = _telling(sweep, comparison)
    for row, key in zip(rows, tuples(table, names), strict=True):
        row["key"] = dict(zip(names, key, strict=True))
    rows = _each_absence_once(rows)
    outcomes = Counter(row["outcome"] for row in rows)
    leads = sweep.selection.old_against_new
    sentences = list(_sentences(sweep, comparison, rows, outcomes))
    if leads:
        # Otherwise a baseline and one rival may as well be two ways to do one thing.
        are_versions = sweep.selection.gate or sweep.info.labels or not sweep.folder
        sentences += ["" if are_versions else who_wins(comparison), sweep.selection.advice]
    return Chapter(
        "Changes",
        sentences,
        _columns(comparison, rows, leads),
        file="changes.csv",
        data=table,
        leads=leads,
        page_only=not leads,
        terms={word: meaning for word, meaning in terms.OUTCOMES.items() if outcomes[word]},
    )


def _each_absence_once(rows: list[Row]) -> list[Row]:
    """What failed, was added or was removed is so in every metric, and the first says it."""
    first: dict[object, Row] = {}
    for number, row in enumerate(rows):
        same = (row["outcome"], *row["key"].values()) if row["outcome"] in _LISTED else number
        first.setdefault(same, row)
    return list(first.values())


def _telling(sweep: SweepResults, comparison: ComparisonView) -> list[str]:
    """The columns that say which benchmark a row is about."""
    table = sweep.selection.changes
    assert table is not None
    telling = varying(table, comparison.key_names)
    return telling or [name for name in comparison.per if name != "machine"][:2]


def _sentences(
    sweep: SweepResults, comparison: ComparisonView, rows: list[Row], outcomes: Counter[str]
) -> Iterator[str]:
    same = {"same": f"the same within {percent(comparison.margin)}"}
    tally = [f"{outcomes[it]:,} {same.get(it, it)}" for it in terms.OUTCOMES if outcomes[it]]
    against = f"Against {point(comparison.baseline or {})}"
    if len(rows) == 1 and rows[0]["change"] is not None:
        yield f"{against}, {_described(rows[0])}: {tally[0].removeprefix('1 ')}."
    else:
        yield f"{against}, of {count(len(rows), 'result')}: {', '.join(tally)}."
        if worst := next((row for row in rows if row["outcome"] == "worse"), None):
            yield f"The worst: {_described(worst)}."
    if means := [_mean(sweep, it) for it in sweep.selection.mean_changes if it["results"] > 1]:
        yield f"Geometric mean: {joined(means, _MOST_MEANS)}."
    listed: dict[str, dict[str, None]] = defaultdict(dict)
    for row in rows:
        if (title := _LISTED.get(row["outcome"])) and (name := _name(row, without="part")):
            is_baselines = row["outcome"] == "failed" and row["value"] is not None
            listed["The baseline failed" if is_baselines else title][name] = None
    for title, names in listed.items():
        yield f"{title}: {joined(list(names))}."
    if outcomes["untested"]:
        yield "Untested means one number on a side, so the change may be noise."


def _name(row: Row, without: str = "") -> str:
    key = {name: value for name, value in row["key"].items() if name != without}
    return shortened(point(key), _LONGEST_NAME)


def _described(row: Row) -> str:
    subject = f"the {row['metric']} of {name}" if (name := _name(row)) else f"the {row['metric']}"
    if row["change"] is None:
        return f"{subject} went from {_level(row, 'baseline')} to {_level(row, 'value')}"
    bounds = f" ({text})" if (text := _interval(row)) else ""
    return f"{subject} changed by {change(row['change'])}{bounds}"


def _mean(sweep: SweepResults, mean: dict[str, Any]) -> str:
    is_alone = len({it["candidate"] for it in sweep.selection.mean_changes}) == 1
    of = "" if is_alone else f" for {shortened(mean['candidate'], _LONGEST_NAME)}"
    return f"{mean['metric']} {change(mean['change'])}{of}"


def _level(row: Row, side: str) -> str:
    return "" if row[side] is None else quantity(row[side], row["unit"] or "")


def _interval(row: Row) -> str:
    return interval(row["change_low"], row["change_high"], change)


def _columns(comparison: ComparisonView, rows: list[Row], is_old_and_new: bool) -> list[Column]:
    metrics = [row["metric"] for row in rows]
    old, new = ("old", "new") if is_old_and_new else ("baseline", "value")
    if set(metrics) == {comparison.metric}:
        old, new = f"{old} {metrics[0]}", f"{new} {metrics[0]}".removeprefix("value ")
        metrics = []
    changes = ["" if row["change"] is None else change(row["change"]) for row in rows]
    return filled(
        [
            *(parameter(name, [row["key"][name] for row in rows]) for name in rows[0]["key"]),
            Column("metric", list(map(scalar, metrics))),
            Column(old, [_level(row, "baseline") for row in rows], numeric=True),
            Column(new, [_level(row, "value") for row in rows], numeric=True),
            Column("change", changes, numeric=True),
            Column("interval", list(map(_interval, rows)), numeric=True),
            Column("outcome", [row["outcome"] for row in rows]),
        ]
    )
