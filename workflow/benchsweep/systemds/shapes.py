"""Each result's rows and columns, for where the compiler did not know them."""

from benchsweep.systemds.matrix import SCALAR, UNKNOWN
from benchsweep.systemds.operation import Operation

Shapes = list[tuple[int, int]]

_ASSUMED_EXTENT = 1_000_000


def unknown(op: Operation) -> Shapes:
    return []


def same(op: Operation) -> Shapes:
    return [(op.a.rows, op.a.cols)]


def elementwise(op: Operation) -> Shapes:
    matrix = op.b if op.a is SCALAR else op.a
    return [(matrix.rows, matrix.cols)]


def single(op: Operation) -> Shapes:
    return [(1, 1)]


def per_row(op: Operation) -> Shapes:
    return [(op.a.rows, 1)]


def per_column(op: Operation) -> Shapes:
    return [(1, op.a.cols)]


def transposed(op: Operation) -> Shapes:
    return [(op.a.cols, op.a.rows)]


def square(op: Operation) -> Shapes:
    return [(op.a.rows, op.a.rows)]


def diagonal(op: Operation) -> Shapes:
    return square(op) if op.a.cols == 1 else per_row(op)


def sorted_(op: Operation) -> Shapes:
    returns_indexes = op.name(3).lower() == "true"
    return per_row(op) if returns_indexes else same(op)


def sliced(op: Operation) -> Shapes:
    def extent(first: int, whole: int) -> int:
        lower, upper = op.name(first), op.name(first + 1)
        low, high = op.scope.integer(lower), op.scope.integer(upper)
        if low and high:
            return high - low + 1
        if lower == upper:
            return 1
        return whole if op.a.rows > 0 else _ASSUMED_EXTENT

    return [(extent(1, op.a.rows), extent(3, op.a.cols))]


def product(op: Operation) -> Shapes:
    left, right = op.transposed
    return [(op.a.cols if left else op.a.rows, op.b.rows if right else op.b.cols)]


def generated(op: Operation) -> Shapes:
    return [(_integer(op, op.name(0), UNKNOWN), _integer(op, op.name(1), UNKNOWN))]


def table(op: Operation) -> Shapes:
    rows, cols = (op.word(position).rpartition(".")[0] for position in (0, 1))
    return [(_integer(op, rows, op.a.rows), _integer(op, cols, op.b.cells))]


def qr(op: Operation) -> Shapes:
    return square(op) + same(op)


def lu(op: Operation) -> Shapes:
    return [(op.a.cols, op.a.cols)] * 3


def eigen(op: Operation) -> Shapes:
    return [(op.a.cols, 1), (op.a.cols, op.a.cols)]


def _integer(op: Operation, name: str, otherwise: int) -> int:
    value = op.scope.integer(name)
    return otherwise if value is None else value
