import json

import pytest

from benchsweep.errors import UserError
from benchsweep.formats.readers.jmh import from_json as jmh
from tests.formats.support import LOGS, by, column, compare, read_text, sample, warns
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


def test_the_console_table_with_decimal_commas():
    tables = read(LOGS / "jmh.txt")
    assert by(tables, "text", metric="rate")["two words"]["value"] == 2500
    assert by(tables, "text", metric="gc.alloc.rate")["two words"]["value"] == 2 * 2**20
    assert by(tables, "name", "text")["Maps.put", None]["value"] == pytest.approx(1234.5e-9)
    assert not tables.info.warnings


def test_a_score_too_small_to_print_never_wins(tmp_path):
    text = "Benchmark  Mode  Cnt  Score  Error  Units\nB.a  avgt  5  ≈ 10⁻⁶  s/op\n"
    assert "-tu ns" in by(read_text(tmp_path, text), "name")["B.a"]["message"]


def test_runs_with_other_threads_stay_apart(tmp_path):
    once = sample("jmh.txt")
    rows = by(read_text(tmp_path, once * 2 + once.replace("1 thread", "4 threads")), "name")
    assert {name: row["n_launches"] for name, row in rows.items()} == {
        "Maps.put": 2,
        "Maps.put #2": 1,
    }


@pytest.mark.parametrize(
    ("delimiter", "score"), [(",", "1.250000"), (",", '"1,250000"'), (";", "1,250")]
)
def test_the_csv(tmp_path, delimiter, score):
    header = [
        '"Benchmark"',
        '"Mode"',
        '"Threads"',
        '"Score"',
        '"Score Error (99,9%)"',
        '"Unit"',
        '"Param: maxSize"',
    ]
    cells = ['"a.B.get"', '"avgt"', "2", score, "NaN", '"us/op"', "64"]
    tables = read_text(tmp_path, "".join(delimiter.join(row) + "\r\n" for row in (header, cells)))
    assert by(tables, "name", "threads", "max_size")["a.B.get", 2, 64]["value"] == 1.25e-6


def test_a_benchmark_that_threw_has_failed_with_or_without_a_score(tmp_path):
    def threw(name, params=""):
        return (
            f"# Benchmark mode: Average time, time/op\n# Benchmark: org.x.B.{name}\n{params}"
            "Iteration   2: <failure>\n"
        )

    text = threw("late", "# Parameters: (n = 2)\n") + threw("early")
    with pytest.raises(UserError, match="ends before its table"):
        read_text(tmp_path, text)
    text += "Benchmark  (n)  Mode  Cnt  Score  Error  Units\n"
    text += "B.late  1  avgt  5  2.000 ± 0.1  ns/op\nB.late  2  avgt  1.000  ns/op\n"
    assert column(by(read_text(tmp_path, text), "name", "n"), "status") == {
        ("B.late", 1): "ok",
        ("B.late", 2): "failed",
        ("B.early", None): "failed",
    }
