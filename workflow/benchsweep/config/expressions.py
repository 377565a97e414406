"""Expressions over parameters. Python parses them, and this module alone evaluates them."""

import ast
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from benchsweep import wording
from benchsweep.errors import Key, UserError, suggest

MAX_LENGTH = 2000
MAX_DEPTH = 100
MAX_TEXT = 10_000
_MAX_BITS = 1024

Evaluator = Callable[[Mapping[str, Any]], Any]


class TooLarge(UserError):
    """A result that no later data could make usable."""


class ConstantTest(NamedTuple):
    """Of a parameter with a constant."""

    name: str
    constant: Any
    #: Whether it asks which is larger, and not whether they are equal.
    orders: bool


def _arithmetic(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def apply(left: Any, right: Any) -> Any:
        if left is None or right is None:
            return None
        if isinstance(left, tuple) or isinstance(right, tuple):
            raise TypeError("arithmetic needs numbers, and one side is a list")
        if operation is not operator.add and (isinstance(left, str) or isinstance(right, str)):
            raise TypeError("arithmetic needs numbers, and one side is text")
        result = operation(left, right)
        if isinstance(result, int) and result.bit_length() > _MAX_BITS:
            raise OverflowError
        if isinstance(result, str) and len(result) > MAX_TEXT:
            raise OverflowError
        return result

    return apply


def _power(base: Any, exponent: Any) -> Any:
    # math.pow overflows at once where exact integers would take for ever.
    approximate = math.pow(base, exponent)
    return base**exponent if isinstance(exponent, int) else approximate


def _ordering(operation: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    return lambda left, right: left is not None and right is not None and operation(left, right)


def _member(item: Any, container: Any) -> bool:
    if container is None or (item is None and isinstance(container, str)):
        return False
    return item in container


_BINARY: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: _arithmetic(operator.add),
    ast.Sub: _arithmetic(operator.sub),
    ast.Mult: _arithmetic(operator.mul),
    ast.Div: _arithmetic(operator.truediv),
    ast.FloorDiv: _arithmetic(operator.floordiv),
    ast.Mod: _arithmetic(operator.mod),
    ast.Pow: _arithmetic(_power),
}
_UNARY: dict[type, Callable[[Any], Any]] = {
    ast.Not: operator.not_,
    ast.USub: lambda value: None if value is None else -value,
    ast.UAdd: lambda value: None if value is None else +value,
}
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: _ordering(operator.lt),
    ast.LtE: _ordering(operator.le),
    ast.Gt: _ordering(operator.gt),
    ast.GtE: _ordering(operator.ge),
    ast.In: _member,
    ast.NotIn: lambda item, container: not _member(item, container),
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": min,
    "max": max,
    "abs": abs,
    "log2": math.log2,
    "sqrt": math.sqrt,
    "ceil": math.ceil,
    "floor": math.floor,
}
_CONSTANTS = {"true": True, "false": False, "null": None}


