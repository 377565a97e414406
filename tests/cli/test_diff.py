"""`benchsweep diff` on Go logs whose changes are known."""

import pyarrow.parquet as pq
import pytest

from benchsweep.cli.main import main

JITTER = [1.0, 1.004, 0.997, 1.002, 0.999, 1.001, 0.996, 1.003]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def write(path, jitter=JITTER, **benchmarks):
    path.parent.mkdir(exist_ok=True)
    lines = [
        f"Benchmark{name}-2 1000 {ns * factor:.2f} ns/op {allocations} allocs/op\n"
        for name, (ns, allocations) in benchmarks.items()
        for factor in jitter
    ]
    path.write_text("".join(lines))


def outcomes(folder, metric="time"):
    rows = pq.read_table(folder / "out/changes.parquet").to_pylist()
    return sorted(
        (it["benchmark"].removeprefix("Benchmark"), it["outcome"])
        for it in rows
        if it["metric"] == metric
    )


def test_it_tells_each_kind_of_change_and_leaves_no_file_unasked(folder, capsys):
    write(folder / "old.txt", Slow=(100, 1), Fast=(100, 1), Same=(100, 1), Gone=(100, 1))
    write(folder / "new.txt", Slow=(130, 1), Fast=(50, 1), Same=(100, 2), Added=(100, 1))
    assert main(["diff", "old.txt", "new.txt"]) == 0
    assert "+30" in capsys.readouterr().out
    assert sorted(path.name for path in folder.iterdir()) == ["new.txt", "old.txt"]
    assert main(["diff", "old.txt", "new.txt", "--markdown", "-o", "out"]) == 0
    assert "| BenchmarkSlow |" in capsys.readouterr().out
    told = {"Added": "new", "Fast": "better", "Gone": "missing", "Same": "same", "Slow": "worse"}
    assert dict(outcomes(folder)) == told
    rows = pq.read_table(folder / "out/changes.parquet").to_pylist()
    assert [it["change"] for it in rows if it["benchmark"] == "BenchmarkSame"].count(1.0) == 1


@pytest.mark.parametrize(
    ("options", "status"),
    [("5% --allow-missing", 1), ("50%", 1), ("50% --allow-missing", 0)],
)
def test_the_gate_sets_the_exit_status(folder, capsys, options, status):
    write(folder / "old.txt", Slow=(100, 1), Gone=(100, 1))
    write(folder / "new.txt", Slow=(130, 1))
    assert main(["diff", "old.txt", "new.txt", "--fail-if-slower", *options.split()]) == status
    assert ("`--allow-missing`" in capsys.readouterr().out) == (options == "50%")


def test_files_of_one_name_are_paired_and_never_pooled(folder):
    for side, large in (("old", 1000), ("new", 1500)):
        write(folder / side / "size-1.txt", Sort=(10, 1))
        write(folder / side / "size-2.txt", Sort=(large, 1))
    assert main(["diff", "old", "new", "-o", "out"]) == 0
    assert outcomes(folder) == [("Sort", "same"), ("Sort", "worse")]


@pytest.mark.parametrize(
    ("name", "sides", "remarked"),
    [
        ("{side}/run-{number}.txt", ["old", "new"], False),
        ("{side}/{number}.txt", ["old/{launch}.txt", "new/{launch}.txt"], False),
        ("{side}-{number}.txt", ["old-*.txt", "new-*.txt"], True),
    ],
)
def test_repeated_runs_are_launches(folder, capsys, name, sides, remarked):
    for number, factor in enumerate(JITTER):
        for side, ns in (("old", 100), ("new", 110)):
            write(folder / name.format(side=side, number=number), [factor], Sort=(ns, 1))
    assert main(["diff", *sides, "-o", "out"]) == 0
    assert outcomes(folder) == [("Sort", "worse")]
    assert ("counts as launched several times" in capsys.readouterr().out) == remarked


def test_a_side_without_logs_is_refused(folder, capsys):
    write(folder / "old.txt", Sort=(10, 1))
    assert main(["diff", "old.txt", "nwe.txt"]) == 1
    assert "no file matches 'nwe.txt'" in capsys.readouterr().err


def test_a_slowdown_within_drift_is_told_how_to_show(folder, capsys):
    for number, factor in enumerate(JITTER):
        for side, ns in (("old", 100), ("new", 108)):
            write(folder / side / f"run-{number}.txt", [factor], Sort=(ns, 1))
    words = ["diff", "old", "new", "--fail-if-slower", "5%"]
    assert main(words) == 0
    said = capsys.readouterr().out
    assert all(it in said for it in ("`--drift`", "`--fail-if-undecided`"))
    assert main([*words, "--drift", "1%"]) == 1


def test_sides_with_nothing_in_common_say_what_parts_them(folder, capsys):
    write(folder / "old.txt", Sort=(10, 1), Find=(5, 1))
    write(folder / "new.txt", Sort=(20, 1), Find=(5, 1))
    (folder / "new.txt").write_text((folder / "new.txt").read_text().replace("-2 ", "-4 "))
    assert main(["diff", "old.txt", "new.txt"]) == 0
    said = capsys.readouterr().out
    assert "of 4 results: 2 missing, 2 new" in said
    assert said.partition("Warnings:")[2].strip().endswith("add `--ignore gomaxprocs`.")
    assert main(["diff", "old.txt", "new.txt", "--ignore", "gomaxprocs", "-o", "out"]) == 0
    assert outcomes(folder) == [("Find", "same"), ("Sort", "worse")]
