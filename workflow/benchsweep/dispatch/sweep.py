"""From a sweep's tables to its selector, and the table of its picks."""

from dataclasses import asdict
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchsweep.config.models import Race
from benchsweep.config.sections import Compare, Dispatch, Reading
from benchsweep.decide.roles import resolve_roles
from benchsweep.dispatch.selector import SELECTOR_FILE, Selector
from benchsweep.dispatch.slowdowns import Slowdowns
from benchsweep.dispatch.worth import judged_selector
from benchsweep.errors import UserError
from benchsweep.files import write_json
from benchsweep.search.verdict import only_points, select_after_search
from benchsweep.tables.model import Tables


def fit_sweep(
    tables: Tables, compare: Compare | None, race: Race | None, wanted: Dispatch, reading: Reading
) -> tuple[Selector, pa.Table]:
    """`reading` has the sweep's `where` and `derive`, which say where a candidate is allowed."""
    if not (roles := resolve_roles(tables, compare)):
        cure = "Give the sweep compare: {among: [...]}."
        raise UserError(f"nothing competes, so there is nothing to pick. {cure}", ("dispatch",))
    compare = compare or Compare()
    every_setting = Compare(
        among=[*roles.among, *roles.tune],
        tune=[],
        per=roles.per,
        metric=roles.metric,
        better=roles.better,
        margin=compare.margin,
        drift=compare.drift,
    )
    ranking = select_after_search(_contenders(tables), every_setting, race).ranking
    data = Slowdowns.of(ranking, tables.summary, roles, compare.margin)
    return judged_selector(data, wanted, compare.margin, reading)


def save(selector: Selector, picks: pa.Table, folder: Path) -> None:
    write_json(folder / SELECTOR_FILE, asdict(selector))
    pq.write_table(picks, folder / "picks.parquet")


def _contenders(tables: Tables) -> Tables:
    """Of a search, those that were tried on all problems. One lucky launch earns no place."""
    trials = tables.info.records.get("trials", ())
    local = {trial["origin"] for trial in trials if not trial["is_delegate"]}
    if not local:
        return tables
    return only_points(tables, set(tables.summary["origin"].to_pylist()) - local)
