import json

from tests.formats.support import LOGS, by, compare, read_text, sample
from tests.tables.sweeps import measure, point, read


def test_the_time_is_the_isolated_kernels_and_others_are_metrics():
    tables = read(LOGS / "nvbench.json")
    rows = [row for row in tables.summary.to_pylist() if row["block_size"] == 64]
    assert {row["metric"]: row["value"] for row in rows} == {
        "time": 0.003,
        "cpu_time": 0.005,
        "batch_time": 0.002,
        "items_per_second": 250,
    }
    assert by(tables, "name", "block_size")["host_sum", None]["value"] == 0.25
    assert tables.info.sittings[0]["gpus"] == ["Example GPU"]


def test_a_skipped_state_keeps_its_reason():
    row = by(read(LOGS / "nvbench.json"), "name", "block_size")["copy", 4096]
    assert (row["status"], row["message"]) == ("skipped", "too many threads")


def test_the_layout_of_2021(tmp_path):
    state = {
        "device": 1,
        "axis_values": {"Elements": {"type": "int64", "value": 1024}},
        "summaries": {"Average GPU Time (Cold)": {"value": {"type": "float64", "value": 0.5}}},
    }
    benchmark = {"states": {"Device=1 Elements=2^10": state}, "name": "sort"}
    tables = read_text(tmp_path, json.dumps({"devices": [], "benchmarks": [benchmark]}))
    assert by(tables, "name", "device", "elements")["sort", 1, 1024]["value"] == 0.5


def test_each_launch_of_a_command_is_an_observation_and_no_sample():
    def outputs(*medians):
        return [sample("nvbench.json").replace("0.003", str(median)) for median in medians]

    points = [
        point({"build": "a"}, *outputs(1.0, 1.1, 1.2)),
        point({"build": "b"}, *outputs(3.0, 3.1, 3.2)),
    ]
    tables = measure(points, "nvbench")
    winners = compare(tables, among=["build"]).winners.to_pylist()
    (winner,) = (row for row in winners if row["block_size"] == 64)
    assert (winner["build"], winner["value"]) == ("a", 1.1)
    assert (winner["verdict"], winner["evidence"]) == ("clear", "launches")
    assert tables.samples.num_rows == 0


def test_an_unexpected_error_is_a_failure(tmp_path):
    state = {
        "axis_values": None,
        "is_skipped": True,
        "skip_reason": "Unexpected error: bad address",
    }
    text = json.dumps({"benchmarks": [{"name": "k", "states": [state]}]})
    assert by(read_text(tmp_path, text), "name")["k"]["status"] == "failed"
