"""What is seen of a launch's processes: their memory, their threads and their cores."""

import os
import sys

import pytest

from benchsweep.measure.processes.process_tree import Process, Resident
from benchsweep.measure.processes.tree_watch import TreeMemory

MB = 2**20
PYTHON = [sys.executable, "-S"]
HOLD = """
    import os, sys, time
    how, children = sys.argv[1], int(sys.argv[2])
    data = bytearray(b"x") * (60 << 20) if how != "own" else None
    ready, done = os.pipe(), os.pipe()
    for _ in range(children):
        if not os.fork():
            os.close(done[1])
            if how == "own":
                data = b"x" * (20 << 20)
            if how == "copy":
                data[::4096] = bytes(len(data) // 4096)
            os.write(ready[1], b".")
            os.read(done[0], 1)
            os._exit(0)
    for _ in range(children):
        os.read(ready[0], 1)
    time.sleep(0.6)
"""


@pytest.mark.parametrize("how, megabytes", [("own", 60), ("share", 60), ("copy", 240)])
def test_the_memory_of_a_tree_counts_each_page_once(lab, how, megabytes):
    lab.write("hold.py", HOLD)
    record = lab.launch(command=[*PYTHON, "hold.py", how, "3"])
    # The interpreters take the rest.
    assert record.get("tree_unsure") or megabytes < record["tree_rss"] / MB < megabytes + 25
    assert how == "copy" or "tree_unsure" not in record


def test_programs_one_after_another_are_not_added_up(lab):
    lab.write("hold.py", "import time; data = b'x' * (40 << 20); time.sleep(0.3)")
    hold = " ".join([*PYTHON, "hold.py"])
    assert 40 < lab.launch(shell=f"{hold}; {hold}")["tree_rss"] / MB < 60


def test_memory_that_may_have_been_copied_unseen_is_unsure():
    memory, size = TreeMemory(), Resident(500 * MB, MB)
    tree = [Process(1, 0, "a", False, ["1"], 0), Process(2, 1, "a", True, ["2"], 400 * MB)]
    memory.add(0.01, tree, {1: size, 2: Resident(500 * MB, 0)})
    assert (memory.peak, memory.is_unsure(501 * MB, 0)) == (501 * MB, True)


def test_a_peak_that_fell_between_two_looks_is_unsure_if_several_may_have_had_it():
    memory = TreeMemory()
    tree = [Process(pid, int(pid > 1), "a", False, [], 0) for pid in (1, 2, 3)]
    memory.add(0, tree, dict.fromkeys((1, 2, 3), Resident(MB, MB)))
    assert memory.is_unsure(100 * MB, faulted=200 * MB)
    assert not memory.is_unsure(100 * MB, faulted=105 * MB)


def test_a_launcher_is_found_at_any_depth(lab):
    lab.write("srun", "#!/bin/sh\nsleep 0.3\n")
    lab.write("wrapper", "#!/bin/sh\n./srun; true\n")
    assert lab.launch(command=["./wrapper"])["launcher"] == "srun"
    assert "launcher" not in lab.launch(command=["sleep", "0.05"])


def test_cpu_time_is_that_of_the_tree_and_not_of_its_waiting(lab):
    spin = "import time\nwhile time.process_time() < 0.1: pass\ntime.sleep(0.3)"
    lab.write("spin.py", spin)
    one = " ".join([*PYTHON, "spin.py"])
    assert 0.2 <= lab.launch(shell=f"{one} | {one}")["cpu_seconds"] < 0.3


def test_saving_an_answer_adds_nothing_to_the_peak(lab):
    lab.write(
        "bench.py",
        """
        def make():
            bytearray(b"x") * (50 << 20)
            data = bytearray(b"x") * (40 << 20)
            return lambda: data
        """,
    )
    call = lab.call("make", 0, 1)
    peaks = [lab.launch(keeps, call=call)["max_rss"] / MB for keeps in (False, True)]
    assert peaks[0] > 50 and peaks[1] == pytest.approx(peaks[0], abs=5)


def test_pin_holds_a_command_and_its_children_but_no_step(lab):
    core = min(os.sched_getaffinity(0))
    show = "grep Cpus_allowed_list /proc/self/status"
    record = lab.launch(shell=f"{show} | cat", pin=[core], after="nproc >cores")
    assert record["stdout"].split()[-1] == str(core)
    assert "warnings" not in record
    assert int((lab.folder / "cores").read_text()) == len(os.sched_getaffinity(0))


def test_more_busy_threads_than_cores_get_a_warning_and_idle_ones_do_not(lab):
    lab.write(
        "threads.py",
        """
        import _thread, sys, time, zlib
        def spin():
            while True:
                zlib.crc32(bytes(1 << 22))
        for _ in range(3):
            _thread.start_new_thread(*((spin, ()) if sys.argv[1] == "busy" else (time.sleep, (9,))))
        time.sleep(0.5)
        """,
    )
    busy, idle = (lab.launch(command=[*PYTHON, "threads.py", it], pin=1) for it in ("busy", "idle"))
    assert "more busy threads than `pin`" in busy["warnings"][0]
    assert "warnings" not in idle
