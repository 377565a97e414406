"""Walks a plan once, in the order of its text, and weighs each instruction by how often it runs."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchsweep.machine_profile import Profile
from benchsweep.systemds.estimate import Charge, PlanEstimate, PricedStep, total
from benchsweep.systemds.explain import PlanNode, RuntimePlan, read_plan
from benchsweep.systemds.functions import Call, ResultFinder, Returns, parse_call, short_name
from benchsweep.systemds.instruction import Instruction, parse_instruction
from benchsweep.systemds.loops import count_passes
from benchsweep.systemds.machine import Machine
from benchsweep.systemds.pricing import BOOKKEEPING, Visit, keep_books
from benchsweep.systemds.refusal import Refusal
from benchsweep.systemds.variables import Heap, Scope

ASSUMED_PASSES = 10
_MAX_DEPTH = 150
_MAX_VISITS = 1_000_000

_UNKNOWN_PASSES = (
    f"a loop's count is not known before the run, and is taken as {ASSUMED_PASSES}. "
    "Literal bounds are counted exactly."
)
_CUT_SHORT = "the plan ends with fewer instructions than it announces. Was it cut short?"
_RECURSION = "a recursive call is not priced, so the estimate covers one level."
_MISSING = (
    "an input counts as a scalar, so the estimate is too low. The model lost its size: "
    "the other branch removed it, or it came from a list or a recursive call."
)


def estimate_plan(path: Path, profile: Profile, returns: Returns | None = None) -> PlanEstimate:
    """`returns` gives the order of a function's results, where the plan leaves that open."""
    return _Walk(read_plan(path), Machine(profile), returns or {}).estimate()


class _Place(NamedTuple):
    """Where the walk stands."""

    scope: Scope
    #: The product of the counts of the loops around it.
    passes: float = 1.0
    #: A half for each branch around it.
    chance: float = 1.0
    #: The functions that are being walked.
    callers: tuple[str, ...] = ()
    depth: int = 0


class _Walk:
    def __init__(self, plan: RuntimePlan, machine: Machine, returns: Returns) -> None:
        self._plan, self._machine = plan, machine
        self._heap = Heap(machine.budget)
        self._results = ResultFinder(plan, returns)
        self._steps: list[PricedStep] = []
        self._parts: defaultdict[str, list[Charge]] = defaultdict(list)
        self._doubts: defaultdict[str, set[int]] = defaultdict(set)
        self._visited = 0
        self._seconds = 0.0

    def estimate(self) -> PlanEstimate:
        self._body(self._plan.main, _Place(Scope(self._heap)))
        parts = {name: total(charges) for name, charges in self._parts.items()}
        parts |= dict.fromkeys(BOOKKEEPING, Charge())
        parts["total"] = total([step.overall for step in self._steps])
        plan = self._plan
        if len(plan.instructions) < plan.announced:
            self._doubts[_CUT_SHORT].add(plan.instructions[-1].line)
        doubts = {
            doubt: [f"{plan.path}:{line}" for line in sorted(lines)]
            for doubt, lines in self._doubts.items()
        }
        return PlanEstimate(self._steps, self._heap.peak, self._heap.budget, parts, doubts)

    @contextmanager
    def _at(self, node: PlanNode) -> Iterator[None]:
        try:
            self._visited += 1
            if self._visited > _MAX_VISITS:
                raise Refusal(f"the plan's calls unfold to more than {_MAX_VISITS:,} lines.")
            yield
        except Refusal as refusal:
            raise self._plan.error(node, str(refusal)) from None

    def _body(self, parent: PlanNode, place: _Place) -> None:
        if place.depth > _MAX_DEPTH:
            raise self._plan.error(parent, f"blocks and calls nest more than {_MAX_DEPTH} deep.")
        place = place._replace(depth=place.depth + 1)
        for node in parent.children:
            with self._at(node):
                if node.is_block:
                    self._body(node, self._enter(node, place))
                elif parent.kind in ("GENERIC", "MAIN", "FUNCTION"):
                    self._instruction(node, parse_instruction(node.text), place)
                # Conditions and bounds are not priced, and a block's closing rmvar frees nothing.
                elif node.text.startswith("CP rmvar "):
                    place.scope.expired.update(node.text.split()[2:])

    def _enter(self, block: PlanNode, place: _Place) -> _Place:
        if block.kind == "GENERIC":
            return place
        if block.kind in ("IF", "ELSE"):
            return place._replace(chance=place.chance / 2)
        passes = count_passes(block)
        if passes is None and any(node.is_block for node in block.children):
            self._doubts[_UNKNOWN_PASSES].add(block.line)
        return place._replace(passes=place.passes * (ASSUMED_PASSES if passes is None else passes))

    def _instruction(self, node: PlanNode, instruction: Instruction, place: _Place) -> None:
        opcode = instruction.opcode.lower()
        if opcode in BOOKKEEPING:
            keep_books(instruction, place.scope)
        elif opcode == "fcall":
            self._call(node, parse_call(instruction), place)
        else:
            self._price(node, instruction, place)

    def _price(self, node: PlanNode, instruction: Instruction, place: _Place) -> None:
        visit = Visit(instruction, place.scope, self._heap, self._machine)
        visit.price()
        if visit.missing:
            self._doubts[_MISSING].add(node.line)
        visits = place.passes * place.chance
        loading = Charge(io=visit.loading)
        once = total([visit.work, loading])
        overall = total(
            [visit.work.times(visits), loading.times(min(1, place.passes) * place.chance)]
        )
        self._seconds += overall.seconds
        if not math.isfinite(self._seconds + overall.flops + overall.bytes):
            raise Refusal("the program's time becomes infinite here. Check the loops' bounds.")
        self._steps.append(PricedStep(node.line, instruction.opcode, once, visits, overall))
        for part in {instruction.opcode, *map(short_name, place.callers)}:
            self._parts[part.lower()].append(overall)

    def _call(self, node: PlanNode, call: Call, place: _Place) -> None:
        if call.function in place.callers:
            self._doubts[_RECURSION].add(node.line)
            return
        if call.function not in self._plan.functions:
            raise Refusal(f"the function {call.function} is not in the plan. Is the plan whole?")
        outer, inner = place.scope, Scope(self._heap, caller=place.scope)
        for formal, actual in call.arguments.items():
            inner.bind(formal, outer.find(actual.name) if actual.is_matrix else None)
        given = dict(inner.matrices)
        inside = place._replace(scope=inner, callers=(*place.callers, call.function))
        self._body(self._plan.functions[call.function], inside)
        results = self._results.results(call, inner, given)
        for output in call.outputs:
            outer.bind(output, results.get(output))
        inner.close()
