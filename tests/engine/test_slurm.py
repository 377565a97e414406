"""The sbatch options for each documented key, and what SLURM's words are taken to mean."""

import pytest

from benchsweep.engine.execution import Failure
from benchsweep.engine.slurm.board import Board
from benchsweep.engine.slurm.follow_up import Attempts
from benchsweep.engine.slurm.sbatch import (
    accepted_job,
    passes_by_waiting,
    reserved_option,
    resource_options,
)
from benchsweep.engine.slurm.squeue import JobState
from benchsweep.plan.jobs.resources import job_resources, node_count

POLICY = "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)"


@pytest.mark.parametrize(
    ("asked", "options"),
    [
        ({}, "--ntasks=1"),
        ({"nodes": "2", "gpu": "8"}, "--nodes=2 --ntasks=2 --gpus=8"),
        ({"tasks": "4", "gpu": "4"}, "--ntasks=4 --gpus=4"),
        ({"gpus": "4", "gpu_model": "a100"}, "--ntasks=1 --gpus=a100:4"),
        ({"tasks_per_node": "2", "gres": "gpu:2"}, "--ntasks=2 --gres=gpu:2 --ntasks-per-node=2"),
        ({"nodes": "3", "tasks_per_node": "2"}, "--nodes=3 --ntasks=6 --ntasks-per-node=2"),
        ({"gpu": "2", "tasks_per_gpu": "3"}, "--ntasks-per-gpu=3 --gpus=2"),
        ({"gpu": "1", "cpus_per_task": "8"}, "--ntasks=1 --cpus-per-task=8 --gpus=1"),
        ({"ntasks": "3", "mem": "2G"}, "--ntasks=3 --mem=2048"),
        ({"gpu": "0", "gpu_model": "a100"}, "--ntasks=1"),
        ({"mem": "0"}, "--ntasks=1 --mem=0"),
        ({"mem": "1G", "mem_mb_per_cpu": "500"}, "--ntasks=1 --mem-per-cpu=500"),
        ({"account": "a", "qos": "q"}, "--account=a --ntasks=1 --qos=q"),
        ({"constraint": "a|b", "slurm_extra": "--nice=7"}, "--ntasks=1 --constraint=a|b --nice=7"),
    ],
)
def test_each_key_becomes_its_option(asked, options):
    resources = job_resources(asked, exclusive=True, minutes=7)
    words = resource_options(resources)
    words += resources["slurm_extra"].split()
    assert sorted(words) == sorted(["--time=7", "--exclusive", *options.split()])


def test_node_hours_count_the_nodes_that_tasks_imply():
    assert node_count({"ntasks": "100", "tasks_per_node": "32"}) == 4
    assert node_count({"nodes": "6", "tasks": "6", "tasks_per_node": "2"}) == 6
    assert node_count({"nodes": "0"}) == node_count({"tasks": "8"}) == 1


@pytest.mark.parametrize(
    ("options", "output", "job"),
    [
        ("", "Quota: 93% of 2 TB; see 1234\n17\nBalance: 5000; thank you\n", ("17", "")),
        ("", "17;here\n", ("17", "")),
        ("--clusters=a,b", "Down at 9; sorry\n17;b\n", ("17", "b")),
        ("--nice -M b", "Submitted batch job 17 on cluster b\n", ("17", "b")),
        ("", "Job 17 would start at noon\n", None),
    ],
)
def test_the_job_is_found_among_a_sites_notices(options, output, job):
    assert accepted_job(options, output) == job


def test_extra_options_cannot_resize_a_job_or_make_it_an_array():
    extras = ["--nice --array=1-4", "-N4", "--time 5", "--time-min=5 --wait-all-nodes=1 -w n-a"]
    assert list(map(reserved_option, extras)) == ["--array", "-N", "--time", None]


def test_the_board_counts_held_jobs_as_waiting_and_no_time_left_at_the_end(capsys):
    board = Board()
    board.show(2, 398, True, [JobState("RUNNING"), JobState("SUSPENDED")])
    board.show(9, 0, False, [])
    assert capsys.readouterr().err.splitlines() == [
        "cluster: 2 of at most 400 launches done, 1 job running, 1 waiting (SUSPENDED)",
        "cluster: 9 of 9 launches done, 0 jobs running",
    ]


@pytest.mark.parametrize(
    ("refusal", "has_jobs", "waits"),
    [
        (f"QOSMaxSubmitJobPerUserLimit {POLICY}", False, True),
        (f"AssocGrpSubmitJobsLimit {POLICY}", False, True),
        (f"QOSMaxWallDurationPerJobLimit {POLICY}", True, False),
        (POLICY, True, True),
        (POLICY, False, False),
        ("Socket timed out on send/recv operation", False, True),
        ("Invalid account or account/partition combination specified", True, False),
    ],
)
def test_only_some_refusals_are_waited_out(refusal, has_jobs, waits):
    assert passes_by_waiting(refusal, has_jobs) == waits


def test_a_limit_on_the_job_itself_is_hopeless_and_one_on_the_user_is_not():
    hopeless = ["PartitionTimeLimit", "QOSMaxGRESPerJob", "AssocMaxNodePerJobLimit", "QOSMinGRES"]
    passing = ["Priority", "Resources", "QOSMaxJobsPerUserLimit", "QOSMaxGRESPerUser", "None"]
    assert [it for it in hopeless + passing if JobState("PENDING", it).can_never_start] == hopeless
    assert not JobState("PENDING", "PartitionNodeLimit", "small,large").can_never_start


def test_a_job_is_followed_while_that_can_help():
    def jobs_until_giving_up(state, own=None, stored=0):
        attempts = Attempts()
        tries = (attempts.why_to_give_up(JobState(state), own, stored) for _ in range(20))
        return next(((number, why) for number, why in enumerate(tries, 1) if why), None)

    assert jobs_until_giving_up("PREEMPTED", stored=1) is None
    assert jobs_until_giving_up("OUT_OF_MEMORY", stored=1) is None
    assert jobs_until_giving_up("PREEMPTED")[0] == 6
    assert jobs_until_giving_up("FAILED", Failure("a source changed")) == (1, "a source changed")
    number, why = jobs_until_giving_up("OUT_OF_MEMORY")
    assert (number, "Raise `mem`" in why) == (1, True)
