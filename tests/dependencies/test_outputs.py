"""What the sweep writes is an output, and what someone else writes meanwhile is an edit."""

import pytest

from tests.support.watching import configure, measure, shell, times

COUNTING = "n=$(cat count); echo $((n + 1)) >count; echo took 1 ms"


def in_launch(number, action):
    """Stands in for an editor, whose writes inotify cannot tell from a launch's."""
    return f"echo >>../launches; [ $(wc -l <../launches) != {number} ] || {{ {action}; }}"


@pytest.mark.parametrize("launches", [1, 3])
def test_files_that_a_sweep_writes_and_reads_never_measure_it_again(project, launches):
    for name in ("count", "shared", "out.js", "table"):
        project.write(name, "0\n")
    project.write("minify.sh", '#!/bin/sh\necho "$$" >"$1"; echo took 1 ms\n', executable=True)
    sizes = {"params": {"n": [1, 2]}}
    sweeps = {
        "counter": shell(COUNTING),
        "before": {"before": "echo took {n} ms >shared", "command": "cat shared", **sizes},
        "again": {"before": "echo took 1{n} ms >shared", "command": "cat shared", **sizes},
        "named": {"command": "./minify.sh out.js {n}", **sizes},
        "setup": {"setup": "echo took 1 ms $$ >table", "command": "cat table"},
        "folder": shell("mkdir -p a/b; echo took 1 ms $$ >a/b/c; cat a/b/c"),
        "database": shell("cat <>db; echo $$ 1<>db; echo took 1 ms"),
    }
    configure(project, {name: it | {"launches": launches} for name, it in sweeps.items()})
    assert set(measure(project).values()) == {launches}
    assert not project.pipeline(skip=["figure", "report"]).jobs.keys() - {"check"}
    for name in ("out.js", "table", "shared"):
        (project.folder / name).unlink()
    assert not measure(project)
    project.write("minify.sh", '#!/bin/sh\necho "$$" >"$1"; echo took 2 ms\n')
    assert measure(project) == {"named 1": launches, "named 2": launches}
    assert not measure(project)


@pytest.mark.parametrize(("launches", "when"), [(1, 1), (4, 1), (4, 3), (4, 4)])
@pytest.mark.parametrize("save", ["echo took 2 ms >time.txt", "sed -i s/1/2/ time.txt"])
def test_a_file_saved_during_a_launch_costs_launches_and_not_the_answer(
    project, launches, when, save
):
    project.write("time.txt", "took 1 ms\n")
    configure(project, {"s": shell(f"cat time.txt; {in_launch(when, save)}", launches=launches)})
    measure(project)
    samples = [row["value"] for row in project.table("s", "samples")]
    assert samples == [0.002] * launches
    project.write("time.txt", "took 3 ms\n")
    assert measure(project) == {"s": launches}


@pytest.mark.parametrize("step", ["build", "after"])
def test_a_header_saved_after_it_was_compiled_is_built_again(project, step):
    project.write("time.h", "took 1 ms\n")
    project.write("compile.sh", 'cat time.h >"$1"')
    project.write("editor.sh", in_launch(1, "echo took 2 ms >time.h"))
    sweep = {"build": ["sh compile.sh {exe}"], "command": "cat {exe}"}
    configure(project, {"s": sweep | {step: [*sweep.get(step, ()), "sh editor.sh"]}})
    measure(project)
    assert [row["value"] for row in project.table("s", "samples")] == [0.002] * 2
    project.write("time.h", "took 3 ms\n")
    measure(project)
    assert times(project, "s") == [3]


def test_a_file_that_someone_else_opens_costs_one_launch(project):
    project.write("notes.txt", "")
    configure(project, {"s": shell(f"echo took 1 ms; {in_launch(2, 'cat notes.txt')}", launches=4)})
    measure(project)
    project.write("notes.txt", "edited")
    assert measure(project) == {"s": 1}


def test_a_file_that_never_rests_is_named(project):
    project.write("state", "0\n")
    line = "cat state; echo >>../n; [ $(($(wc -l <../n) % 3)) != 0 ] || echo $$ >state"
    configure(project, {"s": shell(f"{line}; echo took 1 ms", launches=5)})
    assert "state kept changing" in project.pipeline(skip=["figure"]).output
    assert not measure(project)


