"""The tables to a ranking and winners."""

from typing import Any

from benchsweep.columns import USABLE_STATUSES
from benchsweep.config.sections import Compare
from benchsweep.decide.select import select
from benchsweep.tables.model import Tables
from benchsweep.wording import count
from benchsweep.workspace import Workspace


def run(spec: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    folder = workspace.tables(spec["sweep"])
    compare = None if spec["compare"] is None else Compare.model_validate(spec["compare"])
    tables = Tables.load(folder)
    selection = select(tables, compare, spec["race"] and tuple(spec["race"]))
    if spec["is_combined"] and selection.roles is None:
        # It needs no winners of its own, and the sweep that combines it gives its other warnings.
        selection.warnings.clear()
    selection.save(folder)
    faults = _faults(spec["sweep"], tables, selection.regressions)
    return {"faults": faults, "nothing_succeeded": _nothing_succeeded(tables)}


def _nothing_succeeded(tables: Tables) -> bool:
    return set(tables.summary["status"].unique().to_pylist()).isdisjoint(USABLE_STATUSES)


def _faults(sweep: str, tables: Tables, regressions: list[str]) -> list[str]:
    """Why the run should fail. It does so only after the report, which explains them."""
    if _nothing_succeeded(tables):
        first = next(filter(None, tables.summary["message"].to_pylist()), "there are no results")
        return [f"no point of the sweep {sweep} succeeded. The first error: {first}"]
    if regressions:
        found = count(len(regressions), "regression")
        return [f"fail_if_slower in {sweep} found {found}. The first: {regressions[0]}"]
    return []
