"""What `where` asks of a problem, once a candidate's own values are filled in.

The measured problems cannot show that a tile must divide the size, so the selector tests it.
"""

import ast
import functools
from collections.abc import Mapping

from benchsweep.columns import Value
from benchsweep.config.expressions import Expression
from benchsweep.dispatch.terms import Term, parameter
from benchsweep.errors import UserError
from benchsweep.search.constraints import clauses, parsed

_SIGNS: dict[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_SIGNS |= {ast.Mod: "%"}
_SIGNS |= {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="}
_TRUTHS = ("<", "<=", ">", ">=", "==", "!=", "same", "and", "or", "not")


class _Untranslatable(Exception):
    pass


class Guards:
    """`kinds` says of each parameter of a problem whether it is a `number` or `text`."""

    def __init__(self, where: str | None, derive: Mapping[str, str], kinds: Mapping[str, str]):
        self._clauses, self._derive, self._kinds = clauses(where or "true"), derive, kinds
        #: The clauses that some candidate's guard lacks, since no export could test them.
        self.left_out: set[str] = set()

    def of(self, candidate: Mapping[str, Value]) -> Term:
        """True where the candidate is allowed in every problem."""
        guard: Term = True
        for clause in self._clauses:
            node = self._expanded(parsed(clause), set(candidate))
            names = Expression(ast.unparse(node)).names
            if names & candidate.keys() and names & self._kinds.keys():
                try:
                    guard = _join("and", guard, _truth(self._term(node, candidate)))
                except (_Untranslatable, UserError):
                    self.left_out.add(clause)
        return guard

    def _expanded(self, node: ast.expr, own: set[str]) -> ast.expr:
        """With what `derive` computes spelt out."""
        derive = {name: it for name, it in self._derive.items() if name not in {*own, *self._kinds}}

        class Expand(ast.NodeTransformer):
            def visit_Name(self, name: ast.Name) -> ast.AST:
                return self.visit(parsed(derive.pop(name.id))) if name.id in derive else name

        while derive.keys() & Expression(ast.unparse(node)).names:
            node = Expand().visit(node)
        return node

    def _term(self, node: ast.expr, candidate: Mapping[str, Value]) -> Term:
        def term(child: ast.expr) -> Term:
            return self._term(child, candidate)

        def number(child: ast.expr) -> Term:
            return self._number(term(child))

        if (expression := Expression(ast.unparse(node))).names <= candidate.keys():
            return expression(candidate)
        match node:
            case ast.Name(id=name) if name in self._kinds:
                return parameter(name)
            case ast.BoolOp(op=joint, values=values):
                sign = "or" if isinstance(joint, ast.Or) else "and"
                result = sign == "and"
                for value in values:
                    if result is not (sign == "or"):
                        result = _join(sign, result, _truth(term(value)))
                return result
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return ["not", _truth(term(operand))]
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return ["-", 0.0, number(operand)]
            case ast.IfExp(test=test, body=body, orelse=orelse):
                if isinstance(condition := _truth(term(test)), bool):
                    return term(body if condition else orelse)
                return ["if", condition, number(body), number(orelse)]
            case ast.BinOp(left=left, op=ast.Pow(), right=right) if term(right) in (1, 2, 3, 4):
                factors = [number(left)] * int(term(right))
                return functools.reduce(lambda a, b: ["*", a, b], factors)
            case ast.BinOp(left=left, op=op, right=right) if not isinstance(op, ast.Pow):
                a, b = number(left), number(right)
                is_plain = type(op) in _SIGNS
                return [_SIGNS[type(op)], a, b] if is_plain else ["floor", ["/", a, b]]
            case ast.Compare(left=left, ops=[op], comparators=[ast.List() | ast.Tuple() as items]):
                tests = (self._compare("==", term(left), term(item)) for item in items.elts)
                found = functools.reduce(functools.partial(_join, "or"), tests, False)
                return found if isinstance(op, ast.In) else ["not", found]
            case ast.Compare(left=left, ops=[op], comparators=[right]) if type(op) in _SIGNS:
                return self._compare(_SIGNS[type(op)], term(left), term(right))
            case ast.Call(func=ast.Name(id="min" | "max" as name), args=[_, _, *_] as args):
                sign = "<" if name == "min" else ">"
                return functools.reduce(lambda a, b: ["if", [sign, a, b], a, b], map(number, args))
            case ast.Call(func=ast.Name(id="abs"), args=[only]):
                return ["if", ["<", number(only), 0.0], ["-", 0.0, number(only)], number(only)]
            case ast.Call(func=ast.Name(id="floor"), args=[only]):
                return ["floor", number(only)]
            case ast.Call(func=ast.Name(id="ceil"), args=[only]):
                return ["-", 0.0, ["floor", ["-", 0.0, number(only)]]]
        raise _Untranslatable

    def _compare(self, sign: str, left: Term, right: Term) -> Term:
        if sign in ("==", "!=") and self._is_text(left) and self._is_text(right):
            return ["same", left, right] if sign == "==" else ["not", ["same", left, right]]
        if (left is None or right is None) and sign not in ("==", "!="):
            return False
        return [sign, self._number(left), self._number(right)]

    def _is_text(self, term: Term) -> bool:
        is_parameter = isinstance(term, dict) and self._kinds[term["parameter"]] == "text"
        return is_parameter or isinstance(term, str)

    def _number(self, term: Term) -> Term:
        if term is None or self._is_text(term) or _is_truth(term):
            raise _Untranslatable
        return term if isinstance(term, list | dict) else float(term)


def _is_truth(term: Term) -> bool:
    return isinstance(term, list) and term[0] in _TRUTHS


def _truth(term: Term) -> Term:
    if _is_truth(term):
        return term
    return ["!=", term, 0.0] if isinstance(term, list | dict) else bool(term)


def _join(sign: str, left: Term, right: Term) -> Term:
    for known, other in ((left, right), (right, left)):
        if isinstance(known, bool):
            return known if known == (sign == "or") else other
    return [sign, left, right]
