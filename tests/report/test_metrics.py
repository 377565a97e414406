"""Several metrics of one point stand side by side."""

import re

from tests.decide.making import series
from tests.report.reports import contest, report

TIMES, SIZES = {"a": 1, "b": 2}, {"a": 5000, "b": 3000}


def both(**fields):
    return [*contest(TIMES, **fields), *contest(SIZES, metric="size", unit="B", **fields)]


def test_a_ranking_has_each_candidates_other_metrics(tmp_path):
    made = report(tmp_path, *both())
    assert re.search("a 1.00 s .* best 5.00 kB b 2.00 s .* slower 3.00 kB", made.prose)
    assert re.search(r"All metrics.*>b<.*>2\.00 s<.*>3\.00 kB<", made.html, re.DOTALL)


def test_winners_have_the_leaders_other_metrics(tmp_path):
    prose = report(tmp_path, *both(n=1), *both(n=2), metric="size").prose
    assert "2 b 3.00 kB clear 1.67× a 2.00 s" in prose


def test_without_a_comparison_a_point_is_one_row(tmp_path):
    listed = [*both(n=1), *contest({"a": 4}, n=2), *contest({"b": 4}, n=2, status="flaky")]
    prose = report(tmp_path, *listed, among=None).prose
    assert "method n time size status a 1 1.00 s 5.00 kB ok b 1 2.00 s 3.00 kB ok" in prose
    assert "a 2 4.00 s ok b 2 4.00 s flaky" in prose


def test_a_skipped_metric_leaves_its_point_ok(tmp_path):
    skipped = series(method="a", n=1, metric="cycles", status="skipped")
    listed = [*both(n=1), *both(n=2), skipped]
    assert "a 1 1.00 s 5.00 kB ok" in report(tmp_path, *listed, among=None).prose
