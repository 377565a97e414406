"""Numeric scales: their limits, and ticks that read well."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from matplotlib.ticker import MaxNLocator

from benchsweep import wording
from benchsweep.figures.layout import text

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_PREFIXES = ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"))
# Wider than this ratio, the small values of a linear scale all look like zero.
LOG_FROM = 30


@dataclass(frozen=True)
class Scale:
    """`unit` goes on every tick, unless `divisor` is set because the axis title names it."""

    low: float
    high: float
    log: bool = False
    unit: str = ""
    divisor: float | None = None
    measured: tuple[float, ...] = ()
    """A parameter's values, which make the best ticks where there is room for them."""

    def fraction(self, values: np.ndarray | Sequence[float]) -> np.ndarray:
        if self.log:
            return np.log(np.divide(values, self.low)) / math.log(self.high / self.low)
        return np.subtract(values, self.low) / (self.high - self.low)

    def ticks(self, length: float, horizontal: bool) -> tuple[list[float], list[str]]:
        """The richest choice of ticks whose labels keep clear of each other."""
        for values in self._choices(length / (0.55 if horizontal else 0.33)):
            values = [value for value in values if self.low <= value <= self.high]
            labels = self._labels(values)
            sizes = np.array([text.width(each) if horizontal else 0.1 for each in labels])
            gaps = np.diff(self.fraction(values)) * length - (sizes[1:] + sizes[:-1]) / 2
            if (len(values) > 1 or len(self.measured) == 1) and np.all(gaps > 0.1):
                return values, labels
        middle = math.sqrt(self.low * self.high) if self.log else (self.low + self.high) / 2
        return [middle := float(f"{middle:.3g}")], self._labels([middle])

    def _choices(self, room: float) -> list[Sequence[float]]:
        choices: list[Sequence[float]] = [self.measured] if 0 < len(self.measured) <= 16 else []
        if self.log and self.high / self.low > 4:
            base = (
                2.0 if 2 * sum(map(_is_power_of_two, self.measured)) > len(self.measured) else 10.0
            )
            first, last = (math.log(limit, base) for limit in (self.low, self.high))
            powers = range(math.floor(first), min(math.ceil(last), 300) + 1)
            if base == 10:
                steps = [(1, 2, 5), (1, 3)] if last - first < 2.6 else []
                choices += [[k * base**power for power in powers for k in ks] for ks in steps]
            strides = (1, 2, 3, 4, 6, 10, 20, 50)
            choices += [[base**power for power in powers if not power % n] for n in strides]
        whole = bool(self.measured) and all(value.is_integer() for value in self.measured)
        for bins in range(max(3, min(8, round(room))), 1, -1):
            locator = MaxNLocator(bins, steps=[1, 2, 5, 10], integer=whole)
            choices.append([float(f"{v:.12g}") for v in locator.tick_values(self.low, self.high)])
        return choices

    def _labels(self, values: Sequence[float]) -> list[str]:
        if self.divisor:
            return [_plain(value / self.divisor) for value in values]
        if self.measured and all(map(_is_power_of_two, values)) and max(values, default=0) >= 2**15:
            return ["2" + f"{math.log2(value):.0f}".translate(_SUPERSCRIPTS) for value in values]
        if self.measured:
            return [_plain(value, "") for value in values]
        if self.unit == "" and not self.log and 1e6 <= max(map(abs, values), default=0) < 1e9:
            return [f"{_plain(value / 1e6)}M" if value else "0" for value in values]
        labels = []
        for value in values:
            size, name = scaled_unit(abs(value) if self.log else max(map(abs, values)), self.unit)
            name = name if value and self.unit in ("s", "B", "B/s", "×", "%") else ""
            gap = " " if name and name not in "×%" else ""
            labels.append(f"{_plain(value / size)}{gap}{name}")
        return labels


def scaled_unit(value: float, unit: str) -> tuple[float, str]:
    """The multiple of `unit` that suits `value`: its size and its name."""
    if unit == "s":
        return wording.time_unit(value)
    if unit == "%":
        return 0.01, unit
    if unit in ("B", "B/s"):
        return next(((size, p + unit) for size, p in _PREFIXES if value >= size), (1.0, unit))
    return 1.0, unit


def _plain(value: float, separator: str = ",") -> str:
    value = float(f"{value:.11g}")
    is_round = float(f"{value:.3g}") == value
    if value == 0 or 1e-4 <= abs(value) < (1e6 if is_round else 1e11):
        return f"{value + 0.0:{separator}.11g}".replace("-", "−")
    mantissa, exponent = f"{value:.7e}".split("e")
    factor = f"{float(mantissa):.8g}×".replace("-", "−")
    return f"{'' if factor == '1×' else factor}10{str(int(exponent)).translate(_SUPERSCRIPTS)}"


def _is_power_of_two(value: float) -> bool:
    return math.frexp(value)[0] == 0.5


def finite(*arrays: np.ndarray | Sequence[float]) -> np.ndarray:
    values = np.concatenate([np.ravel(array) for array in arrays]).astype(float)
    return values[np.isfinite(values)]


def spans_decades(values: np.ndarray, ratio: float = LOG_FROM) -> bool:
    """Among many values, a few tiny ones do not count."""
    values = np.sort(finite(values))
    return bool(len(values) and values[0] > 0 and values[-1] > ratio * values[len(values) // 25])


def fitted(
    values: np.ndarray,
    log: bool,
    unit: str = "",
    from_zero: bool = False,
    padding: tuple[float, float] = (0.06, 0.06),
) -> Scale:
    """A scale that holds `values`, with `padding` as fractions of their range."""
    values = finite(values)
    values = np.log(values[values > 0]) if log else values
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    floor = 0.0 if low >= 0 and not log else -math.inf
    if from_zero:
        low, high = (low - 0.4, high) if log else (min(low, 0.0), max(high, 0.0))
    if high - low <= 1e-9 * max(abs(high), log):
        reach = 0.5 if log else abs(high) / 10 or 1.0
        low, high = low - reach, high + reach
    span = high - low
    low, high = max(floor, low - padding[0] * span), high + padding[1] * span
    return Scale(math.exp(low), math.exp(high), True, unit) if log else Scale(low, high, unit=unit)


def of_parameter(values: np.ndarray, log: bool | None, padding: float = 0.05) -> Scale:
    """Logarithmic, unless told, where that spaces the values more evenly."""
    distinct = np.unique(finite(values))
    if log is None:
        log = len(distinct) > 2 and distinct[0] > 0 and _evener_as_logs(distinct)
    scale = fitted(distinct, log, padding=(padding, padding))
    if not log and len(distinct) > 1:
        scale = replace(scale, low=distinct[0] - (scale.high - distinct[-1]))
    return replace(scale, measured=tuple(distinct.tolist()))


def _evener_as_logs(values: np.ndarray) -> bool:
    def unevenness(positions: np.ndarray) -> float:
        placed = (positions - positions[0]) / (positions[-1] - positions[0])
        return float(np.abs(placed - np.linspace(0, 1, len(placed))).max())

    return bool(values[-1] >= 4 * values[0]) and unevenness(np.log(values)) < unevenness(values)


def comparable(scales: Sequence[Scale], least_share: float = 0.4) -> bool:
    """Whether one scale for all of them leaves each enough room to be read."""
    whole = replace(scales[0], low=min(s.low for s in scales), high=max(s.high for s in scales))
    return all(np.ptp(whole.fraction([scale.low, scale.high])) >= least_share for scale in scales)
