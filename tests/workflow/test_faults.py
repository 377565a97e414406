"""After each fault the same plain command finishes the sweep, and no launch is lost or doubled."""

import os
import random
import resource
import signal
import time

import psutil
import pytest

from tests.support.project import is_running, wait_until

pytestmark = pytest.mark.snakemake

BENCH = """
    echo $$ >>started.txt
    [ ! -e hang ] || { trap '' TERM; sleep 600 & echo $! >child.txt; wait; }
    sleep "${PAUSE:-0}"
    echo "output of $1"
"""


@pytest.fixture
def project(project):
    project.write("bench.sh", BENCH)
    configure(project)
    return project


def configure(project, **keys):
    sweep = {"command": "sh bench.sh {n}", "params": {"n": [1, 2]}, "launches": 3, "figures": {}}
    project.configure({"sweeps": {"s": sweep | keys}})


def runner_of(snakemake):
    children = psutil.Process(snakemake.pid).children()
    return next(child for child in children if "measure/s/" in " ".join(child.cmdline()))


def start_hanging(project):
    project.write("hang", "")
    process = project.start()
    wait_until(lambda: project.lines("child.txt"))
    return process


def assert_complete(project, launches):
    assert [row["n_launches"] for row in project.table("s", "summary")] == [launches] * 4
    assert [row["n_failed"] for row in project.table("s", "summary")] == [0] * 4


def test_kill_9_of_snakemake_the_runner_or_both_at_random_moments(project):
    configure(project, launches=60, env={"PAUSE": 0.02})
    moments = random.Random(5)
    victims = ["snakemake", "runner", "both", "runner", "snakemake"]
    for victim in victims:
        target = len(project.lines("started.txt")) + moments.randint(1, 6)
        process = project.start()
        wait_until(lambda target=target: len(project.lines("started.txt")) >= target)
        runner = runner_of(process)
        time.sleep(moments.uniform(0, 0.03))
        if victim != "runner":
            process.kill()
        if victim != "snakemake":
            runner.kill()
        project.finish(process, succeeds=False)
    project.run()
    assert_complete(project, 60)
    assert len(project.stored()) == 120
    assert 120 <= len(project.lines("started.txt")) <= 120 + len(victims)


@pytest.mark.parametrize("fault", ["ctrl-c", "kill the runner", "sigterm"])
def test_an_interruption_leaves_no_process_and_marks_no_point(project, fault):
    process = start_hanging(project)
    family = [member.pid for member in psutil.Process(process.pid).children(recursive=True)]
    assert int(project.lines("child.txt")[0]) in family
    if fault == "ctrl-c":
        os.killpg(process.pid, signal.SIGINT)
    else:
        runner_of(process).send_signal(signal.SIGTERM if fault == "sigterm" else signal.SIGKILL)
    finished = project.finish(process, succeeds=False)
    wait_until(lambda: not any(map(is_running, family)), seconds=30)
    assert "Traceback" not in finished.output
    assert not project.stored()
    if fault == "ctrl-c":
        (project.folder / "hang").unlink()
        project.run()
        assert_complete(project, 3)


def test_a_second_run_at_once_says_so_and_stops(project):
    first = start_hanging(project)
    second = project.run(succeeds=False)
    assert f"another run is already using results: process {first.pid}" in second.output
    assert "Traceback" not in second.output
    assert "measure/s" in project.run("--dry-run").jobs
    (project.folder / "hang").unlink()
    os.kill(int(project.lines("child.txt")[0]), signal.SIGKILL)
    project.finish(first)
    assert_complete(project, 3)


def test_a_source_edited_meanwhile_is_not_stored_under_its_old_identity(project):
    process = start_hanging(project)
    (project.folder / "hang").unlink()
    with open(project.folder / "bench.sh", "a") as script:
        script.write("echo edited\n")
    os.kill(int(project.lines("child.txt")[0]), signal.SIGKILL)
    assert "bench.sh changed after this run was planned" in project.finish(process, False).output
    assert not project.stored()


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="prlimit is Linux's")
def test_a_full_disk_tears_one_record_and_loses_no_other(project):
    configure(project, launches=20)
    process = start_hanging(project)
    # Past this size every write fails, in the middle of a record as on a full disk.
    resource.prlimit(runner_of(process).pid, resource.RLIMIT_FSIZE, (3000, 3000))
    (project.folder / "hang").unlink()
    os.kill(int(project.lines("child.txt")[0]), signal.SIGKILL)
    finished = project.finish(process, succeeds=False)
    assert "Free some space" in finished.output
    assert "Traceback" not in finished.output
    (sitting,) = (project.results / "raw").glob("*.jsonl")
    assert sitting.stat().st_size == 3000
    assert 0 < len(project.stored()) < 40
    project.run()
    assert_complete(project, 20)
    assert len(project.lines("started.txt")) == 41


def test_a_damaged_record_is_reported_and_measured_again(project):
    project.pipeline()
    (sitting,) = (project.results / "raw").glob("*.jsonl")
    damaged = sitting.read_bytes().replace(b"output of", b"outpux of", 1)
    sitting.write_bytes(damaged)
    line = damaged.partition(b"outpux")[0].count(b"\n") + 1
    assert f"{sitting.name}:{line}: skipped 1 damaged record" in project.pipeline().output
    assert len(project.lines("started.txt")) == 7
    assert_complete(project, 3)
    assert sitting.read_bytes() == damaged


def test_a_newer_store_is_refused_and_untouched(project):
    project.write("results/raw/VERSION", "2\n")
    finished = project.run(succeeds=False)
    assert "format version 2, which is newer" in finished.output
    assert "Traceback" not in finished.output
    assert [path.name for path in project.results.rglob("*")] == ["raw", "VERSION"]
