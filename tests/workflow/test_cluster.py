"""Real jobs on a real SLURM, and on the generic cluster executor."""

import os
import re
import shutil
import signal
from collections import Counter

import pytest
import yaml

from tests.support.project import REPOSITORY, wait_until
from tests.support.repository import Repo
from tests.support.slurm import Cluster, why_unavailable

pytestmark = pytest.mark.snakemake

SLURM = (
    *("--workflow-profile", str(REPOSITORY / "profiles/slurm")),
    *("--slurm-init-seconds-before-status-checks", "1", "--seconds-between-status-checks", "1"),
)

# A launch waits while its gate is shut, so a test decides when a job is in the middle of one.
GATED = """
    echo "$1 $SLURM_JOB_ID" >>started.txt
    while [ -e gate ] && [ "$(wc -l <started.txt)" -gt 3 ]; do sleep 0.1; done
    echo "$1 $SLURM_JOB_ID" >>finished.txt
"""


def sweep(**keys):
    return {
        "command": "sh bench.sh {n}",
        "params": {"n": [1, 2]},
        "launches": 4,
        "figures": {},
    } | keys


@pytest.fixture(scope="module")
def running_cluster():
    if reason := why_unavailable():
        pytest.skip(reason)
    cluster = Cluster()
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.stop()


@pytest.fixture
def cluster(running_cluster, project):
    project.env["PATH"] = f"{running_cluster.bin}{os.pathsep}{project.env['PATH']}"
    project.write("bench.sh", GATED)
    yield running_cluster
    running_cluster.drain()


def stand_in(project, client, script):
    project.write(f"bin/{client}", script, executable=True)
    project.env["PATH"] = f"{project.folder / 'bin'}{os.pathsep}{project.env['PATH']}"


def start_until_gated(project):
    gate = project.write("gate", "")
    process = project.start(*SLURM)
    wait_until(lambda: len(project.lines("started.txt")) == 4)
    return process, gate


def assert_each_launch_counts_once(project):
    assert [row["n_launches"] for row in project.table("s", "summary")] == [4] * 4
    assert [record["outcome"] for record in project.stored()] == ["ok"] * 8
    assert len(project.lines("finished.txt")) == 8


def test_problems_stay_whole_in_exclusive_jobs_and_a_new_value_submits_one(project, cluster):
    project.write("logs/old.csv", "kind,ms\na,1\nb,2\n")
    measured = sweep(
        command="sh bench.sh {n}-{kind}",
        params={"n": [1, 2], "kind": ["a", "b"]},
        compare={"among": ["kind"]},
        resources={"slurm_extra": "--nice=7", "mem": "1GB"},
    )
    imported = {"files": "logs/old.csv", "format": {"name": "table", "value": "ms", "unit": "ms"}}
    imported |= {"resources": {"runtime": 5}, "figures": {}}
    config = {"batches": {"minutes": 0.0001}, "sweeps": {"s": measured, "old": imported}}
    project.configure(config)
    earlier = len(cluster.jobs())
    project.run(*SLURM, "--default-resources", "slurm_partition=beta")
    launches = [line.split() for line in project.lines("finished.txt")]
    assert sorted(Counter((point[0], job) for point, job in launches).values()) == [8, 8]
    assert len({job for _, job in launches}) == 2
    submitted = cluster.jobs(show="%P %y %h %C %m")[earlier:]
    assert sorted(submitted) == ["beta 0 OK 1 0", "beta 7 NO 2 1G", "beta 7 NO 2 1G"]
    assert project.table("old", "winners")[0]["kind"] == "a"

    measured["params"]["n"].insert(0, 3)
    project.configure(config)
    project.run(*SLURM)
    assert len(cluster.jobs()) == earlier + 4
    assert {line[0] for line in project.lines("finished.txt")[16:]} == {"3"}


def test_a_job_records_what_its_launches_read(project, cluster):
    for name in "12":
        project.write(f"data/{name}", "")
    project.configure({"sweeps": {"s": sweep(command="cat data/{n}")}})
    project.run(*SLURM)
    project.write("data/2", "edited")
    plan = project.command("plan").output
    assert "to measure: 4 launches" in plan and "changed data/2" in plan


