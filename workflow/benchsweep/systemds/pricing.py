"""The time of one instruction, and its effect on the variables."""

import math
import re
from dataclasses import dataclass, field

from benchsweep.systemds.estimate import Charge
from benchsweep.systemds.instruction import Instruction, Operand, malformed, unsupported
from benchsweep.systemds.machine import Machine
from benchsweep.systemds.matrix import SCALAR, File, Matrix
from benchsweep.systemds.opcodes import Family, look_up
from benchsweep.systemds.operation import Operation
from benchsweep.systemds.refusal import Refusal
from benchsweep.systemds.variables import Heap, Scope

BOOKKEEPING = ("createvar", "cpvar", "mvvar", "rmvar", "assignvar")

_COUNT = r"-?\d{1,18}"
_CREATEVAR = re.compile(
    r"(?P<name>\S+) (?P<path>.*?) (?:true|false) (?P<kind>[A-Z]+) (?P<format>\S+) "
    rf"(?P<rows>{_COUNT}) (?P<cols>{_COUNT}) {_COUNT} (?P<nonzeros>{_COUNT})(?: |$)"
)
_EXTENTS = {"nrow": "rows", "ncol": "cols", "length": "cells"}
_FLOPS_PER_TEXT_CELL = 350


def keep_books(instruction: Instruction, scope: Scope) -> None:
    """Carries out one of `BOOKKEEPING`, which cost nothing."""
    match instruction.opcode.lower(), instruction.text.split(), instruction.operands:
        case "createvar", _, _ if declared := _CREATEVAR.match(instruction.text):
            scope.bind(declared["name"], _declare(declared))
        case "cpvar", [source, target], _:
            scope.copy(source, target)
        case "mvvar", [source, target, *_], _:
            scope.move(source, target)
        case "rmvar", names, _:
            for name in names:
                scope.bind(name, None)
        case "assignvar", _, [*_, target]:
            scope.bind(target.name, None)
        case _:
            raise malformed(instruction.opcode)


def _declare(declared: re.Match[str]) -> Matrix | None:
    if declared["kind"] == "TENSOR":
        raise unsupported("a tensor")
    if not Operand("", declared["kind"]).is_matrix:
        return None
    is_read = declared["name"].startswith("pREAD")
    file = File(declared["path"], declared["format"].lower()) if is_read else None
    rows, cols, nonzeros = (int(declared[name]) for name in ("rows", "cols", "nonzeros"))
    return Matrix(rows, cols, nonzeros, file)


