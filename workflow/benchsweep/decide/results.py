"""The ranking and the winners as tables."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep import columns
from benchsweep.decide import groups, statistics
from benchsweep.decide.entries import Entries
from benchsweep.decide.evidence import KINDS, LAUNCHES, SUMMARY
from benchsweep.decide.labels import candidate_label
from benchsweep.decide.notes import Texts
from benchsweep.decide.standings import EQUIVALENT, STANDINGS, UNRESOLVED, VERDICTS, Standings
from benchsweep.formats.arrays import Floats, Ints, Mask

_TEXT = {"part", "standing", "note", "series", "unit", "verdict", "evidence"}
_TEXT |= {"tied_with", "runner_up"}


def _schema(names: tuple[str, ...]) -> pa.Schema:
    kinds = {"rank": pa.int64()} | dict.fromkeys(_TEXT, pa.string())
    return pa.schema([(name, kinds.get(name, pa.float64())) for name in names])


RANKING_COLUMNS = _schema((*columns.RANKING, "series"))
WINNERS_COLUMNS = _schema(columns.WINNERS)


def _take(values: Any, indices: Ints, valid: Mask | None = None) -> pa.Array:
    values = values if isinstance(values, pa.ChunkedArray) else pa.array(values, pa.string())
    return values.take(pa.array(indices, mask=None if valid is None else ~valid))


def _table(entries: Entries, shown: Ints, named: Mask, schema: pa.Schema, **own: Any) -> pa.Table:
    """The parameters of the entries `shown`, the candidate's only where `named`, and `own`."""
    summary, roles = entries.keys.table, entries.roles
    table = {name: _take(summary[name], entries.problem_row[shown]) for name in roles.per}
    table |= {name: _take(summary[name], entries.row[shown], named) for name in roles.among}
    tuned = entries.usable[shown]
    table |= {name: _take(summary[name], entries.row[shown], tuned) for name in roles.tune}
    own["part"] = _take(entries.parts, entries.part[shown])
    for field in schema:
        values = own[field.name]
        is_numpy = isinstance(values, np.ndarray)
        table[field.name] = pa.array(values, field.type, from_pandas=True) if is_numpy else values
    return pa.table(table)


def ranking_table(standings: Standings, vs_baseline: Floats, notes: Texts) -> pa.Table:
    entries, ranked = standings.entries, standings.ranked
    usable, estimates = entries.usable[ranked], standings.evidence.estimates[ranked]
    # One launch says nothing of how the next would differ, so its iterations give no interval.
    has_interval = (standings.evidence.kind == LAUNCHES)[entries.contest[ranked]]
    low, high = np.where(has_interval, statistics.interval(estimates), np.nan)
    ratio, spread = standings.ratio[ranked], np.exp(np.minimum(standings.width[ranked], 700))
    return _table(
        *(entries, ranked, np.ones(len(ranked), bool), RANKING_COLUMNS),
        rank=pa.array(standings.rank, mask=~usable),
        value=estimates.value,
        ratio=ratio,
        ratio_low=ratio / spread,
        ratio_high=ratio * spread,
        standing=_take(STANDINGS, standings.standing),
        vs_baseline=vs_baseline[ranked],
        note=notes,
        value_low=low,
        value_high=high,
        series=_take(entries.keys.table["series"], entries.row[ranked], ~entries.summed[ranked]),
    )


def winners_table(standings: Standings, vs_baseline: Floats, notes: Texts) -> pa.Table:
    entries, ranked = standings.entries, standings.ranked
    heads = groups.first(entries.contest[ranked])
    leader, led, opposed = ranked[heads], standings.field > 0, standings.field > 1
    second = ranked[np.where(opposed, heads + 1, heads)]
    rows = entries.row[groups.first(entries.candidate)]
    among = entries.keys.table.select(entries.roles.among).take(rows).to_pylist()
    labels = [candidate_label(values) for values in among]
    return _table(
        *(entries, leader, led, WINNERS_COLUMNS),
        value=standings.evidence.estimates.value[leader],
        unit=_take(entries.keys.table["unit"], entries.row[leader], led),
        verdict=_take(VERDICTS, standings.verdict),
        evidence=_take(KINDS, standings.evidence.kind, led),
        tied_with=_tied_with(standings, labels),
        runner_up=_take(labels, entries.candidate[second], opposed),
        lead=np.where(opposed, standings.ratio[second], np.nan),
        vs_baseline=vs_baseline[leader],
        note=notes,
    )


def _tied_with(standings: Standings, labels: list[str]) -> pa.Array:
    entries, ranked = standings.entries, standings.ranked
    contest, value = entries.contest[ranked], standings.comparable
    near = standings.ratio[ranked] <= (1 + standings.compare.margin) * (1 + 1e-12)
    near |= value[ranked] == value[standings.leader[contest]]
    tied = np.isin(standings.standing, (EQUIVALENT, UNRESOLVED))
    tied &= near | (standings.evidence.kind != SUMMARY)[contest]
    offsets = np.append(0, np.cumsum(groups.sizes(contest[tied], entries.contests)))
    lists = pa.LargeListArray.from_arrays(offsets, _take(labels, entries.candidate[ranked[tied]]))
    return pc.binary_join(lists, ", ")
