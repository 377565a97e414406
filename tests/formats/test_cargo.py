import json

import pytest

from benchsweep.errors import UserError
from tests.formats.support import LOGS, by, column, near, read_text, sample, warns
from tests.tables.sweeps import read


def test_libtest_gives_medians_rates_and_failures():
    tables = read(LOGS / "cargo_bench.txt")
    values = column(by(tables, "name"), "value")
    assert values == {"tests::copy": near(1234.5e-9), "tests::oops": None, "tests::sum": 2.5e-6}
    assert by(tables, "name", metric="bytes_per_second")["tests::copy"]["value"] == 829e6


def test_criterions_console_gives_its_estimates_and_not_its_changes():
    tables = read(LOGS / "criterion.txt")
    assert column(by(tables, "function", "input"), "value") == {
        ("quick", 64): near(1.002e-6),
        ("with a rather long name", 64): near(2.2e-3),
        ("broken", 64): None,
    }
    assert by(tables, "function", metric="items_per_second")["quick"]["value"] == near(63.872e6)
    assert not tables.info.warnings


def test_a_name_repeats_in_one_target_and_differs_in_another(tmp_path):
    once = sample("cargo_bench.txt")
    tables = read_text(tmp_path, once * 2 + once.replace("src/lib.rs", "benches/b.rs"))
    launches = column(by(tables, "name"), "n_launches")
    assert (launches["tests::sum"], launches["tests::sum #2"]) == (2, 1)
    assert warns(tables, "bench target")


def test_a_sample_is_divided_by_its_iterations(tmp_path):
    values = column(by(read(LOGS / "criterion.csv"), "name"), "value")
    assert values == {"sort/quick/64": near(350e-9), "hash": near(5e-9)}
    message = {"reason": "benchmark-complete", "id": "sort/64", "unit": "ns"}
    message |= {"iteration_count": [10, 20], "measured_values": [3000.0, 8000.0]}
    estimate = {"confidence_interval": {}, "point_estimate": 350.0}
    for records in (
        [message, {"reason": "group-complete"}],
        [{"sampling_mode": "Linear", "iters": [10.0, 20.0], "times": [3000.0, 8000.0]}],
        [{"mean": estimate | {"point_estimate": 999.0}, "median": estimate}],
    ):
        tables = read_text(tmp_path, "".join(f"{json.dumps(each)}\n" for each in records))
        assert tables.summary["value"].to_pylist() == [near(350e-9)]


def test_relative_changes_are_no_times(tmp_path):
    estimate = {"confidence_interval": {}, "point_estimate": 0.02}
    with pytest.raises(UserError, match="relative changes"):
        read_text(tmp_path, json.dumps({"mean": estimate, "median": estimate}))


def test_the_crates_of_a_workspace_stay_apart(tmp_path):
    text = "".join(
        f"  Running unittests src/lib.rs (target/release/deps/{crate}-{'0' * 16})\n"
        f"test sum ... bench:   {time} ns/iter (+/- 1)\n"
        for crate, time in (("a", 10), ("b", 900))
    )
    assert column(by(read_text(tmp_path, text), "name"), "value") == {"sum": 1e-8, "sum #2": 9e-7}