def test_the_multi_node_example_spans_both_nodes(project, cluster):
    shutil.copytree(REPOSITORY / "config/examples", project.folder / "config/examples")
    config = yaml.safe_load((REPOSITORY / "config/examples/multi-node.yaml").read_text())
    ((name, scaling),) = config["sweeps"].items()
    scaling["params"]["nodes"] = [1, 2]
    scaling |= {"launches": 2, "after": "srun printenv SLURMD_NODENAME >>nodes-{nodes}.txt"}
    project.configure(config)
    project.run(*SLURM)
    assert set(project.lines("nodes-2.txt")) == {"alpha", "beta"}
    assert len(set(project.lines("nodes-1.txt"))) == 1
    statuses = {(row["metric"], row["status"]) for row in project.table(name, "summary")}
    assert statuses == {("time", "ok"), ("peak_memory", "skipped")}, (
        "srun's memory is not the job's"
    )


def test_the_partition_example_compares_machines(project, cluster):
    config = yaml.safe_load((REPOSITORY / "config/examples/partitions.yaml").read_text())
    ((name, example),) = config["sweeps"].items()
    own = {key: example[key] for key in ("machine", "compare")}
    own |= {"resources": {"slurm_partition": example["resources"]["slurm_partition"]}}
    own |= {"command": "printenv SLURMD_NODENAME", "params": {"gpu": ["alpha", "beta"]}}
    project.configure({"sweeps": {name: own | {"launches": 2, "figures": {}}}})
    project.run(*SLURM)
    assert {record["stdout"] for record in project.stored()} == {"alpha\n", "beta\n"}
    assert {row["machine"] for row in project.table(name, "ranking")} == {"alpha", "beta"}


def test_a_job_is_continued_after_scancel_preemption_and_a_node_failure(project, cluster):
    project.configure({"sweeps": {"s": sweep(resources={"slurm_extra": "--no-requeue"})}})
    process, gate = start_until_gated(project)
    project.configure("sweeps: {half: [edited")
    cluster.ask("scancel", *cluster.jobs("running"))
    wait_until(lambda: len(project.lines("started.txt")) == 5)
    cluster.ask("sbatch", "-p", "urgent", "-N", "2", "--exclusive", "-o", os.devnull, "--wrap=:")
    wait_until(lambda: len(project.lines("started.txt")) == 6)
    (node,) = cluster.jobs("running", "%N")
    cluster.ask("scontrol", "update", f"NodeName={node}", "State=DOWN", "Reason=test")
    try:
        wait_until(lambda: len(project.lines("started.txt")) == 7)
    finally:
        cluster.ask("scontrol", "update", f"NodeName={node}", "State=RESUME")
    gate.unlink()
    output = project.finish(process).output
    assert re.findall(r"job \d+ ended as (\w+)", output) == ["CANCELLED", "PREEMPTED", "NODE_FAIL"]
    assert_each_launch_counts_once(project)
    assert len(project.lines("started.txt")) == 11


def test_a_job_stops_before_its_time_limit_and_the_next_continues(project, cluster):
    project.configure({"sweeps": {"s": sweep(resources={"runtime": 1})}})
    process, gate = start_until_gated(project)
    (first,) = cluster.jobs("running")
    wait_until(lambda: len(project.lines("started.txt")) == 5)
    gate.unlink()
    project.finish(process)
    assert f"{first} FAILED" in cluster.jobs(show="%i %T"), "it ended by itself, not by TIMEOUT"
    assert_each_launch_counts_once(project)


def test_a_requeued_job_goes_on_and_ctrl_c_leaves_no_job(project, cluster):
    project.configure({"sweeps": {"s": sweep()}})
    process, _ = start_until_gated(project)
    (job,) = cluster.jobs("running")
    cluster.ask("scontrol", "requeue", job)
    wait_until(lambda: cluster.jobs("pending"))
    cluster.ask("scontrol", "update", f"JobId={job}", "StartTime=now")
    wait_until(lambda: len(project.lines("started.txt")) == 5)
    os.killpg(process.pid, signal.SIGINT)
    assert "cancelled 1 job." in project.finish(process, succeeds=False).output
    # SLURM sometimes fails a job that is restarted so soon. Only then may another follow it.
    assert cluster.jobs()[-1] == job or job in cluster.jobs("failed")
    assert not cluster.jobs("pending,running")
    assert [record["outcome"] for record in project.stored()] == ["ok"] * 3


def test_a_rerun_waits_for_the_job_that_a_killed_run_left(project, cluster):
    project.configure({"sweeps": {"s": sweep()}})
    process, gate = start_until_gated(project)
    (orphan,) = cluster.jobs("running")
    process.kill()
    process.wait()
    rerun = project.start(*SLURM)
    logs = project.folder / ".snakemake/slurm_logs"
    wait_until(lambda: any("waiting for process" in log.read_text() for log in logs.rglob("*.log")))
    gate.unlink()
    project.finish(rerun)
    wait_until(lambda: not cluster.jobs("running,completing"))
    assert f"{orphan} COMPLETED" in cluster.jobs(show="%i %T")
    assert_each_launch_counts_once(project)
    assert len(project.lines("started.txt")) == 8


