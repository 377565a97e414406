"""Sweeps over the revisions of real repositories, with programs that print their times."""

import re
import shutil
import subprocess

import pytest

from benchsweep.measure.preparing.workshops import MOST_WORKSHOPS
from benchsweep.tables.info import SweepInfo
from tests.support.repository import Repo

TABLES = ("figure", "report")
PRINTED = {"name": "pattern", "result": r"took (?P<value>[\d.]+) (?P<unit>ms)"}
# Its time is the revision's, times the machine's slowness and that of the compiler that built it.
BUILD = "test -s {commit:tree}/ms && echo $(cat {commit:tree}/ms $COMPILER) >{exe}"
BENCH = """
    read ms compiler <"$1"; read machine <"$MACHINE"
    echo "took $((ms * compiler * machine * (1000 + $$ % 7) / 10000)).0 ms"
    ls "${1%/revision-*}" | grep -c revision >>"$SEEN" || true
"""


@pytest.fixture
def outside(project, tmp_path):
    """Files that no point is known to depend on."""
    for name in ("COMPILER", "MACHINE", "SEEN"):
        project.env[name] = str(tmp_path / name)
        (tmp_path / name).write_text("10\n" if name != "SEEN" else "")
    return tmp_path


def configure(project, refs, **keys):
    project.write("bench.sh", BENCH)
    sweep = {"params": {"commit": {"git": refs}}, "build": BUILD, "command": "sh bench.sh {exe}"}
    project.configure({"sweeps": {"parse": sweep | {"format": PRINTED, "launches": 3} | keys}})


def grow(project, times):
    repo = Repo(project.folder)
    return repo, repo.grow({"ms": f"{ms}\n" if ms else ""} for ms in times)


def launched(project, since=0):
    commits = {point["id"]: point["params"]["commit"] for point in project.stored("point")}
    return {commits[launch["id"]] for launch in project.stored()[since:]}


def steps(project):
    return [
        (row["before"], row["after"], row["confirmed"]) for row in project.table("parse", "steps")
    ]


def test_a_budget_finds_two_steps_beyond_a_broken_stretch(project, outside):
    times = [100] * 21 + [131] * 9 + [None] * 12 + [131] * 11 + [110] * 11
    _, hashes = grow(project, times)
    configure(project, "..HEAD", history={"over": "commit", "budget": 18})
    output = project.pipeline().output
    assert steps(project) == [(hashes[20], hashes[21], True), (hashes[52], hashes[53], True)]
    slower = project.table("parse", "steps")[0]
    assert slower["change"] == pytest.approx(0.31, abs=0.01)
    assert f"at {hashes[21]} 'Change 21', confirmed." in output
    assert "parse became 31% slower" in output
    assert len(launched(project)) <= 18
    assert 0 < max(map(int, (outside / "SEEN").read_text().split())) <= MOST_WORKSHOPS
    assert not list(project.results.rglob("ms"))
    assert not project.table("parse", "winners") and "no winners" not in output
    measured = [row["commit"] for row in project.table("parse", "summary")]
    assert measured == sorted(measured, key=hashes.index)
    assert hashes[21] in (project.results / "figures/parse/history.svg").read_text()

    stored = len(project.stored())
    shutil.rmtree(project.results / ".work")
    project.pipeline(skip=TABLES)
    assert len(project.stored()) == stored


def test_a_step_among_broken_commits_is_named_as_a_range(project, outside):
    _, hashes = grow(project, [100] * 3 + [None] * 3 + [150] * 3)
    configure(project, "..HEAD", history={"over": "commit"}, figures={})
    output = project.pipeline().output
    assert steps(project) == [(hashes[2], hashes[6], True)]
    assert f"between {hashes[2]} and {hashes[6]}" in output and "3 with no result" in output


