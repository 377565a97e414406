import json
import statistics

import pytest

from tests.formats.support import (
    LOGS,
    by,
    column,
    compare,
    entries_of,
    near,
    read_text,
    sample,
    warns,
)
from tests.tables.sweeps import measure, point, read

HEADER = "Benchmark      Time      CPU   Iterations\n"
REPEATED = "BM_A/64/-1/repeats:2"


def console(*rows):
    """Each row is a name, its nanoseconds and its iterations."""
    return HEADER + "".join(f"{name}  {time} ns  {time} ns  {n}\n" for name, time, n in rows)


@pytest.mark.parametrize("file", ["gbench.json", "gbench.csv", "gbench.txt"])
def test_each_output_gives_the_same_series(file):
    tables = read(LOGS / file)
    rows = by(tables, "benchmark", "arg0", "arg1", "threads")
    template = "BM_T<unsigned int, std::pair<int, int>>"
    assert {key: (row["status"], row["n_samples"]) for key, row in rows.items()} == {
        ("BM_A", 64, -1, None): ("ok", 2),
        ("BM_E", None, None, None): ("failed", 0),
        (template, 1, None, None): ("ok", 1),
        (template, 2, None, None): ("ok", 1),
        ("find", None, None, None): ("ok", 1),
        ("find_max", 3, None, 2): ("ok", 1),
        ("find_mean", None, None, None): ("ok", 1),
    }
    assert rows["BM_E", None, None, None]["message"] == 'second, "time"'
    assert tables.rejects.num_rows == 0
    assert not warns(tables, "disagrees")


def test_repetitions_are_one_launch_and_aggregates_are_reported():
    printed = json.loads(sample("gbench.json"))["benchmarks"]
    first, second = (row["real_time"] / 1e9 for row in printed if row["name"] == REPEATED)
    tables = read(LOGS / "gbench.json")
    row = by(tables, "name")[REPEATED]
    assert (row["n_launches"], row["reported_max"]) == (1, near(max(first, second)))
    assert row["value"] == near(statistics.median([first, second]))
    assert by(tables, "name", metric="my_count")[REPEATED]["value"] == 1234
    assert by(tables, "name", metric="bytes_per_second")[REPEATED]["unit"] == "B/s"
    assert warns(tables, "before 1.9")


def test_a_failed_repetition_fails_every_metric():
    statuses = column(
        by(read(LOGS / "gbench.json"), "benchmark", "arg0", metric="cpu_time"), "status"
    )
    assert statuses["BM_E", None] == "failed"


def test_a_benchmark_may_be_named_like_an_aggregate(tmp_path):
    rows = [("BM", 1, 900), ("BM_mean", 2, 800), ("BM_stddev", 3, 700), ("BM_max", 4, 600)]
    assert len(by(read_text(tmp_path, console(*rows)), "name")) == 4


def test_aggregates_alone_give_a_value_and_no_samples(tmp_path):
    rows = [("BM_mean", 20, 3), ("BM_median", 10, 3), ("BM_stddev", 1, 3), ("BM_p90", 30, 3)]
    (row,) = by(read_text(tmp_path, console(*rows)), "name").values()
    assert (row["name"], row["value"], row["n_samples"]) == ("BM", 1e-8, 0)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("BM/rows:64/8", {"benchmark": "BM", "rows": "64", "arg1": "8"}),
        ("BM/manual_time/threads:4", {"benchmark": "BM", "threads": "4"}),
        ("BM<ratio<1/2>>/8", {"benchmark": "BM<ratio<1/2>>", "arg0": "8"}),
        ("BM/std::list/name:3", {"benchmark": "BM", "arg0": "std::list", "param_name": "3"}),
    ],
)  # fmt: skip
def test_arguments_become_parameters(name, expected):
    entry = entries_of("gbench", console((name, 1, 1))).entries[0]
    assert entry.params == {"name": name, **expected}


@pytest.mark.parametrize(
    ("among", "tags"),
    [("benchmark", {}), ("name", {}), ("kind", {"kind": {"first_of": ["Slow", "Fast"]}})],
)
def test_functions_compete_at_each_argument(tmp_path, among, tags):
    rows = [("Slow/8", 5, 9), ("Slow/64", 50, 9), ("Fast/8", 6, 9), ("Fast/64", 20, 9)]
    winners = compare(read_text(tmp_path, console(*rows), tags=tags), among=[among]).winners
    found = {row["arg0"]: (row[among][:4], row["verdict"]) for row in winners.to_pylist()}
    assert found == {8: ("Slow", "untested"), 64: ("Fast", "untested")}


def test_a_skip_in_csv_and_json_never_wins(tmp_path):
    header = 'name,iterations,real_time,cpu_time,time_unit,error_occurred,error_message,"n"\n'
    as_csv = header + '"BM",,,,,false,"no AVX"\n'
    row = {"name": "BM", "skipped": True, "skip_message": "no AVX", "real_time": 0}
    with_empty_column = as_csv.replace("\n", ",\n").replace('"', "")
    for text in (as_csv, with_empty_column, json.dumps({"benchmarks": [row]})):
        found = by(read_text(tmp_path, text), "name")["BM"]
        assert (found["status"], found["message"], found["value"]) == ("skipped", "no AVX", None)