def test_a_gpu_job_gets_the_tasks_that_it_asks_for_and_no_array_mixes_partitions(project, cluster):
    asked = {
        "spread": {"nodes": 2, "gpu": 8},
        "four": {"tasks": 4, "gpu": 4},
        "one": {"gpu": 4, "mem": 0, "partition": "alpha"},
        "per_node": {"tasks_per_node": 2, "gres": "gpu:2", "partition": "beta"},
    }
    own = {"command": "srun printenv SLURMD_NODENAME", "params": {}, "launches": 1}
    project.configure({"sweeps": {name: sweep(resources=it, **own) for name, it in asked.items()}})
    earlier = len(cluster.jobs())
    # The default partition has the name of a function of Python's.
    options = ("--slurm-array-jobs", "all", "--default-resources", "slurm_partition=all")
    output = project.run(*SLURM, *options, own_log=False).output
    stored = zip(project.stored("sitting"), project.stored(), strict=True)
    tasks = {sitting["sweep"]: sorted(launch["stdout"].split()) for sitting, launch in stored}
    assert tasks.pop("four") == ["alpha", "alpha", "beta", "beta"]
    assert tasks == {"spread": ["alpha", "beta"], "one": ["alpha"], "per_node": ["beta", "beta"]}
    assert sorted(cluster.jobs(show="%j %l")[earlier:]) == [f"{it} 2:00" for it in sorted(asked)]
    assert "of 4 launches done" in output
    assert "sacct" not in output
    assert len(output.splitlines()) < 60, output


def test_what_can_never_start_fails_and_the_rest_is_reported(project, cluster):
    """A stand-in for sbatch plays the limits, which need an accounting database."""
    stand_in(
        project,
        "sbatch",
        f"""
        #!/bin/sh
        case "$*" in *--account=nobody*)
            echo x >>refused.txt
            echo "sbatch: error: Invalid account or account/partition combination" >&2; exit 1
        esac
        echo x >>tries.txt
        [ "$(wc -l <tries.txt)" -gt 7 ] && exec {cluster.bin}/sbatch "$@"
        echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1
        """,
    )
    sweeps = {
        "s": sweep(),
        "wide": sweep(params={"n": [3, 4]}, resources={"nodes": "{n}"}),
        "unpaid": sweep(params={"n": 5}, resources={"account": "nobody"}),
    }
    project.configure({"sweeps": sweeps})
    output = project.run(*SLURM, succeeds=False, own_log=False).output
    assert "waiting until SLURM takes more jobs. It said: sbatch: error: QOSMaxSubmit" in output
    assert (
        "sweeps.wide.resources: its job can never start, says SLURM: PartitionNodeLimit" in output
    )
    assert (
        "sweeps.unpaid.resources: SLURM refused its job: sbatch: error: Invalid account" in output
    )
    assert project.lines("refused.txt") == ["x"]
    assert not cluster.jobs("pending")
    assert_each_launch_counts_once(project)
    assert {row["status"] for row in project.table("wide", "summary")} == {"failed"}
    assert "Report: results/report.html" in output


def test_out_of_memory_at_a_site_with_notices_and_a_flaky_squeue(
    project, cluster, tmp_path_factory
):
    """The stand-in for squeue calls a job out of memory once a launch of it has left a note."""
    notes = tmp_path_factory.mktemp("notes")
    stand_in(
        project,
        "sbatch",
        f"""
        #!/bin/sh
        case "$*" in *--account=lab\\ *) ;; *)
            echo "sbatch: error: You must name an account" >&2; exit 1
        esac
        echo "Quota: 93%; tidy up"; echo "$({cluster.bin}/sbatch "$@");tests"; echo "Balance: 12"
        """,
    )
    stand_in(
        project,
        "squeue",
        f"""
        #!/bin/sh
        case "$*" in *--states=all*) ;; *) exec {cluster.bin}/squeue "$@"; esac
        echo x >>{notes}/looks
        [ "$(wc -l <{notes}/looks)" -gt 3 ] || {{ echo "error: Socket timed out" >&2; exit 1; }}
        {cluster.bin}/squeue "$@" | while IFS='|' read -r job state rest; do
            case $state in COMPLETED|CANCELLED) [ -e {notes}/$job ] && state=OUT_OF_MEMORY; esac
            echo "$job|$state|$rest"
        done
        """,
    )
    project.write(
        "eat.sh",
        f"""
        [ $2 = 1 ] && [ $1 = launch ] && exit
        touch {notes}/$SLURM_JOB_ID
        [ $1 = launch ] && kill -9 $$
        scancel $SLURM_JOB_ID; sleep 100
        """,
    )
    own = {"launches": 1, "resources": {"account": "lab,other"}}
    sweeps = {name: sweep(command=f"sh eat.sh {name} {{n}}", **own) for name in ("launch", "job")}
    project.configure({"sweeps": sweeps | {"s": sweep(resources={"acount": "lab"})}})
    earlier = len(cluster.jobs())
    output = project.run(*SLURM, succeeds=False, own_log=False).output
    assert len(cluster.jobs()) == earlier + 2, output
    assert "waiting until squeue answers. It said: error: Socket timed out" in output
    assert "sweep job: its job ran out of memory. Raise `mem`" in output
    assert re.search(r"launch: job \d+ ran out of memory, which may be why launches failed", output)
    assert "You must name an account. Set `account` under `resources`." in output
    assert re.search(r"resources.acount: SLURM is not told of this.*mean 'account'", output)
    times = [row for row in project.table("launch", "summary") if row["metric"] == "time"]
    assert [(row["n"], row["status"]) for row in times] == [(1, "ok"), (2, "failed")]
    logs = [it.read_text() for it in (project.folder / ".snakemake").rglob("*.log")]
    assert len(logs) == 3 and not any("0 bytes" in log for log in logs)


