"""A selector's tree in words."""

from collections.abc import Iterator

from benchsweep.dispatch.selector import NOTHING, Selector, Tree
from benchsweep.dispatch.terms import Language, Term
from benchsweep.wording import scalar

_SPELLINGS = {"same": "{} = {}", "other": "{} != {}", "==": "=", "not": "not ({})"}
_SPELLINGS |= {"/": "({} / {})", "%": "({} % {})", "floor": "floor({})"}
_SPELLINGS |= {"if": "({1} if {0} else {2})"}
_OPPOSITES = {"<": ">=", "<=": ">", "==": "!=", "same": "other"}
_OPPOSITES |= {opposite: sign for sign, opposite in _OPPOSITES.items()}


def rules(selector: Selector) -> list[str]:
    """For each candidate, where it is picked."""
    names = {name: name for name in selector.parameters}
    language = Language(_literal, _SPELLINGS, names)
    regions: list[list[str]] = [[] for _ in selector.candidates]
    for position, tests in _paths(selector.tree, []):
        if position != NOTHING:
            regions[position].append(" and ".join(language.write(it, 2) for it in tests))
    return ["; ".join(own) or "everywhere" for own in regions]


def _paths(tree: Tree, tests: list[Term]) -> Iterator[tuple[int, list[Term]]]:
    if not isinstance(tree, dict):
        yield tree, tests
        return
    sign, *operands = test = tree["if"]
    opposite = [_OPPOSITES[sign], *operands] if sign in _OPPOSITES else ["not", test]
    for branch, own in (("then", test), ("else", opposite)):
        kept = [earlier for earlier in tests if not _implies(own, earlier)]
        yield from _paths(tree[branch], [*kept, own])


def _implies(test: Term, other: Term) -> bool:
    """Whether it is a tighter bound on the same thing."""
    if test[0][0] not in "<>" or (test[0][0], test[1]) != (other[0][0], other[1]):
        return False
    if not (isinstance(test[2], float) and isinstance(other[2], float)):
        return False
    return test[2] < other[2] if test[0][0] == "<" else test[2] > other[2]


def _literal(value: Term) -> str:
    return scalar(int(value) if isinstance(value, float) and value.is_integer() else value)
