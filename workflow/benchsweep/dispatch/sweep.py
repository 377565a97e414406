"""From a sweep's tables to its selector, and the table of its picks."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.columns import Value
from benchsweep.config.models import Race
from benchsweep.config.sections import Compare, Dispatch, Reading
from benchsweep.decide.roles import Roles, resolve_roles
from benchsweep.dispatch.permits import Permits
from benchsweep.dispatch.selector import SELECTOR_FILE, Selector
from benchsweep.dispatch.slowdowns import Slowdowns
from benchsweep.dispatch.worth import judged_selector
from benchsweep.errors import UserError
from benchsweep.files import write_json
from benchsweep.search.trace import searches_in
from benchsweep.search.verdict import only_points, select_after_search
from benchsweep.tables.grouping import tuples
from benchsweep.tables.model import Tables
from benchsweep.tables.parquet import write_parquet


def fit_sweep(
    tables: Tables,
    compare: Compare | None,
    race: Race | None,
    wanted: Dispatch,
    reading: Reading,
    untexted: Mapping[str, Mapping[str, Value]],
) -> tuple[Selector, pa.Table]:
    """`reading` has the sweep's `where` and `derive`, which say where a candidate is allowed.

    `untexted` has the config's numbers and booleans by the text that the tables hold for them.
    """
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
    ranking = _as_far_behind_as_screened(ranking, tables, roles)
    data = Slowdowns.of(ranking, tables.summary, roles, compare.margin)

    def as_given(values: Mapping[str, Value]) -> dict[str, Value]:
        return {name: untexted.get(name, {}).get(str(it), it) for name, it in values.items()}

    known = _described(data.candidates, tables, roles, reading)
    data = replace(data, candidates=list(map(as_given, data.candidates)))
    permits = Permits(data, reading, list(map(as_given, known)))
    return judged_selector(data, wanted, compare.margin, permits)


def save(selector: Selector, picks: pa.Table, folder: Path) -> None:
    write_json(folder / SELECTOR_FILE, asdict(selector))
    write_parquet(picks, folder / "picks.parquet")


def _described(
    candidates: Sequence[dict[str, Value]], tables: Tables, roles: Roles, reading: Reading
) -> list[dict[str, Value]]:
    """With the parameters that follow from a candidate, as in `{variant: wide, tile: 16}`."""
    own, described = [*roles.among, *roles.tune], list(map(dict, candidates))
    for name in set(tables.info.parameters) - {*own, *roles.per, *reading.derive}:
        rows = set(tuples(tables.summary, [*own, name])) if reading.where else set()
        values = {row[:-1]: row[-1] for row in rows}
        if len(values) == len(rows) and len(set(values.values())) > 1:
            for candidate in described:
                candidate[name] = values[tuple(map(candidate.get, own))]
    return described


def _as_far_behind_as_screened(ranking: pa.Table, tables: Tables, roles: Roles) -> pa.Table:
    """If the machine slowed down before the finals, what lost earlier would seem to keep up."""
    behind = {}
    for search in searches_in(tables.info):
        trials = [it for it in search.trials if it["is_delegate"] and (it["value"] or 0) > 0]
        best = (min if roles.better == "lower" else max)((it["value"] for it in trials), default=1)
        for trial in (it for it in trials if not it["finalist"]):
            behind[trial["origin"]] = max(trial["value"] / best, best / trial["value"])
    if not behind:
        return ranking
    names = [*roles.per, *roles.among, *roles.tune]
    origins = dict(
        zip(tuples(tables.summary, names), tables.summary["origin"].to_pylist(), strict=True)
    )
    least = pa.array([behind.get(origins.get(key)) for key in tuples(ranking, names)], pa.float64())
    ratio = pc.max_element_wise(ranking["ratio"], least)
    return ranking.set_column(ranking.column_names.index("ratio"), "ratio", ratio)


def _contenders(tables: Tables) -> Tables:
    """Of a search, those that were tried on all problems. One lucky launch earns no place."""
    trials = tables.info.records.get("trials", ())
    local = {trial["origin"] for trial in trials if not trial["is_delegate"]}
    if not local:
        return tables
    return only_points(tables, set(tables.summary["origin"].to_pylist()) - local)
