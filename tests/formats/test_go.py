import csv

import pytest

from benchsweep.errors import UserError
from tests.formats.support import LOGS, by, column, compare, entries_of, near, read_text, warns
from tests.tables.sweeps import crash, measure, point, read


def run(*lines, pkg="m"):
    return "\n".join(["goos: linux", f"pkg: {pkg}", *lines, "PASS", ""])


def result(name, nanoseconds, more=""):
    return f"{name}   \t     100\t   {nanoseconds} ns/op{more}"


def test_failures_skips_and_output_among_the_numbers():
    tables = read(LOGS / "go.txt")
    rows = by(tables, "name")
    assert {
        name: (row["status"], row["message"] or row["value"]) for name, row in rows.items()
    } == {
        "BenchmarkTop/size-64-2": ("ok", near(115.2e-9)),
        "BenchmarkTop/a_b-2": ("ok", near(80.1e-9)),
        "BenchmarkTop/k=v/w-2": ("ok", near(51.1e-9)),
        "BenchmarkTop/bad": ("failed", "nope"),
        "BenchmarkLate-2": ("failed", "late"),
        "BenchmarkSecond-2": ("failed", "second"),
        "BenchmarkLateSkip-2": ("skipped", "late skip"),
        "BenchmarkNoNewline-2": ("ok", near(10450.5e-9)),
        "BenchmarkKey-2": ("ok", near(9526.5e-9)),
        "BenchmarkPanic-2": ("failed", "panic: boom"),
    }
    assert set(column(rows, "gomaxprocs").values()) == {2}
    assert (rows["BenchmarkTop/k=v/w-2"]["k"], rows["BenchmarkTop/k=v/w-2"]["arg1"]) == ("v", "w")
    assert column(by(tables, "name", metric="p99-ns"), "value") == {"BenchmarkLog-2": 3.5}
    assert "seed" not in tables.info.parameters
    assert tables.rejects.num_rows == 0


def test_verbose_output():
    tables = read(LOGS / "go_verbose.txt")
    rows = by(tables, "name")
    assert (rows["BenchmarkTop/skip"]["status"], rows["BenchmarkTop/skip"]["message"]) == (
        "skipped",
        "no gpu",
    )
    assert (rows["BenchmarkSecond"]["status"], rows["BenchmarkSecond-2"]["status"]) == (
        "ok",
        "failed",
    )
    assert rows["BenchmarkPanic"]["status"] == "failed"
    assert tables.rejects.num_rows == 0


def test_count_gives_iterations_and_appended_runs_give_launches(tmp_path):
    log = run(result("BenchmarkA-4", 1), result("BenchmarkA-4", 2)) * 3
    row = by(read_text(tmp_path, log), "name")["BenchmarkA-4"]
    assert (row["n_launches"], row["n_samples"]) == (3, 6)


def test_other_units_are_metrics(tmp_path):
    line = result("BenchmarkA", 0.3733, "\t 2.50 MB/s\t 128 B/op\t 1 allocs/op")
    rows = read_text(tmp_path, run(line)).summary.to_pylist()
    assert {row["metric"]: (row["value"], row["unit"]) for row in rows} == {
        "time": (near(3.733e-10), "s"),
        "MB/s": (2.5e6, "B/s"),
        "B/op": (128, "B/op"),
        "allocs/op": (1, "allocs/op"),
    }


def test_a_key_is_a_parameter_if_it_changes_or_is_asked_for(tmp_path):
    lines = ["commit: a1", "branch: main", "warning: x", result("BenchmarkA", 1)]
    log = run(*lines, "commit: b2", "warning: y", result("BenchmarkA", 2)) + run(lines[-1], pkg="n")
    tables = read_text(tmp_path, log)
    assert set(by(tables, "pkg", "commit")) == {("m", "a1"), ("m", "b2"), ("n", "b2")}
    assert not {"branch", "warning"} & set(tables.info.parameters)
    assert "branch" in read_text(tmp_path, log, {"name": "go", "keys": ["branch"]}).info.parameters


@pytest.mark.parametrize(
    "line",
    [
        "BenchmarkA \t 10\t 1,234 ns/op",
        "BenchmarkA \t 10\t 1 234 ns/op",
        "BenchmarkA \t 10",
        "  10\t 5 ns/op",
    ],
)
def test_a_damaged_result_is_rejected(line):
    results = entries_of("go", run(line))
    assert (results.entries, [reject.line for reject in results.rejects]) == ([], [3])


def test_the_number_of_parameters_has_a_limit():
    lines = (result(f"BenchmarkA/key{number}=1", 5) for number in range(200))
    with pytest.raises(UserError, match="more than 200 different parameters"):
        entries_of("go", run(*lines))


def test_a_run_without_its_end_was_cut_short(tmp_path):
    assert warns(
        read_text(tmp_path, run(result("BenchmarkA", 1)).removesuffix("PASS\n")), "cut short"
    )


def test_a_failure_meets_its_baseline_although_its_name_is_shorter(tmp_path):
    (tmp_path / "old.txt").write_text(run(result("BenchmarkA-8", 5), result("BenchmarkB-8", 5)))
    (tmp_path / "new.txt").write_text(run(result("BenchmarkA-8", 5), "--- FAIL: BenchmarkB"))
    tables = read(tmp_path / "{version}.txt")
    selection = compare(tables, among=["version"], baseline={"version": "old"}, fail_if_slower=0.05)
    assert selection.winners.num_rows == 2
    (regression,) = selection.regressions
    assert "BenchmarkB" in regression


