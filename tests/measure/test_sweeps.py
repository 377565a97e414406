"""From a config to its verdicts, for what is observed of launches."""

import os
import shutil
import subprocess
import sys
from collections import Counter

import pytest
import yaml

from benchsweep.measure.machine import host
from tests.support.project import REPOSITORY


def run(project, succeeds=True, **sweeps):
    project.configure({"sweeps": {name: it | {"figures": {}} for name, it in sweeps.items()}})
    return project.pipeline(succeeds).output


def by(rows, *names):
    return {tuple(row[name] for name in names): row for row in rows}


def test_a_crash_in_a_pipeline_cannot_win_and_an_ignored_status_is_told(project):
    for name, ending in {"crashes": "kill -SEGV $$", "exits": "exit 3", "works": "echo a"}.items():
        project.write(name, f"#!/bin/sh\nulimit -c 0; {ending}\n", executable=True)
    sweep = {"command": "./{impl} | wc -l", "shell": True, "launches": 2}
    output = run(project, s=sweep | {"params": {"impl": ["crashes", "exits", "works"]}})
    assert by(project.table("s", "ranking"), "impl")["crashes",]["rank"] is None
    assert "SIGSEGV" in output
    assert "exit status 3, which the shell ignored" in output


def test_interleaved_functions_are_raced_checked_and_pinned(project):
    project.write(
        "bench.py",
        """
        import os, time

        def make(impl):
            assert len(os.sched_getaffinity(0)) == 1
            first = [0.2 if impl == "remembers" else 0.001]

            def call():
                time.sleep(first.pop() if first else 0.001)
                return int(os.environ["SEED"]) + (impl == "wrong")

            return {"one": call, "two": lambda: 1}
        """,
    )
    sweep = {
        "function": "bench:make",
        "params": {"impl": ["right", "remembers", "wrong"], "seed": 7},
        "env": {"SEED": "{seed}"},
        "interleave": True,
        "pin": 1,
        "launches": {"min": 2, "max": 3},
        "iterations": 3,
        "verify": {"reference": {"impl": "right"}},
    }
    output = run(project, s=sweep)
    assert "In impl=remembers seed=7 part=one, it takes" in output and "(prepare, call)" in output
    summary = by(project.table("s", "summary"), "impl", "metric")
    assert summary["right", "peak_memory"]["verified"]
    assert summary["wrong", "peak_memory"]["status"] == "wrong"
    assert Counter(it["round"] for it in project.stored())[1] == 3
    (sitting,) = project.stored("sitting")
    assert sitting["interleaved"] and set(sitting["pinned_cores"]) <= os.sched_getaffinity(0)

    count = len(project.stored())
    run(project, s=sweep)
    assert len(project.stored()) == count
    run(project, s=sweep | {"interleave": False, "launches": 1})
    assert len(project.stored()) == count + 3, "launches that did not take turns are others"


def test_a_parameter_that_nothing_else_uses_must_be_taken_by_the_function(project):
    project.write("bench.py", "def make(size=1):\n    return lambda: size\n")
    sweep = {"function": "bench:make", "params": {"sise": 2}, "launches": 1}
    assert "unexpected keyword argument 'sise'" in run(project, False, s=sweep)


def test_what_a_launcher_hides_is_not_ranked(project):
    project.write("srun", '#!/bin/sh\n"$@"\n', executable=True)
    sweep = {"command": "{how:words} true", "params": {"how": ["./srun", "env", "nice"]}}
    memory = {"combine": ["s"], "compare": {"among": ["how"], "metric": "peak_memory"}}
    cpu = sweep | {"compare": {"metric": "cpu_time"}}
    run(project, s=sweep, memory=memory, cpu=cpu)
    for name, ranked in (("s", 3), ("memory", 2), ("cpu", 2)):
        ranking = by(project.table(name, "ranking"), "how")
        assert sum(row["rank"] is not None for row in ranking.values()) == ranked
    assert "since srun has the work done" in ranking["./srun",]["note"]


def test_counters_stand_beside_printed_times_and_perf_hides_no_crash(project):
    if subprocess.run("which cc && perf stat true", shell=True, capture_output=True).returncode:
        pytest.skip("this needs a C compiler, and perf with the right to count")
    shutil.copytree(REPOSITORY / "config/examples", project.folder / "config/examples")
    example = yaml.safe_load((REPOSITORY / "config/examples/counters.yaml").read_text())["sweeps"]
    # perf loses the status of a program that ends before it has begun to wait.
    project.write("crash", "#!/bin/sh\nulimit -c 0; sleep 1; kill -SEGV $$\n", executable=True)
    other = {"command": "perf stat {p}", "params": {"p": ["./crash", "true"]}, "launches": 1}
    output = run(project, other=other, **example)
    summary = by(project.table("traversal", "summary"), "order", "metric")
    assert {row["status"] for row in summary.values()} <= {"ok", "skipped"}
    # Its matrix has a thousand pages, unless they are huge ones.
    assert summary["rows", "page_faults"]["value"] > 10
    assert summary["rows", "time"]["n_samples"] == 50
    assert "traversal: Of 2 points" not in output
    assert (
        "killed by signal 11" in by(project.table("other", "summary"), "p")["./crash",]["message"]
    )


def test_all_hosts_of_a_job_are_recorded(project, monkeypatch):
    project.write("scontrol", '#!/bin/sh\n[ "$3" = "n[1-2]" ] && echo n1 n2\n', executable=True)
    monkeypatch.setenv("PATH", f"{project.folder}:{os.environ['PATH']}")
    nodes = project.write("nodes", "a\na\nb\n")
    for env, hosts in (
        ({"SLURM_JOB_NODELIST": "n[1-2]", "SLURM_JOB_NUM_NODES": "2"}, ["n1", "n2"]),
        ({"SLURM_JOB_NODELIST": "n1", "SLURM_JOB_NUM_NODES": "1"}, []),
        ({"PBS_NODEFILE": str(nodes)}, ["a", "b"]),
    ):
        assert host.describe_host(env, {})["hosts"] == hosts


def test_the_tasks_of_srun_are_not_other_programs(monkeypatch):
    spin = [sys.executable, "-Sc", "import time\nwhile time.process_time() < 0.3: pass"]
    resident = subprocess.Popen(spin)
    processes = host._seconds_by_process
    # The rest of this machine is left out.
    monkeypatch.setattr(
        host,
        "_seconds_by_process",
        lambda: {it: seconds for it, seconds in processes().items() if it.pid in watched},
    )
    clock = iter([0, 1])
    watched = {resident.pid}
    monkeypatch.setattr(host, "time", type("Clock", (), {"monotonic": lambda: next(clock)}))
    meter = host.LoadMeter(on_slurm=True)
    task = subprocess.Popen([*spin[:2], spin[2].replace("0.3", "0.5")])
    watched.add(task.pid)
    for process in (resident, task):
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    assert meter.busy_cores(has_delegated=True) <= 0.4
    resident.wait(), task.wait()
