"""The tables to a ranking and winners."""

from typing import Any

from benchsweep.config.sections import Compare
from benchsweep.decide.select import select
from benchsweep.tables.model import Tables
from benchsweep.workspace import Workspace


def run(spec: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    folder = workspace.tables(spec["sweep"])
    compare = None if spec["compare"] is None else Compare.model_validate(spec["compare"])
    select(Tables.load(folder), compare, spec["race"] and tuple(spec["race"])).save(folder)
    return {}
