"""The twelve places where SystemDS's own estimator is wrong, each with its value written out."""

import pytest

from benchsweep.errors import UserError
from tests.cost.plans import (
    MIB,
    RATE,
    SCALAR_OUT,
    block,
    call,
    create,
    dense,
    estimate,
    file,
    function,
    generic,
    largest,
    last_visit,
    literal,
    loop,
    m,
    rand,
    write,
)

X, OUT = m("X"), m("O")
MAKE = generic(rand("X", 100, 100))
MAKING = (40 * 10_000 + 80_152) / RATE
SCAN = (80_152 + 1) / RATE


@pytest.mark.parametrize(("opcode", "flops"), [("inverse", 36e6), ("cholesky", 9e6)])
def test_factorisations_are_cubic(tmp_path, opcode, flops):
    visit = last_visit(tmp_path, rand("X", 300, 300), create("O"), f"CP {opcode} {X} {OUT} 2")
    assert visit.seconds == pytest.approx((flops + 720_152) / RATE, rel=1e-12)


@pytest.mark.parametrize(("opcode", "written"), [("uarvar", 8152), ("uacvar", 232)])
def test_row_and_column_aggregates_visit_each_cell_once(tmp_path, opcode, written):
    visit = last_visit(tmp_path, rand("X", 1000, 10), create("O"), f"CP {opcode} {X} {OUT} 2")
    assert visit.seconds == pytest.approx((140_000 + written) / RATE, rel=1e-12)


def test_a_file_has_rows_times_columns(tmp_path):
    visit = last_visit(tmp_path, rand("X", 1000, 10), write(X, "out", "binary"))
    assert visit.seconds == pytest.approx(80_009 / MIB / 30 + 80_152 / RATE, rel=1e-12)


def test_a_call_adds_to_what_came_before_it(tmp_path):
    scan = function("f", generic(largest("M")))
    calls = [call("f", [], M="X")] * 2
    found = estimate(tmp_path, generic(rand("X", 100, 100), calls), functions=scan)
    assert found.total.seconds == pytest.approx(MAKING + 2 * SCAN)
    assert found.parts["f"].seconds == pytest.approx(2 * SCAN)


def test_each_whole_branch_weighs_a_half(tmp_path):
    scan = generic(largest("X"))
    then = block("IF (lines 1-2)", largest("X"), scan)
    assert estimate(tmp_path, MAKE, then).total.seconds == pytest.approx(MAKING + SCAN / 2)
    both = estimate(tmp_path, MAKE, then, block("ELSE", scan, scan, then))
    assert both.total.seconds == pytest.approx(MAKING + (1 + 2.5) / 2 * SCAN)


def test_a_product_has_the_outer_dimensions(tmp_path):
    inputs = [rand("X", 500, 20), rand("Y", 20, 30), create("O")]
    visit = last_visit(tmp_path, inputs, f"CP ba+* {X} {m('Y')} {OUT} 2")
    assert visit.seconds == pytest.approx((500 * 20 * 30 + dense(500, 30)) / RATE, rel=1e-12)


def test_a_result_of_unknown_shape_is_dense(tmp_path):
    visit = last_visit(tmp_path, rand("X", 100, 100), create("O"), f"CP r' {X} {OUT} 2")
    assert (visit.flops, visit.bytes) == (10_000, 2 * 80_152)


def test_a_very_sparse_product_does_work_and_covariance_is_no_product(tmp_path):
    inputs = [rand("X", 1024, 128, 1 / 256), rand("Y", 128, 64), create("O")]
    assert last_visit(tmp_path, inputs, f"CP ba+* {X} {m('Y')} {OUT} 2").flops == 512 * 64
    visit = last_visit(tmp_path, rand("X", 1000, 1), f"CP cov {X} {X} {SCALAR_OUT} 2")
    assert visit.seconds == pytest.approx(23_001 / RATE, rel=1e-12)


def test_casts_work_sums_count_their_inputs_and_a_copy_is_read_as_it_is(tmp_path):
    inputs = [rand("X", 100, 100), create("O", 100, 100)]
    cast = last_visit(tmp_path, inputs, f"CP castdtf {X} O.FRAME.FP64 2")
    assert (cast.flops, cast.seconds) == (10_000, pytest.approx(2 * 80_152 / RATE))
    assert last_visit(tmp_path, inputs, f"CP n+ {X} {X} {literal(2)} {X} {OUT}").flops == 30_000
    copy = last_visit(tmp_path, file("X", 100, 100, 10_000), write(m("pREADX"), "out", "csv"))
    assert copy.io == pytest.approx(80_009 / MIB / 100 + 160_018 / MIB / 15, rel=1e-12)


@pytest.mark.parametrize("overwrite", [["CP mvvar T X"], ["CP cpvar T X", "CP rmvar T"]])
def test_an_overwritten_value_gives_its_memory_back(tmp_path, overwrite):
    program = generic([rand("T", 1000, 1000), overwrite] * 5)
    # 63% of 25 MiB holds two such matrices, and 63% of 24 MiB does not.
    assert estimate(tmp_path, program, heap_mib=25).peak_bytes == 2 * 8_000_152
    with pytest.raises(UserError, match="out of memory"):
        estimate(tmp_path, program, heap_mib=24)


@pytest.mark.parametrize(
    ("bounds", "passes"),
    [((5, 1, -1), 5), ((0, 1, 0.25), 5), ((1, 6, 2), 3), ((0, 0.3, 0.1), 4), ((5, 1, 1), 0)],
)
def test_loops_count_downwards_and_in_fractions(tmp_path, bounds, passes):
    found = estimate(tmp_path, MAKE, loop(bounds, generic(largest("X"))))
    assert found.total.seconds == pytest.approx(MAKING + passes * SCAN)


def test_a_file_first_used_in_a_loop_is_read_once(tmp_path):
    declare, read = file("X", 100, 100, 10_000), 80_009 / MIB / 100
    found = estimate(tmp_path, generic(declare), loop((1, 7, 1), generic(largest("pREADX"))))
    assert found.total.seconds == pytest.approx(read + 7 * SCAN)
    assert found.steps[0].visit.seconds == pytest.approx(read + SCAN)
    inside = estimate(tmp_path, loop((1, 7, 1), generic(declare, largest("pREADX"))))
    assert inside.total.seconds == pytest.approx(read + 7 * SCAN)
