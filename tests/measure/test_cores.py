import os

import pytest

from benchsweep.errors import UserError
from benchsweep.measure.machine import cores


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Two sockets of two cores with two threads each, numbered side by side."""
    system = tmp_path / "system/cpu"
    files = {"smt/active": 1, "intel_pstate/no_turbo": 0}
    for core in range(8):
        files[f"cpu{core}/topology/thread_siblings_list"] = f"{core & 6}-{core | 1}"
        files[f"cpu{core}/topology/physical_package_id"] = core // 4
        files[f"cpu{core}/cpufreq/scaling_governor"] = "powersave" if core else "performance"
    for name, value in files.items():
        (system / name).parent.mkdir(parents=True, exist_ok=True)
        (system / name).write_text(f"{value}\n")
    monkeypatch.setattr(cores, "SYSTEM", system)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)))
    return system


def test_separate_physical_cores_of_one_socket_come_first(machine):
    assert [cores.pinned_cores(n) for n in (1, 2, 4, 5)] == [
        [6],
        [4, 6],
        [0, 2, 4, 6],
        [0, 2, 4, 6, 7],
    ]


def test_small_cores_come_last(machine, tmp_path):
    (tmp_path / "cpu_atom").mkdir()
    (tmp_path / "cpu_atom/cpus").write_text("4-7\n")
    assert cores.pinned_cores(2) == [0, 2]


def test_only_allowed_cores_are_used(machine, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {1, 2, 3})
    assert cores.pinned_cores(2) == [1, 2]
    assert cores.pinned_cores([3]) == [3]
    for pin in (4, [0, 1]):
        with pytest.raises(UserError, match=r"may use only 3 cores \(1, 2, 3\)"):
            cores.pinned_cores(pin)


def test_the_state_of_the_cores_in_use_is_recorded(machine):
    assert cores.describe_cores([6]) == {
        "allowed_cores": list(range(8)),
        "pinned_cores": [6],
        "governor": "powersave",
        "turbo": True,
        "smt": True,
    }
    assert cores.describe_cores([])["governor"] == "performance, powersave"
