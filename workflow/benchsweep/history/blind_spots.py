"""Warnings of what a list of steps would leave unsaid."""

from collections.abc import Iterator

import numpy as np

from benchsweep.history.segments import FEWEST_VALUES
from benchsweep.history.steps import Steps
from benchsweep.history.tracks import Tracks
from benchsweep.wording import count, scalar

#: As a score: a change of this size must not pass in silence.
NOTABLE = float(np.log1p(0.1))
_LONG = 50
# The values at either end of a track whose medians are compared.
_FEWEST_AT_AN_END, _MOST_AT_AN_END = 3, 20


def blind_spots(steps: Steps, is_measured: bool) -> list[str]:
    tracks = steps.tracks
    return [
        *_too_short(tracks, 2 if is_measured else FEWEST_VALUES),
        *_too_noisy(steps),
        *_cuts(tracks),
        *_creep(steps),
    ]


def _too_short(tracks: Tracks, needed: int) -> Iterator[str]:
    lengths = tracks.series.groupby("track").size()
    short = lengths.index[lengths < needed]
    if not len(short):
        return
    cure = "To compare two values, use `compare: {baseline: ...}`."
    if tracks.parameters and len(tracks.tried) >= needed:
        most = tracks.keys[tracks.parameters].nunique().idxmax()
        cure = f"If {most} names no benchmark, add it to `ignore` under compare."
    yield (
        f"No step can be found in {len(short):,} of {count(len(lengths), 'series')}, such as "
        f"{tracks.describe(short[0])}: that takes results at {needed} values of {tracks.over}. "
        f"{cure if 2 * len(short) > len(lengths) else ''}"
    ).strip()


def _too_noisy(steps: Steps) -> Iterator[str]:
    # The levels of many revisions show a smaller step than two neighbours do.
    gaps = steps.rest.groupby(steps.tracks.series["track"]).diff().abs()
    gaps = gaps.groupby(steps.tracks.series["track"])
    least = np.fmin(steps.blur, 2 * gaps.median().where(gaps.count() >= _LONG))[steps.blur.index]
    if (least > 2 * NOTABLE).any():
        yield (
            f"With this much noise in {steps.tracks.describe(least.idxmax())}, a step of "
            f"{np.expm1(least.max()):.0%} could be missed. Raise `launches`, or measure on a "
            "quieter machine."
        )


def _cuts(tracks: Tracks) -> Iterator[str]:
    series = tracks.series
    for name in (*tracks.parameters, "machine"):
        codes = tracks.keys[name].factorize()[0][series["track"]]
        of_position = series.assign(code=codes).groupby("position")["code"]
        if len(set(codes)) > 1 and of_position.nunique().max() == 1:
            first = of_position.first()
            at = scalar(tracks.values[first.index[first != first.iloc[0]][0]])
            yield (
                f"{name} changes at {tracks.over}={at}, so the history starts anew there, and no "
                "step across that place is looked for."
            )


def _creep(steps: Steps) -> Iterator[str]:
    crept = {}
    for track, rest in steps.rest.groupby(steps.tracks.series["track"]):
        taken = min(len(rest) // 4, _MOST_AT_AN_END)
        if taken >= _FEWEST_AT_AN_END:
            start, end = rest.to_numpy()[:taken], rest.to_numpy()[-taken:]
            gap = np.median(end) - np.median(start)
            spread = np.median(np.abs(np.diff(rest)))
            is_positive = steps.tracks.series["value"][rest.index].min() > 0
            if is_positive and abs(gap) > max(NOTABLE, 3 * spread):
                crept[track] = gap
    if crept:
        most = max(crept, key=lambda track: abs(crept[track]))
        others = f" So do {len(crept) - 1:,} more series, by less." if len(crept) > 1 else ""
        yield (
            f"From first to last, {steps.tracks.describe(most)} drifts by "
            f"{np.expm1(crept[most]):+.0%} in no single step. Many small changes or the machine "
            f"may be the cause.{others}"
        )
