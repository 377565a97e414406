"""The series that nothing beats on both of two metrics, allowing for noise."""

import numpy as np
import pandas as pd
import pyarrow as pa

from benchsweep.decide.frames import Ints, Mask
from benchsweep.decide.inference import statistics
from benchsweep.decide.inference.standings import Standings
from benchsweep.decide.output.columns import parameters_of, table_of
from benchsweep.decide.output.ranking import value_interval


def trade_offs_table(first: Standings, second: Standings) -> pa.Table:
    """A row for each setting that has both metrics, by contest and then best in the first.

    One beats another if it is shown to be better in one metric, and in the other is shown to be
    better or within `margin`.
    """
    lineup = first.lineup
    own, other = (
        it.lineup.entrants[it.lineup.usable].reset_index(names="entrant") for it in (first, second)
    )
    both = own.merge(other, on=["point", "part"], suffixes=("", "_other"))
    both["contest"] = lineup.contest[both["entrant"]]
    both["score"] = lineup.sign * first.value[both["entrant"]]
    both["other"] = second.lineup.sign * second.value[both["entrant_other"]]
    both = both.sort_values(["contest", "score", "other"], ignore_index=True)
    entrants, others = both["entrant"].to_numpy(), both["entrant_other"].to_numpy()

    # Whatever beats a series is itself matched by one on the front of the measured values.
    front = np.flatnonzero(both["other"] == both.groupby("contest")["other"].cummin())
    contest = both["contest"].to_numpy()
    tried, challenger = statistics.matches(contest, contest[front])
    challenger = front[challenger]
    worse, no_better = _behind(first, entrants[tried], entrants[challenger])
    worse_too, no_better_too = _behind(second, others[tried], others[challenger])
    lost = (worse & no_better_too) | (worse_too & no_better)
    victor = pd.Series(challenger[lost], tried[lost]).groupby(level=0).first()

    names = lineup.roles.among + lineup.roles.tune
    labels = lineup.catalogue.labels(names, lineup.row[entrants])
    if len(names) == 1 and not pa.types.is_string(lineup.catalogue.summary[names[0]].type):
        labels = f"{names[0]}=" + labels
    beaten_by = np.full(len(both), None, object)
    beaten_by[victor.index] = labels[victor]
    columns: dict[str, np.ndarray] = {}
    for name, standings, at in (("value", first, entrants), ("other", second, others)):
        low, high = value_interval(standings, at)
        columns |= {name: standings.value[at], f"{name}_low": low, f"{name}_high": high}
    columns |= {"unbeaten": pd.isna(beaten_by), "beaten_by": beaten_by}
    return table_of("trade_offs", parameters_of(lineup, entrants), columns)


def _behind(standings: Standings, one: Ints, other: Ints) -> tuple[Mask, Mask]:
    """Whether each of `one` is worse by more than `margin`, and whether it is no better by more.

    Single numbers have no noise to allow for, and are taken as they are.
    """
    lineup, evidence, margin = standings.lineup, standings.evidence, standings.compare.margin
    contest = lineup.contest[one]
    found = evidence.differences(one, other, standings.level[contest])
    own, theirs = standings.value[one], standings.value[other]
    lead, slack = lineup.sign * (own - theirs), margin * np.minimum(np.abs(own), np.abs(theirs))
    untested = np.isnan(found.width)
    allowance = evidence.allowance(standings.compare.drift)[contest] * (found.error > 0)
    worse = (lead > slack) & (untested | found.shown_above(allowance))
    return worse, np.where(untested, lead >= -slack, found.gap - found.width >= -np.log1p(margin))
