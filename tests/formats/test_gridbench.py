import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchsweep.errors import UserError
from benchsweep.formats.reader import CUT_SHORT, Log
from benchsweep.formats.readers.gridbench import log as gridbench_log
from benchsweep.formats.results import Results
from tests.tables.gridlogs import header, row
from tests.tables.sweeps import read, rows

MICROSECONDS = {"name": "gridbench", "unit": "us"}


@pytest.fixture
def parse(tmp_path, monkeypatch):
    monkeypatch.setattr(gridbench_log, "_PIECE", 200)

    def parse(text, encoding="utf-8"):
        (tmp_path / "log.csv").write_bytes(text.encode(encoding))
        return read(tmp_path / "log.csv", MICROSECONDS)

    return parse


def test_the_name_gives_the_parameters(parse):
    names = ["hdiff-regular-jloop", "laplap-unstr-idxvar-kloop-sliced-comp-no-chase-z-curves-4"]
    tables = parse(header() + "".join(map(row, names)))
    flags = ("unstructured", "z_curves", "comp", "no_chase")
    assert rows(tables, "stencil", "variant", *flags, "threads_prod", "value") == [
        ("hdiff", "jloop", False, False, False, False, 64, 20e-6),
        ("laplap", "idxvar-kloop-sliced", True, True, True, True, 64, 20e-6),
    ]
    assert tables.summary["origin"][0].as_py().endswith("log.csv:4")
    assert not tables.info.warnings


def test_without_a_unit_it_is_refused(tmp_path):
    (tmp_path / "log.csv").write_text(row())
    with pytest.raises(UserError, match="prints no unit"):
        read(tmp_path / "log.csv")


def test_rows_of_one_process_are_one_launch_and_a_new_header_opens_another(parse):
    tables = parse(header() + row() + "\n" + row() + header() + row(samples=(40, 40, 40)))
    assert rows(tables, "n_launches", "n_samples", "value") == [(2, 9, pytest.approx(30e-6))]


def test_without_samples_the_printed_median_is_the_value(parse):
    tables = parse(header(0) + row(printed=False, median=21))
    assert rows(tables, "value", "reported_mean", "n_samples") == [(21e-6, 20e-6, 0)]


def test_a_wrong_result_has_no_value(parse):
    tables = parse(header() + row().rstrip() + ", (Error)\n" + row(threads=64))
    assert rows(tables, "status", "value") == [("wrong", None), ("ok", 20e-6)]


def test_a_wrong_printed_median_is_counted_once(parse):
    tables = parse(header() + row(median=30) + row(threads=1, median=10) + row(threads=2))
    (warning,) = tables.info.warnings
    assert "median disagrees" in warning
    assert "2 of 3" in warning
    assert set(tables.summary["value"].to_pylist()) == {20e-6}


def test_damaged_rows_are_listed_with_their_lines(parse):
    damaged = [
        row()[:70] + "\n",
        row()[:-12] + "\n",
        row().replace("30\n", "").replace(" 10", "x"),
        "oops\n",
    ]
    tables = parse(header() + "".join(row(threads=at) + bad for at, bad in enumerate(damaged)))
    assert tables.rejects["line"].to_pylist() == [5, 7, 9, 11]
    assert len(tables.summary) == 4


@pytest.mark.parametrize("start", [header(), ""])
@pytest.mark.parametrize("lost", [2, 12, 60])
def test_a_log_cut_short_gives_its_whole_rows(parse, start, lost):
    tables = parse(start + row() + row(threads=1)[:-lost])
    assert rows(tables, "threads_x") == [(32,)]
    assert tables.info.warnings[0].startswith(CUT_SHORT)


@pytest.mark.parametrize(
    "change",
    [
        str.rstrip,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace("\n", ",,\n"),
        lambda text: "\ufeffResults, March\n\n" + text,
        lambda text: text.replace("laplap", "\x1b[1mlaplap\x1b[0m"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.slow
def test_other_ways_of_saving_read_alike(parse, change, encoding):
    text = header() + row() + row(threads=64)
    tables = parse(change(text), encoding)
    assert tables.summary.drop_columns("origin") == parse(text).summary.drop_columns("origin")
    assert not tables.info.warnings


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 700), st.text(",. \n0e-x(", max_size=3)), max_size=4))
def test_respelling_a_regular_row_changes_nothing(edits):
    text = header() + row() + row(threads=1).rstrip() + ", (Error)\n" + row(threads=2) + row()
    for at, new in edits:
        text = text[:at] + new + text[at + 1 :]

    def outcome(regular):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(gridbench_log, "REGULAR", regular)
            found = gridbench_log.GridbenchLog(Log(text.encode(), {}), results := Results())
        return found.rows.to_pylist(), results.rejects

    assert outcome(gridbench_log.REGULAR) == outcome("^no row$")


def test_the_printed_median_of_the_real_log_is_mostly_wrong(corpus):
    tables = read(corpus / "gridbench/zs.csv", {"name": "auto", "unit": "ns"})
    assert len(tables.samples) == 1664 * 20
    assert ["1,373 of 1,664" in warning for warning in tables.info.warnings] == [True]