@dataclass
class Visit:
    """Prices one instruction: `work` is due on each visit, and `loading` on the first."""

    instruction: Instruction
    scope: Scope
    heap: Heap
    machine: Machine
    work: Charge = field(default_factory=Charge)
    #: The seconds to read the files that it is the first to use.
    loading: float = 0.0
    #: Matrices that the instruction names and the scope lacks. They count as scalars.
    missing: list[str] = field(default_factory=list)

    def price(self) -> None:
        if any(operand.kind == "TENSOR" for operand in self.instruction.operands):
            raise unsupported("a tensor")
        if self.instruction.opcode.lower() == "write":
            self._write()
        else:
            self._compute(*look_up(self.instruction))

    def _write(self) -> None:
        if len(self.instruction.operands) < 3:
            raise malformed(self.instruction.opcode)
        source, path, file_format = self.instruction.operands[:3]
        if not file_format.literal:
            raise unsupported("write in a format that is chosen at run time")
        matrix, file = self._input(source), File(path.name, file_format.name.lower())
        self._load(matrix)
        flops = matrix.effective_cells * (1 if file.format == "binary" else _FLOPS_PER_TEXT_CELL)
        self._charge(flops, [matrix], 0, self.machine.write_time(matrix, file))

    def _compute(self, factor: float, family: Family) -> None:
        sources, targets = self._operands(family)
        inputs = [self._input(operand) for operand in sources]
        results = [self._result(operand) for operand in targets]
        operation = Operation(self.instruction, inputs, results, self.scope, self.machine.cores)
        for matrix in inputs[: family.loads]:
            self._load(matrix)
        self._complete_shapes(operation, family, targets)
        flops = family.flops(factor, operation)
        written = sum(1 if out is SCALAR else self.heap.allocate(out) for out in results)
        self._charge(flops // 1, inputs[: family.scans], written if family.writes_result else 0)

        for target, result in zip(targets, results, strict=True):
            self.scope.bind(target.name, None if result is SCALAR else result)
        extent = _EXTENTS.get(self.instruction.opcode.lower())
        if extent and operation.a is not SCALAR and getattr(operation.a, extent) >= 0:
            self.scope.integers[targets[0].name] = getattr(operation.a, extent)

    def _operands(self, family: Family) -> tuple[list[Operand], list[Operand]]:
        """The inputs and the results."""
        typed, parameters = self.instruction.operands, self.instruction.parameters
        sources, targets = typed[:-1], typed[-1:]
        if family.returns_several:
            names = [word for word in self.instruction.flags if not word.isdecimal()]
            sources, targets = typed, [Operand(name) for name in names]
        elif family.keywords and "target" in parameters:
            names = [parameters[key] for key in family.keywords if key in parameters]
            sources = [Operand(n, "MATRIX" if self.scope.find(n) else "SCALAR") for n in names]
        if not targets or len(sources) < max(family.arity, bool(family.keywords)):
            raise malformed(self.instruction.opcode)
        return sources, targets

    def _input(self, operand: Operand) -> Matrix:
        if not operand.is_matrix:
            return SCALAR
        if (matrix := self.scope.find(operand.name)) is None:
            self.missing.append(operand.name)
        return matrix or SCALAR

    def _result(self, operand: Operand) -> Matrix:
        return self.scope.matrices.get(operand.name, Matrix()) if operand.is_matrix else SCALAR

    def _complete_shapes(self, op: Operation, family: Family, targets: list[Operand]) -> None:
        """The compiler's figures stand; only those that it left open are inferred."""
        if not all(result.has_shape for result in op.results):
            for result, (rows, cols) in zip(op.results, family.shape(op), strict=False):
                result.rows = rows if result.rows < 0 else result.rows
                result.cols = cols if result.cols < 0 else result.cols
        for target, result in zip(targets, op.results, strict=True):
            if not result.has_shape:
                raise Refusal(
                    f"unknown shape: the size of {target.name}, the result of "
                    f"{self.instruction.opcode}, is not known before the run. Give the script "
                    "sizes that its compiler can follow, or measure it."
                )
        if self.instruction.opcode.lower() == "rand" and op.out is not SCALAR:
            op.out.nonzeros = int(op.out.cells * op.random_settings()[2])

    def _load(self, matrix: Matrix) -> None:
        if matrix.bytes is not None:
            return
        if matrix.file is None:
            raise Refusal(
                f"an input of {self.instruction.opcode} is neither computed nor read from a file. "
                "Is a line of the plan missing?"
            )
        if not matrix.has_shape:
            raise Refusal(
                f"unknown shape: the size of the file {matrix.file.path} is not in the plan. "
                "Give read() its rows and cols, or give the file an .mtd file."
            )
        self.loading += self._checked(self.machine.read_time(matrix, matrix.file))
        self.heap.allocate(matrix)

    def _charge(self, flops: float, scanned: list[Matrix], written: int, io: float = 0.0) -> None:
        read = sum(matrix.bytes or 0 for matrix in scanned)
        compute = self._checked(self.machine.compute_time(flops))
        scan, write = (self._checked(self.machine.memory_time(size)) for size in (read, written))
        compute, scan = (compute, 0.0) if compute > scan else (0.0, scan)
        self.work = Charge(compute, scan + write, self._checked(io), flops, read + written)

    def _checked(self, seconds: float) -> float:
        if not 0 <= seconds < math.inf:
            raise Refusal(
                f"the time of {self.instruction.opcode} comes out as {seconds}, and it must be "
                "finite and not negative. Check the profile's rates; gflops must be 0.001 or more."
            )
        return seconds
