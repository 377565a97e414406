"""Searches through real processes that print their times, so that load changes no result."""

import json
import subprocess
import sys
from collections import Counter

import pytest

from benchsweep.search import constraints
from tests.support.project import REPOSITORY

KERNEL = r"""
    #!/bin/sh
    # size, a, b, and the folder for the answer. The best is a=size, b=2.
    echo "$1 $2 $3" >>"$LOG"
    . ./quirks.sh
    : "${answer:=1}" "${time:=$(( 100 + 9 * ($2 - $1) * ($2 - $1) + 20 * ($3 - 2) * ($3 - 2) ))}"
    printf 'Op Type,Op Name,Task ID,Stream ID,Timestamp,IO,Slot,Data Size,Data Type,Shape,Max Value\n' >"$4/statistic.csv"
    echo "k,k,0,0,0,output,0,4,float32,\"(1)\",$answer," >>"$4/statistic.csv"
    echo "took $time"
"""  # noqa: E501
QUICK = ["figure", "report"]


@pytest.fixture
def tuning(project, tmp_path):
    log = tmp_path / "launches"
    project.env["LOG"] = str(log)
    project.write("kernel.sh", KERNEL, executable=True)
    project.write("quirks.sh", "")

    def run(budget=14, sizes=(5,), skip=QUICK, succeeds=True, settings=None, **keys):
        sweep = {
            "command": "./kernel.sh {size} {a} {b} {out}",
            "format": {"name": "pattern", "result": r"took (?P<value>\d+)", "unit": "ms"},
            "params": {"size": list(sizes), "a": {"from": 1, "to": 12}, "b": [1, 2, 3, 4, 5]},
            "compare": {"among": ["a", "b"]},
            "search": {"budget": budget},
            "launches": 3,
        }
        project.configure({"sweeps": {"s": sweep | keys}})
        log.write_text("")
        done = project.pipeline(skip=skip, succeeds=succeeds, **settings or {})
        done.launched = [tuple(map(int, line.split())) for line in log.read_text().splitlines()]
        done.steps = [] if done.returncode else project.table("s", "search")
        return done

    return run


def tried(done, size=5):
    return [(row["a"], row["b"]) for row in done.steps if row["size"] == size]


def test_failures_teach_and_never_win_and_luck_is_found_out(project, tuning):
    project.write(
        "quirks.sh",
        """
        [ $2 = 4 ] && exit 1
        [ $2 = 6 ] && answer=2 time=1
        [ "$2 $3" = "5 3" ] && [ $BENCHSWEEP_ANSWER = 1 ] && time=90
        true
        """,
    )
    done = tuning(
        budget=45,
        build="[ {b} != 5 ] && touch {exe}",
        verify={"reference": {"a": 12, "b": 1}, "statistics": ["max"]},
        compare={"among": ["a", "b"], "baseline": {"a": 1, "b": 4}},
        skip=(),
    )
    assert [row["step"] for row in done.steps] == list(range(1, 46))
    assert tried(done)[:2] == [(12, 1), (1, 4)]
    for row in done.steps:
        fault = "failed" if row["a"] == 4 or row["b"] == 5 else "wrong" if row["a"] == 6 else "ok"
        assert row["status"] == fault
    assert done.steps[-1]["best_so_far"] == 0.09

    [winner] = project.table("s", "winners")
    assert (winner["a"], winner["b"], winner["value"]) == (5, 2, 0.1)
    assert (winner["verdict"], winner["evidence"]) == ("clear", "launches")
    assert "best of 45 tried, of 60" in winner["note"]
    assert "best of 45 tried, of 60" in done.output
    ranking = project.table("s", "ranking")
    assert len(ranking) == 45
    assert [row["rank"] for row in ranking if row["rank"]] == list(
        range(1, 1 + sum(row["status"] == "ok" for row in done.steps))
    )
    far = [(5, it["a"], it["b"]) for it in done.steps if (it["value"] or 0) > 0.15]
    assert {it for it in far if done.launched.count(it) > 1} == {(5, 1, 4)}
    assert {"progress.svg", "importance.svg"} <= {
        path.name for path in (project.results / "figures/s").iterdir()
    }


@pytest.mark.parametrize("shipped", [{}, {"dispatch": {}}])
def test_the_lead_is_over_the_rivals_best_setting_and_not_its_baseline(project, tuning, shipped):
    params = {"size": [5, 6], "a": [5, 9], "b": [2, 4, 5]}
    compare = {"among": ["a"], "tune": ["b"], "baseline": {"a": 9, "b": 5}}
    tuning(params=params, compare=compare, **shipped)
    winners = project.table("s", "winners")
    assert [it["lead"] for it in winners] == pytest.approx([244 / 100, 181 / 109])


