"""Standings across problems, and what choosing per problem gains over one candidate for all."""

from typing import Any

import numpy as np
import pyarrow as pa

from benchsweep.decide import groups
from benchsweep.decide.labels import candidate_label
from benchsweep.decide.standings import BEST, CLEAR, Standings
from benchsweep.formats.arrays import Ints, Mask, group_count, group_ids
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
    }
)


class Overall:
    """`table` has a line for each part and candidate, best first."""

    def __init__(self, standings: Standings) -> None:
        entries, ranked = standings.entries, standings.ranked
        self.entries = entries
        contest, part = entries.contest[ranked], entries.part[ranked]
        usable = entries.usable[ranked]
        line = group_ids([part, entries.candidate[ranked]], len(ranked))
        lines, parts, heads = group_count(line), len(entries.parts), groups.first(line)
        line_part, contest_part = part[heads], entries.part[groups.first(entries.contest)]
        self._rows = entries.row[ranked[heads]]

        ratio, counted = standings.ratio[ranked], np.zeros(len(ranked), bool)
        has_rivals = groups.has(contest_part, standings.field > 1, parts)[line_part]
        # A candidate that is always alone in its problems would leave the others none in common.
        meets = groups.has(line, usable & (standings.field > 1)[contest], lines)
        rated = usable & np.isfinite(ratio) & (meets | ~has_rivals)[line]
        for index in range(parts):
            own = rated & (part == index)
            counted[own] = _on_common_problems(line[own], contest[own])
        common = groups.sizes(line[counted], lines)
        logs = np.bincount(line[counted], np.log(ratio[counted]), lines)
        geomean = np.where(common > 0, np.exp(logs / np.maximum(common, 1)), np.nan)

        won = standings.standing == BEST
        wins, finished = groups.sizes(line[won], lines), groups.sizes(line[usable], lines)
        order = np.lexsort((-finished, -wins, geomean, line_part))
        self.table = self._table(
            part=np.array(entries.parts, object)[line_part],
            geomean=geomean,
            wins=wins,
            coverage=finished / groups.sizes(contest_part, parts)[line_part],
            clear_wins=groups.sizes(line[won & (standings.verdict == CLEAR)[contest]], lines),
            problems_finished=finished,
            problems_compared=common,
        ).take(order)

        contested = groups.sizes(line_part[common > 0], parts) > 1
        self.gain: dict[str, dict[str, Any]] = {
            entries.parts[line_part[best]]: {
                "best_single": self._label(best),
                "ratio": float(geomean[best]),
                "problems": int(common[best]),
            }
            for best in groups.first(line_part, order, parts)[contested]
        }
        uncompared = meets & groups.has(line, rated, lines) & (common == 0)
        self.warnings = self._left_out(np.flatnonzero(uncompared))

    def _table(self, **own: np.ndarray) -> pa.Table:
        among = self.entries.roles.among
        table = self.entries.keys.table.select(among).take(self._rows)
        for field in OWN_COLUMNS:
            name = f"overall_{field.name}" if field.name in among else field.name
            values = pa.array(own[field.name], field.type, from_pandas=True)
            table = table.append_column(name, values)
        return table

    def _label(self, line: int) -> str:
        return candidate_label(self.entries.keys.row(self.entries.roles.among, self._rows[line]))

    def _left_out(self, lines: Ints) -> list[str]:
        if not len(lines):
            return []
        number = self.entries.keys.distinct(self.entries.roles.among, self._rows[lines])
        return [
            "No problem has a ratio for every candidate, so overall.csv has no mean for "
            f"{count(number, 'candidate')}, such as {self._label(lines[0])}. Measure them on "
            "the others' problems to rank them overall."
        ]


def _on_common_problems(candidate: Ints, problem: Ints) -> Mask:
    """Of one part's ratios, those from problems that all compared candidates finished.

    A mean over unequal sets would reward failing the hard problems. Where no problem is common
    to all, the candidates that finished the fewest are not compared.
    """
    finished = np.bincount(candidate)
    for attempt, fewest in enumerate(np.unique(finished[finished > 0])):
        compared, field = finished[candidate] >= fewest, np.sum(finished >= fewest)
        complete = groups.sizes(problem[compared], group_count(problem)) == field
        if complete.any() and (field > 1 or attempt == 0):
            return compared & complete[problem]
    return np.zeros(len(candidate), bool)
