import json

from tests.formats.support import LOGS, by, near, read_text, sample, warns
from tests.tables.sweeps import read


def edited(change):
    document = json.loads(sample("pytest_benchmark.json"))
    for benchmark in document["benchmarks"]:
        change(benchmark)
    return json.dumps(document)


def test_rounds_are_the_iterations_of_one_launch():
    tables = read(LOGS / "pytest_benchmark.json")
    for printed in json.loads(sample("pytest_benchmark.json"))["benchmarks"]:
        row = by(tables, "name")[printed["name"]]
        assert (row["n_launches"], row["n_samples"]) == (1, 3)
        assert row["value"] == near(printed["stats"]["median"])
    assert tables.info.sittings[0]["cpu"] == "Example CPU"


def test_parameters_come_from_params_and_not_from_the_id():
    rows = by(read(LOGS / "pytest_benchmark.json"), "benchmark", "param_name", "shape", "function")
    assert set(rows) == {
        ("test_sort", "top-k", "[2, 3]", None),
        ("test_sort", "all", None, None),
        ("test_call", None, None, "quick"),
    }
    assert rows["test_call", None, None, "quick"]["module"] == "test_sorting.py::TestCalls"


def test_a_saved_file_has_a_value_and_no_samples(tmp_path):
    tables = read_text(tmp_path, edited(lambda benchmark: benchmark["stats"].pop("data")))
    assert tables.samples.num_rows == 0
    assert tables.summary["value"].equals(tables.summary["reported_median"])


def test_an_old_file_has_only_the_id(tmp_path):
    tables = read_text(tmp_path, edited(lambda benchmark: benchmark.pop("params")))
    assert set(by(tables, "arg0")) == {"top-k-shape0", "all-None", "quick-inf"}


def test_trimmed_data_is_reported(tmp_path):
    tables = read_text(tmp_path, edited(lambda benchmark: benchmark["stats"]["data"].pop()))
    assert warns(tables, "fewer values")


def test_objects_that_print_alike_take_their_part_of_the_id(tmp_path):
    def case(engine, size, address):
        params = {"size": size, "engine": f"UNSERIALIZABLE[<Engine object at {address:#x}>]"}
        name = f"test_fit[{size}-{engine}]"
        return {"name": name, "fullname": name, "params": params, "stats": {"data": [1.0]}}

    cases = [case("very-fast", 8, 1), case("exact", 8, 2), case("exact", 9, 2)]
    tables = read_text(tmp_path, json.dumps({"benchmarks": cases}))
    assert set(by(tables, "engine", "size")) == {("very-fast", 8), ("exact", 8), ("exact", 9)}