def test_the_generic_executor_runs_a_capped_number_of_batches(project):
    project.write("bench.sh", GATED)
    project.write(
        "submit",
        '#!/bin/sh\necho "$1" >>submitted.txt\nsh "$2" >/dev/null 2>&1 &\necho $!\n',
        executable=True,
    )
    batches = {"minutes": 0.001, "max": 2}
    compare = {"among": ["kind"]}
    own = sweep(
        command="sh bench.sh {n}{kind}",
        params={"n": [1, 2, 3, 4], "kind": ["a", "b"]},
        compare=compare,
    )
    project.configure({"batches": batches, "sweeps": {"s": own | {"timeout": "1min"}}})
    project.run(
        *("--executor", "cluster-generic", "--jobs", "2", "--seconds-between-status-checks", "1"),
        *("--cluster-generic-submit-cmd", "./submit {resources.runtime}"),
    )
    # Twice 16 launches of a guessed 2 s, one timeout, and three minutes to start and stop.
    assert project.lines("submitted.txt") == ["6", "6"]
    assert len(project.lines("finished.txt")) == len(project.stored()) == 32


def test_a_history_is_bisected_and_confirmed_in_one_job(project, cluster):
    hashes = Repo(project.folder).grow({"ms": "10" if n < 5 else "13"} for n in range(8))
    measured = sweep(
        params={"commit": {"git": "..HEAD"}},
        build="echo echo took $(cat {commit:tree}/ms).00 ms $SLURM_JOB_ID >{exe}",
        command="sh {exe}",
        format={"name": "pattern", "result": r"took (?P<value>[\d.]+) (?P<unit>ms)"},
        history={"over": "commit", "budget": 5},
    )
    project.configure({"sweeps": {"s": measured}})
    output = project.run(*SLURM).output
    assert f"30% slower at {hashes[5]} 'Change 5', confirmed" in output
    assert {launch["stdout"].split()[-1] for launch in project.stored()} == {cluster.jobs()[-1]}
    assert not list(project.results.rglob("revision-*"))


def test_a_search_is_one_job_that_goes_on_after_a_cancel(project, cluster):
    project.write("bench.sh", f"{GATED}    echo took $((100 + $2))\n")
    keys = {"command": "sh bench.sh {n}-{a} {a}", "compare": {"among": ["a"]}, "launches": 2}
    keys["params"] = {"n": [1, 2], "a": {"from": 1, "to": 1000}}
    keys["format"] = {"name": "pattern", "result": r"took (?P<value>\d+)", "unit": "ms"}
    project.configure({"sweeps": {"s": sweep(**keys, search={"budget": 5}, dispatch={})}})
    process, gate = start_until_gated(project)
    [job] = cluster.jobs("running")
    cluster.ask("scancel", job)
    wait_until(lambda: job not in cluster.jobs("running,completing"))
    gate.unlink()
    project.finish(process)
    steps = [row for row in project.table("s", "search") if row["step"]]
    assert [row["step"] for row in steps] == [1, 2, 3, 4, 5] * 2
    launches = [line.split() for line in project.lines("finished.txt")]
    assert [point for point, _ in launches[:10]] == [f"{row['n']}-{row['a']}" for row in steps]
    assert [own for _, own in launches].count(job) == 3
    assert (project.results / "dispatch/s/pick.h").exists()
