import pyarrow as pa
import pytest

from benchsweep.config.sections import Cost, Format, Reading
from benchsweep.cost.apply import price_tables
from benchsweep.errors import UserError
from benchsweep.tables.combine import combine
from benchsweep.tables.csvfile import write_csv
from benchsweep.tables.model import Tables
from benchsweep.tables.normalise import normalise
from benchsweep.tables.sources.launches import parse_launches
from tests.tables.gridlogs import row
from tests.tables.sweeps import BY_PART, TOOK, crash, measure, point, read, rows

BOTH = "f n=1 1\nf n=1 2\ng n=1 3"


@pytest.fixture
def old():
    points = [
        point({"a": 1}, BOTH, crash(), {"stdout": BOTH.encode(), "sitting": "two"}, machine="k80"),
        point({"a": 2}, crash(), crash()),
        point({"a": 3}, {"stdout": BOTH.encode(), "answer": {"version": 1}}),
    ]
    tables = measure(points, BY_PART)
    for name, last in (("status", "wrong"), ("verified", False)):
        column = pa.array([*tables.summary[name].to_pylist()[:-1], last])
        tables.summary = tables.summary.set_column(
            tables.summary.column_names.index(name), name, column
        )
    return tables


def launches(tables):
    return tables.samples.drop_columns("series")


def test_a_sweep_passes_through_whole(old):
    again = combine({"old": old}, Reading())
    assert again.summary.drop_columns(["sweep", "series"]) == old.summary.drop_columns("series")
    assert launches(again) == launches(old)
    assert again.info.sittings == old.info.sittings
    assert (len(again.answers), len(again.info.commands)) == (2, 3)


def test_parameters_are_united_and_can_be_edited(old, tmp_path):
    (tmp_path / "log").write_text(row(printed=False))
    new = read(tmp_path / "log", {"name": "gridbench", "unit": "s"})
    text = measure([point({"a": "x", "sweep": 1}, "took 2 ms")])
    reading = Reading(where="part != 'g' and a != 2")
    both = combine({"old": old, "new": new, "text": text}, reading)
    assert rows(both, "sweep", "a", "variant", "param_sweep", "value") == [
        ("new", None, "naive", None, 20),
        ("old", "1", None, None, 1.5),
        ("old", "3", None, None, 1.5),
        ("text", "x", None, 1, 0.002),
    ]
    assert both == combine({"text": text, "new": new, "old": old}, reading)


def test_the_format_benchsweep_keeps_launches_sittings_and_failures(old, tmp_path):
    old.save(tmp_path / "tables")
    again = read(tmp_path / "tables", "benchsweep")
    assert (again.summary, again.samples) == (old.summary, old.samples)
    assert read(tmp_path / "tables", machine="lab").summary["machine"].unique().tolist() == [
        "k80",
        "lab",
    ]


def test_folders_can_be_pooled_as_launches(old, tmp_path):
    old.save(tmp_path / "1")
    old.save(tmp_path / "2")
    pooled = read(tmp_path / "{launch}", "benchsweep")
    assert rows(pooled, "status", "n_launches", "n_failed")[:3] == [
        ("flaky", 6, 2),
        ("flaky", 6, 2),
        ("failed", 4, 4),
    ]
    assert rows(pooled, "status")[-1] == ("wrong",)


def test_another_folder_is_refused(tmp_path):
    with pytest.raises(UserError, match="not a sweep's folder"):
        read(tmp_path, "benchsweep")


def test_no_csv_cell_is_a_formula(tmp_path):
    write_csv(pa.table({"=a": ["=1+1", "-O3", " @x", "-1.5", None], "b": [-1] * 5}), tmp_path / "t")
    cells = [line.split(",")[0] for line in (tmp_path / "t").read_text().splitlines()]
    assert cells == ["'=a", "'=1+1", "'-O3", "' @x", "-1.5", ""]


def test_the_cost_models_columns_come_along():
    plain = measure([point({"a": 1}, "f n=1 2")], BY_PART)
    priced = price_tables(plain, Cost(flops="4e9", bytes="1e9"), {})
    at = priced.summary.column_names.index("predicted")
    priced.summary = priced.summary.set_column(at, "predicted", pa.array([1.5]))
    both = combine({"old": plain, "new": priced}, Reading())
    assert rows(both, "sweep", "predicted", "gflops") == [("new", 1.5, 2), ("old", None, None)]


def test_a_parameters_own_order_outlasts_renaming_and_combining():
    points = [point({"commit": name}, "took 1 ms") for name in ("1234567", "abc", "fed")]
    records = parse_launches(points, {}, Format.model_validate(TOOK))
    order = {"commit": ["fed", "unmeasured", "1234567", "abc"]}
    tables = normalise(records, Reading(rename={"commit": {"fed": "v1"}}), "default", (), order)
    for same in (tables, combine({"only": tables}, Reading())):
        assert rows(same, "commit") == [("v1",), ("1234567",), ("abc",)]
        assert same.info.order == {"commit": ["v1", "unmeasured", "1234567", "abc"]}


def test_pooled_folders_are_summarised_from_all_their_launches(tmp_path):
    for name, times in (("1", (1, 2)), ("2", (3, 4, 50))):
        measure([point({}, *(f"took {ms} ms" for ms in times))]).save(tmp_path / name)
    pooled = read(tmp_path / "{launch}", "benchsweep")
    assert rows(pooled, "value", "max", "n_launches", "message") == [(0.003, 0.05, 5, None)]
    assert pooled.samples["launch"].to_pylist() == [0, 1, 2, 3, 4]


def test_a_write_that_fails_leaves_the_earlier_tables(old, tmp_path):
    def pieces():
        yield old.samples
        raise OSError("disk full")

    old.save(tmp_path)
    before = sorted(tmp_path.iterdir())
    with pytest.raises(OSError, match="disk full"):
        old.save(tmp_path, pieces())
    assert (Tables.load(tmp_path).samples, sorted(tmp_path.iterdir())) == (old.samples, before)


def test_answers_survive_beside_a_strategys_records(old):
    old.info.records = {"search": [{"step": 1}]}
    both = combine({"a": old, "b": old}, Reading())
    assert len(both.answers) == 2 * len(old.answers) > 0
