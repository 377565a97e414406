import pytest

from benchsweep.config.models import Batches
from benchsweep.plan.jobs.batches import pack
from benchsweep.plan.jobs.resources import job_resources
from benchsweep.plan.remaining.forecast import Forecast
from benchsweep.plan.remaining.pending import Pending

GRID = {"command": "prog {kind} {n}", "params": {"kind": ["a", "b"], "n": [1, 2, 3]}}


@pytest.mark.parametrize(
    ("keys", "sizes"),
    [
        ({"compare": {"among": "kind"}}, [2, 2, 2]),
        ({"compare": {"among": "kind", "tune": "n"}}, [6]),
        ({"compare": {"among": "machine"}, "machine": "m-{n}"}, [3, 3]),
        ({"compare": {"among": "big"}, "derive": {"big": "n > 1"}}, [3, 3]),
        ({"compare": {"among": "kind"}, "derive": {"m": "2 * n"}, "where": "m > 2"}, [2, 2]),
        ({"compare": {"among": "kind", "tune": "n"}, "resources": {"nodes": "{n}"}}, [2, 2, 2]),
        ({"compare": {"per": "n"}}, [2, 2, 2]),
        ({}, [6]),
    ],
)
def test_rivals_share_a_problem_unless_their_resources_differ(planned, keys, sizes):
    assert [len(problem.points) for problem in planned(**GRID | keys).problems] == sizes


@pytest.mark.parametrize(
    ("keys", "limits", "sizes"),
    [
        ({"compare": {"among": "kind"}}, None, [6]),
        ({"compare": {"among": "kind"}}, Batches(minutes=4), [4, 2]),
        ({"compare": {"among": "kind"}}, Batches(minutes=1), [2, 2, 2]),
        ({"compare": {"among": "kind"}}, Batches(minutes=1, max=2), [4, 2]),
        ({"compare": {"among": "kind"}, "resources": {"runtime": "8min"}}, Batches(), [4, 2]),
        ({}, Batches(minutes=3), [3, 3]),
    ],
)
def test_batches_of_points_that_take_a_minute_each(planned, keys, limits, sizes):
    sweep = planned(**GRID | keys)
    identities = [point.identity for point in sweep.points]
    pending = Pending({}, [], sweep.problems, dict.fromkeys(identities, 1))
    batches = pack(sweep, pending, Forecast(dict.fromkeys(identities, 60.0)), limits)
    assert [sum(len(problem.points) for problem in batch.problems) for batch in batches] == sizes


def test_slurms_own_words_become_snakemakes():
    asked = {
        "time": "01:30:00",
        "partition": "gpu",
        "mem": "2G",
        "nodes": "2",
        "tasks_per_node": "4",
    }
    resources = job_resources(asked, exclusive=False, minutes=7)
    assert resources == {
        "runtime": 90,
        "slurm_partition": "gpu",
        "mem_mb": 2048,
        "mem_mb_per_cpu": 0,
        "nodes": 2,
        "tasks": 8,
        "mpi": 0,
        "slurm_extra": "--ntasks-per-node=4",
    }