@pytest.mark.parametrize("file", ["gbench.json", "gbench.csv", "gbench.txt"])
def test_appended_outputs_are_launches(tmp_path, file):
    tables = read_text(tmp_path, sample(file) * 2)
    assert (by(tables, "name")[REPEATED]["n_launches"], tables.rejects.num_rows) == (2, 0)


def test_one_series_of_a_command_fails_alone():
    good = console(("BM_a", 10, 5), ("BM_b", 20, 5))
    bad = console(("BM_a", 30, 5)) + "BM_b  ERROR OCCURRED: 'no device'\n"
    rows = by(measure([point({"flags": "-O2"}, good, good, bad)], "gbench"), "name")
    assert column(rows, "status") == {"BM_a": "ok", "BM_b": "flaky"}
    assert column(rows, "value") == {"BM_a": 1e-8, "BM_b": 2e-8}


def test_the_consoles_counters_are_metrics_and_its_label_is_not(tmp_path):
    log = (
        "Benchmark Time CPU Iterations UserCounters...\n"
        "BM_A 2 ns 2 ns 9 bytes_per_second=2G/s inv=5ms items_per_second=3M/s my set=2Ki a=1 x\n"
    )
    summary = read_text(tmp_path, log).summary.to_pylist()
    assert {row["metric"]: row["value"] for row in summary if "time" not in row["metric"]} == {
        "bytes_per_second": 2 * 2**30,
        "inv": 0.005,
        "items_per_second": 3e6,
        "my_set": 2048,
    }


def test_a_benchmark_without_the_candidates_parameter_is_no_rival(tmp_path):
    names = {"BM_SortNaive": 9, "BM_SortFast": 5, "BM_Hash": 1, "BM_Copy": 2}
    log = "".join(f"{name}/{n} {ns} ns {ns} ns 9\n" for name, ns in names.items() for n in (8, 64))
    tables = read_text(tmp_path, log, "gbench", tags={"impl": {"first_of": ["Naive", "Fast"]}})
    selection = compare(tables, among=["impl"])
    assert selection.ranking["impl"].to_pylist() == ["Fast", "Naive"] * 2
    (warning,) = selection.warnings
    assert "4 points with no impl" in warning


@pytest.mark.parametrize(
    "rows",
    [
        [("BM", 10, 900), ("BM", 90, 100)],
        [("BM", 10, 9), ("other", 5, 9), ("BM", 90, 9)],
        [
            (name, time, n)
            for time in (10, 90)
            for name, n in [("BM", 9), ("BM", 9), ("BM_mean", 2)]
        ],
    ],
)
def test_two_families_with_one_name_stay_apart(tmp_path, rows):
    tables = read_text(tmp_path, console(*rows))
    values = column(by(tables, "name"), "value")
    assert (values["BM"], values["BM #2"]) == (1e-8, 9e-8)
    assert warns(tables, "kept apart")


def test_json_tells_families_and_executables_apart_however_close_their_times(tmp_path):
    def export(executable, *families):
        row = {"name": "BM", "real_time": 10, "time_unit": "ns", "repetition_index": 0}
        rows = [row | {"family_index": family} for family in families]
        return json.dumps({"context": {"executable": executable}, "benchmarks": rows})

    tables = read_text(tmp_path, export("a", 0, 1) + export("a", 0) + export("b", 0))
    assert column(by(tables, "name"), "n_launches") == {"BM": 2, "BM #2": 1, "BM #3": 1}


def test_a_label_has_no_say_in_the_decimal_mark(tmp_path):
    text = 'name,iterations,real_time,cpu_time,time_unit,label\n"2,5",9,250.125,250.125,ns,"4,4"\n'
    assert by(read_text(tmp_path, text), "name")["2,5"]["value"] == near(250.125e-9)


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        (" UserCounters...", "Hits={}M/s my count=inf"),
        ("       Hits   my count", "{}M/s       -nan"),
    ],
)
def test_a_higher_rate_counter_wins(tmp_path, columns, cells):
    rows = (f"{name} 2 ns 2 ns 9 {cells.format(n)}\n" for name, n in (("fast", 9), ("slow", 1)))
    tables = read_text(tmp_path, HEADER.rstrip() + columns + "\n" + "".join(rows))
    (winner,) = compare(tables, among=["name"], metric="hits").winners.to_pylist()
    assert (winner["name"], winner["value"], tables.info.warnings) == ("fast", 9e6, [])


@pytest.mark.parametrize("bare", ["inf", "-inf", "nan", "-nan(ind)"])
def test_a_counter_that_is_not_finite_costs_no_time(tmp_path, bare):
    text = f'{{"benchmarks":[{{"name":"BM","real_time":5,"time_unit":"s","x":{bare}}}]}}'
    assert read_text(tmp_path, text).summary["value"].to_pylist() == [5]
