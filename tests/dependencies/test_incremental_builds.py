"""Make opens no file that it finds up to date, and misses an edit that its rules do not show."""

import shutil
import subprocess

import pytest

from tests.support.watching import C_MAIN, configure, git, measure, times

pytestmark = pytest.mark.skipif(not shutil.which("make"), reason="needs make")

MAKEFILE = """
all: a b
%.o: %.in
\tcat $< unlisted.txt >$@; echo $@ >>built.log
a b: %: %.o common.o
\tcat $^ >$@
"""


@pytest.fixture
def project(project):
    project.write("Makefile", MAKEFILE)
    for name in ("a.in", "b.in", "common.in", "unlisted.txt", "c.in"):
        project.write(name, "took 1 ms\n" if name in ("a.in", "b.in") else "")
    return project


def sweep(**keys):
    return {"s": {"command": "cat {p}", "params": {"p": ["a", "b"]}, **keys}}


def make(project, *goals):
    subprocess.run(["make", *goals], cwd=project.folder, check=True, capture_output=True)


@pytest.mark.parametrize("is_prebuilt", [False, True])
@pytest.mark.parametrize("step", ["build", "before"])
def test_each_goal_depends_on_its_own_sources(project, step, is_prebuilt):
    if is_prebuilt:
        make(project)
    configure(project, sweep(**{step: "make -j$(echo 2) {p} 2>/dev/null"}))
    assert measure(project) == {"s a": 2, "s b": 2}
    project.write("c.in", "edited")
    for name in ("a", "b.o"):
        (project.folder / name).unlink()
    assert not measure(project)
    project.write("a.in", "took 2 ms\n")
    assert measure(project) == {"s a": 2}
    project.write("common.in", "edited")
    assert measure(project) == {"s a": 2, "s b": 2}
    assert times(project, "s") == [2, 1]
    project.write("a.in", "took 1 ms\n")
    project.write("common.in", "")
    assert not measure(project)


def test_a_header_that_the_rules_lack_is_built_in_and_remembered(project):
    project.write("build.sh", "make")
    for launches in (1, 2):
        configure(project, sweep(build="sh build.sh", launches=launches))
        measure(project)
    assert len(project.lines("built.log")) == 3
    project.write("unlisted.txt", "marker\n")
    assert measure(project) == {"s a": 2, "s b": 2}
    assert "marker" in project.lines("a")


def test_a_build_that_checks_a_branch_out_settles(project):
    for line in ("init -b old", "add a.in", "commit -m old", "checkout -b new"):
        git(project, *line.split())
    project.write("a.in", "took 2 ms\n")
    git(project, "commit", "-am", "new")
    build = "git checkout -q {ref} && cp a.in {exe}"
    configure(project, sweep(build=build, command="cat {exe}", params={"ref": ["new", "old"]}))
    measure(project)
    assert times(project, "s") == [2, 1]
    assert not measure(project)


@pytest.mark.parametrize(("generator", "tool"), [("Ninja", "ninja"), ("Unix Makefiles", "make")])
def test_a_cmake_project_that_was_built_by_hand(project, generator, tool):
    if not all(map(shutil.which, ("cmake", "cc", tool))):
        pytest.skip(f"needs cmake, cc and {tool}")
    lines = ["cmake_minimum_required(VERSION 3.10)", "project(p C)"]
    for name in "ab":
        project.write(f"{name}.h", "#define TIME 1\n")
        project.write(f"{name}.c", f'#include "{name}.h"\n{C_MAIN}')
        lines.append(f"add_executable({name} {name}.c)")
    project.write("CMakeLists.txt", "\n".join(lines))
    for words in (["-G", generator, "-B", "build"], ["--build", "build"]):
        subprocess.run(["cmake", *words], cwd=project.folder, check=True, capture_output=True)
    configure(project, sweep(build="cmake --build build --target {p}", command="build/{p}"))
    measure(project)
    assert not measure(project)
    project.write("a.h", "#define TIME 2\n")
    assert measure(project) == {"s a": 2}
    assert times(project, "s") == [2, 1]
    project.write("a.h", "#define TIME 1\n")
    assert not measure(project)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs cc")
def test_another_goals_dependency_file_is_no_dependency(project):
    project.write("Makefile", "CFLAGS = -MMD\na: a.o\nb: b.o\n-include *.d\n")
    for name in "ab":
        project.write(f"{name}.c", f"#define TIME 1\n{C_MAIN}")
    make(project, "a", "b")
    configure(project, sweep(build="make {p}", command="./{p}"))
    measure(project)
    project.write("time.h", "#define TIME 2\n")
    project.write("a.c", f'#include "time.h"\n{C_MAIN}')
    assert measure(project) == {"s a": 2}
    assert times(project, "s") == [2, 1]


@pytest.mark.parametrize(
    "build",
    [
        "for goal in a b; do make -j2 $goal; done",
        "sh goal.sh {p}",
        "cd / && make -sC $OLDPWD {p}",
        "make -f outer.mk GOAL={p}",
    ],
)
def test_an_up_to_date_source_counts_however_make_is_called(project, build):
    project.write("Makefile", MAKEFILE.replace("all: a b", "nothing:"))
    project.write("goal.sh", "make $1")
    project.write("outer.mk", "all:\n\tcd . && make $(GOAL)\n")
    make(project, "a", "b")
    configure(project, sweep(build=build, shell=True, command="cat {p}; test -z $GPATH"))
    measure(project)
    project.write("b.in", "took 2 ms\n")
    assert "s b" in measure(project)
    assert times(project, "s") == [1, 2]


