import pytest

from tests.tables.sweeps import measure, point, rows

CONSOLE = """WARMUP BEGIN
WARMUP [1/1] - 40ms
WARMUP END
RECORD BEGIN
RECORD [1/2] - 0ms
RECORD [2/2] - 12ms
RECORD END
"""
CSV = "WARMUP,40\nSTEADY,0\nSTEADY,12\n"


@pytest.mark.parametrize(
    "text", [CSV, CONSOLE, CSV.lower().replace(",", ";"), CSV.replace("\n", ",\r\n")]
)
def test_warm_up_is_kept_apart(text):
    tables = measure([point({}, text)], "auto")
    assert rows(tables, "value", "n_samples", "printed_step") == [(0.006, 2, 0.001)]
    assert tables.samples["phase"].to_pylist() == ["warmup", "steady", "steady"]
    assert not tables.info.warnings


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [("WARMUP,4\n", "invalid", "only warm-up"), (CSV + "run failed\n", "failed", "run failed")],
)
def test_a_run_that_broke_off(text, status, words):
    ((found, message),) = rows(measure([point({}, text)], "mlapse"), "status", "message")
    assert found == status
    assert words in message


def test_a_console_log_knows_that_it_was_cut_short():
    tables = measure([point({}, CONSOLE[: CONSOLE.index("12ms")])], "mlapse")
    assert rows(tables, "n_samples") == [(1,)]
    assert "cut short" in tables.info.warnings[0]


def test_joined_reports_are_launches_and_the_unit_can_be_changed():
    tables = measure([point({}, CSV * 2)], {"name": "mlapse", "unit": "us"})
    assert rows(tables, "n_launches", "value") == [(2, 6e-6)]
