"""Each opcode's count of operations, the bytes it touches, and its result's shape."""

import pytest

from benchsweep.errors import UserError
from benchsweep.systemds.matrix import Matrix
from tests.cost.plans import (
    MIB,
    ONE,
    RATE,
    SCALAR_OUT,
    create,
    dense,
    file,
    largest,
    last_visit,
    literal,
    m,
    rand,
    write,
)

A, B, V, OUT = m("A"), m("B"), m("V"), m("O")
# A is half full and stored densely: 800 cells, 400 of them not zero. B is full. V is a column.
INPUTS = [rand("A", 40, 20, 0.5), rand("B", 40, 20), rand("V", 40, 1)]
FALSE, TRUE = "false.SCALAR.BOOLEAN.true", "true.SCALAR.BOOLEAN.true"

# The operands, then each count with the opcodes that have it. O is declared 40 × 20 and full.
COUNTS = {
    f"{A} {OUT} 2": {
        0: "stop",
        800: "! isna isnan isinf ceil floor print assert typeOf r' rev rdiag castdtf uamax uarmin "
        "uacmax uarimax uarimin ua+ uar* uac+ uacd uacdr uacdc sqrt sprop ucumk+* cbind n+",
        32 * 800: "log",
        40 * 800: "atan tanh",
        93 * 800: "asin sinh",
        103 * 800: "acos cosh",
        400: "abs round sign ucumk+ ucum* ucummin ucummax uacdap uacdapr uacdapc",
        18 * 400: "exp sin",
        21 * 400: "sigmoid",
        22 * 400: "cos",
        32 * 400: "log_nz plogp",
        42 * 400: "tan",
        4 * 800: "uak+ uark+ uack+",
        5 * 800: "uasqk+ uarsqk+ uacsqk+",
        7 * 800: "uamean uarmean uacmean",
        14 * 800: "uavar uarvar uacvar",
        40: "uatrace uaktrace",
        80 + 40 * 5 + 40: "qsort",
    },
    f"{A} {SCALAR_OUT}": {10: "nrow ncol length exists lineage", 800: "unique", 1: "list printf"},
    f"{A} {B} {OUT} 2": {
        400 + 800: "+ - append",
        800: "* *2 ^2 min max -nz == != < <= > >= && || xor bitwAnd bitwOr bitwXor bitwShiftL "
        "bitwShiftR rbind",
        2 * 800: "1-* nmin nmax n+ n*",
        6 * 800: "%/%",
        8 * 800: "%%",
        16 * 800: "^",
        22 * 800: "/",
        32 * 800: "log log_nz",
        10 * 800: "ba+* pmm",
        800 * 20: "solve",
        2 * 400: "mmchain",
        23 * 20: "cov",
        20 + 40 * 5 + 40: "qsort",
    },
    f"{A} {B} {OUT} 2 true false": {8000 + 400: "ba+*"},
    f"{A} {B} {OUT} 2 true true": {8000 + 800: "ba+*"},
    f"{A} {OUT} LEFT 2": {20 * 400 // 4: "tsmm"},
    f"{A} {OUT} RIGHT 2": {40 * 400 // 4: "tsmm"},
    f"{A} {B} {B} {OUT} 2": {
        800: "ifelse",
        1600: "+* -*",
        6 * 400: "tak+* tack+*",
        3 * 800: "wsigmoid wumm",
        4 * 800: "wsloss wdivmm wcemm",
    },
    f"{V} {V} {ONE} 40.true 20.true {OUT} false 2": {3 * 800: "ctable ctableexpand"},
    f"{A} {ONE} {ONE} {ONE} {ONE} {OUT}": {800: "rightIndex rshape"},
    f"{A} {ONE} {FALSE} {FALSE} {OUT} 2": {4257: "rsort", 800: "roll"},
    f"40 20 1000 {ONE} {ONE} {ONE} {OUT}": {800: "seq"},
    f"40 20 1000 1 2 3 {OUT}": {800: "sinit"},
    f"sep=  target=V {OUT}": {
        40: "replace contains toString",
        800: "rexpand lowertri uppertri cdf invcdf",
    },
    f"margin=rows target=A {OUT}": {40 + 800: "rmempty"},
    f"target=A margin=cols {OUT}": {20 + 800: "rmempty"},
    f"target=V groups=V fn=count {OUT}": {3 * 40: "groupedagg"},
    f"target=V groups=V fn=sum {OUT}": {6 * 40: "groupedagg"},
    f"target=V groups=V fn=mean {OUT}": {10 * 40: "groupedagg"},
    f"target=V groups=V fn=variance {OUT}": {18 * 40: "groupedagg"},
    f"target=V groups=V fn=centralmoment order=3 {OUT}": {33 * 40: "groupedagg"},
    f"{V} {literal(2)} {SCALAR_OUT} 2": {17 * 40: "cm"},
    f"{V} {V} {literal(4)} {SCALAR_OUT} 2": {52 * 40: "cm"},
    f"{V} {SCALAR_OUT} MEDIAN true": {180: "qpick"},
    f"{V} {SCALAR_OUT} IQM true": {290: "qpick"},
    f"{A} O 2": {4 * 2 * 16000: "qr", 4 * 16 * 16000: "lu", 4 * 32 * 16000: "eigen svd"},
    SCALAR_OUT: {10: "time"},
    f"{literal('a  b: ')} {ONE} {SCALAR_OUT}": {2: "+"},
}


@pytest.mark.parametrize("operands", COUNTS)
def test_counts_of_operations(tmp_path, operands):
    expected = {name: n for n, names in COUNTS[operands].items() for name in names.split()}
    found = {
        name: last_visit(tmp_path, INPUTS, create("O", 40, 20), f"CP {name} {operands}").flops
        for name in expected
    }
    assert found == expected


@pytest.mark.parametrize(
    ("sparsity", "low", "high", "flops"),
    [
        (1.0, 0, 0, 0),
        (1.0, 3, 3.0, 8 * 800),
        (1.0, "¶x¶", "¶x¶", 8 * 800),
        (1.0, 0, 1, 40 * 800),
        (0.25, 0, 1, 27 * 200),
        (0.4, 0, 1, 10 * 800),
        ("¶share¶", 0, 1, 40 * 800),
    ],
)
def test_random_matrices(tmp_path, sparsity, low, high, flops):
    assert last_visit(tmp_path, rand("A", 40, 20, sparsity, low, high)).flops == flops


WHOLE, COLUMN = dense(40, 20), dense(40, 1)


@pytest.mark.parametrize(
    ("instruction", "touched"),
    [
        (f"* {A} {A} {OUT} 2", 3 * WHOLE),
        (f"leftIndex {A} {V} {ONE} {ONE} {ONE} {ONE} {OUT}", 2 * WHOLE),
        (f"mmchain {A} {V} {V} {OUT} XtwXv 2", 2 * WHOLE),
        (f"wsloss {A} {V} {V} {B} {SCALAR_OUT} POST 2", WHOLE + 2 * COLUMN + 1),
        (f"rmempty margin=rows select=V target=A {OUT}", 2 * WHOLE),
        (f"nrow {A} {SCALAR_OUT}", 1),
        (f"list {A} {B} _Var1.LIST.UNKNOWN", 0),
        (f"cdf dist=normal target=¶x¶ {SCALAR_OUT}", 1),
    ],
)
def test_bytes_scanned_and_written(tmp_path, instruction, touched):
    assert last_visit(tmp_path, INPUTS, create("O", 40, 20), f"CP {instruction}").bytes == touched


def test_scanning_overlaps_with_arithmetic_and_writing_does_not(tmp_path):
    def seconds(opcode):
        return last_visit(tmp_path, INPUTS, create("O"), f"CP {opcode} {B} {OUT} 2").seconds

    assert seconds("abs") == pytest.approx((WHOLE + WHOLE) / RATE)
    assert seconds("tan") == pytest.approx((42 * 800 + WHOLE) / RATE)


@pytest.mark.parametrize(
    ("instruction", "shape"),
    [
        (f"exp {A} {OUT}", (40, 20)),
        (f"/ {ONE} {V} {OUT}", (40, 1)),
        (f"uark+ {A} {OUT}", (40, 1)),
        (f"uacmean {A} {OUT}", (1, 20)),
        (f"rdiag {V} {OUT}", (40, 40)),
        (f"rdiag {A} {OUT}", (40, 1)),
        (f"rsort {A} {ONE} {FALSE} {TRUE} {OUT} 2", (40, 1)),
        (f"rsort {A} {ONE} {TRUE} {FALSE} {OUT} 2", (40, 20)),
        (f"rightIndex {A} {literal(3)} {literal(9)} {ONE} j.SCALAR.INT64.false {OUT}", (7, 20)),
        (
            f"rightIndex {A} i.SCALAR.INT64 i.SCALAR.INT64 {literal(4)} n.SCALAR.INT64 {OUT}",
            (1, 17),
        ),
        (f"ba+* {A} {V} {OUT} 2 true false", (20, 1)),
        (f"ba+* {A} {B} {OUT} 2 false true", (40, 40)),
        (f"lowertri target=A {OUT}", (40, 40)),
        (f"rand n.SCALAR.INT64.false {literal(3)} 1000 0 1 1.0 7 uniform 1.0 2 {OUT}", (20, 3)),
        (f"ctable {V} {V} {ONE} 7.true n.false {OUT} false 2", (7, 20)),
        (f"ctable {V} {A} {ONE} -1.true -1.true {OUT} false 2", (40, 800)),
        (f"qr {A} O R 2", (40, 40)),
        (f"lu {A} P R O 2", (20, 20)),
        (f"eigen {A} O R 2", (20, 1)),
    ],
)
def test_shapes_that_the_compiler_left_open(tmp_path, instruction, shape):
    before = [INPUTS, f"CP ncol {A} n.SCALAR.INT64", *map(create, "OPR"), f"CP {instruction}"]
    rows = last_visit(tmp_path, before, f"CP uatrace {OUT} {SCALAR_OUT}").flops
    assert (rows, last_visit(tmp_path, before, largest("O")).flops / rows) == shape


def test_only_the_unknown_dimension_is_inferred(tmp_path):
    visit = last_visit(tmp_path, INPUTS, create("O", -1, 3), f"CP ceil {A} {OUT}")
    assert visit.flops == 40 * 3


def test_a_renamed_extent_is_no_longer_a_literal(tmp_path):
    extent = [f"CP ncol {A} _Var1.SCALAR.INT64", "CP mvvar _Var1 n", create("O")]
    sliced = f"CP rightIndex {A} {ONE} n.SCALAR.INT64.false {ONE} {ONE} {OUT}"
    assert last_visit(tmp_path, INPUTS, extent, sliced).flops == 40


@pytest.mark.parametrize(
    ("matrix", "size"),
    [
        (Matrix(2000, 500, 1_000_000), 8_000_152),
        (Matrix(3000, 2000, 60_000), 1_008_104),
        (Matrix(100, 100, 0), 56),
        (Matrix(100, 100, 10), 104 + 800 + 10 * 136),
        (Matrix(100, 1, 1), 952),
        (Matrix(100, 2, 70), 1752),
        (Matrix(0, 5, 0), 152),
    ],
)
def test_sizes_in_memory(matrix, size):
    assert matrix.size_in_memory() == size


@pytest.mark.parametrize(
    ("shape", "fmt", "size", "mib_per_second"),
    [
        ((300, 10, 3000), "binary", 24_009, 100),
        ((300, 10, 3000), "csv", 48_018, 50),
        ((300, 10, 3000), "libsvm", 60_023, 50),
        ((300, 10, 3000), "jsonl", 24_009, 50),
        ((300, 100, 600), "binary", 13 + 1200 + 7200, 50),
        ((300, 100, 30), "mm", 3 * (13 + 480), 25),
        ((300, 1, 30), "text", 3 * (13 + 360), 25),
        ((10**5, 10**5, 10**6), "binary", 17 + 400_000 + 12_000_000, 50),
    ],
)
def test_reading_files(tmp_path, shape, fmt, size, mib_per_second):
    visit = last_visit(tmp_path, file("X", *shape, fmt, "hdfs://a b/x"), largest("pREADX"))
    assert visit.io == pytest.approx(size / MIB / mib_per_second, rel=1e-12)


@pytest.mark.parametrize(("nonzeros", "size", "share"), [(3000, 48_018, 1), (30, 986, 0.5)])
def test_reading_from_s3_is_bound_by_compute(tmp_path, nonzeros, size, share):
    visit = last_visit(tmp_path, file("X", 300, 10, nonzeros, "csv", "s3a://x"), largest("pREADX"))
    assert visit.io == pytest.approx(share * size / MIB * 1.2e9 / RATE)


def test_writing_a_scalar(tmp_path):
    visit = last_visit(tmp_path, write("s.SCALAR.FP64.false", "out/s", "text"))
    assert visit.seconds == pytest.approx(3 * 17 / MIB / 15 + 350 / RATE)


@pytest.mark.parametrize(
    ("instructions", "cause"),
    [
        ([f"CP det {A} {SCALAR_OUT} 2"], "det is unsupported"),
        ([f"CP maxpooling {A} 1 1 0 0 {OUT}"], "maxpooling is unsupported"),
        ([f"SPARK tsmm {A} {OUT} LEFT"], "unsupported.*singlenode"),
        ([f"CP qpick {V} {literal(0.3)} {SCALAR_OUT} VALUEPICK true"], "quantile is unsupported"),
        ([f"CP uak+ T.TENSOR.FP64 {SCALAR_OUT} 2"], "tensor is unsupported"),
        ([write(A, "file:///x", "csv")], "file://, is unsupported"),
        ([write(A, "s3://x", "binary")], "s3://, is unsupported"),
        ([write(A, "x", "compressed")], "compressed format of x is unsupported"),
        ([create("O"), f"CP tsmm {A} {OUT} LEFT 2"], "unknown shape.*tsmm"),
        ([file("X", -1, -1), largest("pREADX")], "unknown shape.*data/x"),
        ([create("O", 4, 4), largest("O")], "neither computed nor read"),
        (rand("O", 10**5, 10**4), "out of memory.*heap_mib"),
        ([f"CP ba+* {A}"], "cut short"),
        (["CP createvar X"], "cut short"),
        ([f"CP replace pattern=0 {OUT}"], "cut short"),
    ],
)
def test_refusals_name_their_line(tmp_path, instructions, cause):
    with pytest.raises(UserError, match=f"plan.txt:{9 + len(instructions)}: .*{cause}"):
        last_visit(tmp_path, INPUTS, instructions)


@pytest.mark.parametrize(
    ("rates", "time"),
    [({"gflops": 1e-9}, "inf"), ({"memory_bandwidth_mib_s": -1}, "-"), ({"gflops": 1e308}, "nan")],
)
def test_an_impossible_time_is_an_error(tmp_path, rates, time):
    with pytest.raises(UserError, match=f"plan.txt:5: the time of rand comes out as {time}"):
        last_visit(tmp_path, INPUTS, **rates)
