"""Finds the steps in one series of scores, which has outliers and may drift.

First a segmentation that no outlier can move proposes places. Then a regression, under the model
of noise that fits best, keeps those that a drifting machine does not explain. The segmenters of
ruptures take the noise for independent and of known size, and so find steps in every drift.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_banded
from scipy.ndimage import median_filter
from scipy.special import stdtrit

from benchsweep.decide.frames import Floats

#: With fewer values, a step cannot be told from noise.
FEWEST_VALUES = 4
# Counted instructions have no noise at all, and the likelihood needs some.
_LEAST_NOISE = 2e-4
# In standard deviations: beyond this, a value is an outlier, however far off it is.
_OUTLIER = 3.0
_CLIPPED_AT = 2.5
_LEVEL_SPACING = 1 / 3
_BLOCK = 64
# What a proposed step, a kept step and a model with drift cost, in multiples of log(length).
_PROPOSAL_PENALTY, _STEP_PENALTY, _DRIFT_PENALTY = 2.5, 3.5, 1.25
# A short series is charged as if it had this length, since its noise is barely known.
_SHORTEST_CHARGED = 50
# ARMA(1, 1) noise as (φ, θ): white; white over a random walk; white over spells that pass.
_NOISE_MODELS = (
    (0, 0),
    *((1, 0.95), (1, 0.88), (1, 0.75), (1, 0.5)),
    *((0.9, 0.7), (0.9, 0.4), (0.6, 0.3), (0.6, 0)),
)
# The regression's cost grows with the cube of this.
_PROPOSALS_AT_ONCE = 40


class Shift(NamedTuple):
    #: The first position at the new level.
    at: int
    size: float
    #: Of the size's 95% interval.
    half_width: float


def find_shifts(scores: Floats, known_noise: float = 0.0) -> list[Shift]:
    """`known_noise` is a standard deviation that each score is known to have at least."""
    if len(scores) < FEWEST_VALUES:
        return []
    least = max(known_noise, _LEAST_NOISE)
    noise = max(_noise(scores), least)
    scaled = (scores - np.median(scores)) / noise
    log_length = np.log(max(len(scores), _SHORTEST_CHARGED))
    places = sorted({*_propose(scaled, _PROPOSAL_PENALTY * log_length), *_lone_ends(scaled)})
    if not places:
        return []
    levels = np.concatenate([np.full(len(it), np.median(it)) for it in np.split(scaled, places)])
    clipped = levels + np.clip(scaled - levels, -_CLIPPED_AT, _CLIPPED_AT)
    return [
        Shift(start + shift.at, shift.size * noise, shift.half_width * noise)
        for start, end, inside in _stretches(places, len(scores))
        for shift in _keep(clipped[start:end], inside, log_length, least / noise)
    ]


def _noise(scores: Floats) -> float:
    """From differences, which a step touches only once. The divisors are a normal's quantiles."""
    gaps = np.abs(np.diff(scores))
    noise = np.quantile(gaps, 0.5, method="lower") / 0.954
    # The median alone is 0 in a coarse log, and sees only one mode of two.
    return float(max(noise, np.quantile(gaps, 0.7) / 1.466) if len(gaps) >= 20 else noise)


def _loss(values: Floats, levels: Floats) -> Floats:
    return np.minimum((values - levels) ** 2, _OUTLIER**2)


def _propose(values: Floats, penalty: float) -> list[int]:
    """The cheapest path through a grid of levels, where each change costs `penalty`."""
    cells = np.round(median_filter(values, 3, mode="nearest") / _LEVEL_SPACING)
    levels = np.unique(cells) * _LEVEL_SPACING
    costs = np.zeros(len(levels))
    # For each length of the series' start: its least cost, and the level at which that ends.
    least, last_level = [0.0], [0]
    for start in range(0, len(values), _BLOCK):
        paths = _extend(costs, _loss(values[start : start + _BLOCK, None], levels), penalty)
        costs = paths[-1]
        least += paths.min(axis=1).tolist()
        last_level += paths.argmin(axis=1).tolist()
    opening = np.array(least) + penalty
    opening[0] = 0
    places, end = [], len(values)
    while end:
        staying = np.cumsum(_loss(values[:end], levels[last_level[end]])[::-1])[::-1]
        end = int(np.argmin(opening[:end] + staying))
        places.append(end)
    return places[:-1]


