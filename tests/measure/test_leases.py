import os
import subprocess
import sys
import time

import pytest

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


def test_a_lease_from_another_host_holds_its_keys_until_it_falls_silent(tmp_path):
    theirs = tmp_path / "theirs.json"
    write_json(theirs, {"host": "far", "pid": 1, "started": 0, "keys": ["a"]})
    Lease(tmp_path, ["b"]).acquire(refuse)
    with pytest.raises(TimeoutError, match="far"):
        Lease(tmp_path, ["a"]).acquire(refuse)
    os.utime(theirs, (0, time.time() - SILENT_SECONDS - 1))
    Lease(tmp_path, ["a"]).acquire(refuse)
    assert not theirs.exists()


def test_a_run_on_another_host_is_believed_once_its_heart_beats(tmp_path, monkeypatch):
    workspace = Workspace(tmp_path)
    theirs = workspace.work / "lock/theirs.json"
    write_json(theirs, {"host": "far", "pid": 7, "started": 0, "keys": ["run"]})
    monkeypatch.setattr(time, "sleep", lambda _: os.utime(theirs, (0, time.time() + 1)))
    with pytest.raises(UserError, match="process 7 on far"):
        lock_results(workspace)
