"""What the launches say of each two neighbours on a track.

A revision's first launches place it on its track. Rounds that it shared with its neighbour show
their difference free of the machine's drift. Only shared rounds after those first launches can
confirm it, since the first ones made the pair a suspect.
"""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from benchsweep.decide.contests.launches import read_launches
from benchsweep.decide.frames import Floats
from benchsweep.decide.inference.statistics import ERROR_RATE, medians, quantile, trimmed_means
from benchsweep.history.tracks import Tracks, scale_of, scores
from benchsweep.tables.model import Tables

#: A pair's fresh rounds start at this or at `launches`, and are doubled until it is settled.
FEWEST_ROUNDS = 5
_LOOKS = 4
#: With fewer shared rounds, a difference is checked before revisions are spent on it.
ROUNDS_TO_BISECT = 3
# How often chance alone makes two revisions worth a check, over all their tracks.
_SUSPECT_RATE = 0.02
_FEWEST_PAIRS = 7


def most_rounds(launches: int) -> int:
    return max(launches, FEWEST_ROUNDS) * 2 ** (_LOOKS - 1)


def compare_neighbours(tables: Tables, tracks: Tracks, first: int) -> pd.DataFrame:
    """A row for each of `tracks.series`, which describes the difference from the row before.

    `level` and `variance` are of the series' `first` launches. The columns that start with
    `shared_` and `fresh_` are of differences within rounds.
    """
    series = tracks.series
    launches = _launches(tables, series)
    launches["is_first"] = launches["launch"] < first
    own = _trimmed(launches[launches["is_first"]], "score", series.index)
    # Later launches stand in for first ones that all failed.
    level = own["mean"].fillna(pd.Series(scores(series["value"].to_numpy(), scale_of(series))))
    timed = launches[launches["round"] >= 0]
    earlier = timed.assign(at=timed["at"] + 1)
    both = timed.merge(earlier, on=["at", "track", "round"], suffixes=("", "_before"))
    both["gap"] = both["score"] - both["score_before"]
    fresh = both[~both["is_first"] & ~both["is_first_before"]]
    return pd.concat(
        [
            series[["track"]].assign(level=level, variance=own["variance"]),
            _trimmed(both, "gap", series.index).add_prefix("shared_"),
            _trimmed(fresh, "gap", series.index).add_prefix("fresh_"),
        ],
        axis=1,
    )


def _launches(tables: Tables, series: pd.DataFrame) -> pd.DataFrame:
    """`at` is the place of each one's series."""
    launches = read_launches(tables)
    at = pd.Index(series["row"]).get_indexer(launches.row)
    columns = {"at": at, "launch": launches.number, "round": launches.round}
    columns["track"] = series["track"].to_numpy()[at]
    columns["score"] = scores(launches.median, scale_of(series)[at])
    return pd.DataFrame(columns)[at >= 0]


def _trimmed(rows: pd.DataFrame, column: str, index: pd.Index) -> pd.DataFrame:
    counts = np.bincount(rows["at"].to_numpy(np.int64), minlength=len(index))
    values = rows.sort_values("at")[column].to_numpy(float)
    mean, variance, freedom = trimmed_means(values, counts)
    mean = np.where(counts == 1, medians(values, counts), mean)
    return pd.DataFrame({"mean": mean, "variance": variance, "freedom": freedom, "count": counts})


def blur(pairs: pd.DataFrame) -> pd.Series:
    """The least difference that the noise of each pair's launches would not explain."""
    track, rounds = pairs["track"], pairs["shared_count"]
    # A few launches say little about their noise, so a track's revisions pool what they say.
    of_a_round = (pairs["shared_variance"] * rounds).groupby(track).transform("median")
    apart = 2 * pairs["variance"].groupby(track).transform("median")
    return _deviations(pairs) * np.sqrt((of_a_round / rounds).where(rounds > 0, apart))


def stand_out(pairs: pd.DataFrame, margin: pd.Series, drift: float) -> pd.Series:
    """The differences beyond the margin, the launches' noise and the track's usual unevenness."""
    track = pairs["track"]
    gap = pairs["shared_mean"].fillna(pairs["level"].groupby(track).diff()).abs()
    # Any edit moves code about, which changes its speed a little and is no step.
    uneven = gap.groupby(track).transform("median") / ndtri(0.75) * _deviations(pairs)
    uneven = uneven.where(gap.groupby(track).transform("count") >= _FEWEST_PAIRS, 0)
    return gap > np.maximum(np.fmax(blur(pairs), np.minimum(uneven, 2 * drift)), margin)


def _deviations(pairs: pd.DataFrame) -> float:
    return -ndtri(_SUSPECT_RATE / 2 / pairs["track"].nunique())


def half_widths(pairs: pd.DataFrame) -> tuple[Floats, Floats]:
    """Of each fresh difference: for its 95% interval, and for a test shared among all pairs."""
    is_checked = pairs["fresh_count"] >= FEWEST_ROUNDS
    error = np.sqrt(pairs["fresh_variance"].where(is_checked).to_numpy())
    freedom = pairs["fresh_freedom"].to_numpy()
    shared_rate = ERROR_RATE / _LOOKS / max(1, is_checked.sum())
    return quantile(freedom, ERROR_RATE / 2) * error, quantile(freedom, shared_rate / 2) * error
