"""What changed over a history, and at which revision."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import pyarrow.compute as pc

from benchsweep import wording
from benchsweep.columns import USABLE_STATUSES
from benchsweep.history.columns import column_names
from benchsweep.report import phrases
from benchsweep.report.chapter import Chapter
from benchsweep.report.phrases import shortened
from benchsweep.report.results import SweepResults
from benchsweep.tables.grouping import varying
from benchsweep.texttable import Column
from benchsweep.wording import count, percent, quantity, scalar

_MOST_SENTENCES = 3
_LONGEST_SUBJECT = 72
_TERMS = {
    "confirmed": "The two revisions were built and measured side by side, and differ.",
    "refuted": "Side by side the two do not differ so, and the later one is not the cause.",
    "undecided": "Side by side, the noise was too large to tell.",
}


def chapter(sweep: SweepResults) -> Chapter | None:
    table = sweep.table("steps")
    if table is None or not sweep.info.history or sweep.statuses.isdisjoint(USABLE_STATUSES):
        return None
    # A revision that does not build has no log, and so lacks the parameters that logs give.
    usable = sweep.summary.filter(pc.field("status").isin(USABLE_STATUSES))
    telling = varying(usable, sweep.varying_columns)
    steps = [_Step(sweep, row, telling) for row in table.to_pylist()]
    order = sorted(range(len(steps)), key=lambda row: steps[row].weight, reverse=True)
    steps = [steps[row] for row in order]
    real = [step for step in steps if step.check != "refuted"]
    refuted = steps[len(real) :]
    sentences = [step.sentence() for step in real[:_MOST_SENTENCES]] or ["No step was found."]
    if len(real) > _MOST_SENTENCES:
        worse = sum(step.own["outcome"] == "worse" for step in real)
        sentences.append(f"In all there are {len(real):,} steps, {worse:,} of them for the worse.")
    sentences += [step.sentence() for step in refuted[:1]]
    return Chapter(
        "History",
        [*sentences, _coverage(sweep)],
        list(_columns(sweep, steps)) if steps else [],
        file="steps.parquet",
        data=table.take(order) if steps else None,
        figure_kinds=("history",),
        leads=True,
        terms={word: it for word, it in _TERMS.items() if any(word == s.check for s in steps)},
    )


class _Step:
    def __init__(self, sweep: SweepResults, row: dict[str, Any], telling: list[str]) -> None:
        self._sweep, self._over, self.row = sweep, str(sweep.info.history), row
        names = column_names([name for name in sweep.info.parameters if name != self._over])
        self.own = {name: row[column] for name, column in names.items()}
        self.check: str | None = self.own["side_by_side"]
        self.benchmark = {name: row[name] for name in telling if name in row}

    @property
    def weight(self) -> tuple[object, ...]:
        change = self.own["change"]
        size = float("inf") if change is None else max(1 + change, 1 / (1 + change))
        is_worse, is_time = self.own["outcome"] == "worse", self.row["metric"] == "time"
        return self.check != "refuted", self.check == "confirmed", is_worse, is_time, size

    @property
    def subject(self) -> str:
        labels = self._sweep.info.labels.get(self._over, {}).get(self.own["after"], {})
        return shortened(labels.get("subject", ""), _LONGEST_SUBJECT)

    def sentence(self) -> str:
        change, after = self._change(), self._named(self.own["after"])
        if self.check == "refuted":
            return (
                f"From {after} on, it looks as if {change}. Side by side with the one before it "
                "that is not so: the machine or the toolchain changed, and not the code."
            )
        subject = f" '{self.subject}'" if self.subject else ""
        verdict = {"confirmed": ", confirmed", "undecided": ", too noisy to confirm"}
        ending = f"{subject}{verdict.get(self.check or '', '')}."
        broken, unmeasured = self.own["broken"], self.own["unmeasured"]
        if not broken + unmeasured:
            return f"{change} at {after}{ending}"
        why = [f"{broken:,} with no result"] if broken else []
        why += [f"{unmeasured:,} beyond the `budget`"] if unmeasured else []
        return (
            f"{change} between {self._named(self.own['before'])} and {after}{ending} The cause is "
            f"the later one, or one of those between them: {' and '.join(why)}."
        )

    def _named(self, value: object) -> str:
        return (
            str(value) if self._over in self._sweep.info.labels else f"{self._over}={scalar(value)}"
        )

    def _change(self) -> str:
        own, metric = self.own, self.row["metric"]
        values = [value for value in self.benchmark.values() if value is not None]
        is_named = len(values) == 1 and isinstance(values[0], str)
        name = values[0] if is_named else wording.point(self.benchmark) or self._sweep.name
        if own["change"] is None:
            return f"{name}'s {metric} went from {self.level('before')} to {self.level('after')}"
        sign = 1 if own["change"] > 0 else -1
        size, interval = percent(sign * own["change"]), ""
        if own["change_low"] is not None and self.check != "refuted":
            ends = sorted(sign * own[end] for end in ("change_low", "change_high"))
            low, high = (f"{'-' * (end < 0)}{percent(abs(end))}" for end in ends)
            interval = f" ({low} to {high})" if low != high else ""
        if metric == "time":
            return f"{name} became {size} {'slower' if sign > 0 else 'faster'}{interval}"
        return f"{name}'s {metric} {'rose' if sign > 0 else 'fell'} by {size}{interval}"

    def level(self, side: str) -> str:
        return quantity(self.own[f"value_{side}"], self.row["unit"] or "")


def _coverage(sweep: SweepResults) -> str:
    over = str(sweep.info.history)
    tried = set(sweep.summary[over].unique().drop_null().to_pylist())
    values = sweep.info.order.get(over) or sorted(tried)
    noun = "revision" if over in sweep.info.labels else "value"
    span = f"{count(len(values), noun)} from {scalar(values[0])} to {scalar(values[-1])}"
    places = [place for place, value in enumerate(values) if value in tried]
    longest = max((high - low - 1 for low, high in pairwise(places)), default=0)
    if not longest:
        return f"The history has {span}."
    return (
        f"Of the {span}, {len(places):,} were measured, so a change that was undone within "
        f"{longest:,} may have been missed."
    )


def _columns(sweep: SweepResults, steps: list[_Step]) -> Iterator[Column]:
    for name in (*steps[0].benchmark, *["metric"] * sweep.has_other_metrics):
        yield Column(name, [scalar(step.row[name]) for step in steps])
    for side in ("before", "after"):
        yield Column(side, [scalar(step.own[side]) for step in steps])
    yield Column("from", [step.level("before") for step in steps], numeric=True)
    yield Column("to", [step.level("after") for step in steps], numeric=True)
    changes = ["" if it.own["change"] is None else phrases.change(it.own["change"]) for it in steps]
    yield Column("change", changes, numeric=True)
    ends = [(step.own["change_low"], step.own["change_high"]) for step in steps]
    intervals = [phrases.interval(*each, phrases.change) for each in ends]
    yield Column("95% interval", intervals, numeric=True)
    if any(step.check for step in steps):
        yield Column("side by side", [step.check or "" for step in steps])
    if any(step.subject for step in steps):
        yield Column("subject", [step.subject for step in steps])
