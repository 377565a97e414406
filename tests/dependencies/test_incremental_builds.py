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
