"""A track is one benchmark's part and metric, followed over the values of an ordered parameter."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchsweep import wording
from benchsweep.columns import USABLE_STATUSES
from benchsweep.decide.frames import Floats, group_numbers, series_frame
from benchsweep.errors import UserError
from benchsweep.tables.model import Tables

_OF_EVERY_SERIES = ("machine", "part", "metric", "unit")


@dataclass
class Tracks:
    over: str
    #: The values of `over` in order, with those that were not measured.
    values: list[object]
    #: The parameters that tell tracks apart.
    parameters: list[str]
    #: A row for each track: those parameters, `machine`, `part`, `metric` and `unit`.
    keys: pd.DataFrame
    #: The usable series by `track` and `position`, with their `value` and summary's `row`.
    series: pd.DataFrame
    #: The positions of which the summary has anything at all, if only a failure.
    tried: list[int]

    def describe(self, track: int) -> str:
        key = self.keys.iloc[track]
        params = wording.point({name: key[name] for name in self.parameters})
        what = key["metric"] if key["part"] == "total" else f"{key['metric']} of {key['part']}"
        return f"the {what} at {params}" if params else f"the {what}"


def find_tracks(tables: Tables, ignore: Sequence[str] = ()) -> Tracks:
    over = tables.info.history
    assert over is not None
    frame = series_frame(tables)
    present = frame[over].cat.categories
    values = tables.info.order.get(over) or present.tolist()
    places = np.append(pd.Index(values, object).get_indexer(present), -1)
    frame = frame.assign(_position=places[frame[over].cat.codes], _row=frame.index)
    frame = frame[frame["_position"] >= 0]
    usable = frame[frame["status"].isin(USABLE_STATUSES)]
    parameters = [
        name
        for name in tables.info.parameters
        if name not in (over, *ignore) and not _only_labels(usable[name], usable["_position"])
    ]
    names = [*parameters, *_OF_EVERY_SERIES]
    series = pd.DataFrame(
        {
            "track": group_numbers(usable, names),
            "position": usable["_position"],
            "row": usable["_row"],
            "value": tables.summary["value"].to_numpy()[usable["_row"]],
        }
    ).sort_values(["track", "position"], ignore_index=True)
    keys = frame.loc[series.drop_duplicates("track")["row"], names].astype(object)
    keys = keys.where(keys.notna(), None).reset_index(drop=True)
    tried = np.unique(frame["_position"]).tolist()
    tracks = Tracks(over, values, parameters, keys, series, tried)
    _refuse_repeats(tracks)
    return tracks


def _only_labels(parameter: pd.Series, position: pd.Series) -> bool:
    """As a commit's date does. One that changes seldom, such as a compiler, parts the tracks."""
    distinct = parameter.nunique()
    if distinct < max(3, position.nunique() / 10):
        return False
    return bool(parameter.cat.codes.groupby(position).nunique().max() == 1)


def _refuse_repeats(tracks: Tracks) -> None:
    repeats = tracks.series[tracks.series.duplicated(["track", "position"])]
    for track, position in repeats[["track", "position"]][:1].to_numpy():
        raise UserError(
            f"without the ignored parameters, {tracks.describe(track)} has several series at "
            f"{tracks.over}={tracks.values[position]}. Keep one of them with `where`.",
            ("compare", "ignore"),
        )


def scale_of(series: pd.DataFrame) -> Floats:
    """For each row, a size far below any of its track's values but 0."""
    smallest = series["value"].abs().replace(0, np.nan).groupby(series["track"]).transform("min")
    return smallest.fillna(1).to_numpy() * 1e-6


def scores(values: Floats, scale: Floats) -> Floats:
    """Differences of these are those of logarithms, yet 0 and less have a score too."""
    return np.arcsinh(values / scale)
