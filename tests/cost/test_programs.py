"""Whole plans: their text, loops, functions and memory."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from benchsweep.errors import UserError
from benchsweep.machine_profile import Profile
from benchsweep.systemds.walk import estimate_plan
from tests.cost.plans import (
    RATES,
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
    literal,
    loop,
    m,
    plan_text,
    rand,
    write,
)

MAKE, SCAN = generic(rand("X", 30, 20)), generic(largest("X"))
SPLIT = function("split", generic(rand("Big", 50, 4), rand("Small", 5, 4), "CP rmvar M"))


def from_text(folder, text):
    path = folder / "plan.txt"
    path.write_text(text, newline="")
    return estimate_plan(path, Profile(**RATES))


def test_loops_multiply_and_unknown_counts_are_ten_with_a_warning(tmp_path):
    unknown = block("FOR (lines 0-0)", "CP cpvar a __pred", "CP cpvar b __pred", SCAN)
    nested = loop((1, 3, 1), block("WHILE (lines 1-2)", largest("X"), SCAN), kind="PARFOR")
    found = estimate(tmp_path, MAKE, nested, unknown)
    assert [step.visits for step in found.steps] == [1, 30, 10]
    assert "plan.txt:10 and 1 more line: a loop's count" in found.warnings[0]


def test_loops_without_end_are_errors(tmp_path):
    with pytest.raises(UserError, match=r"plan.txt:6: .*step is 0"):
        estimate(tmp_path, MAKE, loop((1, 3, 0), SCAN))
    nested = SCAN
    for _ in range(18):
        nested = loop((1, 10**18, 1), nested)
    with pytest.raises(UserError, match=r"plan.txt:79: .*infinite"):
        estimate(tmp_path, MAKE, nested)


def test_a_file_is_read_by_its_first_user_only(tmp_path):
    uses = [f"CP nrow {m('X')} {SCALAR_OUT}", largest("X"), largest("pREADX")]
    found = estimate(tmp_path, generic(file("X", 9, 9), "CP cpvar pREADX X", uses))
    assert [step.visit.io > 0 for step in found.steps] == [False, True, False]


def test_a_value_lives_until_its_last_name_is_removed(tmp_path):
    def peak(*removed):
        lines = [rand("X", 30, 20), "CP cpvar X Y", f"CP rmvar {' '.join(removed)}"]
        return estimate(tmp_path, generic(lines, rand("Z", 30, 20))).peak_bytes

    assert (peak("X"), peak("X", "Y")) == (2 * dense(30, 20), dense(30, 20))


def test_small_values_are_outside_the_budget(tmp_path):
    many = generic([rand(f"X{index}", 300, 300) for index in range(5)])
    assert estimate(tmp_path, many, heap_mib=1).peak_bytes == 5 * dense(300, 300)


def test_a_function_leaves_its_callers_variables_alone(tmp_path):
    double = function("f", generic(create("T"), f"CP r' {m('X')} {m('T')}", "CP mvvar T X"))
    main = generic(rand("A", 7, 3), call("f", ["Y"], X="A"), largest("Y"), largest("X"))
    found = estimate(tmp_path, MAKE, main, functions=double)
    assert [step.visit.flops for step in found.steps[-2:]] == [21, 600]
    assert found.warnings == []


def test_a_scalar_result_needs_no_order(tmp_path):
    summary = function("f", generic(rand("R", 5, 4), largest("M"), "CP mvvar _Var9 t"))
    uses = [f"CP print s.SCALAR.FP64.false {SCALAR_OUT}", largest("Y")]
    found = estimate(tmp_path, MAKE, generic(call("f", ["s", "Y"], M="X"), uses), functions=summary)
    assert found.steps[-1].visit.flops == 20


def test_the_order_of_several_results_is_asked_for_and_never_guessed(tmp_path):
    def first_result(returns):
        main = generic(call("split", ["P", "Q"], M="X"), largest("P"))
        return (
            estimate(tmp_path, MAKE, main, functions=SPLIT, returns=returns).steps[-1].visit.flops
        )

    assert first_result({"split": ["Small", "Big"]}) == 20
    assert first_result({".defaultNS::split": ["Big", "Small"]}) == 200
    with pytest.raises(UserError, match=r"plan.txt:15: .*Big, Small.*--returns split="):
        first_result(None)
    for wrong in (["Smal", "Big"], ["Big"]):
        with pytest.raises(UserError, match="cannot be how split returns"):
            first_result({"split": wrong})
    with pytest.raises(UserError, match="Did you mean 'split'"):
        first_result({"splat": ["Big"]})


def test_a_function_sees_a_variable_that_it_was_not_passed(tmp_path):
    found = estimate(tmp_path, MAKE, generic(call("f", [])), functions=function("f", SCAN))
    assert found.steps[1][2:] == estimate(tmp_path, MAKE, SCAN).steps[1][2:]
    assert found.warnings == []


def test_recursion_is_priced_once_with_a_warning(tmp_path):
    again = function("f", generic(largest("M"), call("f", [], M="M")))
    found = estimate(tmp_path, MAKE, generic(call("f", [], M="X")), functions=again)
    assert [step.opcode for step in found.steps] == ["rand", "uamax"]
    assert "plan.txt:6: a recursive call" in found.warnings[0]


def test_an_input_that_the_other_branch_removed_is_reported(tmp_path):
    branches = [block("IF (lines 1-2)", generic("CP rmvar X")), block("ELSE", SCAN)]
    assert (
        "plan.txt:11: an input counts as a scalar" in estimate(tmp_path, MAKE, branches).warnings[0]
    )


def test_the_call_graph_and_unoptimized_copies_are_skipped(tmp_path):
    functions = [
        block("FUNCTION CALL GRAPH", block("MAIN PROGRAM", ".defaultNS::f")),
        function("f", generic(largest("M"))),
        block("FUNCTION .defaultNS::f (unoptimized) [recompile=false]", generic("CP det")),
    ]
    found = estimate(tmp_path, MAKE, generic(call("f", [], M="X")), functions=functions)
    assert [step.line for step in found.steps] == [15, 8]


def test_a_whole_log_serves_as_the_plan(tmp_path):
    printing = generic(f"CP print {literal('one@two')} {SCALAR_OUT} 2")
    plan = plan_text(MAKE, printing, SCAN).replace("@", "\n\n")
    log = f"\ufeffWARN something\n{plan}\n-- Iteration 1\n------\nSystemDS Statistics:\n"
    found = from_text(tmp_path, log.replace("\n", "\r\n"))
    assert [(step.line, step.opcode) for step in found.steps] == [
        (6, "rand"),
        (8, "print"),
        (12, "uamax"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1: this is not a SystemDS runtime plan"),
        ("# EXPLAIN (HOPS):\n" + plan_text(MAKE), "1: this is not a SystemDS runtime plan"),
        (plan_text(MAKE) * 2, "6: .*one whole plan"),
        (plan_text(block("ELSE", SCAN)), "3: 'ELSE' does not belong"),
        (plan_text(generic("XY op")), "4: 'XY op' does not belong"),
        (plan_text(generic("----CP rmvar X")), "4: this line has too many dashes"),
        (plan_text(), "2: the plan ends before its program"),
        (plan_text(generic(call("f", []))), "4: the function .defaultNS::f is not in the plan"),
    ],
)
def test_damaged_plans(tmp_path, text, message):
    with pytest.raises(UserError, match=f"plan.txt:{message}"):
        from_text(tmp_path, text)


def test_a_plan_that_was_cut_short_says_so(tmp_path):
    found = from_text(tmp_path, plan_text(MAKE).replace("0/0", "9/0"))
    assert "plan.txt:5: the plan ends with fewer instructions" in found.warnings[0]


SAMPLE = plan_text(
    MAKE,
    loop((1, 3, 1), generic(file("F", 4, 4), write(m("pREADF"), "out", "csv"))),
    generic(call("f", ["Y"], M="X"), create("O"), f"CP rmempty margin=rows target=Y {m('O')}"),
    functions=function(
        "f", generic(create("H"), create("R"), f"CP qr {m('M')} H R 2", "CP rmvar H")
    ),
).split(" ")
WORDS = [*SAMPLE, "", "0", "-1", "nan", "9" * 18, "²", "\n", "rsort", "ctable", "inverse", "cm"]


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(st.integers(0, len(SAMPLE) - 1), st.sampled_from(WORDS), max_size=3))
def test_an_edited_plan_gives_a_time_or_a_located_error(tmp_path, edits):
    text = " ".join(edits.get(index, word) for index, word in enumerate(SAMPLE))
    try:
        assert 0 <= from_text(tmp_path, text).total.seconds < float("inf")
    except UserError as error:
        assert edits and "plan.txt:" in str(error)


# Where the model departs from SystemDS's estimator on purpose: by opcode, then by a plan's lines.
CORRECTED = {"n+", "inverse", "cholesky", "cov", "castdtf", "castdtm", "uark+", "uacvar"}
CORRECTED_LINES = {"read_write": {11, 16}, "edge_unknown_dims": {15, 18, 21}}


def test_every_other_instruction_matches_systemds_own_estimate(corpus):
    oracle = json.loads((corpus / "systemds/oracle.json").read_text())
    compared = 0
    for name, case in oracle["cases"].items():
        for machine, rates in oracle["profiles"].items():
            arguments = (corpus / f"systemds/{name}.explain.txt", Profile(**rates))
            refusal = case["estimates"][machine]
            if "refused" in refusal and refusal["opcode"] != "qpick":
                cause = refusal["refused"].replace("_", " ")
                with pytest.raises(UserError, match=f"txt:{refusal['line']}: .*{cause}"):
                    estimate_plan(*arguments)
                continue
            steps = estimate_plan(*arguments, case.get("function_returns")).steps
            for step, expected in zip(steps, case["instructions"], strict="refused" not in refusal):
                assert (step.line, step.opcode) == (expected["line"], expected["opcode"])
                if step.opcode not in CORRECTED and step.line not in CORRECTED_LINES.get(name, ()):
                    seconds = expected["seconds"][machine]
                    assert step.visit.seconds == pytest.approx(seconds, rel=1e-9, abs=0)
                    compared += 1
    assert compared > 400
