"""Whether a clause can still hold while some of its parameters are only known to lie in a span.

This is interval arithmetic, which also keeps a common factor: `3 * b * c` is never 256.
"""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from benchsweep.columns import Value, is_number


class Span(NamedTuple):
    low: Any
    high: Any
    #: Each value is a whole multiple of this. None where they need not be whole.
    factor: int | None = None


#: None for a parameter of which nothing is known, such as one that may be text or null.
Spans = Mapping[str, Span | None]

_MONOTONE: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
}


def exactly(value: Value) -> Span | None:
    if not is_number(value):
        return None
    return Span(value, value, abs(value) if isinstance(value, int) else None)


def can_hold(clause: ast.expr, spans: Spans) -> bool:
    """False only if it holds nowhere within the spans."""
    match clause:
        case ast.BoolOp(op=ast.Or(), values=terms):
            return any(can_hold(term, spans) for term in terms)
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            a, b = _span(left, spans), _span(right, spans)
            return a is None or b is None or _can_compare(op, a, b)
    return True


def _can_compare(op: ast.cmpop, a: Span, b: Span) -> bool:
    match op:
        case ast.Lt() | ast.LtE():
            return bool(a.low <= b.high)
        case ast.Gt() | ast.GtE():
            return bool(a.high >= b.low)
        case ast.Eq():
            return a.low <= b.high and b.low <= a.high and _can_divide(a, b) and _can_divide(b, a)
    return True


def _can_divide(a: Span, b: Span) -> bool:
    return not a.factor or b.low != b.high or b.low % a.factor == 0


def _span(node: ast.expr, spans: Spans) -> Span | None:
    match node:
        case ast.Constant(value=int() | float() as value):
            return exactly(value)
        case ast.Name(id=name):
            return spans.get(name)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _MONOTONE:
            a, b = _span(left, spans), _span(right, spans)
            divides = isinstance(op, ast.Div | ast.FloorDiv)
            if a is None or b is None or (divides and b.low <= 0 <= b.high):
                return None
            try:
                ends = [_MONOTONE[type(op)](x, y) for x in a[:2] for y in b[:2]]
            except OverflowError:
                return None
            if divides or a.factor is None or b.factor is None:
                return Span(min(ends), max(ends))
            common = operator.mul if isinstance(op, ast.Mult) else math.gcd
            return Span(min(ends), max(ends), common(a.factor, b.factor))
    return None
