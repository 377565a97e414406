"""Which names stand for which values, and how much memory those values hold."""

from benchsweep.machine_profile import MIB
from benchsweep.systemds.matrix import Matrix
from benchsweep.systemds.refusal import Refusal


class Heap:
    """Nothing is evicted. Values of up to 1 MiB count towards the peak, but not the budget."""

    def __init__(self, budget: float) -> None:
        self.budget = budget
        self.peak = 0
        self._held = self._charged = 0

    def allocate(self, matrix: Matrix) -> int:
        self.free(matrix)
        size = matrix.size_in_memory()
        if size > MIB and self._charged + size > self.budget:
            raise Refusal(
                f"out of memory: a {matrix.rows:,} × {matrix.cols:,} matrix needs "
                f"{size / MIB:,.1f} MiB, and {(self.budget - self._charged) / MIB:,.1f} MiB of the "
                f"budget of {self.budget / MIB:,.1f} MiB are free. Raise the profile's heap_mib, "
                "of which the budget is 63%."
            )
        matrix.bytes = size
        self._account(size, +1)
        self.peak = max(self.peak, self._held)
        return size

    def free(self, matrix: Matrix) -> None:
        self._account(matrix.bytes or 0, -1)
        matrix.bytes = None

    def _account(self, size: int, sign: int) -> None:
        self._held += sign * size
        if size > MIB:
            self._charged += sign * size


class Scope:
    """The variables of the main program, or of one call. A value lives while it has a name."""

    def __init__(self, heap: Heap, caller: "Scope | None" = None) -> None:
        self._heap, self._caller = heap, caller
        self.matrices: dict[str, Matrix] = {}
        #: The results of `nrow`, `ncol` and `length`, which are as good as literals.
        self.integers: dict[str, int] = {}
        #: Names that the plan removes at the end of a loop or branch, where the model does not.
        self.expired: set[str] = set()

    def find(self, name: str) -> Matrix | None:
        """A function sees its callers' variables too, and cannot overwrite them."""
        return self.matrices.get(name) or (self._caller.find(name) if self._caller else None)

    def bind(self, name: str, matrix: Matrix | None) -> None:
        """Gives `name` a value, or none, and lets go of the one it had."""
        previous = self.matrices.pop(name, None)
        self.integers.pop(name, None)
        self.expired.discard(name)
        if matrix is not None:
            matrix.references += 1
            self.matrices[name] = matrix
        if previous is not None:
            previous.references -= 1
            if not previous.references:
                self._heap.free(previous)

    def copy(self, source: str, target: str) -> None:
        integer = self.integers.get(source)
        self.bind(target, self.find(source))
        if integer is not None:
            self.integers[target] = integer

    def move(self, source: str, target: str) -> None:
        if source != target:
            self.bind(target, self.find(source))
            self.bind(source, None)

    def close(self) -> None:
        for name in list(self.matrices):
            self.bind(name, None)

    def integer(self, name: str) -> int | None:
        """The value of a whole-number literal, or of a variable that is known to hold one."""
        is_literal = name.isdecimal() and len(name) < 20
        return int(name) if is_literal else self.integers.get(name.strip("¶"))
