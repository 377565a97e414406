"""Curves of time against size, fitted to a few noisy points. Errors count relative to the time.

A row of each array is a point. `work` has its counts of operations and bytes, or no columns where
there is no cost model; `logs` has the logarithms of its numeric parameters.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

# The shares of a short time that are tried as a power law's fixed overhead.
_OVERHEADS = np.array([0, 0.2, 0.4, 0.55, 0.7, 0.8, 0.87, 0.92, 0.95, 0.97, 0.985, 0.995])
# Keeps the exponent of a parameter that never varied at 0.
_RIDGE = 1e-6
# Few points fit many curves equally well. Then the one with whole exponents is the likeliest.
_WHOLE_EXPONENT_PULL = 1e-3
_MAX_LOG_SECONDS = 30.0
# Counted work extrapolates better than free exponents do, unless it plainly misses the points.
_TOLERABLE_ERROR = 0.15
_CLEARLY_BETTER = 3.0
_OUTLIER_FACTOR = 2.0


@dataclass(frozen=True)
class WorkCurve:
    """seconds = overhead + Σ count × seconds for each."""

    overhead: float
    rates: np.ndarray

    def __call__(self, work: np.ndarray, logs: np.ndarray) -> np.ndarray:
        return self.overhead + work @ self.rates


@dataclass(frozen=True)
class PowerCurve:
    """seconds = overhead + scale × Π parameter ^ exponent."""

    overhead: float
    log_scale: float
    exponents: np.ndarray

    def __call__(self, work: np.ndarray, logs: np.ndarray) -> np.ndarray:
        return self.overhead + _bounded_exp(self.log_scale + logs @ self.exponents)


Curve = WorkCurve | PowerCurve


def fit_curve(work: np.ndarray, logs: np.ndarray, seconds: np.ndarray) -> Curve:
    """The better of the two curves. A few disturbed measurements do not move it."""
    curve = _choose(work, logs, seconds)
    errors = _errors(curve, work, logs, seconds)
    sound = errors <= max(np.log(_OUTLIER_FACTOR), 4 * np.median(errors))
    return curve if sound.all() else _choose(work[sound], logs[sound], seconds[sound])


def _choose(work: np.ndarray, logs: np.ndarray, seconds: np.ndarray) -> Curve:
    if not work.shape[1]:
        return _fit_powers(logs, seconds)
    counted = _fit_work(work, seconds)
    error = _errors(counted, work, logs, seconds).mean()
    exponents = np.count_nonzero(np.ptp(logs, axis=0))
    if error < _TOLERABLE_ERROR or len(seconds) < exponents + 2:
        return counted
    powers = _fit_powers(logs, seconds)
    better = _errors(powers, work, logs, seconds).mean() * _CLEARLY_BETTER < error
    return powers if better else counted


def _errors(curve: Curve, work: np.ndarray, logs: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return np.abs(np.log(np.maximum(curve(work, logs) / seconds, 1e-12)))


def _bounded_exp(values: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(values, _MAX_LOG_SECONDS))


def _fit_work(work: np.ndarray, seconds: np.ndarray) -> WorkCurve:
    """Least squares with no negative term. Among equal fits: fewer terms, and work first."""
    terms = np.column_stack([work, np.ones(len(work))]) / seconds[:, None]
    scales = np.maximum(terms.max(axis=0), np.finfo(float).tiny)
    terms /= scales
    best, least = np.zeros(len(scales)), np.inf
    for size in range(1, min(len(scales), len(seconds)) + 1):
        for chosen in map(list, combinations(range(len(scales)), size)):
            weights = np.linalg.lstsq(terms[:, chosen], np.ones(len(seconds)))[0]
            error = np.sum((terms[:, chosen] @ weights - 1) ** 2)
            if (weights >= 0).all() and error < least - 1e-12:
                best, least = np.zeros(len(scales)), error
                best[chosen] = weights / scales[chosen]
    return WorkCurve(best[-1], best[:-1])


def _fit_powers(logs: np.ndarray, seconds: np.ndarray) -> PowerCurve:
    """Less its overhead, the curve is a plane in logarithms. All overheads are tried at once."""
    centre = logs.mean(axis=0)
    design = np.column_stack([np.ones(len(logs)), logs - centre])
    overheads = _OVERHEADS * np.sort(seconds)[len(seconds) // 10]
    rest = np.maximum(seconds - overheads[:, None], 1e-6 * seconds)
    # An error in log(rest) moves the time only by the rest's share of it.
    weighted = design.T * ((rest / seconds) ** 2)[:, None, :]
    ridge = np.diag([0] + [_RIDGE] * logs.shape[1])
    planes = np.linalg.solve(weighted @ design + ridge, weighted @ np.log(rest)[..., None])[..., 0]
    fitted = overheads[:, None] + _bounded_exp(planes @ design.T)
    exponents = planes[:, 1:]
    loss = np.sum(np.log(fitted / seconds) ** 2, axis=1)
    loss += _WHOLE_EXPONENT_PULL * np.sum((exponents - exponents.round()) ** 2, axis=1)
    best = np.argmin(loss)
    return PowerCurve(overheads[best], planes[best, 0] - centre @ exponents[best], exponents[best])
