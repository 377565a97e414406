"""The tests of a selector, which read the same in Python, in C and in JSON.

A term is a number, a text, null, `{"parameter": name}`, or a list of an operator and its operands.
Numbers are doubles in every language, and a number that a problem lacks is NaN.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

Term = Any

_BINDING = {"or": 1, "and": 2, "+": 5, "-": 5, "*": 6}
_BINDING |= dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), 4)


def parameter(name: str) -> Term:
    return {"parameter": name}


def identifiers(names: Sequence[str]) -> dict[str, str]:
    """For each name, a distinct one that C allows after a prefix."""
    plain = [re.sub(r"[^A-Za-z0-9_]", "_", name) for name in names]
    return {
        name: own if plain.count(own) == 1 else f"{position}_{own}"
        for position, (name, own) in enumerate(zip(names, plain, strict=True))
    }


@dataclass(frozen=True)
class Language:
    literal: Callable[[Any], str]
    #: A format for each operator that is not written between its operands as the term spells it.
    spellings: Mapping[str, str]
    variables: Mapping[str, str]

    def write(self, term: Term, binding: int = 0) -> str:
        """`binding` is how tightly the surroundings bind, which may call for brackets."""
        if isinstance(term, dict):
            return self.variables[term["parameter"]]
        if not isinstance(term, list):
            return self.literal(term)
        operator, *operands = term
        if operator not in _BINDING:
            return self.spellings[operator].format(*map(self.write, operands))
        own = _BINDING[operator]
        # C compilers warn of `a && b || c`, and Python would chain `a < b == c`.
        left = self.write(operands[0], own if own > 4 else max(3, own + 1))
        right = self.write(operands[1], max(3, own + 1))
        text = f"{left} {self.spellings.get(operator, operator)} {right}"
        return f"({text})" if own < binding else text


def python_literal(value: Any) -> str:
    is_odd = isinstance(value, float) and not math.isfinite(value)
    return f"float('{value}')" if is_odd else ascii(value)


def c_literal(value: Any) -> str:
    if value is None:
        return "0"
    if isinstance(value, str):
        # Octal escapes end after three digits, and a bare ? may begin a trigraph.
        data = value.encode(errors="surrogateescape")
        plain = set(range(32, 127)) - set(b'"\\?')
        return '"' + "".join(chr(it) if it in plain else f"\\{it:03o}" for it in data) + '"'
    if isinstance(value, float) and not math.isfinite(value):
        return {"inf": "INFINITY", "-inf": "-INFINITY", "nan": "NAN"}[str(value)]
    return repr(int(value) if isinstance(value, bool) else value)


PYTHON = {
    "same": "({} == {})",
    "not": "(not ({}))",
    "if": "({1} if {0} else {2})",
    "/": "_divide({}, {})",
    "%": "_modulo({}, {})",
    "floor": "_floor({})",
}


def c_spellings(prefix: str) -> dict[str, str]:
    spellings = {"and": "&&", "or": "||", "not": "!({})", "if": "({} ? {} : {})"}
    calls = {"same": "same({}, {})", "floor": "floor({})"}
    calls |= {"/": "divide({}, {})", "%": "modulo({}, {})"}
    return spellings | {operator: f"{prefix}_{call}" for operator, call in calls.items()}