def test_one_series_of_a_command_fails_alone():
    good = run(result("BenchmarkA-8", 5), result("BenchmarkB-8", 5))
    bad = run(result("BenchmarkA-8", 5), "--- FAIL: BenchmarkB")
    rows = by(measure([point({"tags": "x"}, good, bad, good)], "go"), "name")
    assert column(rows, "status") == {"BenchmarkA-8": "ok", "BenchmarkB-8": "flaky"}


def test_old_against_new_agrees_with_benchstat(corpus):
    folder = corpus / "logs/go"
    tables = read([folder / "old.txt", folder / "new.txt"])
    selection = compare(tables, among=["file"], baseline={"file": "old.txt"})
    ranking = {(row["format"], row["file"]): row for row in selection.ranking.to_pylist()}
    *rows, geomean = list(csv.reader((folder / "old_new.benchstat.csv").read_text().splitlines()))[
        5:
    ]
    for name, old, _, new, _, change, _ in rows:
        encoding = name.removeprefix("Encode/format=").removesuffix("-48")
        before, after = ranking[encoding, "old.txt"], ranking[encoding, "new.txt"]
        assert (before["value"], after["value"]) == near((float(old), float(new)))
        if change == "~":
            assert "slower" not in (before["standing"], after["standing"])
        else:
            assert (f"{after['vs_baseline'] - 1:.2%}", before["standing"]) == (change, "slower")
    overall = {row["file"]: row["geomean"] for row in selection.overall.to_pylist()}
    assert overall["new.txt"] / overall["old.txt"] == near(float(geomean[3]) / float(geomean[1]))


def test_one_failing_benchmark_does_not_take_the_others_with_it():
    output = run(result("BenchmarkGood", 10), "--- FAIL: BenchmarkBad").encode()
    exited, killed = (
        measure([point({}, crash(cause, stdout=output))], "go")
        for cause in ("exit status 1: FAIL", "killed by signal 11 (SIGSEGV)")
    )
    statuses = column(by(exited, "benchmark"), "status")
    assert statuses == {"BenchmarkGood": "ok", "BenchmarkBad": "failed"}
    assert warns(exited, "|| true")
    assert killed.summary["status"].to_pylist() == ["failed"]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("n-10 n-10-2 n-500 n-500-2", [("n-10", 1), ("n-10", 2), ("n-500", 1), ("n-500", 2)]),
        ("n n-2 n-2 n-2-2", [("n", 1), ("n", 2), ("n-2", 1), ("n-2", 2)]),
        ("n-2 n-2-2 n n-2", [("n-2", 1), ("n-2", 2), ("n", 1), ("n", 2)]),
        ("n-1 n-8 other", [("n-1", 1), ("n-8", 1), ("other", 1)]),
        ("n-10 n-1000", [("n-10", 1), ("n-1000", 1)]),
        ("n-8 n-16-8", [("n", 8), ("n-16", 8)]),
    ],
)
def test_only_a_suffix_that_every_benchmark_shows_is_gomaxprocs(names, expected):
    text = "".join(f"BenchmarkPut/{name}\t1\t5 ns/op\n" for name in names.split())
    found = [(e.params["arg0"], e.params["gomaxprocs"]) for e in entries_of("go", text).entries]
    assert found == expected


def test_suffixes_that_could_be_either_are_named_and_an_option_settles_them():
    text = "BenchmarkPut/n-4\t1\t5 ns/op\nBenchmarkPut/n-8\t1\t5 ns/op\n"
    assert "gomaxprocs: 1" in entries_of("go", text).warnings[0][0]
    assert entries_of("go", text, gomaxprocs=1).entries[0].params["arg0"] == "n-4"


@pytest.mark.parametrize(
    "part", ["impl=map,max_rows=10", "impl=map,_max_rows=10", "impl=map_max_rows=10"]
)
def test_one_part_may_hold_several_keys(part):
    params = entries_of("go", f"BenchmarkStep/{part}/shape=4,4-2\t1\t5 ns/op\n").entries[0].params
    assert (params["impl"], params["max_rows"], params["shape"]) == ("map", "10", "4,4")


def test_json_events_are_put_together_for_each_package():
    rows = by(read(LOGS / "go.json"), "pkg", "benchmark")
    assert {key: row["value"] or row["message"] for key, row in rows.items()} == {
        ("a", "BenchmarkX"): near(12.5e-9),
        ("a", "BenchmarkY"): "no file",
        ("b", "BenchmarkX"): near(30.5e-9),
    }


@pytest.mark.parametrize("names", [["A/n-10", "A/n-100"], ["A/n-4", "A/n-8", "B/depth-3"]])
def test_suffixes_that_no_list_of_cores_explains_are_the_benchmarks_own(tmp_path, names):
    text = "".join(f"Benchmark{name} 1 5 ns/op\n" for name in names)
    assert set(by(read_text(tmp_path, text), "arg0", "gomaxprocs")) == {
        (name[2:], 1) for name in names
    }