def _extend(costs: Floats, losses: Floats, penalty: float) -> Floats:
    """The least cost of ending at each level, after each further row of `losses`.

    Each pass allows one more change of level within these rows, and most need none.
    """
    spent = np.cumsum(losses, axis=0)
    paths = np.minimum(costs, costs.min() + penalty) + spent
    least = paths.min(axis=1)
    while True:
        entering = np.minimum.accumulate(least[:-1, None] + penalty - spent[:-1], axis=0)
        np.minimum(paths[1:], entering + spent[1:], out=paths[1:])
        if np.array_equal(least, least := paths.min(axis=1)):
            return paths


def _lone_ends(values: Floats) -> Iterator[int]:
    """One value at either end is a level of its own if it is far beyond any outlier."""
    off = np.abs(values - median_filter(values, 5, mode="mirror"))
    limit = 2 * max(_OUTLIER, off[1:-1].max())
    if off[0] > limit:
        yield 1
    if off[-1] > limit:
        yield len(values) - 1


def _stretches(places: list[int], length: int) -> Iterator[tuple[int, int, list[int]]]:
    """Some places at a time, counted from the start of the stretch between their neighbours."""
    edges = [0, *places, length]
    for first in range(0, len(places), _PROPOSALS_AT_ONCE):
        start, *inside, end = edges[first : first + _PROPOSALS_AT_ONCE + 2]
        yield start, end, [at - start for at in inside]


def _keep(values: Floats, places: list[int], log_length: float, least_noise: float) -> list[Shift]:
    """The model of noise and the steps with the best penalised likelihood."""
    length, starts = len(values), np.array([0, *places])
    best: tuple[float, list[Shift]] = (np.inf, [])
    for phi, theta in _NOISE_MODELS:
        white, response = _whitened(np.column_stack([values, np.ones(length)]), phi, theta).T
        design = np.zeros((len(starts), length))
        for row, start in zip(design, starts, strict=True):
            row[start:] = response[: length - start]
        for kept, sizes, variances, squares in _eliminate(design, white):
            squares = max(squares, length * least_noise**2)
            penalty = _STEP_PENALTY * len(kept) + (_DRIFT_PENALTY if phi else 0)
            if (cost := length * np.log(squares) + penalty * log_length) < best[0]:
                freedom = max(1, length - len(kept))
                widths = stdtrit(freedom, 0.975) * np.sqrt(variances * squares / freedom)
                found = zip(starts[kept].tolist(), sizes.tolist(), widths.tolist(), strict=True)
                best = cost, [Shift(*shift) for shift in found][1:]
    return best[1]


def _whitened(columns: Floats, phi: float, theta: float) -> Floats:
    """As by `scipy.signal.lfilter`, whose package takes a second to import."""
    changes = np.vstack([columns[:1], columns[1:] - phi * columns[:-1]])
    return solve_banded((1, 0), np.outer([1, -theta], np.ones(len(columns))), changes)


def _eliminate(design: Floats, values: Floats) -> Iterator[tuple[list[int], Floats, Floats, float]]:
    """Least squares on ever fewer rows of `design`, dropping the weakest but never the first.

    Yields the rows kept, their coefficients, the unit variances of those, and the squared error.
    """
    inverse: Floats = np.linalg.inv(design @ design.T).astype(float, copy=False)
    sizes = inverse @ (design @ values)
    squares = float(np.sum((values - sizes @ design) ** 2))
    kept = list(range(len(design)))
    while True:
        variances = inverse[kept, kept]
        yield kept, sizes[kept], variances, squares
        if len(kept) == 1:
            return
        gains = sizes[kept[1:]] ** 2 / variances[1:]
        squares += gains.min()
        weakest = kept.pop(1 + int(gains.argmin()))
        share = inverse[weakest] / inverse[weakest, weakest]
        sizes = sizes - share * sizes[weakest]
        inverse = inverse - np.outer(share, inverse[weakest])
