"""Calls, and which of a function's variables are its results, which a plan does not say."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from benchsweep.errors import UserError, suggest
from benchsweep.systemds.explain import RuntimePlan
from benchsweep.systemds.instruction import (
    Instruction,
    Operand,
    malformed,
    parse_operands,
    unsupported,
)
from benchsweep.systemds.matrix import Matrix
from benchsweep.systemds.refusal import Refusal
from benchsweep.systemds.variables import Scope

#: A function's name, with or without its namespace, to its results' names in declared order.
Returns = Mapping[str, Sequence[str]]

_CALL = re.compile(r"(\S+) (\S+) \S+ \d+ (\d{1,4})(?: |\Z)(.*)", re.DOTALL)
_TEMPORARY = re.compile(r"_[a-z]?Var\d|pREAD")


class Call(NamedTuple):
    #: `namespace::name`.
    function: str
    arguments: dict[str, Operand]
    outputs: list[str]


def short_name(function: str) -> str:
    return function.rpartition("::")[2]


def parse_call(instruction: Instruction) -> Call:
    if not (call := _CALL.fullmatch(instruction.text)):
        raise malformed(instruction.opcode)
    rest = parse_operands(instruction.opcode, call[4])
    if len(rest.flags) != int(call[3]):
        raise malformed(instruction.opcode)
    arguments = {}
    for operand in rest.operands:
        if operand.kind == "TENSOR":
            raise unsupported("a tensor")
        formal, _, actual = operand.name.partition("=")
        arguments[formal] = operand._replace(name=actual)
    return Call(f"{call[1]}::{call[2]}", arguments, rest.flags)


class ResultFinder:
    def __init__(self, plan: RuntimePlan, returns: Returns) -> None:
        known = {*plan.functions, *map(short_name, plan.functions)}
        for name in sorted(returns.keys() - known):
            raise UserError(
                f"{plan.path}: the plan has no function '{name}'. {suggest(name, known)}"
            )
        self._returns = returns
        #: Each name in the plan that has a type, and whether it is ever a matrix.
        self._is_matrix: dict[str, bool] = {}
        self._words: set[str] = set()
        for node in plan.instructions if plan.functions else ():
            self._words.update(node.text.split())
            for operand in parse_operands("", node.text).operands:
                name = operand.name.rpartition("=")[2]
                self._is_matrix[name] = self._is_matrix.get(name, False) or operand.is_matrix

    def results(self, call: Call, scope: Scope, given: Mapping[str, Matrix]) -> dict[str, Matrix]:
        """The matrix for each output that is one. `scope` is the function's, at its end."""
        declared = self._returns.get(call.function) or self._returns.get(short_name(call.function))
        if declared:
            return self._as_declared(call, scope, declared)
        outputs = [name for name in call.outputs if self._is_matrix.get(name, True)]
        alive = {
            name: matrix
            for name, matrix in scope.matrices.items()
            if name not in scope.expired and not _TEMPORARY.match(name)
        }
        assigned = {name: value for name, value in alive.items() if given.get(name) is not value}
        candidates = assigned if len(assigned) >= len(outputs) else alive
        matrices = list(candidates.values())
        if not outputs or not matrices:
            return {}
        # Where all look alike, their order changes no time.
        if len({(matrix.rows, matrix.cols, matrix.sparsity) for matrix in matrices}) > 1:
            raise _order_needed(call, "the plan does not say in which order", list(candidates))
        return {name: matrices[index % len(matrices)] for index, name in enumerate(outputs)}

    def _as_declared(self, call: Call, scope: Scope, declared: Sequence[str]) -> dict[str, Matrix]:
        unheard_of = [name for name in declared if name not in {*self._words, *self._is_matrix}]
        if unheard_of or len(declared) < len(call.outputs):
            cause = f"{', '.join(declared)} cannot be how"
            raise _order_needed(call, cause, list(scope.matrices))
        pairs = zip(call.outputs, declared, strict=False)
        return {output: scope.matrices[name] for output, name in pairs if name in scope.matrices}


def _order_needed(call: Call, cause: str, names: list[str]) -> Refusal:
    function = short_name(call.function)
    return Refusal(
        f"{cause} {function} returns its results to {', '.join(call.outputs)}. It leaves the "
        f"matrices {', '.join(names)}. List all its results as the script declares them: "
        f"`--returns {function}=A,B`, or `returns: {{{function}: [A, B]}}` under `cost`."
    )
