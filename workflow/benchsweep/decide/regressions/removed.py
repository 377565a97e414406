"""Results that a baseline has and a rival lacks altogether, as when a benchmark was removed."""

import numpy as np
import pandas as pd

from benchsweep.decide.frames import Mask, group_numbers, has_value
from benchsweep.decide.regressions.baseline import Baselines
from benchsweep.tables.grouping import first_rows


def find_removed(baselines: Baselines) -> pd.DataFrame:
    """A row for each: the baseline's `entrant`, and the summary's row of an `example` of the rival.

    A rival, or side, is any other set of values for the parameters that tell sides apart.
    """
    lineup, named = baselines.lineup, baselines.side_names
    catalogue, series = lineup.catalogue, lineup.catalogue.series
    side = group_numbers(series, named)
    wanted = baselines.wanted
    matches = [has_value(series[name], wanted[name]) for name in named if name in wanted]
    # A point that crashed may have no log to say which side it is.
    is_known = catalogue.usable | series[named].notna().any(axis=1).to_numpy()
    rows = np.flatnonzero(~np.all(matches, axis=0) & is_known & ~catalogue.unrelated)
    examples = rows[first_rows(side[rows])]

    others = group_numbers(series, [name for name in lineup.roles.among if name not in named])
    slot = pd.factorize(baselines.family << 32 | others[lineup.row])[0]
    own = baselines.shown
    own = own[(lineup.usable & lineup.in_any_setting(baselines.matches))[own]]
    entrant, example = np.repeat(own, len(examples)), np.tile(examples, len(own))
    present = slot << 32 | side[lineup.row]
    absent = ~pd.Index(slot[entrant] << 32 | side[example]).isin(present)
    if absent.any():
        # Where a config sets some rivals against the baseline, it meant to leave the others out.
        is_opposed = np.isin(baselines.family[entrant], baselines.family[~baselines.matches])
        absent &= ~(is_opposed & _is_own_point(baselines)[entrant])
    return pd.DataFrame({"entrant": entrant[absent], "example": example[absent]})


def _is_own_point(baselines: Baselines) -> Mask:
    """For each entrant, whether it was launched for itself alone."""
    lineup = baselines.lineup
    origin = lineup.catalogue.summary["origin"].take(lineup.row).to_pandas()
    shared = lineup.entrants.groupby(origin)[["problem", "candidate"]].transform("nunique")
    return shared.eq(1).all(axis=1).to_numpy() & lineup.catalogue.launched[lineup.row]
