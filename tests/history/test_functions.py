"""A function's code under test comes from its revision's checkout, or the launch fails."""

import pytest

from tests.support.repository import Repo

BENCH = """
import os
import {module} as tested

def make():
    with open(os.environ["SEEN"], "a") as seen:
        print(tested.VERSION, "{edition}", file=seen)
    return lambda: None
"""


@pytest.fixture
def run(project, tmp_path):
    project.env["SEEN"] = str(tmp_path / "seen")

    def run(commits, function="bench:make", refs="..HEAD", now=None, **keys):
        repo = Repo(project.folder)
        repo.grow(commits)
        repo.write(now or {})
        sweep = {"function": function, "params": {"commit": {"git": refs}}, "launches": 1}
        project.configure({"sweeps": {"s": sweep | {"warmup": 0, "iterations": 1} | keys}})
        project.pipeline(succeeds=None, skip=("figure", "report"))
        rows = project.table("s", "summary")
        messages = {row["commit"]: row["message"] for row in rows}
        return sorted(set(project.lines("../seen"))), list(messages.values())

    return run


def bench(module, edition="today"):
    return BENCH.format(module=module, edition=edition)


@pytest.mark.parametrize("folder", ["", "src/"])
def test_the_library_is_each_revisions_and_the_benchmark_is_todays(run, folder):
    library = f"{folder}mylib/__init__.py"
    commits = [{library: f"VERSION = {n}", "bench.py": bench("mylib", "old")} for n in (1, 2)]
    now = {"bench.py": bench("mylib"), library: "VERSION = 3"}
    seen, messages = run(commits, refs=["..HEAD", "WORKTREE"], now=now)
    assert (seen, messages) == (["1 today", "2 today", "3 today"], [None] * 3)


def test_the_benchmark_may_lie_inside_the_library(run):
    commits = [{"mylib/__init__.py": "", "mylib/core.py": f"VERSION = {n}"} for n in (1, 2)]
    now = {"mylib/perf/__init__.py": "", "mylib/perf/bench.py": bench("mylib.core")}
    assert run(commits, "mylib.perf.bench:make", now=now) == (["1 today", "2 today"], [None] * 2)


def test_a_revision_that_lacks_the_library_does_not_borrow_the_work_trees(run):
    commits = [{"README": ""}, {"mylib.py": "VERSION = 2"}]
    _, (old, new) = run(commits, now={"bench.py": bench("mylib")})
    assert "mylib came from the work tree" in old and new is None


@pytest.mark.parametrize("imports", [None, "{commit:tree}/python"])
def test_an_installed_copy_is_not_taken_for_the_revision(run, tmp_path, imports):
    (tmp_path / "site-packages").mkdir()
    (tmp_path / "site-packages/mylib.py").write_text("VERSION = 0")
    keys = {"env": {"PYTHONPATH": str(tmp_path / "site-packages")}, "imports": imports}
    commits = [{"python/mylib.py": f"VERSION = {n}"} for n in (1, 2)]
    seen, messages = run(commits, now={"bench.py": bench("mylib")}, **keys)
    if imports:
        assert (seen, messages) == (["1 today", "2 today"], [None] * 2)
    else:
        assert all("not from this revision" in it and "`imports`" in it for it in messages)


def test_a_function_that_imports_nothing_of_the_revision_fails(run):
    commits = [{"bench.py": f"def make():\n    return lambda: {n}"} for n in (1, 2)]
    assert all("imported nothing from the checkout" in it for it in run(commits)[1])


def test_an_edit_reaches_the_points_that_had_the_library_as_bytecode(project, run):
    project.env["PYTHONDONTWRITEBYTECODE"] = ""
    files = {"mylib.py": "VERSION = 1", "bench.py": bench("mylib").replace("make()", "make(n)")}
    run([files], params={"commit": {"git": "WORKTREE"}, "n": [1, 2]})
    project.write("mylib.py", "VERSION = 2")
    project.pipeline(skip=("figure", "report"))
    assert project.lines("../seen") == ["1 today"] * 2 + ["2 today"] * 2
