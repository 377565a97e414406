"""Counts of floating-point operations. `k` is the opcode's own factor, from `opcodes`."""

import math

from benchsweep.systemds.instruction import malformed, unsupported
from benchsweep.systemds.matrix import SCALAR, SPARSE_BELOW
from benchsweep.systemds.operation import Operation

_PER_MOMENT = {"2": 16, "3": 31, "4": 51}
_PER_STATISTIC = {"count": 1, "min": 1, "max": 1, "sum": 4, "mean": 8, "variance": 16}
# A pass that adds up the weights, then a scan to the middle, or to each of the two quartiles.
_PER_PICK = {"MEDIAN": 2 + 5 * 0.5, "IQM": 2 + 5 * 0.25 + 8 * 0.5}


def constant(k: float, op: Operation) -> float:
    return k


def result_cells(k: float, op: Operation) -> float:
    return k * op.out.cells


def result_nonzeros(k: float, op: Operation) -> float:
    return k * op.out.effective_cells


def result_cells_skipping_zeros(k: float, op: Operation) -> float:
    return k * op.a.sparsity * op.out.cells


def input_cells(k: float, op: Operation) -> float:
    return k * op.a.cells


def input_cells_by_result_sparsity(k: float, op: Operation) -> float:
    return k * op.out.sparsity * op.a.cells


def input_nonzeros(k: float, op: Operation) -> float:
    return k * op.a.effective_cells


def input_rows(k: float, op: Operation) -> float:
    return k * op.a.rows


def both_nonzeros(k: float, op: Operation) -> float:
    return k * (op.a.effective_cells + op.b.effective_cells)


def result_nonzeros_per_matrix(k: float, op: Operation) -> float:
    return k * sum(value is not SCALAR for value in op.inputs) * op.out.effective_cells


def unique(k: float, op: Operation) -> float:
    return input_cells_by_result_sparsity(k, op) * op.out.cells


def cubic(k: float, op: Operation) -> float:
    return k * op.out.rows**3


def elimination(k: float, op: Operation) -> float:
    return k * op.a.cells * op.a.cols


def elimination_on_one_core(k: float, op: Operation) -> float:
    return elimination(op.cores * k, op)


def product(k: float, op: Operation) -> float:
    left, right = op.transposed
    transposing = op.b.effective_cells if right else op.a.effective_cells if left else 0
    return k * op.a.cols * op.a.sparsity * op.out.cells + transposing


def self_product(k: float, op: Operation) -> float:
    order = op.a.cols if "LEFT" in op.instruction.flags else op.a.rows
    return order * (op.a.sparsity * k) * op.a.effective_cells


def covariance(k: float, op: Operation) -> float:
    return k * op.a.rows * op.a.sparsity


def random(k: float, op: Operation) -> float:
    low, high, sparsity = op.random_settings()
    if low == high == 0:
        return 0
    if sparsity == 1:
        return (8 if low == high else 40) * op.out.cells
    return 27 * op.out.effective_cells if sparsity < SPARSE_BELOW else 10 * op.out.cells


def sort(k: float, op: Operation) -> float:
    return k * op.out.effective_cells * _halvings(op.out.rows)


def quantile_sort(k: float, op: Operation) -> float:
    rows = op.a.rows
    weights = rows * op.a.sparsity if len(op.inputs) > 1 else 2 * rows
    return weights + k * rows * int(_halvings(rows)) + rows


def quantile_pick(k: float, op: Operation) -> float:
    kind = next(iter(op.instruction.flags), "")
    if kind not in _PER_PICK:
        raise unsupported("qpick of a quantile")
    return k * _PER_PICK[kind] * op.a.rows


def moment(k: float, op: Operation) -> float:
    """Order 0 is a weighted mean. An order that is set at run time counts as the dearest."""
    order = op.name(-2)
    update = _PER_STATISTIC["mean"] if order == "0" else _PER_MOMENT.get(order, _PER_MOMENT["4"])
    return (k + update) * op.a.effective_cells


def grouped(k: float, op: Operation) -> float:
    parameters = op.instruction.parameters
    function = parameters.get("fn", "").lower()
    if function == "centralmoment":
        return (k + _PER_MOMENT.get(parameters.get("order", ""), _PER_MOMENT["4"])) * op.a.rows
    if function not in _PER_STATISTIC:
        raise unsupported(f"groupedagg with fn={function}")
    return (k + _PER_STATISTIC[function]) * op.a.rows


def remove_empty(k: float, op: Operation) -> float:
    margin = op.instruction.parameters.get("margin")
    if margin not in ("rows", "cols"):
        raise malformed(op.instruction.opcode)
    if op.a.sparsity == 0:
        return 0
    lines = op.a.rows if margin == "rows" else op.a.cols
    return int(lines * math.ceil(1 / op.a.sparsity) * k) + op.out.cells


def _halvings(rows: int) -> float:
    return math.log(max(rows, 1)) / math.log(2)
