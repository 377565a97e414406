"""Counts and draws the combinations that conditions allow, without visiting all of them.

Parameters that no condition ties together are solved apart. A group of tied ones is listed while
that is quick, and otherwise drawn one parameter at a time from the values still allowed. Where
few draws succeed, both are tried again without the values that bounds rule out.
"""

import ast
import random
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from benchsweep.columns import Value
from benchsweep.errors import UserError
from benchsweep.search.axes import SearchAxis
from benchsweep.search.bounds import Span, can_hold, exactly

#: How many combinations of one group may be looked at, for listing it and again for drawing.
MAX_TESTS = 250_000
_DRAWS, _FEW_DRAWS = 500, 100
_VALUES_A_DRAW = 512
_MAX_CLAUSES = 64

Row = tuple[int, ...]


@dataclass(frozen=True)
class Condition:
    #: The config's parameters that it reads.
    names: frozenset[str]
    holds: Callable[[Mapping[str, Value]], object]
    #: What it tests, if that is written in the config's own values.
    clause: ast.expr | None = None

    def may_hold(self, params: Mapping[str, Value]) -> bool:
        try:
            return bool(self.holds(params))
        except UserError:
            # Another clause may guard this one, as in `b != 0 and a % b == 0`.
            return True


def clauses(where: str) -> list[str]:
    """Expressions that all hold just where `where` does, each over as few names as may be."""
    return [ast.unparse(clause) for clause in _clauses(parsed(where))]


def parsed(expression: str) -> ast.expr:
    return ast.parse(" ".join(expression.strip().splitlines()), mode="eval").body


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
        axes: Sequence[SearchAxis],
        codes: Sequence[Sequence[int]],
        conditions: Sequence[Condition],
        known: Mapping[str, Value],
    ) -> None:
        self._axes, self._codes, self._params = axes, codes, dict(known)
        self._conditions, self._tests = conditions, 0
        self._due: list[list[Condition]] = [[] for _ in axes]
        for condition in conditions:
            last = max(level for level, axis in enumerate(axes) if axis.name in condition.names)
            self._due[last].append(condition)

    def solve(self) -> Solutions:
        found = self._list()
        if not found.is_exact and len(found.rows) < _FEW_DRAWS:
            bounded = _BoundedGroup(self._axes, self._codes, self._conditions, self._params)._list()
            return max(found, bounded, key=lambda it: (it.is_exact, len(set(it.rows))))
        return found

    def _list(self) -> Solutions:
        rows: list[Row] = [()]
        for _ in self._axes:
            offers, due = [], 0
            for row in rows:
                offers.append(self._offered(row))
                due += len(offers[-1])
                if self._tests + due > MAX_TESTS:
                    return self._sample(rows)
            pairs = zip(rows, offers, strict=True)
            rows = [longer for row, codes in pairs for longer in self._extend(row, codes)]
        return Solutions(rows, len(rows), True)

    def _sample(self, starts: Sequence[Row]) -> Solutions:
        """Knuth's estimate of a tree's size: the mean product of the choices along a path."""
        chance, self._tests = random.Random(0), 0
        rows: list[Row] = []
        total, walks = 0.0, 0
        while len(rows) < _DRAWS and self._tests < MAX_TESTS:
            row, weight = chance.choice(starts), float(len(starts))
            walks += 1
            while len(row) < len(self._axes):
                codes = self._offered(row)
                most = _VALUES_A_DRAW if self._is_tested(len(row)) else 1
                offered = chance.sample(codes, most) if len(codes) > most else codes
                if not (allowed := list(self._extend(row, offered))):
                    break
                row = chance.choice(allowed)
                weight *= len(allowed) * len(codes) / len(offered)
            else:
                rows.append(row)
                total += weight
        return Solutions(rows, total / walks, False)

    def _offered(self, row: Row) -> Sequence[int]:
        """The next parameter's codes that are worth a test."""
        return self._codes[len(row)]

    def _is_tested(self, level: int) -> bool:
        return bool(self._due[level])

    def _extend(self, row: Row, codes: Sequence[int]) -> Iterator[Row]:
        params, axis, due = self._params, self._axes[len(row)], self._due[len(row)]
        for earlier, code in zip(self._axes, row, strict=False):
            params[earlier.name] = earlier.value(code)
        self._tests += len(codes)
        for code in codes:
            params[axis.name] = axis.value(code)
            if all(condition.may_hold(params) for condition in due):
                yield (*row, code)


class _BoundedGroup(Group):
    """Also tests a clause before all its parameters have values, as `a * b * c == 256` needs."""

    def _offered(self, row: Row) -> Sequence[int]:
        level, codes = len(row), self._codes[len(row)]
        can_hold_for = self._test_after(row)

        def can_hold_in(first: int, last: int) -> bool:
            self._tests += 1
            return can_hold_for(self._span(level, first, last))

        first = bisect_left(codes, True, key=lambda code: can_hold_in(codes[0], code))
        end = bisect_left(codes, True, first, key=lambda code: not can_hold_in(code, codes[-1]))
        return codes[first:end]

    def _is_tested(self, level: int) -> bool:
        return True

    def _extend(self, row: Row, codes: Sequence[int]) -> Iterator[Row]:
        can_hold_for, axis = self._test_after(row), self._axes[len(row)]
        allowed = super()._extend(row, codes)
        return (it for it in allowed if can_hold_for(exactly(axis.value(it[-1]))))

    def _test_after(self, row: Row) -> Callable[[Span | None], bool]:
        """Of the next parameter's span."""
        name, pairs = self._axes[len(row)].name, zip(self._axes, row, strict=False)
        spans = self._spans | {axis.name: exactly(axis.value(code)) for axis, code in pairs}
        own = [it.clause for it in self._conditions if it.clause and name in it.names]

        def test(span: Span | None) -> bool:
            spans[name] = span
            return all(can_hold(clause, spans) for clause in own)

        return test

    @cached_property
    def _spans(self) -> dict[str, Span | None]:
        spans = {name: exactly(value) for name, value in self._params.items()}
        for level, (axis, codes) in enumerate(zip(self._axes, self._codes, strict=True)):
            spans[axis.name] = self._span(level, codes[0], codes[-1])
        return spans

    def _span(self, level: int, first: int, last: int) -> Span | None:
        axis = self._axes[level]
        if last >= axis.numbers:
            return None
        low, high = sorted((axis.values[first], axis.values[last]))
        return Span(low, high, 1 if axis.is_whole else None)
