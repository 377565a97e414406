"""`benchsweep calibrate` and `benchsweep cost`, and the profiles that pass between them."""

import json

import pytest

from benchsweep.cli.main import main
from benchsweep.cost import calibrate
from benchsweep.errors import UserError
from benchsweep.machine_profile import PLAN_FIELDS, Profile, load_profile, save_profile
from tests.cost.plans import RATE, RATES, call, function, generic, largest, loop, plan_text, rand

COST = ["cost", "plan.txt", "--profile", "machine.json"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "machine.json").write_text(json.dumps(RATES, indent="\t"))
    program = [generic(rand("X", 100, 100)), loop((1, 50, 1), generic(largest("X")))]
    (tmp_path / "plan.txt").write_text(plan_text(*program))
    return tmp_path


@pytest.mark.slow
def test_calibration_writes_a_profile_that_prices_plans(folder, monkeypatch, capsys):
    monkeypatch.setattr(calibrate, "_QUICK_SECONDS", 0.02)
    assert main(["calibrate", "--quick", "-o", "own.yaml", "--scratch", "disk"]) == 0
    profile = load_profile(folder / "own.yaml", PLAN_FIELDS)
    assert 0.1 < profile.gflops < 1e6
    assert 10 < profile.memory_bandwidth_mib_s < 1e8
    assert list((folder / "disk").iterdir()) == []
    assert main(["cost", "plan.txt", "--profile", "own.yaml"]) == 0


@pytest.mark.parametrize("name", ["p.json", "p.yaml"])
def test_a_profile_is_read_as_it_was_written(folder, name):
    profile = Profile(**RATES, gflops_single=1e20, cpu_share=0.5)
    save_profile(profile, folder / name)
    assert load_profile(folder / name) == profile
    assert "only 50% of the cores" in profile.disturbance


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "1: a profile is a mapping"),
        ("name: V100\ngflop: 7", "2: gflop: .*Did you mean 'gflops'"),
        ("gflops: 7\nmemory_bandwidth_mib_s: 0", "2: memory_bandwidth_mib_s: '0' is not allowed"),
        ('{\n"gflops": NaN}', "2: gflops: 'NaN' is not allowed"),
        ("gflops: 7 TFLOPS", "1: gflops: .*no unit"),
        ("gflops: 7", "1: the profile lacks memory_bandwidth_mib_s"),
    ],
)
def test_a_faulty_profile_is_named_with_its_line(folder, text, message):
    (folder / "p.yaml").write_text(text)
    with pytest.raises(UserError, match=f"p.yaml:{message}"):
        load_profile(folder / "p.yaml")


def test_a_device_needs_a_disk_only_for_plans(folder):
    (folder / "gpu.json").write_text(json.dumps(RATES | {"disk_read_mib_s": 0}))
    assert load_profile(folder / "gpu.json").gflops == 2
    with pytest.raises(UserError, match="disk_read_mib_s: '0' is not allowed"):
        load_profile(folder / "gpu.json", PLAN_FIELDS)


def test_json_has_the_whole_time_and_each_instruction_for_one_visit(capsys):
    assert main([*COST, "--json"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["seconds"] == pytest.approx((480_152 + 50 * 80_153) / RATE)
    assert [(one["line"], one["opcode"], one["seconds"]) for one in found["instructions"]] == [
        (5, "rand", pytest.approx(480_152 / RATE)),
        (11, "uamax", pytest.approx(80_153 / RATE)),
    ]


def test_the_text_lists_the_costliest_over_all_their_visits(capsys):
    assert main([*COST, "--top", "1"]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[0] == "Total time: 4.18 ms (compute 373 µs, memory 3.81 ms, I/O 0)"
    assert lines[1].startswith("Peak memory: 0.0764 MiB")
    assert lines[5:7] == ["11 uamax 50 3.73 ms 89% 0 3.73 ms 0", ""]


def test_the_order_of_results_is_an_option(folder, capsys):
    both = function("f", generic(rand("A", 2, 2), rand("B", 3, 3)))
    text = plan_text(generic(call("f", ["P", "Q"]), largest("P")), functions=both)
    (folder / "plan.txt").write_text(text)
    assert main(COST) == 1
    assert "plan.txt:11: " in capsys.readouterr().err
    assert main([*COST, "--returns", "f=B,A", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["instructions"][-1]["flops"] == 9
