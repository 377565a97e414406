"""The examples in config/examples/git/, each in a small repository of the kind that it is for."""

import shutil
from pathlib import Path

import pytest
import yaml

from benchsweep.workspace import Workspace
from tests.support.project import REPOSITORY
from tests.support.repository import Repo

EXAMPLES = REPOSITORY / "config/examples/git"
# The C library prints its time, so that a busy machine cannot blur it.
PRINTED = {"format": "go"}
C_LIBRARY = {
    "Makefile": "libparse.a: parse.o\n\tar rcs $@ $^\n",
    "parse.h": "void parse(void);\n",
    "bench.c": "#include <parse.h>\nint main(void) { parse(); }\n",
}
needs_c = pytest.mark.skipif(
    not all(map(shutil.which, ("cc", "make", "ar"))), reason="needs cc, make and ar"
)


def c_source(ms):
    body = f'puts("BenchmarkParse 1 {ms}000000 ns/op");'
    return {"parse.c": f"#include <stdio.h>\nvoid parse(void) {{ {body} }}\n"}


def python_source(ms):
    return {"src/mylib.py": f"import time\ndef tokenize(text):\n    time.sleep({ms} / 1e3)\n"}


def set_up(project, example, commits, **changes):
    repo = Repo(project.folder)
    hashes = repo.grow(commits)
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    repo.git("tag", "v1.0", hashes[0])
    shutil.copy(EXAMPLES / "bench.py", project.folder)
    ((name, sweep),) = yaml.safe_load((EXAMPLES / example).read_text())["sweeps"].items()
    project.configure({"sweeps": {name: sweep | {"figures": {}} | changes}})
    return repo, hashes


@pytest.mark.parametrize(
    ("example", "source", "changes"),
    [
        pytest.param("gate-c.yaml", c_source, PRINTED, marks=needs_c),
        ("gate-python.yaml", python_source, {"warmup": 0, "iterations": 1}),
    ],
)
def test_a_gate_fails_a_slower_work_tree_and_passes_a_faster_one(project, example, source, changes):
    repo, _ = set_up(project, example, [C_LIBRARY | source(30)], **changes)
    for ms, outcome in ((150, "worse"), (1, "better")):
        repo.write(source(ms))
        project.pipeline(succeeds=outcome == "better")
        rows = [row for row in project.table("gate", "changes") if row["metric"] == "time"]
        assert {(row["commit"], row["outcome"]) for row in rows} == {("WORKTREE", outcome)}
    assert not list(project.folder.glob("*.[ao]"))


@needs_c
def test_the_history_names_the_commit(project):
    commits = [C_LIBRARY | c_source(it) for it in (5, 60)]
    _, hashes = set_up(project, "history.yaml", commits, **PRINTED)
    assert f"at {hashes[1]} 'Change 1', confirmed" in project.pipeline().output


def test_the_actions_file_runs_these_configs_and_keeps_the_store():
    job = yaml.safe_load((EXAMPLES / "github-actions.yml").read_text())["jobs"]["benchmarks"]
    assert all((EXAMPLES / name).exists() for name in job["env"]["CONFIG"].split("'")[3::2])
    restore, save = (step["with"] for step in job["steps"] if "cache" in step.get("uses", ""))
    assert restore["path"] == save["path"] == str(Workspace(Path("results")).store)
    assert save["key"].startswith(restore["restore-keys"])
