import json

import pytest

from benchsweep.config.sections import Reading
from benchsweep.errors import UserError
from benchsweep.tables.combine import combine
from tests.formats.support import LOGS, by, column, compare, near, read_text, sample, warns
from tests.tables.sweeps import read, rows


def export(*results):
    return json.dumps({"results": results})


def test_each_run_is_a_launch():
    tables = read(LOGS / "hyperfine.json")
    found = by(tables, "name")
    for printed in json.loads(sample("hyperfine.json"))["results"]:
        row = found.pop(printed["command"])
        assert (row["n_launches"], row["value"]) == (3, near(printed["median"]))
        assert row["n"] == int(printed["parameters"]["n"])
    assert (found, tables.info.warnings) == ({}, [])


def test_the_csv_gives_the_same_values_and_says_what_it_lacks():
    from_csv, from_json = (read(LOGS / f"hyperfine.{ending}") for ending in ("csv", "json"))
    assert column(by(from_csv, "name"), "value") == near(column(by(from_json, "name"), "value"))
    assert from_csv.samples.num_rows == 0
    assert warns(from_csv, "no exit codes")


def test_scanned_commands_get_their_templates_back():
    tables = read(LOGS / "hyperfine.json")
    assert by(tables, "name")["printf x1 1"]["benchmark"] == "{tool} x1 {n}"
    assert sorted(compare(tables, among=["tool"]).roles.per) == ["benchmark", "n"]
    assert sorted(compare(tables, among=["benchmark"]).roles.per) == ["n", "tool"]


def test_a_damaged_row_does_not_shift_the_templates(tmp_path):
    header, _, *found = sample("hyperfine.csv").splitlines(keepends=True)
    found = column(by(read_text(tmp_path, header + "".join(found)), "name"), "benchmark")
    assert (found["echo x1 1"], found["printf 1"]) == ("{tool} x1 {n}", "{tool} {n}")


def test_commands_without_parameters_compete_by_name(tmp_path):
    log = export({"command": "a", "times": [2, 2.1, 2.2]}, {"command": "b", "times": [1, 1.1, 1.2]})
    (winner,) = compare(read_text(tmp_path, log)).winners.to_pylist()
    assert (winner["name"], winner["evidence"]) == ("b", "launches")


def test_failed_runs_give_no_samples(tmp_path):
    log = export(
        {"command": "some", "median": 2, "times": [2, 0.1, 4], "exit_codes": [0, 137, 0]},
        {"command": "all", "median": 0.1, "times": [0.1, 0.1], "exit_codes": [1, None]},
    )
    found = by(read_text(tmp_path, log), "name")
    assert column(found, "status") == {"some": "flaky", "all": "failed"}
    assert (found["some"]["value"], found["some"]["message"]) == (3, "exit status 137")


def test_results_that_standard_output_repeats_count_once(tmp_path):
    first, second = {"command": "a", "times": [1, 2]}, {"command": "b", "times": [3, 4]}
    log = f"Benchmark 1: a\n{export(first)}\nBenchmark 2: b [User: 1 ms]\n{export(first, second)}\n"
    assert column(by(read_text(tmp_path, log), "name"), "n_launches") == {"a": 2, "b": 2}


def test_a_time_of_zero_is_kept_with_a_warning(tmp_path):
    tables = read_text(tmp_path, export({"command": "pwd", "times": [0]}))
    assert (by(tables, "name")["pwd"]["value"], warns(tables, "-N")) == (0, True)


def test_console_output_is_refused_with_the_option_that_exports(tmp_path):
    with pytest.raises(UserError, match="--export-json"):
        read_text(tmp_path, "Benchmark 1: true\n  Time (mean ± σ): 1.0 ms\n", "hyperfine")


def test_processor_times_and_memory_are_metrics_of_their_own(tmp_path):
    first = {"command": "a", "times": [1, 2], "user": 0.5, "system": 0.25}
    log = export(first | {"memory_usage_byte": [100, 300]})
    assert rows(read_text(tmp_path, log), "metric", "value", "unit", "n_samples") == [
        ("peak_memory", 200, "B", 2),
        ("system_time", 0.25, "s", 0),
        ("time", 1.5, "s", 2),
        ("user_time", 0.5, "s", 0),
    ]


@pytest.mark.parametrize(("second", "peaks"), [(400, {"a": 300, "b": 400}), (300, {})])
def test_memory_is_not_read_where_an_earlier_peak_hides_it(tmp_path, second, peaks):
    log = export(
        {"command": "a", "times": [1], "memory_usage_byte": [300]},
        {"command": "b", "times": [1], "memory_usage_byte": [second]},
    )
    assert column(by(read_text(tmp_path, log), "name", metric="peak_memory"), "value") == peaks


def test_csv_exports_pooled_as_launches_are_tested_and_survive_combining(tmp_path):
    for launch, time in enumerate([1.0, 1.01, 1.02, 1.03, 1.04]):
        lines = [f"{name},9,0,{time * slow},0,9\n" for name, slow in (("a", 1), ("b", 1.04))]
        text = "command,mean,stddev,median,min,max\n" + "".join(lines)
        (tmp_path / f"{launch}.csv").write_text(text)
    tables = read(tmp_path / "{launch}.csv")
    tables.save(tmp_path / "saved")
    for same in (tables, read(tmp_path / "saved"), combine({"only": tables}, Reading())):
        (winner,) = compare(same, among=["name"]).winners.to_pylist()
        # A 4% lead is under the allowance for drift, which these shared sittings do not need.
        assert (winner["name"], winner["value"], winner["verdict"]) == ("a", 1.02, "clear")
        assert rows(same, "n_launches", "n_samples", "reported_mean") == [(5, 0, 9)] * 2


def test_one_command_twice_in_an_export_is_two_series(tmp_path):
    def export(*times):
        return json.dumps({"results": [{"command": "make", "times": [time]} for time in times]})

    tables = read_text(tmp_path, export(1, 8) + export(3, 10))
    assert column(by(tables, "name"), "value") == {"make": 2, "make #2": 9}
    assert warns(tables, "kept apart")


def test_version_2_has_each_metric_for_each_run():
    tables = read(LOGS / "hyperfine2.json")
    assert column(by(tables, "name", "level"), "value") == {
        ("level 1", 1): 0.5,
        ("level 9", 9): None,
    }
    for metric, value in (("peak_memory", 6144), ("instructions", 5e8)):
        assert by(tables, "level", metric=metric)[1]["value"] == value


def test_the_csv_of_version_2_states_its_units(tmp_path):
    fields = ("unit", "mean", "stddev", "median", "min", "max")
    names = [
        f"{m}_{field}" for m in ("time_wall_clock", "memory_peak_resident") for field in fields
    ]
    text = f'command,{",".join(names)},parameter_n\nls,ms,3,,2.125,1,9,KiB,4,0,4,4,4,"1,5"\n'
    tables = read_text(tmp_path, text)
    assert by(tables, "n")["1,5"]["value"] == near(2.125e-3)
    assert by(tables, "n", metric="peak_memory")["1,5"]["value"] == 4096
