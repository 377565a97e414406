"""Marks each series of a sweep as verified, wrong or unchecked."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from benchsweep import wording
from benchsweep.columns import USABLE_STATUSES
from benchsweep.config.sections import Compare, Verify
from benchsweep.tables.model import Tables
from benchsweep.verify.answers import pieces_of
from benchsweep.verify.arrays import Tolerance
from benchsweep.verify.judge import Judgement, judge, unfit_as_reference
from benchsweep.verify.pieces import Piece
from benchsweep.verify.references import References
from benchsweep.verify.statistics import canonical_names

#: Where a reference's settings disagree, this many of their answers are tried as the right one.
_MOST_RIVALS = 8

# Each warning has a place for how many points it is about, and for the first of them.
_WRONG = (
    "A wrong answer, which cannot win: {points}. At {example}. If that is only rounding, raise "
    "verify.rtol or verify.atol. If the inputs are random, seed them."
)
_UNCHECKED = "An answer that was not checked, and may win though wrong: {points}. At {example}"
_SAME_LAUNCH = (
    _UNCHECKED + ". A launch has one answer, so run each candidate as a point of its own."
)
_NO_MAJORITY = _UNCHECKED + (
    ". Name the setting to trust in verify.reference. If the answer depends on the setting, list "
    "that parameter under compare.per."
)


@dataclass(slots=True)
class _Series:
    row: int
    origin: str
    part: str
    is_reference: bool
    usable: bool
    #: Whether it is the memory of a launch whose answers are those of its parts.
    is_whole: bool
    pieces: list[Piece]


def verify_tables(tables: Tables, verify: Verify, compare: Compare | None) -> Tables:
    """Sets `verified`, and for a wrong answer `status` and `message`. Adds to the warnings."""
    if not tables.has_usable_series:
        return tables
    check = _Check(tables, verify, compare)
    for problem in check.problems():
        references = [it for it in problem if it.is_reference and not it.is_whole]
        by_part = defaultdict(list)
        for series in problem:
            if series.usable and not series.is_whole:
                by_part[series.part].append(series)
        for rivals in by_part.values():
            check.check_part(rivals, references)
        check.follow_parts(problem)
    return check.result()


class _Check:
    def __init__(self, tables: Tables, verify: Verify, compare: Compare | None) -> None:
        self._tables = tables
        self._references = References(tables, verify, compare)
        names = tuple(canonical_names(verify.statistics))
        self._tolerance = Tolerance(verify.rtol, verify.atol, names)
        self._columns: dict[str, list[Any]] = {
            name: tables.summary[name].to_pylist() for name in ("status", "message", "verified")
        }
        # By the identity of the lists of pieces, which a point's metrics share.
        self._judged: dict[tuple[int, int], Judgement] = {}
        # For each kind of warning: its text with the first example, and the points it is about.
        self._warnings: dict[tuple[str, str], tuple[str, set[str]]] = {}

    def problems(self) -> list[list[_Series]]:
        tables, references = self._tables, self._references
        problems: dict[int, list[_Series]] = defaultdict(list)
        labels = [tables.summary[name].to_pylist() for name in ("origin", "part", "metric")]
        timed_whole = {
            origin
            for origin, part, metric in zip(*labels, strict=True)
            if part == "total" and metric != "peak_memory"
        }
        in_parts = {origin for origin, part in zip(*labels[:2], strict=True) if part != "total"}
        in_parts -= timed_whole
        rows = zip(
            references.problem.tolist(),
            references.is_reference.tolist(),
            self._columns["status"],
            tables.summary["series"].to_pylist(),
            *labels,
            strict=True,
        )
        for row, (problem, is_reference, status, name, origin, part, metric) in enumerate(rows):
            pieces = pieces_of(tables.answers.get(name), part)
            usable = status in USABLE_STATUSES
            is_whole = metric == "peak_memory" and not pieces and origin in in_parts
            series = _Series(row, origin, part, is_reference, usable, is_whole, pieces)
            problems[problem].append(series)
        return list(problems.values())

    def check_part(self, rivals: list[_Series], references: list[_Series]) -> None:
        """`rivals` are a problem's usable series in one part; `references` are of any part."""
        fit = [each for each in rivals if each.is_reference and not unfit_as_reference(each.pieces)]
        if not fit:
            kind, why = self._why_no_reference(rivals[0].part, references)
            detail = f"its reference, {self._references.label}, {why}"
            for series in rivals:
                self._warn(_UNCHECKED, series, detail + "." * (why[-1] not in ".?"), kind)
            return
        trusted = self._most_agreed(fit, rivals)
        for series in rivals:
            judgements = [self._judge(series, reference) for reference in trusted]
            if not series.is_reference and series.origin == trusted[0].origin:
                self._warn(_SAME_LAUNCH, series, "it was timed in the reference's own launch")
            elif all(judgement.difference for judgement in judgements):
                label = self._point(trusted[0]) if len(fit) > 1 else self._references.label
                self._mark_wrong(series, label, judgements[0])
            elif len(trusted) > 1:
                difference = self._judge(trusted[1], trusted[0]).difference
                both = " and ".join(self._point(reference) for reference in trusted[:2])
                self._warn(_NO_MAJORITY, series, f"the references {both} disagree: {difference}")
            else:
                self._columns["verified"][series.row] = True if judgements[0].complete else None
                for doubt, detail in judgements[0].doubts.items():
                    self._warn(doubt.value, series, detail)

    def follow_parts(self, problem: list[_Series]) -> None:
        """A launch's memory has no answer of its own, and is as right as all of its parts."""
        rows = defaultdict(list)
        for series in problem:
            if not series.is_whole:
                rows[series.origin].append(series.row)
        verified = self._columns["verified"]
        for series in problem:
            if series.is_whole and series.usable:
                wrong = [row for row in rows[series.origin] if verified[row] is False]
                for values in self._columns.values() if wrong else ():
                    values[series.row] = values[wrong[0]]
                if all(verified[row] for row in rows[series.origin]):
                    verified[series.row] = True

    def _judge(self, series: _Series, reference: _Series) -> Judgement:
        key = id(series.pieces), id(reference.pieces)
        if key not in self._judged:
            self._judged[key] = judge(series.pieces, reference.pieces, self._tolerance)
        return self._judged[key]

    def _most_agreed(self, references: list[_Series], rivals: list[_Series]) -> list[_Series]:
        """The reference whose answer most of its settings give, and then most of its rivals.

        Several where that is a tie.
        """
        remaining = list({series.origin: series for series in references}.values())
        support: list[tuple[tuple[int, int], _Series]] = []
        while remaining and len(support) < _MOST_RIVALS:
            first = remaining[0]
            others = [each for each in remaining[1:] if self._judge(each, first).difference]
            agreeing = sum(not self._judge(rival, first).difference for rival in rivals)
            support.append(((len(remaining) - len(others), agreeing), first))
            remaining = others
        most = max(votes for votes, _ in support)
        return [series for votes, series in support if votes == most]

    def _why_no_reference(self, part: str, references: list[_Series]) -> tuple[str, str]:
        """The kind of cause, and a phrase with the cure."""
        if not references:
            return "missing", self._references.why_missing()
        reference = next((each for each in references if each.part == part), references[0])
        if not reference.usable:
            status = self._columns["status"][reference.row]
            return "failed", f"failed (its status is {status}). Mend it, or name another reference"
        if reference.part != part:
            return "part", f"has no part '{part}'. Give it one, or name another reference"
        return "answer", unfit_as_reference(reference.pieces) or ""

    def _mark_wrong(self, series: _Series, reference: str, judgement: Judgement) -> None:
        message = f"The answer differs from that of {reference}: {judgement.difference}."
        for name, value in (("status", "wrong"), ("verified", False), ("message", message)):
            self._columns[name][series.row] = value
        self._warn(_WRONG, series, str(judgement.difference))

    def _point(self, series: _Series) -> str:
        summary = self._tables.summary
        names = self._tables.info.parameters
        return wording.point({name: summary[name][series.row].as_py() for name in names})

    def _warn(self, text: str, series: _Series, detail: str, kind: str = "") -> None:
        if (text, kind) not in self._warnings:
            part = "" if series.part == "total" else f" part={series.part}"
            self._warnings[text, kind] = f"{self._point(series)}{part}, {detail}", set()
        self._warnings[text, kind][1].add(series.origin)

    def result(self) -> Tables:
        summary, info = self._tables.summary, self._tables.info
        for name, values in self._columns.items():
            at = summary.schema.get_field_index(name)
            summary = summary.set_column(at, name, pa.array(values, summary.schema[at].type))
        warnings = [
            text.format(points=wording.count(len(origins), "point"), example=example)
            for (text, _), (example, origins) in self._warnings.items()
        ]
        info = replace(info, warnings=[*info.warnings, *warnings])
        return replace(self._tables, summary=summary, info=info)
