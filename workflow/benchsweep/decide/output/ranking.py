"""The ranking and the winners as tables."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep import columns
from benchsweep.decide.frames import Floats, Ints, Texts
from benchsweep.decide.inference import statistics
from benchsweep.decide.inference.evidence import KINDS, LAUNCHES, SUMMARY
from benchsweep.decide.inference.standings import (
    EQUIVALENT,
    STANDINGS,
    UNRESOLVED,
    VERDICTS,
    Standings,
)
from benchsweep.decide.output.columns import parameters_of, table_of, take

_TEXT = {"part", "standing", "note", "series", "unit", "verdict", "evidence"}
_TEXT |= {"tied_with", "runner_up"}


def _schema(names: tuple[str, ...]) -> pa.Schema:
    kinds = {"rank": pa.int64()} | dict.fromkeys(_TEXT, pa.string())
    return pa.schema([(name, kinds.get(name, pa.float64())) for name in names])


RANKING_COLUMNS = _schema((*columns.RANKING, "series"))
WINNERS_COLUMNS = _schema(columns.WINNERS)


def value_interval(standings: Standings, entrants: Ints) -> Floats:
    """One launch says nothing of how the next would differ, so its iterations give none."""
    evidence = standings.evidence
    found = statistics.interval(evidence.estimates[entrants], standings.value[entrants])
    return np.where((evidence.kind == LAUNCHES)[standings.lineup.contest[entrants]], found, np.nan)


def ranking_table(standings: Standings, vs_baseline: Floats, notes: Texts) -> pa.Table:
    lineup, ranked = standings.lineup, standings.ranked
    low, high = value_interval(standings, ranked)
    own = {
        "rank": pa.array(standings.rank, mask=~lineup.usable[ranked]),
        "value": standings.value[ranked],
        "ratio": standings.ratio[ranked],
        "ratio_low": standings.ratio_low[ranked],
        "ratio_high": standings.ratio_high[ranked],
        "standing": take(STANDINGS, standings.standing),
        "vs_baseline": vs_baseline[ranked],
        "note": notes,
        "value_low": low,
        "value_high": high,
        "series": take(
            lineup.catalogue.summary["series"], lineup.row[ranked], ~lineup.summed[ranked]
        ),
    }
    return table_of("ranking", parameters_of(lineup, ranked), own)


def winners_table(standings: Standings, vs_baseline: Floats, notes: Texts) -> pa.Table:
    lineup, ranked = standings.lineup, standings.ranked
    heads = np.flatnonzero(standings.rank == 1)
    leader, led, opposed = ranked[heads], standings.field > 0, standings.field > 1
    second = np.where(opposed, heads + 1, heads)
    labels = lineup.catalogue.labels(lineup.roles.among, lineup.row[ranked])
    own = {
        "value": standings.value[leader],
        "unit": take(lineup.catalogue.summary["unit"], lineup.row[leader], led),
        "verdict": take(VERDICTS, standings.verdict),
        "evidence": take(KINDS, standings.evidence.kind, led),
        "tied_with": _tied_with(standings, labels),
        "runner_up": pa.array(labels[second], pa.string(), mask=~opposed),
        "lead": np.where(opposed, standings.ratio[ranked[second]], np.nan),
        "vs_baseline": vs_baseline[leader],
        "note": notes,
    }
    return table_of("winners", parameters_of(lineup, leader, led), own)


def _tied_with(standings: Standings, labels: Texts) -> pa.Array:
    lineup, ranked = standings.lineup, standings.ranked
    contest, value = lineup.contest[ranked], standings.comparable
    near = standings.ratio[ranked] <= (1 + standings.compare.margin) * (1 + 1e-12)
    near |= value[ranked] == value[standings.leader[contest]]
    tied = np.isin(standings.standing, (EQUIVALENT, UNRESOLVED))
    tied &= near | (standings.evidence.kind != SUMMARY)[contest]
    offsets = np.append(0, np.cumsum(lineup.count(ranked[tied])))
    lists = pa.LargeListArray.from_arrays(offsets, pa.array(labels[tied], pa.string()))
    return pc.binary_join(lists, ", ")
