"""Results that a baseline has and a rival lacks altogether, as when a benchmark was removed."""

import numpy as np
import pandas as pd

from benchsweep.decide.baseline import Baselines
from benchsweep.decide.frames import group_numbers


def find_removed(baselines: Baselines) -> pd.DataFrame:
    """A row for each: the baseline's `entrant`, and an `example` entrant of the rival elsewhere.

    A rival, or side, is any other set of values for the parameters that the baseline names.
    """
    lineup = baselines.lineup
    series, roles = lineup.catalogue.series, lineup.roles
    named = [name for name in baselines.wanted if name in roles.among + roles.per]
    sides = {name: series[name].array.codes[baselines.rows_for(name)] for name in named}
    others = [name for name in roles.among if name not in named]
    entrants = pd.DataFrame(
        {
            "entrant": np.arange(lineup.size),
            "family": baselines.family,
            "kind": group_numbers(series, others)[lineup.row],
            "side": group_numbers(pd.DataFrame(sides, range(lineup.size)), named),
        }
    )
    own = entrants.iloc[baselines.shown]
    own = own[(lineup.usable & lineup.in_any_setting(baselines.matches))[own["entrant"]]]
    rivals = entrants[~entrants["side"].isin(entrants["side"][baselines.matches])]
    examples = rivals.drop_duplicates("side")[["side", "entrant"]]
    expected = own.drop(columns="side").merge(
        examples.rename(columns={"entrant": "example"}), how="cross"
    )
    slot = ["family", "kind", "side"]
    present = pd.MultiIndex.from_frame(expected[slot]).isin(pd.MultiIndex.from_frame(rivals[slot]))
    absent = expected[~present]
    if len(absent):
        # Where a config sets some rivals against the baseline, it meant to leave the others out.
        is_opposed = absent["family"].isin(rivals["family"])
        absent = absent[~(is_opposed & _is_own_point(baselines)[absent["entrant"]])]
    return absent[["entrant", "example"]]


def _is_own_point(baselines: Baselines) -> np.ndarray:
    """For each entrant, whether it was launched for itself: a log's origin is `file:line`."""
    lineup = baselines.lineup
    origin = lineup.catalogue.summary["origin"].take(lineup.row).to_pandas()
    is_alone = lineup.entrants.groupby(origin)["problem"].transform("nunique") == 1
    return (is_alone & ~origin.str.contains(":", regex=False)).to_numpy()
