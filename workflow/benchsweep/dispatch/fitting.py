"""Chooses a selector's candidates, and grows its tree over them."""

import numpy as np

from benchsweep.dispatch.cover import cover
from benchsweep.dispatch.features import features_of
from benchsweep.dispatch.permits import Permits
from benchsweep.dispatch.selector import NOTHING, Selector, Tree
from benchsweep.dispatch.slowdowns import UNUSABLE, Slowdowns
from benchsweep.dispatch.terms import Term
from benchsweep.dispatch.tree import Leaf, Node, grow, leaves

#: A further candidate or rule must take this much off the mean slowdown.
_LEAST_GAIN = 0.0005


def fit(data: Slowdowns, margin: float, most: int | None, permits: Permits) -> Selector:
    price = max(np.log1p(margin), _LEAST_GAIN * len(data.costs))
    is_hopeless = np.isnan(data.logs).all(axis=1)
    columns = cover(data.costs[~is_hopeless], price, most) if not is_hopeless.all() else []
    # Picking nothing is a last candidate, which is usable only where no other is.
    is_served = (data.costs[:, columns] < UNUSABLE).any(axis=1)
    costs = np.column_stack([data.costs[:, columns], is_served * UNUSABLE])
    root = grow(features_of(data.problems), costs, price)
    used = sorted({columns[leaf.pick] for leaf in leaves(root) if leaf.pick < len(columns)})
    if len(used) != most:
        used += permits.last_resort(used)

    def fallbacks(leaf: Leaf) -> Tree:
        """The first that is allowed, of those that were usable throughout the leaf."""
        if leaf.pick == len(columns):
            return NOTHING
        totals = data.costs[leaf.rows].sum(axis=0)
        others = sorted((it for it in used if totals[it] < UNUSABLE), key=totals.__getitem__)
        chain: list[tuple[Term, int]] = []
        for column in (columns[leaf.pick], *others):
            if all(permits.guard(column) != guard for guard, _ in chain):
                chain.append((permits.guard(column), used.index(column)))
        tree: Tree = NOTHING
        for guard, position in reversed(chain):
            tree = position if guard is True else {"if": guard, "then": position, "else": tree}
        return tree

    def plain(node: Node) -> Tree:
        if isinstance(node, Leaf):
            return fallbacks(node)
        return {"if": node.test, "then": plain(node.then), "else": plain(node.otherwise)}

    return Selector(permits.parameters, [data.candidates[column] for column in used], plain(root))
