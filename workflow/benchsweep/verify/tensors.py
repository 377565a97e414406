"""The twelve statistics of a tensor, taken chunk by chunk in float64.

They mean what they mean in MindSpore's statistic.csv. Those of complex numbers are of magnitudes.
"""

import hashlib
import math
from collections.abc import Iterable, Sequence

import numpy as np

from benchsweep.verify.statistics import COLUMNS, Statistics, canonical_names

_MAX_EXPONENT = 1000


def exponent_of(magnitude: float) -> int:
    """Numbers up to `magnitude` can be squared and summed safely once divided by 2 to this."""
    if magnitude == 0:
        return -_MAX_EXPONENT
    return max(-_MAX_EXPONENT, min(_MAX_EXPONENT, math.frexp(magnitude)[1]))


def widened(chunk: np.ndarray) -> np.ndarray:
    """As float64, or as complex128."""
    with np.errstate(over="ignore", invalid="ignore"):
        return chunk.astype(np.complex128 if chunk.dtype.kind == "c" else np.float64, copy=False)


class TensorTally:
    """Takes a tensor's chunks through `add`, then gives `statistics`."""

    def __init__(self, names: Sequence[str] = tuple(COLUMNS)) -> None:
        self._names = names
        self._md5 = hashlib.md5(usedforsecurity=False) if "md5" in names else None
        self._counts = {name: 0 for name in COLUMNS if name.endswith("count")}
        self._wants_signs = any(name.endswith("zero count") for name in names)
        self._low, self._high = math.inf, -math.inf
        # For each chunk's finite elements: their number, mean and norm. Sums could overflow.
        self._finite: list[tuple[int, float, float]] = []

    def add(self, chunk: np.ndarray) -> None:
        if self._md5:
            self._md5.update(chunk.view(np.uint8).data)
        values = widened(chunk)
        if values.dtype.kind == "c":
            with np.errstate(over="ignore"):
                values = np.where(np.isnan(values), np.nan, np.abs(values))
        self._counts["count"] += len(values)
        if self._wants_signs:
            self._count("negative zero count", values < 0)
            self._count("positive zero count", values > 0)
            self._count("zero count", values == 0)
        low, high = float(values.min()), float(values.max())
        self._low, self._high = min(self._low, low), max(self._high, high)
        if not (math.isfinite(low) and math.isfinite(high)):
            self._count("nan count", np.isnan(values))
            self._count("negative inf count", np.isneginf(values))
            self._count("positive inf count", np.isposinf(values))
            values = values[np.isfinite(values)]
            low, high = float(values.min(initial=0)), float(values.max(initial=0))
        if len(values):
            unit = 2.0 ** exponent_of(max(-low, high))
            scaled = values * (1 / unit)
            mean = float(scaled.sum()) / len(values)
            norm = math.sqrt(np.square(scaled, out=scaled).sum())
            self._finite.append((len(values), mean * unit, norm * unit))

    def _count(self, name: str, where: np.ndarray) -> None:
        self._counts[name] += int(np.count_nonzero(where))

    def statistics(self) -> Statistics:
        found: Statistics = {**self._counts, **self._real_statistics()}
        found["md5"] = self._md5.hexdigest() if self._md5 else None
        return {name: found[name] for name in self._names}

    def _real_statistics(self) -> Statistics:
        count = self._counts["count"]
        if count == 0:
            return {"max": None, "min": None, "avg": None, "l2norm": 0.0}
        if self._counts["nan count"]:
            return dict.fromkeys(("max", "min", "avg", "l2norm"), math.nan)
        if infinities := [end for end in (self._low, self._high) if math.isinf(end)]:
            mean, norm = sum(infinities), math.inf
        else:
            mean = sum(mean * (length / count) for length, mean, _ in self._finite)
            mean = min(max(mean, self._low), self._high)
            norm = math.hypot(*(norm for _, _, norm in self._finite))
        return {"max": self._high, "min": self._low, "avg": mean, "l2norm": norm}


def chunk_statistics(chunks: Iterable[np.ndarray], names: Sequence[str]) -> Statistics:
    tally = TensorTally(canonical_names(names))
    for chunk in chunks:
        tally.add(chunk)
    return tally.statistics()
