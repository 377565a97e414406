"""A small record of where a tensor's values are, from which its distance to another is judged.

Each position is hashed to one of 64 sums and to a weight near +1 or -1 (a count sketch). That is
linear, so the difference of two projections is the projection of the tensors' difference, and has
about the same norm. One wrong element shows in one sum, at about its full size.

Projections are stored for ever: a change to the hash or the weights needs a new version number.
"""

import math
import sys
import zlib
from dataclasses import dataclass

import numpy as np

from benchsweep.verify.tensors import exponent_of, widened

SUMS = 64
_EXPONENT_BIAS = 1023


def _hashes(start: int, length: int) -> np.ndarray:
    """SplitMix64, spelt out so that no library's random stream matters."""
    state = np.arange(start + 1, start + length + 1, dtype=np.uint64)
    state *= np.uint64(0x9E3779B97F4A7C15)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        state ^= state >> np.uint64(shift)
        state *= np.uint64(multiplier)
    state ^= state >> np.uint64(31)
    return state


def _sums_and_weights(start: int, length: int) -> tuple[np.ndarray, np.ndarray]:
    """Weights lie between 0.75 and 1.25 in size. Were they all ±1, a swap could cancel exactly."""
    hashes = _hashes(start, length).view(np.int64)
    weights = (hashes >> 32) * 2.0**-32
    weights += np.copysign(0.75, weights)
    return hashes & (SUMS - 1), weights


@dataclass
class Projection:
    """All but `nonfinite` is of the finite elements, with zeros for the others."""

    #: The sums and the norm are in units of 2 to this, so that they neither overflow nor vanish.
    exponent: int
    sums: np.ndarray
    norm: float
    #: The largest magnitude.
    largest: float
    #: At least a quarter of the magnitudes other than zero are below this.
    small: float
    #: CRC-32 of the values as int64, float64 or complex128, whichever holds them.
    checksum: int
    #: CRC-32 of the positions and kinds of the NaNs and infinities.
    nonfinite: int


class Projector:
    """Takes a tensor's chunks in row-major order through `add`, then gives `projection`."""

    def __init__(self) -> None:
        self._position = 0
        self._so_far = Projection(exponent_of(0), np.zeros(SUMS), 0.0, 0.0, 0.0, 0, 0)
        self._by_exponent = np.zeros(2 * _EXPONENT_BIAS + 2, np.int64)

    def add(self, chunk: np.ndarray) -> None:
        so_far = self._so_far
        values = self._finite(widened(chunk))
        # Adding zero turns -0.0 into 0.0.
        exact = chunk.astype("<i8") if chunk.dtype.kind in "biu" else values + 0.0
        so_far.checksum = zlib.crc32(exact.data, so_far.checksum)

        with np.errstate(over="ignore"):
            magnitudes = np.abs(values)
        exponents = magnitudes.view(np.int64) >> 52
        self._by_exponent += np.bincount(exponents, minlength=len(self._by_exponent))
        self._grow_to(min(float(magnitudes.max()), sys.float_info.max))

        scaled = values * 2.0**-so_far.exponent
        so_far.norm = math.hypot(so_far.norm, math.sqrt(np.square(scaled.view(np.float64)).sum()))
        sums, weights = _sums_and_weights(self._position, len(values))
        scaled *= weights
        so_far.sums = so_far.sums + np.bincount(sums, scaled.real, SUMS)
        if scaled.dtype.kind == "c":
            so_far.sums = so_far.sums + 1j * np.bincount(sums, scaled.imag, SUMS)
        self._position += len(values)

    def _finite(self, values: np.ndarray) -> np.ndarray:
        finite = np.isfinite(values)
        if finite.all():
            return values
        where = np.flatnonzero(~finite)
        kinds = np.select([np.isnan(values[where]), values[where].real < 0], [0, 1], 2)
        marks = ((where + self._position) * 3 + kinds).astype("<i8")
        self._so_far.nonfinite = zlib.crc32(marks.data, self._so_far.nonfinite)
        return np.where(finite, values, 0)

    def _grow_to(self, magnitude: float) -> None:
        so_far = self._so_far
        if magnitude > so_far.largest:
            shrink = 2.0 ** (so_far.exponent - exponent_of(magnitude))
            so_far.sums, so_far.norm = so_far.sums * shrink, so_far.norm * shrink
            so_far.largest, so_far.exponent = magnitude, exponent_of(magnitude)

    def projection(self) -> Projection:
        # The lowest exponent is that of zero.
        up_to = np.cumsum(self._by_exponent[1:])
        quartile = int(np.searchsorted(up_to, up_to[-1] / 4)) + 1
        bound = 2.0 ** min(quartile + 1 - _EXPONENT_BIAS, _EXPONENT_BIAS)
        self._so_far.small = min(bound, self._so_far.largest)
        return self._so_far


@dataclass
class Distance:
    """An estimate of how far two tensors are apart, and how far they may be."""

    #: True: of the worst element. False: the root mean square over all elements.
    of_one_element: bool
    found: float
    allowed: float


# The slack below is for chance: errors that meet in one sum add up. With it, a tensor whose every
# element is within `atol + rtol * |reference|` is accused less than once in a million times.
_NORM_SLACK = 2
_ELEMENT_SLACK = 5
_NOISE_SLACK = 10
_SUSPECTS = 4


def excess_distance(
    answer: Projection, reference: Projection, count: int, rtol: float, atol: float
) -> Distance | None:
    """The evidence that `answer` is out of tolerance, or None."""
    exponent = max(answer.exponent, reference.exponent)
    unit, to_unit = 2.0**exponent, 2.0 ** (reference.exponent - exponent)
    gaps = np.sort(
        np.abs(answer.sums * 2.0 ** (answer.exponent - exponent) - reference.sums * to_unit)
    )
    squares = np.square(gaps)

    # What the other sums differ by shows how much rounding the few worst may have gathered.
    noise = math.sqrt(squares[:-_SUSPECTS].mean())
    worst, allowed = float(gaps[-1]), atol + rtol * reference.largest
    if worst > _ELEMENT_SLACK * (allowed / unit) + _NOISE_SLACK * noise:
        return Distance(True, worst * unit, allowed)

    rms = math.sqrt(squares.sum() / count)
    allowed = atol + rtol * (reference.norm / math.sqrt(count) * 2.0**reference.exponent)
    if rms > _NORM_SLACK * (allowed / unit):
        return Distance(False, rms * unit, allowed)
    return None
