import json

from benchsweep.formats.readers import jmh
from tests.formats.support import LOGS, by, compare, read_text, sample, warns
from tests.tables.sweeps import read

GET, PUT, CLEAR = (f"org.example.Maps.{method}" for method in ("get", "put", "clear"))


def test_forks_are_launches_and_throughput_stays_a_rate():
    tables = read(LOGS / "jmh.json")
    row = by(tables, "name", metric="rate")[GET]
    assert (row["value"], row["unit"], row["n_launches"]) == (3.5e6, "ops/s", 2)
    assert (row["mode"], row["threads"], row["map_size"], row["param_mode"]) == (
        "thrpt",
        2,
        100,
        "warm",
    )
    assert tables.info.warnings == []


def test_the_higher_rate_wins(tmp_path):
    get = json.loads(sample("jmh.json"))[0]
    faster = get | {
        "benchmark": "faster",
        "primaryMetric": get["primaryMetric"] | {"scoreUnit": "ops/ns"},
    }
    selection = compare(read_text(tmp_path, json.dumps([get, faster])), among=["name"])
    assert selection.winners["name"].to_pylist() == ["faster"]


def test_secondary_metrics_have_their_own_units():
    rows = by(read(LOGS / "jmh.json"), "name", metric="gc.alloc.rate")
    assert (rows[GET]["value"], rows[GET]["unit"]) == (2 * 2**20, "B/s")


def test_a_histogram_gives_each_sampled_call():
    row = by(read(LOGS / "jmh.json"), "name")[PUT]
    assert (row["n_samples"], row["value"], row["max"]) == (5, 15e-9, 90e-9)


def test_huge_histograms_are_thinned_and_keep_their_median(tmp_path, monkeypatch):
    monkeypatch.setattr(jmh, "MAX_SAMPLED_CALLS", 1000)
    log = sample("jmh.json").replace(", 2]", ", 2e15]").replace(", 1]", ", 1e15]")
    tables = read_text(tmp_path, log)
    row = by(tables, "name")[PUT]
    assert (row["n_samples"], row["value"], warns(tables, "evenly spaced")) == (1000, 15e-9, True)


def test_without_raw_data_the_score_stands():
    row = by(read(LOGS / "jmh.json"), "name")[CLEAR]
    assert (row["value"], row["n_samples"]) == (0.0075, 0)


def test_a_score_that_is_not_a_number_is_invalid(tmp_path):
    tables = read_text(tmp_path, sample("jmh.json").replace("7.5", '"NaN"'))
    assert by(tables, "name")[CLEAR]["status"] == "invalid"