def test_a_slower_machine_in_the_finals_flatters_no_guest(project, tuning):
    # Each size has three quick values of its own. All launches after the screening take thrice.
    project.write(
        "quirks.sh",
        """
        [ $((($2 + 2) / 3)) = $1 ] && time=$((100 + $2)) || time=200
        [ $(wc -l <"$LOG") -le 12 ] || time=$((3 * time))
        """,
    )
    params = {"size": [1, 2], "a": {"from": 1, "to": 6}, "b": 2}
    tuning(params=params, compare={"among": ["a"]}, dispatch={})
    picks = project.table("s", "picks")
    assert [row["pick"] for row in picks] == ["1", "4"]
    assert [row["unseen_slowdown"] for row in picks] == pytest.approx([200 / 101, 200 / 104])


def test_a_slow_baseline_ranks_below_what_was_only_screened(project, tuning):
    params = {"size": 5, "a": [5, 8, 9, 12], "b": 2}
    tuning(params=params, compare={"among": ["a"], "baseline": {"a": 12}})
    ranking = project.table("s", "ranking")
    assert [(it["rank"], it["a"]) for it in ranking] == [(1, 5), (2, 8), (3, 9), (4, 12)]
    assert [it["note"] for it in ranking].count("Screened with one launch, and not raced.") == 1


def test_steps_stand_whatever_happens_later(project, tuning):
    first = tuning(sizes=(5, 6))
    best = min(first.steps[:14], key=lambda row: row["value"])
    assert tried(first, 6)[0] == (best["a"], best["b"])

    subprocess.run(["rm", "-r", project.results / ".work"], check=True)
    again = tuning(sizes=(6, 5))
    assert (again.launched, again.steps) == ([], first.steps)
    check = "from benchsweep.cli.main import main; main(['plan']); print(sorted(sys.modules))"
    command = [sys.executable, "-c", f"import sys; {check}"]
    planned = subprocess.run(command, cwd=project.folder, capture_output=True, text=True).stdout
    assert "Nothing to measure" in planned and "'numpy'" not in planned

    joined = tuning(sizes=(2, 5, 6))
    assert {size for size, _, _ in joined.launched} == {2}
    raised = tuning(budget=18, sizes=(2, 5, 6))
    for size in (2, 5, 6):
        assert tried(raised, size)[:14] == tried(joined, size)
        assert len(set(tried(raised, size))) == 18


def test_a_killed_search_goes_on_as_if_it_had_not_been(project, tuning):
    whole = tuning()
    for kept in (12, 3):
        file, *later = sorted((project.results / "raw").glob("*.jsonl"))
        for path in later:
            path.unlink()
        lines = file.read_text().splitlines(keepends=True)
        launches = [at for at, line in enumerate(lines) if json.loads(line)["type"] == "launch"]
        file.write_text("".join(lines[: launches[kept - 1] + 1]))
        resumed = tuning()
        assert resumed.steps == whole.steps
        assert len(resumed.launched) == len(whole.launched) - kept


def test_what_is_stored_is_free_and_what_is_related_comes_first(project, tuning):
    params = {"size": 5, "a": [5, 9], "b": 2}
    sweep = {"command": "./kernel.sh {size} {a} {b} {out}", "params": params, "launches": 1}
    project.configure({"sweeps": {"earlier": sweep}})
    project.pipeline(skip=QUICK)

    done = tuning(budget=3)
    assert [row["step"] for row in done.steps] == [0, 0, 1, 2, 3]
    assert (5, 9, 2) not in done.launched
    assert tried(tuning(budget=2, machine="other"))[0] == (5, 2)
    project.write("quirks.sh", "# An edit to a file that only the launch shows.\n")
    edited = tuning(budget=2)
    assert [row["step"] for row in edited.steps] == [1, 2]
    assert edited.launched[0] == (5, 5, 2)


def test_a_hopeless_launch_is_cut_off_once_and_a_failed_one_can_be_retried(
    project, tuning, tmp_path
):
    project.write(
        "quirks.sh", '[ $2 = 9 ] && exec sleep 600\n[ $2 != 8 ] || cat "$LOG.ok" || exit 1'
    )
    keys = {"params": {"size": 5, "a": [5, 6, 8, 9], "b": 2}}
    keys["compare"] = {"among": ["a"], "baseline": {"a": 5}}
    statuses = {5: "ok", 6: "ok", 8: "failed", 9: "skipped"}
    assert {row["a"]: row["status"] for row in tuning(**keys).steps} == statuses
    (tmp_path / "launches.ok").touch()
    retried = tuning(**keys, settings={"retry": "failed"})
    assert retried.launched == [(5, 8, 2)]
    assert {row["a"]: row["status"] for row in retried.steps} == statuses | {8: "ok"}


