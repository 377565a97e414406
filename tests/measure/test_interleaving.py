import os
import signal
import subprocess
import sys
from itertools import groupby, pairwise

import pytest

from benchsweep.measure import interleaving
from benchsweep.measure.machine import free_memory
from tests.support.project import REPOSITORY, is_running, wait_until

BENCH = """
    import os, signal, sys, time

    def make(name, fate="", megabytes=0):
        held, calls = b"x" * (megabytes << 20), []
        with open("pids", "a") as pids:
            print(os.getpid(), file=pids)

        def call():
            calls.append(held)
            print(name, flush=True)
            with open("calls", "a") as log:
                log.write(name)
            time.sleep(0.001)
            if len(calls) == 4:
                if fate == "crash":
                    os.kill(os.getpid(), signal.SIGSEGV)
                if fate == "hang":
                    open("hangs", "w").close()
                    time.sleep(600)
                if fate == "crowded" and len(open("pids").readlines()) <= 3:
                    raise MemoryError
            return name

        return call

    def parts(name):
        return {"one": make(name), "two": (lambda: name, lambda given: given * 2)}
"""


@pytest.fixture(autouse=True)
def bench(lab):
    lab.write("bench.py", BENCH)


def test_candidates_take_turns_in_changing_order_and_keep_their_own_output(lab):
    records = lab.group({name: lab.call("make", 2, 30, name=name) for name in "abc"})
    calls = (lab.folder / "calls").read_text()
    turns = "".join(name for name, _ in groupby(calls))
    # In a fixed order, each would always follow the same one.
    assert len(turns) > 60 and len(set(pairwise(turns))) == 6
    for name, record in records.items():
        assert set(record["stdout"].split()) == {name}
        assert len(record["timings"]["total"]["steady"]) == 30
        assert record["answer"]["parts"]["total"][0]["starts"] == name
        assert "warnings" not in record


def test_parts_and_prepare_take_turns_too(lab):
    records = lab.group({"a": lab.call("parts", name="a"), "b": lab.call("make", name="b")})
    assert list(records["a"]["timings"]) == ["one", "two"]
    assert records["a"]["answer"]["parts"]["two"][0]["starts"] == "aa"
    assert list(records["b"]["timings"]) == ["total"]


def test_a_crash_or_a_hang_in_its_turn_costs_the_rivals_nothing(lab):
    fates = {"a": "", "b": "crash", "c": "hang"}
    calls = {name: lab.call("make", 1, 6, name=name, fate=fate) for name, fate in fates.items()}
    records = lab.group(calls, timeout=4)
    assert [it["outcome"] for it in records.values()] == ["ok", "failed", "timeout"]
    assert "SIGSEGV" in records["b"]["message"]
    assert records["a"]["seconds"] < 4 <= records["c"]["seconds"]


def test_a_group_is_no_larger_than_fits_in_memory(lab, monkeypatch):
    monkeypatch.setattr(interleaving, "free_bytes", lambda: 150 * 2**20)
    records = lab.group({name: lab.call("make", name=name, megabytes=40) for name in "abc"})
    assert list(records) == ["a", "b"]
    assert "do not all fit in memory" in records["a"]["warnings"][0]


def test_running_out_of_memory_beside_rivals_is_no_failure(lab):
    calls = {name: lab.call("make", name=name) for name in "ab"}
    crowded = {"c": lab.call("make", name="c", fate="crowded")}
    assert list(lab.group(calls | crowded)) == ["a", "b"]
    assert "repeated in a smaller group" in lab.group(crowded)["c"]["warnings"][0]


def test_no_paused_candidate_outlives_a_killed_job(lab):
    script = """if True:
        import os, pathlib
        from tests.measure.conftest import Lab, Processes
        lab = Lab(pathlib.Path("job").absolute(), Processes(os.getppid()))
        lab.group({it: lab.call("make", name=it, fate="hang") for it in "abc"})
    """
    (lab.folder / "job").mkdir()
    path = os.pathsep.join([str(REPOSITORY), str(REPOSITORY / "workflow")])
    job = subprocess.Popen([sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": path})
    wait_until(lambda: (lab.folder / "hangs").exists() or job.poll())
    job.send_signal(signal.SIGKILL)
    job.wait()
    pids = list(map(int, (lab.folder / "pids").read_text().split()))
    assert len(pids) == 3
    wait_until(lambda: not any(map(is_running, pids)), seconds=20)


@pytest.mark.parametrize(
    "line, folder, limit, used",
    [
        ("0::/job/step", "job", "memory.max", "anon"),
        ("4:memory:/job/step", "memory/job", "memory.limit_in_bytes", "total_rss"),
    ],
)
def test_free_memory_is_what_a_container_leaves(tmp_path, monkeypatch, line, folder, limit, used):
    (tmp_path / "own").write_text(f"3:cpu:/\n{line}\n")
    for group, amount in ((tmp_path / folder, "5000"), (tmp_path / folder / "step", "max")):
        group.mkdir(parents=True)
        (group / limit).write_text(amount)
        (group / "memory.stat").write_text(f"file 3000\n{used} 1000\n")
    monkeypatch.setattr(free_memory, "GROUPS", tmp_path)
    monkeypatch.setattr(free_memory, "OWN_GROUPS", tmp_path / "own")
    assert free_memory.free_bytes() == 4000
