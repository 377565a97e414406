"""From a history's tables to its steps."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchsweep.config.sections import Compare
from benchsweep.history import neighbours
from benchsweep.history.segments import Shift, find_shifts
from benchsweep.history.tracks import Tracks, find_tracks, scale_of, scores
from benchsweep.tables.model import Tables


@dataclass
class Steps:
    tracks: Tracks
    #: A row for each step, under the index that its first series at the new level has in
    #: `tracks.series`. `size` and `half_width` are in scores. `side_by_side` is `confirmed`,
    #: `refuted`, `undecided`, or None. A measured history also has the pair's fresh `rounds`, its
    #: `shared_rounds`, and `is_shown`, which says that it has differed in those.
    found: pd.DataFrame
    #: For each of `tracks.series`, its score less the track's steps so far.
    rest: pd.Series
    #: For each track of a measured history, about the least step that its noise lets show.
    blur: pd.Series


def find_steps(tables: Tables, compare: Compare | None, launches: int | None) -> Steps:
    """`launches` is how many each revision got at first; None where the sweep reads logs."""
    compare = compare or Compare()
    tracks = find_tracks(tables, compare.ignore)
    series = tracks.series
    # Logs are often so steady that 1% is news, and looking at it costs them nothing.
    has_margin = launches or "margin" in compare.model_fields_set
    margin = float(np.log1p(compare.margin)) if has_margin else 0.0
    rounding = _rounding(tables, tracks)
    if launches is None or series.empty:
        level = pd.Series(scores(series["value"].to_numpy(), scale_of(series)))
        found = _shifts(series["track"], level, rounding**2 / 12, margin)
        found = found.assign(side_by_side=None)
        jumps, blur = found["size"], pd.Series(dtype=float)
    else:
        pairs = neighbours.compare_neighbours(tables, tracks, launches)
        level = pairs["level"]
        shifts = _shifts(series["track"], level, pairs["variance"] + rounding**2 / 12, margin)
        found = _checked(pairs, shifts, rounding, margin, compare.drift, launches)
        jumps = shifts["size"].combine_first(level.diff()[found.index])
        blur = neighbours.blur(pairs).groupby(series["track"]).median()
    moved = jumps.reindex(series.index, fill_value=0).groupby(series["track"]).cumsum()
    return Steps(tracks, found, level - moved, blur)


def _rounding(tables: Tables, tracks: Tracks) -> pd.Series:
    """The step of each series' printed times, as a score. Counts are exact."""
    series = tracks.series
    step = tables.summary["printed_step"].fill_null(0).to_numpy()[series["row"]]
    is_time = (tracks.keys["unit"] == "s").to_numpy()[series["track"]]
    return (step * is_time / np.maximum(series["value"].abs(), step / 2)).fillna(0)


def _shifts(track: pd.Series, level: pd.Series, variance: pd.Series, margin: float) -> pd.DataFrame:
    noise = np.sqrt(variance.groupby(track).median().fillna(0))
    shifts = [
        shift._replace(at=own.index[shift.at])
        for number, own in level.groupby(track)
        for shift in find_shifts(own.to_numpy(), noise[number])
        if abs(shift.size) > margin
    ]
    frame = pd.DataFrame(shifts, columns=Shift._fields, dtype=float)
    return frame.set_index(frame.pop("at").astype(int))


def _checked(
    pairs: pd.DataFrame,
    shifts: pd.DataFrame,
    rounding: pd.Series,
    margin: float,
    drift: float,
    launches: int,
) -> pd.DataFrame:
    """The shifts and the pairs that stand out, each with what its fresh rounds have shown."""
    shifts = shifts.reindex(pairs.index)
    coarse = np.maximum(rounding, rounding.shift())
    stands_out = neighbours.stand_out(pairs, np.maximum(margin, coarse), drift)
    interval, test = neighbours.half_widths(pairs)
    is_checked, gap = ~np.isnan(interval), pairs["fresh_mean"].abs()
    is_confirmed = (gap > test + coarse) & (gap > margin)
    is_refuted = gap + interval < np.fmax(margin, shifts["size"].abs() / 2)
    # So near the margin that no more rounds would tell, or it would not matter.
    is_slight = (pairs["fresh_count"] >= neighbours.most_rounds(launches)) & (gap <= margin)
    outcome = np.select(
        [is_confirmed, is_refuted | is_slight, is_checked],
        ["confirmed", "refuted", "undecided"],
        np.array(None),
    )
    # A refuted step keeps the size that it has on its track.
    is_fresh = is_checked & (outcome != "refuted")
    unchecked = shifts["size"].fillna(pairs["shared_mean"]).fillna(pairs["level"].diff())
    found = pd.DataFrame(
        {
            "size": pairs["fresh_mean"].where(is_fresh, unchecked),
            "half_width": (interval + coarse).where(is_fresh, shifts["half_width"]),
            "side_by_side": pd.Series(outcome, dtype=object),
            "rounds": pairs["fresh_count"],
            "shared_rounds": pairs["shared_count"],
            "is_shown": (outcome == "confirmed")
            | (stands_out & (pairs["shared_count"] >= neighbours.ROUNDS_TO_BISECT)),
        }
    )
    return found[shifts["size"].notna() | (stands_out & (outcome != "refuted"))]
