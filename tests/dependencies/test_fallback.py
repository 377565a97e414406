"""Where watching falls short, that is said, and the named and listed sources still count."""

import errno

import pytest

from benchsweep.measure.watching import events
from tests.support.watching import configure, measure


def refuse(**_):
    raise OSError(errno.EMFILE, "Too many open files")


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("INotify", refuse, "inotify is not to be had"),
        ("MAX_FOLDERS", 1, "more than 1 folders"),
        ("_MAX_EVENT_BYTES", 0, "opened faster than"),
        ("SLURM_JOB_NUM_NODES", "2", "only the first node"),
    ],
)
def test_it_is_said_once(project, monkeypatch, name, value, cause):
    if name.startswith("SLURM"):
        project.env[name] = value
    else:
        monkeypatch.setattr(events, name, value)
    project.write("bench.sh", "echo took 1 ms")
    project.write("conf/app.ini", "")
    project.write("conf/.env", "")
    sweep = {"command": "sh bench.sh {n}", "params": {"n": [1, 2]}, "sources": "conf"}
    configure(project, {"s": sweep})
    assert project.pipeline(skip=["figure"]).output.count(cause) == 1
    for name in ("bench.sh", "conf/.env"):
        project.write(name, "echo took 2 ms")
        assert measure(project) == {"s 1": 2, "s 2": 2}


def test_more_opens_than_the_kernel_queues_lose_nothing(project):
    project.write("often.txt", "x")
    project.write("last.txt", "took 1 ms\n")
    loop = "for i in $(seq 30); do cat $(yes often.txt | head -200); sleep 0.01; done >/dev/null"
    configure(project, {"s": {"command": f"{loop}; cat last.txt", "shell": True, "launches": 1}})
    measure(project)
    project.write("last.txt", "took 2 ms\n")
    assert measure(project) == {"s": 1}