@pytest.mark.parametrize("cause", ["MACHINE", "COMPILER"])
def test_no_commit_is_blamed_for_a_change_around_it(project, outside, cause):
    repo, hashes = grow(project, [100] * 4)
    configure(project, "..HEAD", history={"over": "commit"}, figures={})
    project.pipeline(skip=TABLES)
    (outside / cause).write_text("13\n")
    later = [repo.commit() for _ in range(4)]
    assert "the machine or the toolchain changed" in project.pipeline().output
    assert steps(project) == [(hashes[-1], later[0], False)]


def test_a_new_commit_measures_only_itself_wherever_the_repository_lies(project, outside):
    repo = Repo(outside / "library")
    repo.grow([{"ms": "100\n"}] * 4)
    params = {"commit": {"git": "..HEAD", "repo": "../library"}}
    configure(project, "", params=params, history={"over": "commit"}, env={"AT": "{commit}"})
    project.pipeline(skip=TABLES)
    stored = len(project.stored())
    repo.git("config", "core.abbrev", "12")
    newest = repo.commit()
    repo.folder.rename(outside / "moved")
    params["commit"]["repo"] = "../moved"
    configure(project, "", params=params, history={"over": "commit"}, env={"AT": "{commit}"})
    project.pipeline(skip=TABLES)
    assert launched(project, stored) == {newest}


def test_the_work_tree_is_measured_again_only_for_what_was_read(project, outside):
    repo, (main,) = grow(project, [100])
    build = "cd {commit:tree} && echo $(cat ms) 10 >built && cp built {exe}"
    configure(project, ["WORKTREE", "main"], build=build, compare={"baseline": {"commit": "main"}})
    project.pipeline(skip=TABLES)
    stored = len(project.stored())
    repo.write({"README": "words"})
    project.pipeline(skip=TABLES)
    assert len(project.stored()) == stored
    repo.write({"ms": "200\n"})
    project.pipeline(skip=TABLES)
    assert launched(project, stored) == {"WORKTREE"}
    assert [row["commit"] for row in project.table("parse", "summary")] == [main, "WORKTREE"]
    (change,) = project.table("parse", "changes")
    assert change["change"] == pytest.approx(1, abs=0.02)
    assert not (project.folder / "built").exists()


def test_a_new_file_in_the_work_tree_mends_it_or_joins_a_glob(project, outside):
    repo, _ = grow(project, [100])
    build = "cat {commit:tree}/parts/*.ms >sum; echo $(($(paste -sd+ sum))) 10 >{exe}"
    configure(project, ["main", "WORKTREE"], build=f"cd {{commit:tree}}; {build}", launches=1)
    repo.commit({"parts/a.ms": "100\n"})
    (project.folder / "parts/a.ms").unlink()
    values = []
    for files in ({}, {"parts/b.ms": "200\n"}, {"parts/c.ms": "100\n"}):
        repo.write(files)
        project.pipeline(skip=TABLES)
        values.append(project.table("parse", "summary")[-1]["value"])
    assert values == [None, *(pytest.approx(it, rel=0.02) for it in (2, 3))]


def test_each_build_of_a_revision_has_its_own_checkout(project, outside):
    grow(project, [100])
    build = "cd {commit:tree}; test -e built || echo {ms} 10 >built"
    params = {"commit": {"git": "HEAD"}, "ms": [100, 300]}
    configure(project, "", params=params, build=build, command="sh bench.sh {commit:tree}/built")
    project.pipeline(skip=TABLES)
    quick, slow = (row["value"] for row in project.table("parse", "summary"))
    assert slow / quick == pytest.approx(3, rel=0.02)


def test_hashes_that_spell_numbers_stay_text(project, outside):
    repo = Repo(project.folder)
    repo.git("config", "core.abbrev", "4")
    hashes = [it for it in repo.grow([{"ms": "100\n"}] * 60) if it.isdigit() and it[0] != "0"][:3]
    baseline = {"commit": int(hashes[0])}
    configure(project, list(map(int, hashes)), launches=2, compare={"baseline": baseline})
    project.pipeline(skip=TABLES)
    assert [row["commit"] for row in project.table("parse", "summary")] == hashes
    assert {row["commit"] for row in project.table("parse", "changes")} == set(hashes[1:])


