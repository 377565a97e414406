"""The configs that the guide leads to, as printed, each with the files that its user would have.

test_examples.py runs the one for commands, install/test_wheel.py the one that `init` writes, and
workflow/test_cluster.py those for a cluster.
"""

import contextlib
import runpy
import shutil

import pytest

from benchsweep.cli.main import main
from benchsweep.pipeline import DRAWING
from tests.manual.pages import whole_configs
from tests.support.repository import Repo

pytestmark = pytest.mark.slow

needs_c = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
# The programs print their times, so that a busy machine cannot blur them.
PRINTED = {"format": "go"}


def configure(project, page, name, **changes):
    sweeps = (block.data["sweeps"] for block in whole_configs() if block.page.name == page)
    (sweep,) = (it[name] for it in sweeps if name in it)
    project.configure({"sweeps": {name: sweep | {"figures": {}} | changes}})


def plan(project, capsys):
    with contextlib.chdir(project.folder):
        assert main(["plan"]) == 0
    return capsys.readouterr().out


def printing(nanoseconds):
    body = f'printf("BenchmarkIt 1 %d ns/op\\n", {nanoseconds});'
    return f"#include <stdio.h>\n#include <stdlib.h>\nint main(int n, char **words) {{ {body} }}\n"


def test_existing_logs(project):
    for compiler, time in (("gcc", 300), ("clang", 200)):
        for run in range(5):
            project.write(f"logs/{compiler}/run-{run}.txt", f"BenchmarkIt 1 {time + run} ns/op\n")
    configure(project, "guide.md", "compilers")
    project.pipeline(skip=DRAWING)
    (winner,) = project.table("compilers", "winners")
    assert (winner["compiler"], winner["verdict"]) == ("clang", "clear")


@needs_c
def test_a_kernel_is_tuned_and_shipped(project, capsys):
    project.write("blur.c", printing("100 + 20 * abs(TILE - (atoi(words[1]) < 1000 ? 8 : 48))"))
    configure(project, "tuning.md", "blur", **PRINTED)
    assert plan(project, capsys).count("builds: up to 24\n") == 1
    assert "overall.csv" not in project.pipeline().output
    pick = runpy.run_path(project.results / "dispatch/blur/pick.py")["pick"]
    assert pick(size=256)["tile"] == pytest.approx(8, abs=3)
    assert pick(size=4096)["tile"] == pytest.approx(48, abs=3)


def test_a_pull_request_is_gated(project):
    library = "import time\ndef tokenize():\n    time.sleep({})\n"
    repo = Repo(project.folder)
    repo.grow([{"mylib.py": library.format(0.001)}])
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.write("bench.py", "import mylib\ndef tokenize():\n    return mylib.tokenize\n")
    project.write("mylib.py", library.format(0.1))
    configure(project, "history.md", "gate", warmup=0, iterations=1)
    assert "Failed: fail_if_slower in gate" in project.pipeline(succeeds=False).output


@needs_c
def test_a_slow_commit_is_found(project, capsys):
    repo = Repo(project.folder)
    hashes = repo.grow([{"parse.c": printing(time)} for time in (100, 101, 200)])
    repo.git("tag", "v1.0", hashes[0])
    configure(project, "history.md", "parse", **PRINTED)
    assert "builds: up to 3\n" in plan(project, capsys)
    assert f"at {hashes[2]} 'Change 2', confirmed" in project.pipeline().output