def test_a_file_that_a_later_sweep_changes_does_not_leave_an_empty_table(project):
    project.write("time.txt", "took 1 ms\n")
    configure(project, {"s": {"command": "cat time.txt"}})
    project.pipeline(skip=["parse", "normalise", "select", "figure", "report", "check"])
    project.write("time.txt", "took 2 ms\n")
    failed = project.pipeline(succeeds=False, skip=["measure"])
    assert "time.txt changed during this run" in failed.output


def test_setups_that_visibly_write_one_file_are_refused(project):
    sweep = {"setup": "seq {lines} >numbers.txt", "command": "sort numbers.txt"}
    configure(project, {"s": sweep | {"params": {"lines": [1, 2]}}})
    assert "the last numbers.txt would be read by all" in project.pipeline(succeeds=False).output


@pytest.mark.parametrize("through", ["launch", "build"])
def test_other_setups_that_write_one_file_are_run_again(project, through):
    project.write("gen.sh", 'echo "took $1 ms" >numbers.txt')
    sweep = {"setup": "sh gen.sh {n}", "command": "cat numbers.txt", "launches": 3}
    if through == "build":
        sweep |= {"build": "cp numbers.txt {exe} # {m}", "command": "cat {exe}"}
    sweep |= {"env": {"M": "{m}"}, "params": {"m": [1, 2, 3], "n": [1, 2]}}
    configure(project, {"s": sweep | {"compare": {"among": "n"}}})
    measure(project)
    sizes = {row["series"]: row["n"] for row in project.table("s", "summary")}
    samples = project.table("s", "samples")
    assert [round(row["value"] * 1000) for row in samples] == [
        sizes[it["series"]] for it in samples
    ]
    assert len(samples) == 18
    assert not measure(project)


@pytest.mark.parametrize("time", ["$1", "7"])
def test_setups_that_write_one_file_outside_are_refused_if_they_differ(project, time):
    project.write("generate.sh", f"echo took {time} ms >../input")
    sweep = {"setup": "sh generate.sh {n}", "command": "cat ../input", "params": {"n": [1, 2]}}
    configure(project, {"s": sweep})
    output = project.pipeline(succeeds=time == "7", skip=["figure", "report"]).output
    assert ("`setup` replaced ../input" in output) == (time == "$1")


def test_setups_that_share_a_log_run_once(project):
    sweep = {"setup": "echo {n} >>log", "command": "echo took 1 ms", "params": {"n": [1, 2]}}
    configure(project, {"s": sweep})
    measure(project)
    assert sorted(project.lines("log")) == ["1", "2"]


@pytest.mark.parametrize("step", ["setup", "build"])
def test_an_edit_counts_in_a_header_that_the_sweep_itself_edits(project, step):
    def edit(offset):
        project.write("tile.h", f"TILE=0\nOFFSET={offset}\n")

    project.write("tune.sh", 'sed -i "s/TILE=.*/TILE=$1/" tile.h')
    project.write("compile.sh", '. ./tile.h; echo took $((TILE + OFFSET)) ms >"$1"')
    sweep = {"build": ["sh compile.sh {exe}"], "command": "cat {exe}", "params": {"n": [1, 2]}}
    configure(project, {"s": sweep | {step: ["sh tune.sh {n}", *sweep.get(step, ())]}})
    for offset in (10, 20):
        edit(offset)
        measure(project)
        assert times(project, "s") == [offset + 1, offset + 2]
        assert not measure(project)


@pytest.mark.slow
def test_a_sweep_that_another_has_outdated_says_so(project):
    project.write("in.txt", "took 1 ms\n")
    project.write("mid.txt", "took 1 ms\n")
    sweeps = {"writer": shell("cp in.txt mid.txt; echo took 1 ms"), "reader": shell("cat mid.txt")}
    configure(project, sweeps)
    assert "out of date" not in project.pipeline(skip=["figure"]).output
    project.write("in.txt", "took 2 ms\n")
    output = project.pipeline(skip=["figure"]).output
    assert "reader: These results are out of date: mid.txt changed" in output
    assert "out of date" not in project.pipeline(skip=["figure"]).output
    assert times(project, "reader") == [2]