def test_the_command_that_repeats_a_launch_checks_the_revision_out(project, outside):
    _, hashes = grow(project, [100, 200])
    command = "cat {commit:tree}/ms"
    sweep = {"params": {"commit": {"git": "..HEAD"}}, "command": command, "launches": 1}
    project.configure({"sweeps": {"parse": sweep | {"after": "false"}}})
    project.pipeline(succeeds=False, skip=TABLES)
    (row,) = (row for row in project.table("parse", "summary") if row["commit"] == hashes[0])
    info = SweepInfo.load(project.results / "tables/parse")
    lines = info.commands[row["series"]]
    done = subprocess.run(lines, shell=True, cwd=project.folder, capture_output=True, text=True)
    assert done.stdout == "100\n"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"params": {"commit": {"git": "mian"}}}, r"config.yaml:4.*Did you mean 'main'"),
        ({"build": "echo >{exe}"}, "every revision would run the same"),
        ({"setup": "cd {commit:tree}"}, "exists only for"),
        ({"params": {"commit": ["main"]}}, "needs revisions"),
        ({"compare": {"baseline": {"commit": "v9"}}}, "none of the revisions"),
        ({"history": {"over": "comit"}}, "Did you mean 'commit'"),
    ],
)
def test_mistakes_are_told_before_anything_runs(project, keys, message):
    grow(project, [100, 100])
    configure(project, "..HEAD", **keys)
    assert re.search(message, project.pipeline(succeeds=False).output)


def test_a_revision_that_reads_the_work_trees_code_fails_the_gate(project):
    repo = Repo(project.folder)
    repo.commit({"library.sh": "ms=10", "run.sh": ". ./library.sh; echo took $ms.00 ms"})
    repo.write({"library.sh": "ms=1000"})
    sweep = {"params": {"commit": {"git": ["main", "WORKTREE"]}}, "format": PRINTED}
    sweep |= {"command": "sh run.sh {commit:tree}", "launches": 2}
    sweep |= {"compare": {"baseline": {"commit": "main"}, "fail_if_slower": "5%"}}
    project.configure({"sweeps": {"parse": sweep}})
    output = project.pipeline(succeeds=False, skip=TABLES).output
    assert "differ in library.sh, but both read the work tree's" in output
    project.configure({"sweeps": {"parse": sweep | {"sources": ["library.sh"]}}})
    project.pipeline(skip=TABLES)


def test_a_broken_revision_does_not_lengthen_the_benchmarks_name(project):
    lines = [f"BenchmarkSort-2 1 {ns}.00 ns/op" if ns else "" for ns in (10, None, 10, 20)]
    hashes = Repo(project.folder).grow({"log": line, "n": str(n)} for n, line in enumerate(lines))
    sweep = {"params": {"commit": {"git": "..HEAD"}}, "command": "grep . {commit:tree}/log"}
    sweep |= {"format": "go", "launches": 3, "history": {"over": "commit"}, "figures": {}}
    project.configure({"sweeps": {"sort": sweep}})
    assert f"sort: sort became 100% slower at {hashes[3]}" in project.pipeline().output


def test_an_edit_reaches_the_points_that_found_a_product_in_their_checkout(project):
    grow(project, [100])
    script = "cd {commit:tree}; [ -e made ] || cp ms made; echo took $(($(cat made) * {n})).0 ms"
    sweep = {"params": {"commit": {"git": "WORKTREE"}, "n": [1, 2]}, "launches": 1}
    sweep |= {"command": script, "shell": True, "format": PRINTED}
    project.configure({"sweeps": {"parse": sweep}})
    for ms in (100, 300):
        project.write("ms", f"{ms}\n")
        project.pipeline(skip=TABLES)
    assert [row["value"] for row in project.table("parse", "summary")] == pytest.approx([0.3, 0.6])
