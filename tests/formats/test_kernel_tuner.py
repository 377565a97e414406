import pytest

from benchsweep.errors import UserError
from tests.formats.support import LOGS, by, column, compare, read_text, sample, warns
from tests.tables.sweeps import read

OPEN_CACHE = sample("kernel_tuner.json")
CLOSED_CACHE = OPEN_CACHE.removesuffix(",") + "}\n}"


def test_an_open_cache_reads_like_a_closed_one(tmp_path):
    running, finished = read_text(tmp_path, OPEN_CACHE), read_text(tmp_path, CLOSED_CACHE)
    assert running.summary.equals(finished.summary)
    assert (warns(running, "cut short"), finished.info.warnings) == (True, [])
    assert running.rejects.num_rows == 0


def test_entries_give_times_failures_and_the_users_metrics():
    tables = read(LOGS / "kernel_tuner.json")
    rows = by(tables, "tile", "unroll")
    assert {key: row["message"] or row["value"] for key, row in rows.items()} == {
        (16, 1): 0.002,
        (16, 4): "CompilationFailedConfig",
        (64, 1): "RuntimeFailedConfig",
        (64, 4): 0.0005,
    }
    assert set(tables.summary["metric"].to_pylist()) == {"time", "GFLOP/s"}


@pytest.mark.parametrize("section", [{}, {"metric": "GFLOP/s"}])
def test_configurations_compete_by_default(section):
    (winner,) = compare(read(LOGS / "kernel_tuner.json"), **section).winners.to_pylist()
    assert (winner["tile"], winner["unroll"]) == (64, 4)


def test_a_parameter_that_never_varies_is_no_part_of_a_candidate(tmp_path):
    tables = read_text(
        tmp_path, OPEN_CACHE.split('"16,4"')[0] + '"64,1": {"tile": 64, "UNROLL": 1, "time": 1.0},'
    )
    assert compare(tables).roles.among == ["tile"]


def test_the_later_of_two_entries_counts(tmp_path):
    again = '\n"16,1": {"tile": 16, "UNROLL": 1, "time": 9.0, "times": [9.0]},'
    tables = read_text(tmp_path, OPEN_CACHE + again)
    assert (by(tables, "name")["16,1"]["value"], warns(tables, "twice")) == (0.009, True)


def test_t4_statuses_unit_and_objective():
    tables = read(LOGS / "t4.json")
    rows = by(tables, "tile")
    assert column(rows, "status") == {16: "ok", 32: "failed", 64: "timeout", 96: "wrong"}
    assert (rows[16]["value"], by(tables, "tile", metric="score")[16]["value"]) == (2e-6, -4)
    assert warns(tables, "objective was score")


def test_an_unknown_time_unit_is_refused(tmp_path):
    with pytest.raises(UserError, match="'ticks' is not a unit of time"):
        read_text(tmp_path, sample("t4.json").replace("microseconds", "ticks"))
