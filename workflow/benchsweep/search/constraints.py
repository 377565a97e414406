"""Counts and draws the combinations that conditions allow, without visiting all of them.

Parameters that no condition ties together are solved apart. A group of tied ones is listed while
that is quick, and otherwise drawn one parameter at a time from the values still allowed.
"""

import ast
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from benchsweep.config.values import Value
from benchsweep.errors import UserError
from benchsweep.search.axes import Axis

#: How many combinations of one group may be looked at, for listing it and again for drawing.
MAX_TESTS = 250_000
_DRAWS = 500
_VALUES_A_DRAW = 512
_MAX_CLAUSES = 64

Row = tuple[int, ...]


@dataclass(frozen=True)
class Condition:
    #: The config's parameters that it reads.
    names: frozenset[str]
    holds: Callable[[Mapping[str, Value]], object]

    def may_hold(self, params: Mapping[str, Value]) -> bool:
        try:
            return bool(self.holds(params))
        except UserError:
            # Another clause may guard this one, as in `b != 0 and a % b == 0`.
            return True


def clauses(where: str) -> list[str]:
    """Expressions that all hold just where `where` does, each over as few names as may be."""
    tree = ast.parse(" ".join(where.strip().splitlines()), mode="eval")
    return [ast.unparse(clause) for clause in _clauses(tree.body)]


def _clauses(node: ast.expr) -> list[ast.expr]:
    match node:
        case ast.BoolOp(op=ast.And(), values=terms):
            return [clause for term in terms for clause in _clauses(term)]
        case ast.BoolOp(op=ast.Or(), values=terms):
            choices: list[list[ast.expr]] = [[]]
            for term in terms:
                choices = [[*choice, clause] for choice in choices for clause in _clauses(term)]
                if len(choices) > _MAX_CLAUSES:
                    return [node]
            return [ast.BoolOp(ast.Or(), choice) for choice in choices]
        case ast.Compare(left=left, ops=ops, comparators=sides):
            links = zip([left, *sides], ops, sides, strict=False)
            return [ast.Compare(first, [op], [second]) for first, op, second in links]
    return [node]


def tied_groups(names: Sequence[str], conditions: Sequence[Condition]) -> list[list[str]]:
    """In each group, the names come in an order that lets conditions be tested early."""
    groups = [[name] for name in names]
    for condition in sorted(conditions, key=lambda it: len(it.names & set(names))):
        tied = [group for group in groups if condition.names.intersection(group)]
        if len(tied) > 1:
            merged = [name for group in sorted(tied, key=len, reverse=True) for name in group]
            groups = [group for group in groups if group not in tied] + [merged]
    return groups


@dataclass(frozen=True)
class Solutions:
    """The allowed combinations of a group of parameters."""

    #: All of them if `is_exact`, and otherwise a sample.
    rows: Sequence[Row]
    count: float
    is_exact: bool


class Group:
    """Parameters that conditions tie together. `known` has the values of all others they read."""

    def __init__(
        self,
        axes: Sequence[Axis],
        codes: Sequence[Sequence[int]],
        conditions: Sequence[Condition],
        known: Mapping[str, Value],
    ) -> None:
        self._axes, self._codes, self._params = axes, codes, dict(known)
        self._tests = 0
        self._due: list[list[Condition]] = [[] for _ in axes]
        for condition in conditions:
            last = max(level for level, axis in enumerate(axes) if axis.name in condition.names)
            self._due[last].append(condition)

    def solve(self) -> Solutions:
        rows: list[Row] = [()]
        for codes in self._codes:
            if self._tests + len(rows) * len(codes) > MAX_TESTS:
                return self._sample(rows)
            rows = [longer for row in rows for longer in self._extend(row, codes)]
        return Solutions(rows, len(rows), True)

    def _sample(self, starts: Sequence[Row]) -> Solutions:
        """Knuth's estimate of a tree's size: the mean product of the choices along a path."""
        chance, self._tests = random.Random(0), 0
        rows: list[Row] = []
        total, walks = 0.0, 0
        while len(rows) < _DRAWS and self._tests < MAX_TESTS:
            row, weight = chance.choice(starts), float(len(starts))
            walks += 1
            for codes in self._codes[len(row) :]:
                offered = codes
                if len(codes) > _VALUES_A_DRAW or not self._due[len(row)]:
                    offered = chance.sample(codes, _VALUES_A_DRAW if self._due[len(row)] else 1)
                if not (allowed := list(self._extend(row, offered))):
                    break
                row = chance.choice(allowed)
                weight *= len(allowed) * len(codes) / len(offered)
            else:
                rows.append(row)
                total += weight
        return Solutions(rows, total / walks, False)

    def _extend(self, row: Row, codes: Sequence[int]) -> Iterator[Row]:
        params, axis, due = self._params, self._axes[len(row)], self._due[len(row)]
        for earlier, code in zip(self._axes, row, strict=False):
            params[earlier.name] = earlier.value(code)
        self._tests += len(codes)
        for code in codes:
            params[axis.name] = axis.value(code)
            if all(condition.may_hold(params) for condition in due):
                yield (*row, code)
