"""The sentence claims what the verdicts support, and no more."""

import re

import pytest

from tests.decide.making import around, make_tables, series
from tests.report.reports import contest, report, report_of, source

NOISY = [1.0, 1.3, 0.8, 1.2, 0.9]


@pytest.mark.parametrize(
    ("listed", "sentence"),
    [
        (contest({"a": 0.001, "b": 0.002}), "a is clearly fastest: 1.00 ms, 2.00× ahead of b."),
        (contest({"a": 1, "b": 1.0001}), "a ties with b: they are within 2%, at 1.00 s."),
        (
            [series(NOISY, method="a"), series([t * 1.05 for t in NOISY], method="b")],
            "a leads at 1.00 s, but it is undecided against b.",
        ),
        (
            [series(method="a", value=1.0), series(method="b", value=3.0)],
            "a leads at 1.00 s, 3.00× ahead of b, but that is untested.",
        ),
        (
            [series(method="a", value=1.0), series(method="b", value=1.01)],
            "a leads at 1.00 s, untested, with b within 2%.",
        ),
        (
            [series(around(1), method="a", status="flaky", n_failed=1), *contest({"b": 2})],
            "a leads at 1.00 s, 2.00× ahead of b, but the result is undecided.",
        ),
        (
            [*contest({"a": 1}), series(method="b", status="failed")],
            "a is unopposed at 1.00 s: no other candidate has a usable result.",
        ),
        (
            [series(method="a", status="failed"), series(method="b", status="timeout")],
            "The sweep has no usable result.",
        ),
    ],
)
@pytest.mark.slow
def test_one_problem_is_told_by_its_verdict(tmp_path, listed, sentence):
    made = report(tmp_path, *listed)
    assert made.prose.startswith(f"demo: {sentence}")
    assert sentence in made.html
    assert sentence in made.markdown


def by_size(*contests):
    return [one for size, times in enumerate(contests, 1) for one in contest(times, size=size)]


A, B, TIE = {"a": 1, "b": 2}, {"a": 4, "b": 1}, {"a": 1, "b": 1.0001}


@pytest.mark.parametrize(
    ("contests", "sentence"),
    [
        ((A, A), "a is clearly fastest in both problems."),
        ((A, A, B, TIE), "a is clearly fastest in 2 of 4 problems and b in 1; 1 is a tie."),
        ((A, TIE, TIE), "a leads in all 3 problems, clearly in 1; 2 are ties."),
        ((TIE, TIE), "Both problems are ties, within 2%."),
        ((TIE, {"a": 1}), "a leads in both problems, but no lead is proven: 1 is a tie and 1 is"),
    ],
)
@pytest.mark.slow
def test_only_clear_wins_are_called_wins(tmp_path, contests, sentence):
    assert report(tmp_path, *by_size(*contests)).prose.startswith(f"demo: {sentence}")


def test_untested_leads_are_not_called_fastest(tmp_path):
    listed = [series(method=m, size=n, value=A[m] * 1.0) for m in A for n in (1, 2)]
    prose = report(tmp_path, *listed).prose
    assert "a leads in both problems, but no lead is proven: both are untested." in prose
    assert "fastest" not in prose


def test_the_gain_of_choosing_and_the_parameter_to_choose_by(tmp_path):
    prose = report(tmp_path, *by_size(A, A, A, B)).prose
    assert "Choose by size: a at 1 to 3; b at 4." in prose
    # a is behind once, by 4; b three times, by 2. The fourth root of 4 is 1.41.
    assert "beats a, the best single candidate, by 1.41× on average." in prose


def test_a_best_single_candidate_that_failed_somewhere_is_not_advised_in_silence(tmp_path):
    prose = report(tmp_path, *by_size(A, A, {"b": 1})).prose
    assert "2 problems that all candidates finished; it has no result in 1." in prose


def test_no_rule_is_offered_while_a_problem_is_in_doubt(tmp_path):
    doubtful = [series(NOISY, method=method, size=3) for method in "ab"]
    assert "Choose by" not in report(tmp_path, *by_size(A, B), *doubtful).prose


def test_a_candidate_that_is_a_number_is_named_with_its_parameter(tmp_path):
    prose = report(tmp_path, *contest({8: 1, 16: 2})).prose
    assert "method=8 is clearly fastest: 1.00 s, 2.00× ahead of method=16." in prose


def test_a_rate_is_highest_not_fastest(tmp_path):
    listed = contest(A, metric="throughput", unit="ops/s")
    prose = report(tmp_path, *listed, metric="throughput").prose
    assert "b clearly has the highest throughput: 2.00 ops/s, 2.00× ahead of a." in prose


def test_the_total_is_told_and_a_part_that_disagrees_is_mentioned(tmp_path):
    listed = contest(A, part="load") + contest(B, part="solve")
    prose = report(tmp_path, *listed).prose
    assert "b is clearly fastest: 3.00 s, 1.67× ahead of a." in prose
    assert "total of 2 parts; another candidate clearly wins a part in 1 problem." in prose


def test_a_part_is_told_where_no_candidate_has_a_total(tmp_path):
    listed = contest({"a": 1}, part="load") + contest({"b": 1}, part="solve")
    assert "That is for load, one of 3 parts." in report(tmp_path, *listed).prose


@pytest.mark.parametrize(
    ("verified", "sentence"),
    [
        ((None, None), "No result was checked against a reference."),
        ((True, None), "The leader's answer is unverified in 1 problem."),
        ((True, True), "Every leader's answer matches the reference."),
    ],
)
@pytest.mark.slow
def test_it_says_whether_answers_were_checked(tmp_path, verified, sentence):
    listed = [one for n, known in enumerate(verified) for one in contest(A, n=n, verified=known)]
    assert sentence in report(tmp_path, *listed).prose


def test_a_leader_that_is_wrong_elsewhere_is_never_praised_alone(tmp_path):
    listed = [one for n in (1, 2) for one in contest(A, size=n, verified=True)]
    listed += contest({"b": 2}, size=3, verified=True)
    listed += contest({"a": 1}, size=3, status="wrong", verified=False)
    made = report(tmp_path, *listed)
    assert "beware of a: wrong answer in 1 of 3 problems" in made.text.splitlines()[0]
    assert "Every leader's answer matches" not in made.prose
    assert re.search(r"\| b \|.*\n\| a \|.*wrong answer in 1 of 3", made.markdown)


def test_a_regression_takes_the_headline(tmp_path):
    made = report(tmp_path, *contest(A), baseline={"method": "a"}, fail_if_slower="5%")
    assert made.prose.startswith("demo: The fail_if_slower check fails.")
    for text in (made.prose, made.html, made.markdown):
        assert "b is 100% slower than its baseline" in text


def test_without_a_comparison_the_values_are_shown(tmp_path):
    made = report(tmp_path, *by_size(A, B), among=None)
    assert "Nothing was compared, so there is no winner." in made.prose
    assert "a 2 4.00 s" in made.prose
    assert "compare: {among: [method]}" in made.prose


def test_a_summed_total_has_the_share_of_its_parts_at_its_own_setting(tmp_path):

    times = {(1, "load"): 1, (1, "solve"): 3, (2, "load"): 0.8, (2, "solve"): 9}
    listed = [
        series(around(time), method="a", block=block, part=part, predicted=0.5)
        for (block, part), time in times.items()
    ]
    tables = make_tables(*listed)
    shares = [[0.5 / time for time in times.values()]]
    tables.summary = tables.summary.append_column("roofline_share", shares)
    prose = report_of(tmp_path, source(tmp_path, tables, tune=["block"])).prose
    assert "The leader reaches 25% of the roofline limit." in prose
