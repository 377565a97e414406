"""A selector as its JSON file holds it, and how one is fitted."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from benchsweep.dispatch.cover import cover
from benchsweep.dispatch.features import features_of, kind_of
from benchsweep.dispatch.slowdowns import UNUSABLE, Slowdowns
from benchsweep.dispatch.terms import Term
from benchsweep.dispatch.tree import Leaf, Node, grow, leaves
from benchsweep.files import read_json

#: A position in `candidates`, NOTHING, or {"if": term, "then": tree, "else": tree}.
Tree = Any
NOTHING = -1
#: In a sweep's folder of tables.
SELECTOR_FILE = "selector.json"

#: A further candidate or rule must take this much off the mean slowdown.
_LEAST_GAIN = 0.0005


@dataclass
class Selector:
    #: By name, each problem parameter's `kind`, and the `values` or the `range` that was measured.
    parameters: dict[str, dict[str, Any]]
    candidates: list[dict[str, Any]]
    tree: Tree
    name: str = "pick"
    #: Geometric means against each problem's best: on problems left out of the fit, on those in
    #: it, and of the one candidate that is best everywhere.
    slowdown: float | None = None
    fitted_slowdown: float | None = None
    single_slowdown: float | None = None
    single_candidate: dict[str, Any] | None = None
    worst_slowdown: float | None = None
    problems: int = 0
    #: How often the pick for a problem that was left out had no usable value there.
    unusable_picks: int = 0
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, tables_folder: Path) -> Self | None:
        path = tables_folder / SELECTOR_FILE
        return cls(**read_json(path)) if path.exists() else None


def fit(
    data: Slowdowns, margin: float, most: int | None, guard_of: Callable[[int], Term]
) -> Selector:
    """`guard_of` gives, for a column, the test that a problem must pass to get that candidate."""
    price = max(np.log1p(margin), _LEAST_GAIN * len(data.costs))
    is_hopeless = np.isnan(data.logs).all(axis=1)
    columns = cover(data.costs[~is_hopeless], price, most) if not is_hopeless.all() else []
    # Picking nothing is a last candidate, which is usable only where no other is.
    is_served = (data.costs[:, columns] < UNUSABLE).any(axis=1)
    costs = np.column_stack([data.costs[:, columns], is_served * UNUSABLE])
    root = grow(features_of(data.problems), costs, price)
    used = sorted({columns[leaf.pick] for leaf in leaves(root) if leaf.pick < len(columns)})
    if len(used) != most and all(guard_of(column) is not True for column in used):
        everywhere = np.flatnonzero(~np.isnan(data.logs).any(axis=0)).tolist()
        unguarded = [column for column in everywhere if guard_of(column) is True]
        used += sorted(unguarded, key=lambda column: data.costs[:, column].sum())[:1]

    def fallbacks(leaf: Leaf) -> Tree:
        """The first that is allowed, of those that were usable throughout the leaf."""
        if leaf.pick == len(columns):
            return NOTHING
        totals = data.costs[leaf.rows].sum(axis=0)
        others = sorted((it for it in used if totals[it] < UNUSABLE), key=totals.__getitem__)
        chain: list[tuple[Term, int]] = []
        for column in (columns[leaf.pick], *others):
            if all(guard_of(column) != guard for guard, _ in chain):
                chain.append((guard_of(column), used.index(column)))
        tree: Tree = NOTHING
        for guard, position in reversed(chain):
            tree = position if guard is True else {"if": guard, "then": position, "else": tree}
        return tree

    def plain(node: Node) -> Tree:
        if isinstance(node, Leaf):
            return fallbacks(node)
        return {"if": node.test, "then": plain(node.then), "else": plain(node.otherwise)}

    return Selector(describe(data), [data.candidates[column] for column in used], plain(root))


def describe(data: Slowdowns) -> dict[str, dict[str, Any]]:
    described = {}
    for name in data.problems.column_names:
        kind, values = kind_of(data.problems[name]), data.problems[name].unique().to_pylist()
        known = sorted(value for value in values if value is not None)
        seen = {"values": known} if kind == "text" else {"range": known[:1] + known[-1:]}
        described[name] = {"kind": kind, **seen}
    return described
