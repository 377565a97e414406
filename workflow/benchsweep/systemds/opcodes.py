"""The table of opcodes: what each one costs, which inputs it touches, and its result's shape."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from benchsweep.systemds import flops, shapes
from benchsweep.systemds.instruction import Instruction, unsupported
from benchsweep.systemds.operation import Operation


@dataclass(frozen=True)
class Family:
    """Opcodes that differ only in a factor."""

    #: Each factor, and the opcodes that have it.
    factors: Mapping[float, str]
    flops: Callable[[float, Operation], float]
    shape: Callable[[Operation], shapes.Shapes] = shapes.unknown
    #: The least number of typed operands before the result.
    arity: int = 1
    #: How many of the inputs are loaded, and how many scanned. None is all.
    loads: int | None = None
    scans: int | None = None
    #: The `key=value` parameters that name the inputs, where these are not typed operands.
    keywords: tuple[str, ...] = ()
    #: Whether the results are the bare names after the input.
    returns_several: bool = False
    writes_result: bool = True


def _by_keyword(
    factors: Mapping[float, str],
    count: Callable[[float, Operation], float],
    shape: Callable[[Operation], shapes.Shapes] = shapes.unknown,
    *also_loaded: str,
) -> Family:
    return Family(factors, count, shape, arity=0, scans=1, keywords=("target", *also_loaded))


def _aggregates(prefix: str, shape: Callable[[Operation], shapes.Shapes]) -> list[Family]:
    factors = {1: "min max", 4: "k+", 5: "sqk+", 7: "mean", 14: "var"}
    prefixed: dict[float, str] = {
        k: " ".join(prefix + name for name in names.split()) for k, names in factors.items()
    }
    return [
        Family(prefixed, flops.input_cells, shape),
        Family({1: f"{prefix}+ {prefix}*"}, flops.input_cells_by_result_sparsity, shape),
    ]


def _factorisation(k: int, opcode: str, shape: Callable[[Operation], shapes.Shapes]) -> Family:
    return Family({k: opcode}, flops.elimination_on_one_core, shape, returns_several=True)


_FAMILIES = [
    # Casts and data generation
    Family({1: "castdts castdtm castdtf castdtl castvtd castvti castvtb"}, flops.input_cells),
    Family({1: "rand"}, flops.random, shapes.generated, arity=2),
    Family({1: "seq sinit"}, flops.result_cells, arity=0),
    Family({10: "time"}, flops.constant, arity=0),
    # Unary
    Family(
        {
            0: "stop",
            1: "! isna isnan isinf ceil floor print assert typeof",
            32: "log",
            40: "atan tanh",
            93: "asin sinh",
            103: "acos cosh",
        },
        flops.result_cells,
        shapes.same,
    ),
    Family(
        {
            1: "abs round sign ucumk+ ucum* ucummin ucummax",
            2: "sqrt sprop ucumk+*",
            18: "exp sin",
            21: "sigmoid",
            22: "cos",
            32: "log_nz plogp",
            42: "tan",
        },
        flops.result_cells_skipping_zeros,
        shapes.same,
    ),
    Family({4 / 3: "inverse", 1 / 3: "cholesky"}, flops.cubic, shapes.same),
    Family({10: "nrow ncol length exists lineage"}, flops.constant, loads=0, scans=0),
    # Aggregates
    *_aggregates("ua", shapes.single),
    *_aggregates("uar", shapes.per_row),
    *_aggregates("uac", shapes.per_column),
    Family({1: "uarimin uarimax"}, flops.input_cells, shapes.per_row),
    Family({1: "uacd", 0.5: "uacdap"}, flops.input_cells_by_result_sparsity, shapes.single),
    Family({1: "uacdr", 0.5: "uacdapr"}, flops.input_cells_by_result_sparsity, shapes.per_row),
    Family({1: "uacdc", 0.5: "uacdapc"}, flops.input_cells_by_result_sparsity, shapes.per_column),
    Family({1: "unique uniquer uniquec"}, flops.unique, shapes.single),
    Family({1: "uatrace uaktrace"}, flops.input_rows, shapes.single),
    Family({1: "cm"}, flops.moment, arity=2),
    Family({23: "cov"}, flops.covariance, arity=2),
    # Element-wise binary
    Family({1: "+ -"}, flops.both_nonzeros, shapes.elementwise, arity=2),
    Family(
        {
            1: "* *2 ^2 min max -nz == != < <= > >= && || xor "
            "bitwand bitwor bitwxor bitwshiftl bitwshiftr",
            2: "1-*",
            6: "%/%",
            8: "%%",
            16: "^",
            22: "/",
            32: "log log_nz",
        },
        flops.result_cells,
        shapes.elementwise,
        arity=2,
    ),
    # Products and factorisations
    Family({1: "ba+*"}, flops.product, shapes.product, arity=2),
    Family({1: "pmm"}, flops.product, arity=2),
    Family({0.5: "tsmm"}, flops.self_product),
    Family({2: "mmchain"}, flops.input_nonzeros, arity=2, loads=2, scans=1),
    Family({1: "solve"}, flops.elimination, shapes.elementwise, arity=2),
    _factorisation(2, "qr", shapes.qr),
    _factorisation(16, "lu", shapes.lu),
    _factorisation(32, "eigen", shapes.eigen),
    _factorisation(32, "svd", shapes.unknown),
    # Indexing and reordering
    Family({1: "rightindex"}, flops.result_nonzeros, shapes.sliced, arity=5),
    Family({1: "leftindex"}, flops.result_nonzeros, shapes.same, arity=6, scans=1),
    Family({1: "r'"}, flops.result_nonzeros, shapes.transposed),
    Family({1: "rev"}, flops.result_nonzeros, shapes.same),
    Family({1: "rdiag"}, flops.result_nonzeros, shapes.diagonal),
    Family({1: "roll rshape cbind rbind"}, flops.result_nonzeros),
    Family({1: "append"}, flops.both_nonzeros, arity=2),
    Family({1: "rsort"}, flops.sort, shapes.sorted_, arity=4),
    Family({1: "qsort"}, flops.quantile_sort),
    Family({1: "qpick"}, flops.quantile_pick),
    # Ternary, quaternary, table and n-ary
    Family({1: "ifelse", 2: "+* -*"}, flops.result_cells, arity=3),
    Family({6: "tak+* tack+*"}, flops.input_nonzeros, arity=3),
    Family(
        {3: "wsigmoid wumm", 4: "wsloss wdivmm wcemm"}, flops.input_cells, arity=3, loads=3, scans=3
    ),
    Family({3: "ctable ctableexpand"}, flops.result_nonzeros, shapes.table, arity=3),
    Family({1: "nmin nmax n+ n*"}, flops.result_nonzeros_per_matrix),
    Family({1: "printf list"}, flops.constant, arity=0, loads=0, scans=0, writes_result=False),
    # Parameterised
    _by_keyword({1: "replace"}, flops.input_cells, shapes.same),
    _by_keyword({1: "contains"}, flops.input_cells, shapes.unknown, "pattern"),
    _by_keyword({1: "tostring"}, flops.input_cells),
    _by_keyword({1: "rexpand cdf invcdf"}, flops.result_cells),
    _by_keyword({1: "lowertri uppertri"}, flops.result_cells, shapes.square),
    _by_keyword({0.5: "rmempty"}, flops.remove_empty, shapes.same, "select"),
    _by_keyword({2: "groupedagg"}, flops.grouped, shapes.unknown, "groups"),
]


def _by_opcode() -> dict[str, list[tuple[float, Family]]]:
    found: dict[str, list[tuple[float, Family]]] = {}
    for family in _FAMILIES:
        for factor, opcodes in family.factors.items():
            for opcode in opcodes.split():
                found.setdefault(opcode, []).append((factor, family))
    return found


OPCODES = _by_opcode()


def look_up(instruction: Instruction) -> tuple[float, Family]:
    """An instruction's factor and family. Its operands tell unary `log` from binary."""
    opcode = instruction.opcode.lower()
    if opcode not in OPCODES:
        raise unsupported(instruction.opcode)
    fitting = [entry for entry in OPCODES[opcode] if entry[1].arity < len(instruction.operands)]
    return fitting[-1] if fitting else OPCODES[opcode][0]
