import os
import signal
import socket
import subprocess
import sys
import time
from types import SimpleNamespace

import pytest

from benchsweep import leases
from benchsweep.engine.lock import lock_results
from benchsweep.errors import UserError
from benchsweep.files import write_json
from benchsweep.leases import SILENT_SECONDS, Lease
from benchsweep.workspace import Workspace

# Every file lock fails, as on a file system mounted without them.
COUNT_UP = """
import fcntl, pathlib, sys
from benchsweep.leases import Lease
del fcntl.flock, fcntl.lockf
folder = pathlib.Path(sys.argv[1])
for _ in range(10):
    lease = Lease(folder / "leases", ["shared", sys.argv[2]])
    lease.acquire(lambda rival: None)
    seen = (folder / "count").read_text()
    (folder / "count").write_text(str(int(seen) + 1))
    lease.release()
"""


def refuse(rival):
    raise TimeoutError(rival.host)


def test_contenders_take_turns_without_file_locks(tmp_path):
    (tmp_path / "count").write_text("0")
    workers = [subprocess.Popen([sys.executable, "-c", COUNT_UP, tmp_path, name]) for name in "abc"]
    assert [worker.wait() for worker in workers] == [0, 0, 0]
    assert (tmp_path / "count").read_text() == "30"


@pytest.fixture
def clock(monkeypatch):
    """Pauses take no time, but move the monotonic clock on."""
    now = SimpleNamespace(seconds=0.0)

    def pause(seconds):
        now.seconds += seconds

    monkeypatch.setattr(leases, "time", SimpleNamespace(monotonic=lambda: now.seconds, sleep=pause))
    return now


def held_elsewhere(path, host="far"):
    write_json(path, {"host": host, "pid": 2**22 + 1, "processes": "x", "keys": ["a", "run"]})
    return path


@pytest.mark.parametrize("stamped", [0, time.time() + 86400], ids=["long ago", "tomorrow"])
@pytest.mark.parametrize("host", ["far", socket.gethostname()])
def test_an_unseen_holder_keeps_its_keys_until_it_has_been_silent(tmp_path, clock, host, stamped):
    theirs = held_elsewhere(tmp_path / "theirs.json", host)
    os.utime(theirs, (0, stamped))
    Lease(tmp_path, ["b"]).acquire(refuse)

    def beat_for_ten_minutes(rival):
        if clock.seconds < 600:
            with open(theirs, "a") as file:
                file.write(" ")
            os.utime(theirs, (0, stamped))

    Lease(tmp_path, ["a"]).acquire(beat_for_ten_minutes)
    assert 595 + SILENT_SECONDS < clock.seconds < 610 + SILENT_SECONDS
    assert not theirs.exists()


def test_a_step_of_the_clock_frees_no_lease_on_this_host(tmp_path, monkeypatch):
    holder = Lease(tmp_path, ["a"])
    holder.acquire(refuse)
    os.utime(holder.path, (0, 0))
    monkeypatch.setattr(time, "time", lambda: 4e9)
    with pytest.raises(TimeoutError):
        Lease(tmp_path, ["a"]).acquire(refuse)
    holder.release()


def test_a_holder_whose_lease_was_taken_stops(tmp_path):
    script = (
        "import pathlib, sys, time; from benchsweep import leases\n"
        "leases.HEARTBEAT_SECONDS = 0.01\n"
        "lease = leases.Lease(pathlib.Path(sys.argv[1]), ['a']); lease.acquire(print)\n"
        "lease.path.unlink(); time.sleep(60)"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == -signal.SIGTERM


def test_a_run_on_another_host_is_believed_once_its_heart_beats(tmp_path, monkeypatch):
    workspace = Workspace(tmp_path)
    theirs = held_elsewhere(workspace.work / "lock/theirs.json")
    monkeypatch.setattr(time, "sleep", lambda _: theirs.write_text(f"{theirs.read_text()} "))
    with pytest.raises(UserError, match="on far"):
        lock_results(workspace)