class Expression:
    """Call it with a point's parameters. Errors are `UserError`s that carry `key`.

    A parameter that a point lacks is null: arithmetic on it gives null, and `<` gives false.
    """

    def __init__(self, text: str, key: Key = ()) -> None:
        self.text = text
        self.key = key
        self.names: set[str] = set()
        self.comparisons: list[ConstantTest] = []
        if len(text) > MAX_LENGTH:
            raise UserError(f"an expression may have at most {MAX_LENGTH} characters", key)
        try:
            tree = ast.parse(" ".join(text.strip().splitlines()), mode="eval")
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            cause = getattr(error, "msg", "it is nested too deeply")
            raise self._error(f"{cause}. Write one like: size >= 8 and kind == 'a'") from None
        self._evaluate = self._compile(tree.body, 0)

    def require(self, known: Iterable[str]) -> None:
        """Fails unless every name in the expression is among `known`."""
        known = set(known)
        for name in sorted(self.names - known):
            hint = f"{suggest(name, known)} Text needs quotes: '{name}'."
            raise self._error(f"'{name}' is not a parameter. {hint}")

    def __call__(self, params: Mapping[str, Any]) -> Any:
        try:
            value = self._evaluate(params)
        except OverflowError:
            raise self._too_large(params) from None
        except (ArithmeticError, TypeError, ValueError) as error:
            raise self._error(f"it fails at {self._point(params)}: {error}") from None
        if isinstance(value, tuple):
            raise self._error("this is a list, not one number or text. Join conditions with `and`")
        return value

    def _point(self, params: Mapping[str, Any]) -> str:
        values = wording.point({name: params.get(name) for name in sorted(self.names)})
        return f"{values[:200]}{'...' * (len(values) > 200)}" or "every point"

    def _too_large(self, params: Mapping[str, Any]) -> UserError:
        limits = f"A number may be up to about 1e308, and a text {MAX_TEXT:,} characters long"
        return self._error(f"the result is too large at {self._point(params)}. {limits}", TooLarge)

    def _try_constant(self, node: ast.expr, evaluate: Evaluator) -> Evaluator:
        """Refuses `9**9**9` when the config is read, and not once all is measured."""
        if not any(isinstance(inner, ast.Name) for inner in ast.walk(node)):
            try:
                evaluate({})
            except OverflowError:
                raise self._too_large({}) from None
            except (ArithmeticError, TypeError, ValueError):
                pass
        return evaluate

    def _error(self, cause: str, kind: type[UserError] = UserError) -> UserError:
        return kind(f'in the expression "{self.text}": {cause}', self.key)

    def _compile(self, node: ast.expr, depth: int) -> Evaluator:
        if depth > MAX_DEPTH:
            raise self._error(f"it is nested more than {MAX_DEPTH} deep")

        def each(*nodes: ast.expr) -> list[Evaluator]:
            return [self._compile(child, depth + 1) for child in nodes]

        match node:
            case ast.Constant(value=bool() | int() | float() | str() | None as value):
                return lambda _: value
            case ast.Name(id=name) if name in _CONSTANTS:
                return lambda _: _CONSTANTS[name]
            case ast.Name(id=name):
                self.names.add(name)
                return lambda params: params.get(name)
            case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
                members = each(*items)
                return lambda params: tuple([member(params) for member in members])
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _BINARY:
                (first, second), binary = each(left, right), _BINARY[type(op)]
                return self._try_constant(node, lambda it: binary(first(it), second(it)))
            case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _UNARY:
                (only,), unary = each(operand), _UNARY[type(sign)]
                return lambda params: unary(only(params))
            case ast.BoolOp(op=joint, values=values):
                return _short_circuit(each(*values), stop_at=isinstance(joint, ast.Or))
            case ast.IfExp(test=test, body=body, orelse=orelse):
                condition, then, otherwise = each(test, body, orelse)
                return lambda params: then(params) if condition(params) else otherwise(params)
            case ast.Compare(ops=ops) if all(type(op) in _COMPARISONS for op in ops):
                sides = each(node.left, *node.comparators)
                self.comparisons += _comparisons(node)
                tests = [_COMPARISONS[type(op)] for op in ops]
                links = list(zip(tests, sides, sides[1:], strict=False))
                return lambda params: all(holds(a(params), b(params)) for holds, a, b in links)
            case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
                if name not in _FUNCTIONS:
                    raise self._error(f"'{name}' is not a function. {suggest(name, _FUNCTIONS)}")
                return _call(_FUNCTIONS[name], each(*args))
        raise self._error(
            f"'{ast.unparse(node)}' is not allowed. Use arithmetic (** for a power), comparisons, "
            f"and, or, not, in, if-else and the functions {', '.join(_FUNCTIONS)}"
        )


def _comparisons(node: ast.Compare) -> Iterator[ConstantTest]:
    for op, left, right in zip(
        node.ops, [node.left, *node.comparators], node.comparators, strict=False
    ):
        if isinstance(op, ast.In | ast.NotIn):
            pairs = [(left, item) for item in getattr(right, "elts", ())]
        else:
            pairs = [(left, right), (right, left)]
        orders = isinstance(op, ast.Lt | ast.LtE | ast.Gt | ast.GtE)
        for name, other in pairs:
            if not isinstance(name, ast.Name) or name.id in _CONSTANTS:
                continue
            if isinstance(other, ast.Name) and other.id in _CONSTANTS:
                yield ConstantTest(name.id, _CONSTANTS[other.id], orders)
            else:
                with suppress(ValueError, TypeError):
                    if isinstance(constant := ast.literal_eval(other), int | float | str):
                        yield ConstantTest(name.id, constant, orders)


def _short_circuit(terms: list[Evaluator], stop_at: bool) -> Evaluator:
    """As in Python, the value is the last term looked at: `block or 1` is a number."""

    def apply(params: Mapping[str, Any]) -> Any:
        for term in terms:
            if bool(value := term(params)) == stop_at:
                break
        return value

    return apply


def _call(function: Callable[..., Any], arguments: list[Evaluator]) -> Evaluator:
    def apply(params: Mapping[str, Any]) -> Any:
        values = [argument(params) for argument in arguments]
        return None if None in values else function(*values)

    return apply