def test_builds_are_shared_and_side_by_side_but_never_beside_a_launch(project, tuning):
    # Each waits a while for a second build to have begun.
    build = [
        'echo 0 {a} {b} >>"$LOG"',
        'for _ in $(seq 200); do [ $(grep -c "^0" "$LOG") -lt 2 ] || break; sleep 0.05; done',
        'echo -1 {a} {b} >>"$LOG"; touch {exe}',
    ]
    done = tuning(budget=4, sizes=(5, 6), build=build, parallel_builds=2)
    running, most = 0, 0
    for size, _, _ in done.launched:
        running += {0: 1, -1: -1}.get(size, 0)
        most = max(most, running)
        assert size <= 0 or running == 0
    assert most == 2
    builds = Counter((a, b) for size, a, b in done.launched if size == 0)
    assert builds == Counter({*tried(done, 5), *tried(done, 6)})


def test_builds_that_share_a_file_are_repeated_one_by_one(project, tuning):
    build = "echo 'echo took {a}{b}' >shared.txt; sleep 0.1; cp shared.txt {exe}"
    keys = {"command": "sh {exe} {size}", "build": build, "parallel_builds": 3}
    for row in tuning(budget=3, **keys).steps:
        assert row["value"] == pytest.approx((10 * row["a"] + row["b"]) / 1000)


def test_unreadable_logs_do_not_use_the_budget_up(tuning):
    wrong = {"name": "pattern", "result": r"tok (?P<value>\d+)", "unit": "ms"}
    done = tuning(budget=50, format=wrong, succeeds=False)
    assert len(done.launched) == 10 and "no result line" in done.output


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"compare": {"tune": ["a"]}}, "searches the parameters in `among` and `tune`"),
        ({"launches": "auto"}, "this is for the finalists"),
        ({"command": "./kernel.sh {size} {a}"}, "'b' is unused"),
        ({"resources": {"cpus_per_task": "{a}"}}, "cannot follow a"),
        ({"compare": {"among": ["a", "b"], "baseline": {"a": 13}}}, "baseline: no configuration"),
        ({"verify": {"reference": {"a": 1}}, "where": "a > b"}, "reference: no configuration"),
        ({"where": "a > 12"}, "keeps no point"),
        ({"where": "size / (a - a) > 0"}, "division by zero"),
        (
            {
                "params": {it: {"from": 1, "to": 1000} for it in ("size", "a", "b", "c")},
                "compare": {"among": ["size", "a", "b", "c"]},
                "env": {"C": "{c}"},
                "where": "(size + a + b + c) % 4001 == 4",
            },
            "too many to try all",
        ),
    ],
)
def test_refused_before_anything_is_measured(tuning, monkeypatch, keys, words):
    monkeypatch.setattr(constraints, "MAX_TESTS", 5000)
    done = tuning(succeeds=False, **keys)
    assert words in done.output and not done.launched


@pytest.mark.snakemake
def test_the_example_is_tuned_and_shipped_through_snakemake(project):
    if subprocess.run("which cc", shell=True, capture_output=True).returncode:
        pytest.skip("this needs a C compiler")
    example = "config/examples/gemm"
    for path in (REPOSITORY / example).iterdir():
        project.write(f"{example}/{path.name}", path.read_text())
    config = (REPOSITORY / example / "gemm.yaml").read_text()
    config = config.replace("budget: 120", "budget: 4").replace("[20, 56, 150, 400]", "[21, 57]")
    project.configure(f"{config}    launches: 2\n    figures: {{}}\n")
    assert "27,601 configurations" in project.command("plan").output
    project.run()
    assert all(row["verified"] for row in project.table("gemm", "summary"))
    build = f"cc -O1 -Wall -Werror -Wno-psabi -I results/dispatch/gemm {example}/use.c -o use"
    subprocess.run(build, shell=True, cwd=project.folder, check=True)
    log = project.command("log", "gemm", "variant=plain", "n=21").output
    assert "product" in log


def test_a_rate_is_on_one_scale_whatever_prefix_each_launch_prints(project, tuning):
    project.write("quirks.sh", 'time="900 Mbit/s"; [ $3 = 2 ] && time="2 Gbit/s"\n')
    fmt = {"name": "pattern", "result": r"took (?P<value>\d+) (?P<unit>\S+)"}
    done = tuning(format=fmt, params={"size": [5], "a": [1, 2], "b": [1, 2, 3, 4]}, budget=7)
    assert {row["value"] for row in done.steps} == {9e8, 2e9}