FLAGGED = "LINE_ms = took $(TIME) ms\nUNIT = ms\nprog: a.in\n\techo $(LINE_$(UNIT)) >$@\n"


@pytest.mark.parametrize("step", ["setup", "build"])
def test_an_edited_flag_builds_again_and_another_edit_does_not(project, step):
    configure(project, {"s": {step: "make", "command": "cat prog"}})
    for time in (1, 2):
        project.write("Makefile", f"TIME = {time}\n{FLAGGED}")
        measure(project)
        assert times(project, "s") == [time]
    built = (project.folder / "prog").stat().st_ctime_ns
    project.write("Makefile", f"TIME = 2\nOTHER = 3\n{FLAGGED}")
    measure(project)
    assert (project.folder / "prog").stat().st_ctime_ns == built


@pytest.mark.parametrize("call", ["make TIME={n}", "TIME={n} make", "make goal{n}"])
def test_each_point_gets_the_product_of_its_own_flags(project, call):
    project.write("Makefile", FLAGGED + "goal1: TIME = 1\ngoal2: TIME = 2\ngoal1 goal2: prog\n")
    build = [call, "cp prog {exe}"]
    configure(project, sweep(build=build, command="cat {exe}", params={"n": [1, 2]}))
    measure(project)
    assert times(project, "s") == [1, 2]
    assert not measure(project)


def test_a_product_that_was_up_to_date_is_made_again_after_another_setup(project):
    project.write("Makefile", FLAGGED)
    for values in ([1], [1, 2]):
        keys = {"setup": "make TIME={n}", "command": "cat prog", "launches": 2 * len(values)}
        configure(project, sweep(**keys, params={"n": values}))
        measure(project)
        assert times(project, "s") == values
    assert [it["stdout"] for it in project.stored()].count("took 1 ms\n") == 4


def test_asking_make_does_not_clean_again(project):
    project.write("Makefile", f"{FLAGGED}clean:\n\t$(MAKE) --version; rm -f prog\n")
    configure(project, {"s": {"build": "make clean; make TIME=1", "command": "cat prog"}})
    measure(project)
    assert times(project, "s") == [1]


def test_a_stale_product_of_before_is_named(project):
    configure(project, {"s": {"before": "make", "command": "cat prog"}})
    for time in (1, 2):
        project.write("Makefile", f"TIME = {time}\n{FLAGGED}")
        measure(project)
    info = (project.results / "tables/s/sweep.json").read_text()
    assert "make took prog for up to date" in info


@pytest.mark.skipif(not shutil.which("cc"), reason="needs cc")
def test_a_tree_built_by_hand_with_headers_that_its_rules_lack(project):
    project.write("Makefile", "a: a.o\nb: b.o\na.o: both.h\n")
    project.write("both.h", "#define BOTH 1\n")
    for name in "ab":
        project.write(f"{name}.h", '#include "both.h"\n#define TIME BOTH\n')
        project.write(f"{name}.c", f'#include "{name}.h"\n{C_MAIN}')
    make(project, "a", "b")
    configure(project, sweep(build="make a b", command="./{p}"))
    measure(project)
    project.write("both.h", "#define BOTH 2\n")
    measure(project)
    assert times(project, "s") == [2, 2]


def test_what_a_build_made_last_time_and_only_reads_now_may_be_removed(project):
    build = "[ -f cache ] || echo took >cache; cat cache a.in >prog"
    configure(project, {"s": {"build": build, "command": "cat prog"}})
    measure(project)
    project.write("a.in", "took 2 ms\n")
    assert measure(project) == {"s": 2}
    (project.folder / "cache").unlink()
    assert not measure(project)


def test_a_new_file_beside_a_wildcards_only_one_counts(project):
    project.write("Makefile", "prog: $(wildcard *.part)\n\tcat $^ | tail -1 >$@\n")
    project.write("1.part", "took 1 ms\n")
    configure(project, {"s": {"build": "make", "command": "cat prog"}})
    measure(project)
    project.write("2.part", "took 2 ms\n")
    measure(project)
    assert times(project, "s") == [2]


def test_a_build_that_clones_the_project_depends_on_the_branch_that_it_takes(project):
    for line in ("init -b main", "add a.in", "commit -m first", "branch x", "branch y"):
        git(project, *line.split())
    build = ["rm -rf co", "git clone -q . co", "git -C co checkout -q {ref}", "cp co/a.in {exe}"]
    configure(project, sweep(build=build, command="cat {exe}", params={"ref": ["x", "y"]}))
    measure(project)
    git(project, "checkout", "y")
    project.write("a.in", "took 2 ms\n")
    for line in ("commit -am second", "checkout main", "branch z"):
        git(project, *line.split())
    assert measure(project) == {"s y": 2}
    assert times(project, "s") == [1, 2]
