"""The cost columns of a summary, from logs as a user would give them."""

import json

import pytest

from benchsweep.config.sections import Cost, Format
from benchsweep.cost.apply import price_tables
from benchsweep.errors import UserError
from benchsweep.tables.reading import read_logs
from tests.cost.plans import RATE, RATES, generic, largest, loop, plan_text, rand

# 10 GFLOP/s, twice that in single precision, and 1 GB/s.
PROFILE = {"gflops": 10, "gflops_single": 20, "memory_bandwidth_mib_s": 1e9 / 2**20, "cache_mib": 1}
RESULT = r"(?P<part>\w+) (?P<precision>\w+) (?P<n>\d+): (?P<value>\S+) (?P<unit>\w+)"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "machine.json").write_text(json.dumps(PROFILE))
    return tmp_path


@pytest.fixture
def price(folder):
    def priced(log, calibrated=None, **cost):
        (folder / "log.txt").write_text(log)
        tables = read_logs(["log.txt"], Format(name="pattern", result=RESULT))
        if calibrated is None:
            cost.setdefault("profile", "machine.json")
        return price_tables(tables, Cost(**cost), calibrated or {})

    return priced


def column(tables, name, by="part"):
    return {row[by]: row[name] for row in tables.summary.to_pylist()}


def test_the_longer_of_arithmetic_and_traffic_is_the_limit(price):
    tables = price(
        "dense double 1000: 0.4 s\nthin double 1000: 0.016 s\n",
        flops="2 * n**3 if part == 'dense' else n**2",
        bytes="8 * n**2",
    )
    assert column(tables, "predicted") == pytest.approx({"dense": 0.2, "thin": 0.008})
    assert column(tables, "bound_by") == {"dense": "compute", "thin": "memory"}
    assert column(tables, "roofline_share") == pytest.approx({"dense": 0.5, "thin": 0.5})
    assert column(tables, "gflops") == pytest.approx({"dense": 5, "thin": 0.0625})
    assert column(tables, "gbps") == pytest.approx({"dense": 0.02, "thin": 0.5})
    assert column(tables, "arithmetic_intensity") == {"dense": 250, "thin": 0.125}
    assert column(tables, "value") == {"dense": 0.4, "thin": 0.016}
    assert tables.info.profiles["default"]["gbps"] == pytest.approx(1)
    assert tables.info.warnings == []


def test_the_roof_follows_the_precision(price):
    log = "a float32 1: 1 s\nb double 1: 1 s\n"
    assert column(price(log, flops="1e9"), "predicted") == {"a": 0.05, "b": 0.1}
    tables = price(log, flops="1e9", precision="single")
    assert column(tables, "predicted") == {"a": 0.05, "b": 0.05}
    assert tables.info.profiles["default"]["precisions"] == ["single"]


def test_a_series_without_a_time_has_a_prediction_and_no_rates(price):
    tables = price("a double 1: nan s\nb double 1: 0 s\nc double 1: 5 MB\n", bytes="1e9")
    assert column(tables, "predicted") == pytest.approx({"a": 1, "b": 1, "c": None})
    assert set(column(tables, "gbps").values()) == {None}


def test_a_share_above_the_whole_is_kept_and_explained(price):
    tables = price("a double 1000: 0.25 us\nb double 1000000000: 0.5 s\n", bytes="n")
    assert column(tables, "roofline_share") == pytest.approx({"a": 4, "b": 2})
    cached, other = tables.info.warnings
    assert "400% at" in cached and "fits in the cache" in cached
    assert "200% at" in other and "check that `cost`" in other


def test_each_series_may_name_its_profile(price, folder):
    (folder / "a.yaml").write_text("gflops: 1\nmemory_bandwidth_mib_s: 1")
    (folder / "b.yaml").write_text("gflops: 4\nmemory_bandwidth_mib_s: 1")
    tables = price("a double 1: 1 s\nb double 1: 1 s\n", flops="1e9", profile="{part}.yaml")
    assert column(tables, "predicted") == {"a": 1, "b": 0.25}
    assert sorted(tables.info.profiles) == ["default (a.yaml)", "default (b.yaml)"]


def test_imported_logs_do_not_meet_this_machines_limits_in_silence(price, folder):
    tables = price("a double 1: 1 s\n", {"default": folder / "machine.json"}, flops="1e9")
    assert column(tables, "predicted") == {"a": 0.1}
    assert "The logs were imported" in tables.info.warnings[0]
    bare = price("a double 1: 1 s\n", {}, flops="1e9")
    assert (column(bare, "predicted"), column(bare, "gflops")) == ({"a": None}, {"a": 1})
    assert "No profile" in bare.info.warnings[0]


def test_a_count_that_is_null_gives_no_limit(price):
    tables = price("a double 1: 1 s\n", flops="n", bytes="null")
    assert column(tables, "predicted") == {"a": None}
    assert "No prediction for 1 series" in tables.info.warnings[0]


def test_pricing_again_replaces_the_columns(price):
    first = price("a double 1: 1 s\n", flops="1e9")
    second = price_tables(first, Cost(flops="2e9", profile="machine.json"), {})
    assert second.summary.column_names == first.summary.column_names
    assert column(second, "gflops") == {"a": 2}


@pytest.mark.parametrize(
    ("cost", "key", "message"),
    [
        ({"flops": "2 * size"}, "flops", "'size' is not a parameter"),
        ({"bytes": "-n"}, "bytes", "gives -1 at n=1"),
        ({"flops": "precision"}, "flops", "gives 'double'"),
        ({"flops": "1e300 * 1e300"}, "flops", "gives inf"),
        ({"flops": "n", "precision": "half"}, "precision", "'half' is not a precision"),
        ({"flops": "n", "profile": "{gpu}.json"}, "profile", "{gpu} is not a parameter"),
        ({"flops": "n", "profile": "none.json"}, "profile", "none.json: cannot read"),
        ({"plan": "plan.txt"}, "profile", "lacks cores, heap_mib"),
    ],
)
def test_faults_name_their_key(price, cost, key, message):
    with pytest.raises(UserError, match=message) as raised:
        price("a double 1: 1 s\n", **cost)
    assert raised.value.key == ("cost", key)


def test_a_plans_estimate_stands_beside_each_opcodes_time(folder):
    (folder / "machine.json").write_text(json.dumps(RATES))
    program = [generic(rand("X", 100, 100)), loop((1, 5, 1), generic(largest("X")))]
    (folder / "plan-a.txt").write_text(plan_text(*program))
    (folder / "a.stats").write_text(
        "SystemDS Statistics:\nTotal execution time:\t\t0.900 sec.\n"
        " #  Instruction  Time(s)  Count\n"
        " 1  rand           0.500      1\n"
        " 2  uamax          0.300      5\n"
        " 3  rmvar          0.001      5\n"
        " 4  <              0.001      5\n"
    )
    tables = read_logs(["{script}.stats"], Format(name="auto"))
    tables = price_tables(tables, Cost(plan="plan-{script}.txt", profile="machine.json"), {})
    making, scans = 480_152 / RATE, 5 * 80_153 / RATE
    expected = {"rand": making, "uamax": scans, "total": making + scans, "rmvar": 0, "<": None}
    assert column(tables, "predicted") == pytest.approx(expected)
    assert column(tables, "bound_by")["rand"] == "compute"
    assert any("part=<" in warning for warning in tables.info.warnings)
