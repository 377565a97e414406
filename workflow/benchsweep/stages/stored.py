"""From a spec's points and the store to parsed records."""

from collections.abc import Iterable
from typing import Any

from benchsweep.config.sections import Format
from benchsweep.measure.recipe import Point, repeat_command
from benchsweep.store.ledger import Ledger
from benchsweep.store.reader import LaunchReader
from benchsweep.store.records import MeasuredPoint, Sitting
from benchsweep.tables.parse import parse_launches
from benchsweep.tables.records import Records
from benchsweep.workspace import Workspace


def parse_stored(
    points: Iterable[Point],
    ledger: Ledger,
    sittings: dict[str, Sitting],
    spec: dict[str, Any],
    workspace: Workspace,
) -> Records:
    def load(point: Point) -> MeasuredPoint:
        launches = [reader.read(entry) for entry in ledger[point.identity]]
        recipe = point.recipe
        return MeasuredPoint(
            point.identity, point.params, recipe["machine"], repeat_command(recipe), launches
        )

    with LaunchReader(workspace.store, workspace.index) as reader:
        log_format = spec["format"] and Format.model_validate(spec["format"])
        return parse_launches(map(load, points), sittings, log_format)
