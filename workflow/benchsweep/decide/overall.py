"""Standings across problems, and what choosing per problem gains over one candidate for all."""

from typing import Any

import numpy as np
import pyarrow as pa

from benchsweep.decide import groups
from benchsweep.decide.labels import candidate_label
from benchsweep.decide.standings import BEST, CLEAR, Standings
from benchsweep.tables.keys import group_count, group_ids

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
    """A row for each part and candidate, best first."""

    def __init__(self, standings: Standings) -> None:
        entries, ranked = standings.entries, standings.ranked
        contest, part, usable = (a[ranked] for a in (entries.contest, entries.part, entries.usable))
        line = group_ids([part, entries.candidate[ranked]], len(ranked))
        lines, parts = group_count(line), len(entries.parts)
        heads = groups.first(line)
        line_part, contest_part = part[heads], entries.part[groups.first(entries.contest)]
        finished = groups.sizes(line[usable], lines)

        # A mean over unequal sets would reward failing the hard problems.
        compared = groups.sizes(line_part[finished > 0], parts)
        ratio = standings.ratio[ranked]
        rated = usable & np.isfinite(ratio)
        complete = groups.sizes(contest[rated], entries.contests) == compared[contest_part]
        counted = rated & complete[contest]
        common = groups.sizes(line[counted], lines)
        logs = np.bincount(line[counted], np.log(ratio[counted]), lines)
        geomean = np.where(common > 0, np.exp(logs / np.maximum(common, 1)), np.nan)

        won = standings.standing == BEST
        wins = groups.sizes(line[won], lines)
        own = [
            np.array(entries.parts, object)[line_part],
            geomean,
            wins,
            finished / groups.sizes(contest_part, parts)[line_part],
            groups.sizes(line[won & (standings.verdict == CLEAR)[contest]], lines),
            finished,
            common,
        ]
        among = entries.roles.among
        rows = entries.row[ranked[heads]]
        table = entries.keys.table.select(among).take(rows)
        for field, values in zip(OWN_COLUMNS, own, strict=True):
            name = f"overall_{field.name}" if field.name in among else field.name
            table = table.append_column(name, pa.array(values, field.type, from_pandas=True))
        order = np.lexsort((-finished, -wins, geomean, line_part))
        self.table = table.take(order)

        self.gain: dict[str, dict[str, Any]] = {}
        self.warnings: list[str] = []
        contested = groups.has(contest_part, standings.field > 1, parts)
        for index, best in enumerate(groups.first(line_part, order, parts)):
            if contested[index] and common[best]:
                label = candidate_label(entries.keys.row(among, rows[best]))
                self.gain[entries.parts[index]] = {
                    "best_single": label,
                    "ratio": float(geomean[best]),
                    "problems": int(common[best]),
                }
            elif contested[index] and not self.warnings:
                self.warnings.append(
                    "There are no overall means, since no problem has a ratio for every candidate. "
                    "See each one's coverage in overall.csv, and drop the rarest with `where`."
                )
