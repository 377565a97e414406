"""Decides, at each look of a race, which points go on."""

from collections.abc import Sequence
from typing import Any

from benchsweep.config.sections import Compare, Reading, Verify
from benchsweep.decide.racing import still_racing
from benchsweep.measure.recipe import Point
from benchsweep.stages.stored import parse_stored
from benchsweep.store.ledger import Ledger
from benchsweep.store.records import Sitting
from benchsweep.tables.normalise import normalise
from benchsweep.verify.check import verify_tables
from benchsweep.workspace import Workspace


def make_referee(rules: dict[str, Any], workspace: Workspace) -> Any:
    reading = Reading.model_validate(rules["reading"])
    compare = None if rules["compare"] is None else Compare.model_validate(rules["compare"])
    verify = rules["verify"] and Verify.model_validate(rules["verify"])

    def referee(points: Sequence[Point], ledger: Ledger) -> set[str]:
        sittings = {
            entry.sitting: Sitting(entry.sitting)
            for entries in ledger.values()
            for entry in entries
        }
        records = parse_stored(points, ledger, sittings, rules, workspace)
        tables = normalise(records, reading, "", rules["parameters"])
        if verify:
            tables = verify_tables(tables, verify, compare)
        return still_racing(tables, compare, tuple(rules["bounds"]))

    return referee
