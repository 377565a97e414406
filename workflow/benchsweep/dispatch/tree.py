"""A decision tree that minimises the cost of its picks, and not the count of wrong ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from benchsweep.decide.frames import Floats, Ints
from benchsweep.dispatch.features import Feature, Side
from benchsweep.dispatch.slowdowns import UNUSABLE
from benchsweep.dispatch.terms import Term

#: Only parting a candidate from where it is unusable goes deeper.
_MAX_DEPTH = 8
#: A split that saves nothing yet may lead to one that does, if it parts unlike problems.
_CREDIT_FOR_SORTING = 0.3
#: A product or ratio is harder to read, and likelier to fit by chance.
_CREDIT_FOR_PAIRS = 0.9


@dataclass(frozen=True)
class Leaf:
    rows: Ints
    #: A column of the costs.
    pick: int


@dataclass(frozen=True)
class Split:
    test: Term
    feature: Feature
    #: The greatest value of the feature for which the test holds.
    low: float
    then: "Node"
    otherwise: "Node"


Node = Leaf | Split


def grow(features: Sequence[Feature], costs: Floats, price: float) -> Node:
    """Each further leaf must save more than `price`. The last column is for picking nothing."""

    def best(rows: Ints, depth: int) -> tuple[Node, float]:
        totals = costs[rows].sum(axis=0)
        leaf, cost = Leaf(rows, int(totals.argmin())), float(totals.min())
        avoidable = cost - costs[rows].min(axis=1).sum()
        if avoidable <= price or (depth >= _MAX_DEPTH and avoidable < UNUSABLE / 2):
            return leaf, cost
        if (found := _best_split(features, costs, rows)) is None:
            return leaf, cost
        feature, low, high = found
        values = feature.values[rows]
        then, cost_then = best(rows[values <= low], depth + 1)
        otherwise, cost_otherwise = best(rows[values > low], depth + 1)
        if cost_then + cost_otherwise + price >= cost:
            return leaf, cost
        # Nobody knows where between two sizes a candidate begins to fail, so it gets no further.
        fails_above = _fails(then, rows[values == high], costs)
        fails_below = _fails(otherwise, rows[values == low], costs)
        side: Side = "middle" if fails_above == fails_below else "low" if fails_above else "high"
        split = Split(feature.test(low, high, side), feature, low, then, otherwise)
        return split, cost_then + cost_otherwise + price

    return best(np.arange(len(costs)), 0)[0]


def leaves(node: Node) -> list[Leaf]:
    return [node] if isinstance(node, Leaf) else leaves(node.then) + leaves(node.otherwise)


def _best_split(
    features: Sequence[Feature], costs: Floats, rows: Ints
) -> tuple[Feature, float, float] | None:
    """With the feature's values on either side of it."""
    own = costs[rows]
    bounded = np.minimum(own, 1)
    centred = bounded - bounded.mean(axis=0)
    totals, found, most = own.sum(axis=0), None, -np.inf
    for feature in features:
        order = feature.values[rows].argsort(kind="stable")
        values = feature.values[rows[order]]
        if not len(ends := np.flatnonzero(values[1:] > values[:-1])):
            continue
        below = own[order].cumsum(axis=0)[ends]
        saved = totals.min() - below.min(axis=1) - (totals - below).min(axis=1)
        sizes = ends + 1
        variance = (centred[order].cumsum(axis=0)[ends] ** 2).mean(axis=1)
        variance *= len(rows) / (sizes * (len(rows) - sizes))
        merit = (saved + _CREDIT_FOR_SORTING * variance) * _CREDIT_FOR_PAIRS**feature.is_pair
        if merit.max() > most:
            end, most = ends[merit.argmax()], merit.max()
            found = feature, float(values[end]), float(values[end + 1])
    return found


def _fails(node: Node, rows: Ints, costs: Floats) -> bool:
    """Whether it would pick something unusable for any of these problems."""
    if isinstance(node, Leaf):
        picks_one = node.pick < costs.shape[1] - 1
        return picks_one and bool((costs[rows, node.pick] >= UNUSABLE).any())
    holds = node.feature.values[rows] <= node.low
    return _fails(node.then, rows[holds], costs) or _fails(node.otherwise, rows[~holds], costs)
