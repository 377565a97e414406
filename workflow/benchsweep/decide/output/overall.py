"""Standings across problems, and what choosing per problem gains over one candidate for all."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep.decide.frames import Floats
from benchsweep.decide.inference.standings import BEST, CLEAR, Standings
from benchsweep.decide.inference.statistics import quotient
from benchsweep.decide.output.columns import table_of, take
from benchsweep.tables.grouping import first_rows
from benchsweep.wording import count

OWN_COLUMNS = pa.schema(
    {
        "part": pa.string(),
        "geomean": pa.float64(),
        "wins": pa.int64(),
        "coverage": pa.float64(),
        "clear_wins": pa.int64(),
        "problems_finished": pa.int64(),
        "problems_compared": pa.int64(),
        "reason": pa.string(),
    }
)
NO_COMMON_PROBLEM = "No problem has a ratio for every candidate"
_LINE = ["part", "candidate"]
#: By status, gravest first. `idle` stands for a time of 0.
_FAULTS = {
    "wrong": "wrong answer",
    "failed": "crashed",
    "invalid": "no usable number",
    "timeout": "timed out",
    "idle": "a time of 0",
    "flaky": "some launches failed",
}


class Overall:
    """`table` has a line for each part and candidate, best first."""

    def __init__(self, standings: Standings) -> None:
        lineup, catalogue = standings.lineup, standings.lineup.catalogue
        lines = _lines(standings)
        lines["reason"] = lines["candidate"].map(_reasons(standings)).astype(object)
        lines["faulty"] = lines["reason"].notna()
        keys = ["part", "faulty", "geomean", "wins", "problems_finished"]
        lines = lines.sort_values(keys, ascending=[True, True, True, False, False])
        rows, among = lines["row"].to_numpy(), lineup.roles.among
        own = {name: lines[name].to_numpy() for name in OWN_COLUMNS.names}
        own["part"] = take(catalogue.parts, own["part"])
        self.table = table_of(
            "overall", {it: take(catalogue.summary[it], rows) for it in among}, own
        )

        lines["label"] = catalogue.labels(among, rows)
        compared = lines[lines["problems_compared"] > 0]
        contested = compared[compared.duplicated("part", keep=False)]
        self.gain: dict[str, dict[str, Any]] = {
            catalogue.parts[best.part]: {
                "best_single": best.label,
                "ratio": float(best.geomean),
                "problems": int(best.problems_compared),
            }
            | ({"reason": best.reason} if best.faulty else {})
            for best in contested.drop_duplicates("part").itertuples()
        }
        left_out = lines[lines["meets"] & lines["rated"] & (lines["problems_compared"] == 0)]
        self.warnings = _left_out(left_out.sort_values(_LINE))


def _lines(standings: Standings) -> pd.DataFrame:
    lineup, ranked = standings.lineup, standings.ranked
    contest, part, usable = lineup.contest[ranked], lineup.part[ranked], lineup.usable[ranked]
    line = pd.factorize(part << 32 | lineup.candidate[ranked], sort=True)[0]
    ratio, opposed = _ratios(standings)[ranked], (standings.field > 1)[contest]
    # A candidate that is always alone in its problems would leave the others none in common.
    meets = np.bincount(line, usable & opposed) > 0
    rated = usable & np.isfinite(ratio) & (meets[line] | ~np.isin(part, part[opposed]))
    counted = np.zeros(len(ranked), bool)
    for index in np.unique(part):
        own = rated & (part == index)
        counted[own] = _on_common_problems(line[own], contest[own])
    won = standings.standing == BEST
    results = pd.DataFrame(
        {
            "wins": won,
            "clear_wins": won & (standings.verdict == CLEAR)[contest],
            "problems_finished": usable,
            "problems_compared": counted,
            "rated": rated,
            "logs": np.log(np.where(counted, ratio, 1)),
        }
    )
    sums, first = results.groupby(line).sum(), ranked[first_rows(line)]
    contests = np.bincount(lineup.part[lineup.starts])[lineup.part[first]]
    return sums.assign(
        row=lineup.row[first],
        part=lineup.part[first],
        candidate=lineup.candidate[first],
        geomean=np.exp(sums["logs"] / sums["problems_compared"]),
        coverage=sums["problems_finished"] / contests,
        meets=meets,
        rated=sums["rated"] > 0,
    )


def _ratios(standings: Standings) -> Floats:
    """Nothing has a ratio to a time of 0, so there the best real time takes the leader's place."""
    lineup, ratio = standings.lineup, standings.ratio.copy()
    if (at := standings.idle[standings.leader][lineup.contest]).any():
        real = np.where(lineup.usable & ~standings.idle, standings.comparable, np.nan)
        best = pd.Series(real).groupby(lineup.contest).transform("min").to_numpy()
        ratio[at] = quotient(real, best)[at]
    return ratio


def _on_common_problems(candidate: np.ndarray, problem: np.ndarray) -> np.ndarray:
    """Of one part's ratios, those from problems that all compared candidates finished.

    A mean over unequal sets would reward failing the hard problems. Where no problem is common
    to all, the candidates that finished the fewest are not compared.
    """
    finished = np.bincount(candidate)
    for attempt, fewest in enumerate(np.unique(finished[finished > 0])):
        compared, field = finished[candidate] >= fewest, np.sum(finished >= fewest)
        complete = np.bincount(problem, compared) == field
        if complete.any() and (field > 1 or attempt == 0):
            return compared & complete[problem]
    return np.zeros(len(candidate), bool)


def _reasons(standings: Standings) -> dict[int, str]:
    """Why each candidate that fails somewhere, in any part, is no choice for everywhere."""
    lineup, ranked = standings.lineup, standings.ranked
    at = ranked[(lineup.broken | lineup.flaky | standings.idle)[ranked]]
    if not len(at):
        return {}
    status = lineup.catalogue.series["status"].to_numpy()[lineup.row[at]]
    fault = np.select([lineup.broken[at], standings.idle[at]], [status, "idle"], "flaky")
    faults = lineup.entrants.iloc[at].assign(fault=pd.Categorical(fault, list(_FAULTS)))
    faults = faults.reset_index(names="entrant").drop_duplicates(["candidate", "fault", "problem"])
    found = faults.groupby(["candidate", "fault"], observed=True)["entrant"].agg(["size", "first"])
    problems, phrases = len(np.unique(lineup.problem)), {}
    for (candidate, kind), number, entrant in found.itertuples():
        where = (
            f" in {number:,} of {problems:,} problems, such as {lineup.describe_problem(entrant)}"
        )
        phrases[candidate, kind] = _FAULTS[kind] + where * (problems > 1)
    return pd.Series(phrases).groupby(level=0).agg("; ".join).to_dict()


def _left_out(lines: pd.DataFrame) -> list[str]:
    if lines.empty:
        return []
    return [
        f"{NO_COMMON_PROBLEM}, so overall.csv has no mean for "
        f"{count(lines['candidate'].nunique(), 'candidate')}, such as {lines['label'].iloc[0]}. "
        "Measure them on the others' problems to rank them overall."
    ]
