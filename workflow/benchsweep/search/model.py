"""A Gaussian process over configurations, which learns how much each parameter matters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, optimize

from benchsweep.search.axes import Configuration, SearchAxis

Floats = NDArray[np.float64]
Codes = NDArray[np.int64]
#: Each configuration's value, negated if higher is better, in the order in which they were tried.
#: One that failed, gave a wrong answer or was cut off has infinity.
Costs = Mapping[Configuration, float]

# What is expected to come off the logarithm of two configurations' correlation: where a number
# differs, where it goes from its least to its greatest value, and where anything else differs.
_OTHER_NUMBER, _WHOLE_RANGE, _OTHER_CHOICE = 0.15, 0.8, 0.45
_NOISE = 0.05
#: Fewer results say too little about a kernel's weights.
MIN_FITTED = 15


@dataclass(frozen=True)
class Trait:
    """One way in which two values of a parameter can be far apart."""

    axis: int
    #: For each code, a place on a line from 0 to 1. None where only sameness counts.
    places: Floats | None
    weight: float

    def distances(self, first: Codes, second: Codes) -> Floats:
        if self.places is None:
            return (first[:, None] != second).astype(float)
        return np.abs(self.places[first][:, None] - self.places[second])


def traits_of(axes: Sequence[SearchAxis]) -> list[Trait]:
    traits = []
    for position, axis in enumerate(axes):
        if axis.numbers >= 3:
            places = np.arange(len(axis.values)) / (axis.numbers - 1)
            # Text and null come last, and lie nowhere on the line.
            places[axis.numbers :] = 0.5
            traits += [Trait(position, None, _OTHER_NUMBER), Trait(position, places, _WHOLE_RANGE)]
        elif len(axis.values) > 1:
            traits.append(Trait(position, None, _OTHER_CHOICE))
    return traits


@dataclass(frozen=True)
class Kernel:
    traits: Sequence[Trait]
    weights: Floats
    noise: float

    @classmethod
    def expected(cls, traits: Sequence[Trait]) -> Self:
        """Before any measurement. The more parameters there are, the less each can matter."""
        share = min(1.0, 7 / max(1, len({trait.axis for trait in traits})))
        return cls(traits, share * np.array([trait.weight for trait in traits]), _NOISE)

    def between(self, first: Codes, second: Codes) -> Floats:
        total = np.zeros((len(first), len(second)), np.float32)
        for axis in sorted({trait.axis for trait in self.traits}):
            codes, rows = np.unique(first[:, axis], return_inverse=True)
            own = zip(self.traits, self.weights, strict=True)
            table = sum(
                w * it.distances(codes, second[:, axis]) for it, w in own if it.axis == axis
            )
            total -= np.asarray(table, np.float32)[rows]
        return np.exp(total)

    def fitted(self, codes: Codes, scores: Floats) -> Self:
        """The likeliest weights and noise, under a log-normal prior around this kernel's."""
        distances = np.array(
            [it.distances(codes[:, it.axis], codes[:, it.axis]).ravel() for it in self.traits]
        )
        prior, size = np.log([*self.weights, self.noise]), len(scores)

        def loss(logs: Floats) -> tuple[float, Floats]:
            weights, noise = np.exp(logs[:-1]), np.exp(logs[-1])
            correlation = np.exp(-weights @ distances).reshape(size, size)
            factor = linalg.cho_factor(correlation + noise * np.eye(size), check_finite=False)
            inverse = linalg.cho_solve(factor, np.eye(size), check_finite=False)
            solved = inverse @ scores
            variance = max(scores @ solved / size, 1e-12)
            slope = (inverse - np.outer(solved, solved) / variance) / 2
            gradient = np.append(
                -weights * (distances @ (slope * correlation).ravel()), noise * slope.trace()
            )
            away = logs - prior
            value = size / 2 * np.log(variance) + np.log(factor[0].diagonal()).sum()
            return value + away @ away / 2, gradient + away

        bounds = [(it - 5, it + 5) for it in prior]
        options = {"maxfun": 15, "ftol": 1e-3}
        found = optimize.minimize(
            loss, prior, jac=True, method="L-BFGS-B", bounds=bounds, options=options
        )
        return type(self)(self.traits, np.exp(found.x[:-1]), float(np.exp(found.x[-1])))


class Model:
    """Of scores with a mean of 0 and a standard deviation of 1."""

    def __init__(self, kernel: Kernel, codes: Codes, scores: Floats) -> None:
        self._kernel, self._codes = kernel, codes
        covariance = kernel.between(codes, codes) + kernel.noise * np.eye(len(codes))
        factor = linalg.cholesky(covariance, lower=True)
        whiten = linalg.solve_triangular(factor, np.eye(len(codes)), lower=True)
        self._solved = (whiten.T @ (whiten @ scores)).astype(np.float32)
        self._whiten = whiten.T.astype(np.float32)

    def mean(self, codes: Codes) -> Floats:
        return self._kernel.between(codes, self._codes) @ self._solved

    def predict(self, codes: Codes) -> tuple[Floats, Floats]:
        """The expected scores, and their standard deviations."""
        correlation = self._kernel.between(codes, self._codes)
        white = correlation @ self._whiten
        unexplained = np.maximum(1 - np.einsum("ij,ij->i", white, white), 0)
        return correlation @ self._solved, np.sqrt(unexplained)


def training_data(costs: Costs, most: int, share: float = 0.5) -> tuple[Codes, Floats]:
    """Standard scores of at most `most` configurations: the best, and the latest of the others.

    Only the best `share` are told apart. How slow the others are says nothing of where the best
    lies, so they have one score with the failures.
    """
    codes, values = np.array(list(costs)), np.array(list(costs.values()))
    finite = values[np.isfinite(values)]
    ceiling = np.quantile(finite, share)
    if not np.any(finite < ceiling):
        ceiling += abs(ceiling) or 1
    values = np.fmin(values, ceiling)
    if values.min() > 0:
        # As speeds, which sets the best furthest apart.
        values = -1 / values
    if len(values) > most:
        order = np.argsort(values, kind="stable")
        best, rest = order[: most // 2], np.sort(order[most // 2 :])
        kept = np.concatenate([best, rest[len(best) - most :]])
        codes, values = codes[kept], values[kept]
    return codes, (values - values.mean()) / (values.std() or 1)
