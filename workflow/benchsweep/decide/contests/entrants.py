"""Finds who competes where: the series of a metric, their totals, and the points that gave none.

Each frame here has a row for an entrant, with the catalogue's numbers and:

- `row`, the summary's row that gives its candidate and setting, and its failure if it has one;
- `problem_row`, the one that gives its problem. A failed point may not know all of its own;
- `flaw`, why it is not ranked, and `summed`, whether it is a sum of parts.
"""

import numpy as np
import pandas as pd

from benchsweep.decide.contests.catalogue import Catalogue
from benchsweep.decide.frames import group_numbers
from benchsweep.errors import UserError
from benchsweep.wording import count, scalar

USABLE, FAILED, LACKS_METRIC, LACKS_PART = range(4)

_ENTRANT = ["problem", "part", "choice"]
_SETTING = ["problem", "choice"]


def find_entrants(catalogue: Catalogue, metric: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The entrants in order, and the summary's `row`s that each usable `entrant` adds up."""
    told, silent = _series(catalogue, metric)
    _check_distinct(catalogue, told)
    is_time = catalogue.holds("metric", "time") | catalogue.holds("unit", "s")
    parts = told[(told["part"] != catalogue.total) & is_time[told["row"]]]
    entrants = _with_totals(told, parts, catalogue.total) if len(parts) else told
    if len(silent):
        placed = _in_their_problems(catalogue, silent, told)
        entrants = pd.concat([entrants, _in_every_part(placed, entrants, catalogue.total)])
        entrants = entrants.drop_duplicates(_ENTRANT)
    entrants = entrants.sort_values(_ENTRANT, ignore_index=True)

    usable = entrants[entrants["flaw"] == USABLE].reset_index(names="entrant")
    members = usable.loc[~usable["summed"], ["entrant", "row"]]
    if len(parts):
        totals = usable.loc[usable["summed"], ["entrant", *_SETTING]]
        addends = totals.merge(parts, on=_SETTING).sort_values("part")[["entrant", "row"]]
        members = pd.concat([members, addends]).sort_values("entrant", kind="stable")
    return entrants, members


def _series(catalogue: Catalogue, metric: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The metric's series, and one row for each point that told nothing of it."""
    usable, related = catalogue.usable, ~catalogue.unrelated
    series = catalogue.numbers.assign(
        problem_row=catalogue.numbers["row"], flaw=np.where(usable, USABLE, FAILED), summed=False
    )
    of_metric, point = catalogue.holds("metric", metric), series["point"].to_numpy()
    # A point that crashed has the part `total` only because no log named its real ones.
    has_log = usable | catalogue.holds("status", "wrong") | (series["part"] != catalogue.total)
    has_told = np.isin(point, point[of_metric & has_log])
    silent = series[~has_told & related]
    if len(silent):
        silent = silent.assign(
            flaw=silent["flaw"].replace(USABLE, LACKS_METRIC), metric=catalogue.series["metric"]
        )
        silent = silent.sort_values(["flaw", "part", "metric"]).drop_duplicates("point")
        silent = silent.sort_values("point").drop(columns="metric")
    return series[of_metric & has_told & related], silent


def _check_distinct(catalogue: Catalogue, told: pd.DataFrame) -> None:
    repeated = told.duplicated(_ENTRANT, keep=False)
    if not repeated.any():
        return
    _, clash = next(iter(told[repeated].groupby(_ENTRANT)["row"]))
    rows, roles = clash.to_numpy(), catalogue.roles
    varies = catalogue.series.iloc[rows].nunique(dropna=False) > 1
    names = [name for name in catalogue.parameters if varies[name]]
    shared = catalogue.describe(roles.per + roles.among + roles.tune, rows[0])
    name = names[0] if names else "unit"
    values = sorted({scalar(value) for value in catalogue.summary[name].take(rows).to_pylist()})
    raise UserError(
        f"{count(len(rows), 'series')} land on one problem, candidate and setting "
        f"({shared or 'with no parameter set'}). They differ in {', '.join(names) or name}: "
        f"{name} is {values[0]} in one and {values[-1]} in another. Add {name} to per, among "
        "or tune, or keep one of them with `where`",
        ("compare", "among" if not roles.per else "per"),
    )


def _with_totals(told: pd.DataFrame, parts: pd.DataFrame, total: int) -> pd.DataFrame:
    """Adds the sum of the parts, for each point whose log has no total of its own."""
    in_problem = parts.groupby("problem")["part"].transform("nunique")
    is_short = parts.groupby(_SETTING)["part"].transform("size") < in_problem
    # A failed part comes first, so that it is what the total reports.
    sums = parts.sort_values(["flaw", "part"], ascending=[False, True]).drop_duplicates(_SETTING)
    failed = sums["flaw"] != USABLE
    flaw = sums["flaw"].mask(~failed & is_short[sums.index], LACKS_PART)
    sums = sums.assign(part=total, summed=True, flaw=flaw)
    # A log's own total stands, unless one of its parts failed.
    return pd.concat([sums[failed], told, sums[~failed]]).drop_duplicates(_ENTRANT)


def _in_their_problems(
    catalogue: Catalogue, silent: pd.DataFrame, told: pd.DataFrame
) -> pd.DataFrame:
    """Places points that lack the parameters which only a log gives.

    Such a point stands in every problem that agrees with what it does know.
    """
    per, known = catalogue.roles.per, told.drop_duplicates("problem")[["problem", "problem_row"]]
    lost = silent[~silent["problem"].isin(known["problem"])]
    if lost.empty or known.empty:
        return silent
    stated, taken = catalogue.series[per].notna(), pd.MultiIndex.from_frame(told[_SETTING])
    copies = []
    for _, alike in lost.groupby(group_numbers(stated.iloc[lost["row"]], per)):
        names = [name for name in per if stated[name].iloc[alike["row"].iloc[0]]]
        agreement = group_numbers(catalogue.series, names)
        joined = alike.drop(columns=known.columns).assign(agreement=agreement[alike["row"]])
        joined = joined.merge(known.assign(agreement=agreement[known["problem_row"]]))
        copies.append(joined[~pd.MultiIndex.from_frame(joined[_SETTING]).isin(taken)])
    placed = pd.concat(copies).drop(columns="agreement")
    return pd.concat([silent[~silent["row"].isin(placed["row"])], placed])


def _in_every_part(silent: pd.DataFrame, others: pd.DataFrame, total: int) -> pd.DataFrame:
    """Copies each into its problem's contests. A problem with none gets the usual parts."""
    contests, silent = others[["problem", "part"]].drop_duplicates(), silent.drop(columns="part")
    problems = contests["part"].value_counts(sort=False)
    usual = problems.index[problems == contests["problem"].nunique()].tolist() or [total]
    alone = silent[~silent["problem"].isin(contests["problem"]) & (silent["flaw"] == FAILED)]
    return pd.concat([silent.merge(contests), *(alone.assign(part=part) for part in usual)])
