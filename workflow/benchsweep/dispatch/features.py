"""What a selector may ask about a problem."""

import itertools
import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from benchsweep.decide.frames import Floats
from benchsweep.dispatch.terms import Term, parameter

#: With fewer problems, some ratio would fit by chance.
_PROBLEMS_FOR_PAIRS = 16
_MAX_PAIRED = 8

Side = Literal["low", "middle", "high"]


@dataclass(frozen=True)
class Feature:
    #: In each problem, with infinity for null.
    values: Floats
    term: Term
    #: A ratio is tested as `term <= threshold * divisor`, which holds up at zero.
    divisor: Term = None
    #: Whether `term` is a test itself, which holds where the value is 0.
    is_test: bool = False
    is_pair: bool = False

    def test(self, low: float, high: float, side: Side) -> Term:
        """Holds up to `low`, and no longer at `high`. `side` says where between them it turns."""
        if self.is_test:
            return self.term
        sign, threshold = "<=", _between(low, high)
        if self.divisor is not None and side != "middle":
            # The product is rounded, so the measured ratio itself could fall on either side.
            threshold = low + (high - low) * (0.001 if side == "low" else 0.999)
        elif side == "low" or high == math.inf:
            threshold = low
        elif side == "high":
            sign, threshold = "<", high
        limit = threshold if self.divisor is None else ["*", threshold, self.divisor]
        return [sign, self.term, limit]


def kind_of(column: pa.ChunkedArray) -> str:
    is_number = pa.types.is_integer(column.type) or pa.types.is_floating(column.type)
    return "number" if is_number or pa.types.is_boolean(column.type) else "text"


def features_of(problems: pa.Table) -> list[Feature]:
    features, sizes = [], []
    for name in problems.column_names:
        if kind_of(problems[name]) == "text":
            texts = np.array(problems[name].to_pylist(), object)
            features += [
                Feature((texts != text) * 1.0, ["same", parameter(name), text], is_test=True)
                for text in dict.fromkeys(texts)
            ]
            continue
        values = problems[name].cast(pa.float64(), safe=False).fill_null(math.inf).to_numpy()
        features.append(Feature(values, parameter(name)))
        if len(set(values)) > 2 and values.min() > 0 and values.max() < math.inf:
            sizes.append(features[-1])
    if len(problems) >= _PROBLEMS_FOR_PAIRS and len(sizes) <= _MAX_PAIRED:
        for a, b in itertools.combinations(sizes, 2):
            # Rounded, so that 1/3 and 10/30 are never told apart.
            ratios = np.array([float(f"{it:.9g}") for it in a.values / b.values])
            features.append(Feature(ratios, a.term, b.term, is_pair=True))
            features.append(Feature(a.values * b.values, ["*", a.term, b.term], is_pair=True))
    return features


def _between(low: float, high: float) -> float:
    """A round number near the middle, which for sizes is the geometric one."""
    middle = math.sqrt(low) * math.sqrt(high) if low > 0 else (low + high) / 2
    slack = min(middle - low, high - middle) / 4
    rounded = (float(f"{middle:.{digits}g}") for digits in range(1, 18))
    return next((it for it in rounded if abs(it - middle) < slack), low)
