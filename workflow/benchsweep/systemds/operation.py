"""One instruction with its inputs looked up: what the formulas for shapes and costs are given."""

import math
from dataclasses import dataclass

from benchsweep.systemds.instruction import Instruction, malformed
from benchsweep.systemds.matrix import Matrix
from benchsweep.systemds.variables import Scope


@dataclass(frozen=True)
class Operation:
    instruction: Instruction
    inputs: list[Matrix]
    results: list[Matrix]
    scope: Scope
    cores: float

    @property
    def a(self) -> Matrix:
        return self.inputs[0]

    @property
    def b(self) -> Matrix:
        return self.inputs[1]

    @property
    def out(self) -> Matrix:
        return self.results[0]

    @property
    def transposed(self) -> tuple[bool, bool]:
        """Whether a product transposes its left and its right input."""
        left, right = ["", "", *self.instruction.flags][-2:]
        return left == "true", right == "true"

    def name(self, position: int) -> str:
        """The name of an operand, which for a literal is its value."""
        return self.instruction.operands[position].name

    def word(self, position: int) -> str:
        """One of the untyped words before the result."""
        try:
            return self.instruction.words[position]
        except IndexError:
            raise malformed(self.instruction.opcode) from None

    def random_settings(self) -> tuple[float | str, float | str, float]:
        """The minimum, maximum and sparsity of `rand`. A sparsity set at run time counts as 1."""
        low, high, sparsity = (_number_or_name(self.word(position)) for position in (1, 2, 3))
        if isinstance(sparsity, float) and not 0 <= sparsity <= 1:
            raise malformed(self.instruction.opcode)
        return low, high, 1.0 if isinstance(sparsity, str) else sparsity


def _number_or_name(word: str) -> float | str:
    try:
        return word if math.isnan(float(word)) else float(word)
    except ValueError:
        return word
