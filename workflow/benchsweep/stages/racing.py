"""Decides, at each look of a race, which points go on."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.config.sections import Compare, Reading, Verify
from benchsweep.decide.racing import still_racing
from benchsweep.errors import UserError
from benchsweep.measure.recipe import Point
from benchsweep.stages.stored import parse_stored
from benchsweep.store.ledger import Ledger
from benchsweep.store.records import Sitting
from benchsweep.tables.model import Tables
from benchsweep.tables.normalise import normalise
from benchsweep.verify.check import verify_tables
from benchsweep.workspace import Workspace


class Referee:
    """`references` may hold the right answers of problems other than their own.

    `stored` is the job's growing ledger, which has their launches too.
    """

    def __init__(
        self,
        rules: dict[str, Any],
        workspace: Workspace,
        references: Sequence[Point],
        stored: Ledger,
    ) -> None:
        self._rules, self._workspace = rules, workspace
        self._references, self._stored = references, stored
        self._reading = Reading.model_validate(rules["reading"])
        self._compare = (
            None if rules["compare"] is None else Compare.model_validate(rules["compare"])
        )
        self._verify = rules["verify"] and Verify.model_validate(rules["verify"])

    def __call__(self, points: Sequence[Point], ledger: Ledger) -> set[str]:
        try:
            tables = self._checked_tables(points, ledger)
        except UserError:
            # A fault in how logs are read is for the later stages to report, and costs no launch.
            return set()
        return still_racing(tables, self._compare, tuple(self._rules["bounds"]))

    def _checked_tables(self, points: Sequence[Point], ledger: Ledger) -> Tables:
        outsiders = self._references_for(points)
        answers = {
            it.identity: [entry for entry in self._stored[it.identity] if entry.has_answer]
            for it in outsiders
        }
        outsiders = [it for it in outsiders if answers[it.identity]]
        ledger = answers | ledger
        sittings = {
            it.sitting: Sitting(it.sitting) for entries in ledger.values() for it in entries
        }
        records = parse_stored(
            [*points, *outsiders], ledger, sittings, self._rules, self._workspace
        )
        tables = normalise(records, self._reading, "", self._rules["parameters"])
        if self._verify:
            tables = verify_tables(tables, self._verify, self._compare)
        return _only(tables, points) if outsiders else tables

    def _references_for(self, points: Sequence[Point]) -> list[Point]:
        if not self._verify:
            return []
        first, inside = points[0].params, {point.identity for point in points}
        shared = [
            name
            for name in first.keys() - self._verify.reference.keys()
            if all(point.params[name] == first[name] for point in points)
        ]
        return [
            reference
            for reference in self._references
            if reference.identity not in inside
            and all(reference.params[name] == first[name] for name in shared)
        ]


def _only(tables: Tables, points: Sequence[Point]) -> Tables:
    origins = pa.array([point.identity for point in points])
    summary = tables.summary.filter(pc.is_in(tables.summary["origin"], origins))
    samples = tables.samples.filter(
        pc.is_in(tables.samples["series"], summary["series"].combine_chunks())
    )
    return replace(tables, summary=summary, samples=samples)
