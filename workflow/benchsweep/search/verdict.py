"""A search's winners. The verdict rests on the finalists alone, and the others are listed below."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.config.models import Race
from benchsweep.config.sections import Compare
from benchsweep.decide.output.overall import NO_COMMON_PROBLEM
from benchsweep.decide.roles import Roles, resolve_roles
from benchsweep.decide.select import select
from benchsweep.decide.selection import Selection
from benchsweep.search.trace import searches_in
from benchsweep.tables.grouping import tuples
from benchsweep.tables.model import Tables

_SCREENED = "Screened with one launch, and not raced."


def select_after_search(tables: Tables, compare: Compare | None, race: Race | None) -> Selection:
    """As `select`, which it is for tables that no search made."""
    trials = tables.info.records.get("trials")
    if not trials or not (roles := resolve_roles(tables, compare)):
        return select(tables, compare, race)
    compare = with_roles_fixed(tables, compare)
    assert compare
    raced = {trial["search"] for trial in trials if trial["finalist"]}
    # A problem in which nothing worked keeps its failures, and so its row among the winners.
    screened = {it["origin"] for it in trials if not it["finalist"] and it["search"] in raced}
    origins = set(tables.summary["origin"].to_pylist())
    selection = select(only_points(tables, origins - screened), compare, race)
    everyone = select(tables, compare, race).ranking
    selection.ranking = _with_screened(selection.ranking, everyone, roles, compare)
    selection.winners = _with_counts(selection.winners, tables, roles)
    # The finalists differ from problem to problem, so none was tried as the one for all.
    selection.gain, selection.old_against_new = {}, False
    others = (it for it in selection.warnings if not it.startswith(NO_COMMON_PROBLEM))
    selection.warnings = [*roles.warnings, *others]
    return selection


def with_roles_fixed(tables: Tables, compare: Compare | None) -> Compare | None:
    """A few finalists cannot show what makes a problem, so all that was tried says it."""
    if not (roles := resolve_roles(tables, compare)):
        return compare
    fixed = {key: getattr(roles, key) for key in ("among", "tune", "per", "metric", "better")}
    return (compare or Compare()).model_copy(update=fixed)


def only_points(tables: Tables, origins: Collection[str]) -> Tables:
    summary = tables.summary.filter(pc.field("origin").isin(pa.array(origins, pa.string())))
    is_kept = pc.field("series").isin(summary["series"].combine_chunks())
    samples, reported = tables.samples.filter(is_kept), tables.reported.filter(is_kept)
    return replace(tables, summary=summary, samples=samples, reported=reported)


def _with_screened(raced: pa.Table, everyone: pa.Table, roles: Roles, compare: Compare) -> pa.Table:
    contest = [*roles.per, "part"]
    first = _frame(raced.filter(raced["rank"].is_valid()))
    both = pd.concat([first, _frame(everyone)], ignore_index=True)
    both = both[~both.duplicated([*contest, *roles.among])]
    number = both.groupby(contest, dropna=False, sort=False).ngroup()
    is_raced, is_usable = both.index < len(first), both["rank"].notna().to_numpy()
    is_screened = is_usable & ~is_raced
    best = both["value"].groupby(number).transform("first").to_numpy(float, na_value=np.nan)
    values = both["value"].to_numpy(float, na_value=np.nan)
    with np.errstate(all="ignore"):
        ratio = np.maximum(values / best if roles.better == "lower" else best / values, 1)
    ratio = np.where((values > 0) & (best > 0), ratio, np.nan)
    places = _places(pd.Series(ratio, both.index), pd.Series(is_raced, both.index), number)
    ratio = ratio[is_screened]
    is_far = ratio > (1 + compare.margin) * (1 + compare.drift)
    both.loc[is_screened, "ratio"] = ratio
    both.loc[is_screened, "standing"] = np.where(is_far, "slower", "unresolved")
    both.loc[is_screened, "note"] = _SCREENED
    both.loc[is_screened, ["ratio_low", "ratio_high", "value_low", "value_high"]] = None
    both = both.iloc[np.lexsort((places, ~is_usable, number))]
    both["rank"] = (both.groupby(number).cumcount() + 1).where(both["rank"].notna())
    return pa.Table.from_pandas(both, raced.schema, preserve_index=False).replace_schema_metadata()


def _places(ratio: pd.Series, is_raced: pd.Series, contest: pd.Series) -> pd.Series:
    """To sort by. One launch may rank above a far slower baseline, but not above the first two."""
    raced = ratio.fillna(0).where(is_raced).groupby(contest).cummax()
    second = raced.where(contest.groupby(contest).cumcount() < 2).groupby(contest).transform("max")
    return raced.fillna(ratio.fillna(np.inf).clip(lower=second))


def _with_counts(winners: pa.Table, tables: Tables, roles: Roles) -> pa.Table:
    searches = {it["origin"]: search for search in searches_in(tables.info) for it in search.trials}
    origins = tables.summary["origin"].to_pylist()
    extents = {
        problem: searches[origin].extent
        for origin, problem in zip(origins, tuples(tables.summary, roles.per), strict=True)
        if origin in searches
    }
    notes = [
        f"The leader is the {extents[problem]}. {note or ''}".strip()
        if problem in extents and value is not None
        else note
        for problem, note, value in zip(
            tuples(winners, roles.per),
            *winners.select(["note", "value"]).to_pydict().values(),
            strict=True,
        )
    ]
    return winners.set_column(
        winners.column_names.index("note"), "note", pa.array(notes, pa.string())
    )


def _frame(table: pa.Table) -> pd.DataFrame:
    return table.to_pandas(types_mapper=pd.ArrowDtype)
