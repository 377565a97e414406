import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from benchsweep.errors import UserError
from benchsweep.formats.readers.table import cells
from tests.formats.support import compare, near, read_text, warns
from tests.tables.sweeps import measure, point, read, rows

TIME = {"name": "table", "value": "time", "unit": "ms"}
CLEAN = "Method,Block Size,time\ncafé,8,1.5\ncafé,8,2.5\nb,16,1234.25\n"


@pytest.fixture(params=["line by line", "in bulk"])
def parse(request, tmp_path, monkeypatch):
    if request.param == "in bulk":
        monkeypatch.setattr(cells, "_BULK_BYTES", 0)

    def parse(text, encoding="utf-8", **options):
        (tmp_path / "t.csv").write_bytes(text.encode(encoding))
        return read(tmp_path / "t.csv", TIME | options)

    return parse


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        (CLEAN, "utf-8-sig"),
        (CLEAN, "utf-16"),
        (CLEAN, "utf-16-be"),
        (CLEAN.replace("\n", "\r\n"), "latin-1"),
        (CLEAN.replace(",", ";").replace(".", ","), "utf-8"),
        (CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"), "utf-8"),
        (CLEAN.replace("1234.25", '"1,234.25"'), "utf-8"),
        (CLEAN.replace(",", "\t"), "utf-8"),
        (CLEAN.replace(",", " , "), "utf-8"),
        (CLEAN.replace("\n", ",\n"), "utf-8"),
        ("sep=;\n" + CLEAN.replace(",", ";"), "utf-8"),
        ("Time\nRun on Monday, twice\n\n" + CLEAN.replace("\nb", "\n,,\n\nb"), "utf-8"),
        (CLEAN.replace("time", "TIME").replace("\nb", "\nMethod,Block Size,TIME\nb"), "utf-8"),
        (",Method,Block Size,time\n0,café,8,1.5\n1,café,8,2.5\n2,b,16,1234.25\n", "utf-8"),
    ],
)
@pytest.mark.slow
def test_however_it_was_saved(parse, text, encoding):
    tables = parse(text, encoding)
    assert tables.info.parameters == ["method", "block_size"]
    assert rows(tables, "method", "block_size", "value", "n_launches") == [
        ("b", 16, 1.23425, 1),
        ("café", 8, 0.002, 2),
    ]
    assert not tables.info.warnings


def test_an_ambiguous_number_is_named_and_an_option_settles_it(parse):
    text = "a;time\nx;12\ny;1,234\n"
    with pytest.raises(UserError, match=r"line 3, '1,234' could be 1234 or 1.234"):
        parse(text)
    with pytest.raises(UserError, match="could be 2468"):
        parse("a;time\nx;1,5\ny;1.5\nz;2.468\n")
    assert rows(parse(text, decimal="."), "value")[1] == (1.234,)
    assert rows(parse(text, decimal=","), "value")[1] == (0.001234,)


def test_damaged_rows_are_rejected_with_their_lines(parse):
    tables = parse('a,time\nx,1\n"stray,2\nx,3,4\ny,n/a\n\nz,5\nz')
    assert tables.rejects["line"].to_pylist() == [3, 4, 5, 8]
    assert rows(tables, "a", "status") == [("x", "ok"), ("y", "invalid"), ("z", "ok")]


def test_parameters_are_grouped_in_thousands_only_where_the_values_are(parse):
    assert rows(parse('n,time\n"1,024","1,234.5"\n'), "n") == [(1024,)]
    assert rows(parse('n,time\n"512,512",1234.5\n'), "n") == [("512,512",)]


def test_a_row_of_units_is_no_series(parse):
    tables = parse("a,size,time\n,[B],[ms]\nx,8,1\n")
    assert (rows(tables, "size"), tables.rejects["line"].to_pylist()) == ([(8,)], [2])


def test_a_quoted_cell_may_span_lines(parse):
    tables = parse('a,time\n"x\ny",1\nz,2\n')
    assert rows(tables, "a") == [("x\ny",), ("z",)]
    assert tables.summary["origin"][1].as_py().endswith(":4")


def test_columns_can_group_launches_and_name_parts_phases_and_units(parse):
    text = "run,pass,kind,time,u,note\n1,f,warmup,9,s,a\n1,f,,1,s,b\n1,f,,3000,ms,c\n2,f,,4,s,d\n"
    options = {"launch": "run", "part": "pass", "phase": "kind", "ignore": ["note"]}
    with pytest.raises(UserError, match="either"):
        parse(text, unit_column="u")
    fmt = {"name": "table", "value": "time", "unit_column": "u", **options}
    tables = measure([point({}, text)], fmt)
    assert rows(tables, "part", "value", "n_launches", "n_samples") == [("f", 3.0, 2, 3)]


def test_rows_from_one_process_are_its_iterations():
    tables = measure([point({}, "time\n1\n2\n", "time\n3,5\n")], TIME)
    assert rows(tables, "n_launches", "n_samples", "max") == [(2, 3, 0.0035)]


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("a,tiem\nx,1\n", {}, "no column 'time' for `value`. Did you mean 'tiem'"),
        ("a,time\nx,1\n", {"ignore": ["b"]}, "no column 'b'"),
        ("a,a,time\nx,y,1\n", {}, "two columns are called 'a'"),
        ("a,time\n", {}, "no result was found"),
        ("a,time\nx,1\n", {"unit": "millis"}, "not a unit of time"),
        ("PAR1 and no more", {}, "damaged"),
    ],
)
def test_refusals(parse, text, options, words):
    with pytest.raises(UserError, match=words):
        parse(text, **options)


def test_parquet(tmp_path):
    table = pa.table({"n": [1, None], "rank": [True, False], "time": [0.5, 2.0]})
    pq.write_table(table, tmp_path / "t.parquet")
    tables = read(tmp_path / "t.parquet", TIME)
    assert rows(tables, "n", "param_rank", "value", "printed_step") == [
        (1, True, 0.0005, 0),
        (None, False, 0.002, 0),
    ]


def test_a_parameter_with_an_ambiguous_comma_is_named_until_the_mark_is_given(parse):
    text = 'size,shape,time\n512,"4,4",1.5\n"1,024","8,8",2.5\n'
    (warning,) = parse(text).info.warnings
    assert "'size'" in warning and "'1,024' is ambiguous" in warning
    settled = parse(text, decimal=".")
    assert rows(settled, "size", "shape") == [(512, "4,4"), (1024, "8,8")]
    assert settled.info.warnings == []


def test_the_column_that_candidates_were_cut_from_splits_no_problem(tmp_path):
    (tmp_path / "t.csv").write_text("label,time\nslow-8,2\nfast-8,1\nslow-16,4\nfast-16,3\n")
    tags = {"kind": {"from": "label", "regex": "[a-z]+"}, "n": {"from": "label", "regex": r"\d+"}}
    selection = compare(read(tmp_path / "t.csv", TIME, tags=tags), among=["kind"])
    assert (selection.roles.per, selection.warnings) == (["n"], [])
    assert selection.winners["kind"].to_pylist() == ["fast", "fast"]


def test_a_whole_number_spelt_two_ways_is_one_value(parse):
    assert rows(parse("size,time\n8,1\n8.0,3\n16,2\n"), "size", "n_launches") == [(8, 2), (16, 1)]


def test_a_total_in_capitals_is_not_added_to_its_own_parts(parse):
    tables = parse("method,pass,time\na,f,1\na,g,2\na,TOTAL,4\n", part="pass")
    winners = compare(tables, among=["method"]).winners
    assert winners.select(["part", "value"]).to_pylist()[2:] == [{"part": "total", "value": 0.004}]


def test_two_phases_that_both_count_as_steady_are_named(parse):
    text = "run,phase,time\n0,warmup,5\n0,setup,9\n0,timed,1\n"
    (warning,) = parse(text, launch="run", phase="phase").info.warnings
    assert "'setup' and 'timed'" in warning


@pytest.mark.parametrize(
    ("header", "cell", "value", "unit"),
    [
        ("time_ms", "2", 2e-3, "s"),
        ("Time (µs)", "2", 2e-6, "s"),
        ("latencyNs", "2", 2e-9, "s"),
        ("elapsed_s", "2", 2, "s"),
        ("time", '"1,250.5 ns"', 1250.5e-9, "s"),
        ("time_ms", "2s", 2, "s"),
        ("tokens_per_s", "2", 2, "tokens/s"),
        ("bandwidth_gb_s", "2", 2e9, "B/s"),
        ("TFLOPS", "2", 2000, "GFLOP/s"),
    ],
)
def test_a_unit_in_the_cell_or_the_header(tmp_path, header, cell, value, unit):
    tables = read_text(tmp_path, f"a,{header}\nx,{cell}\n", {"name": "table", "value": header})
    assert rows(tables, "value", "unit") == [(near(value), unit)]


@pytest.mark.parametrize("header", ["time", "time_min", "Time (min)", "tokens_s", "gbps", "items"])
def test_a_header_that_leaves_doubt_gives_no_unit(tmp_path, header):
    with pytest.raises(UserError, match="states no unit"):
        read_text(tmp_path, f"a,{header}\nx,2\n", {"name": "table", "value": header})


def test_a_unit_that_contradicts_the_header_is_named(parse):
    assert warns(parse("a,time (us)\nx,2\n"), "its name says us")


def test_a_column_for_each_candidate(tmp_path):
    text = "M,Vendor,Mine\n256,1.5,2.9\n512,20.1,18.7\n1024,,70\n"
    fmt = {"name": "table", "candidates": ["Vendor", "Mine"], "unit": "TFLOPS"}
    winners = compare(read_text(tmp_path, text, fmt)).winners.to_pylist()
    assert [row["candidate"] for row in winners] == ["Mine", "Vendor", "Mine"]
    one = read_text(tmp_path, text, {"name": "table", "value": "Mine", "unit": "TFLOPS"})
    assert warns(one, "'Vendor' looks measured")


def test_a_column_for_each_metric_and_a_count(tmp_path):
    fmt = {"name": "table", "metrics": {"time_ms": None, "energy": "J"}, "divide_by": "calls"}
    tables = read_text(tmp_path, "a,calls,time_ms,energy\nx,4,8,2\ny,0,8,2\n", fmt)
    assert rows(tables, "a", "metric", "unit", "value") == [
        ("x", "energy", "J", 0.5),
        ("x", "time", "s", 0.002),
        ("y", "energy", "J", None),
        ("y", "time", "s", None),
    ]


def test_a_line_fails_the_row_before_it(parse):
    tables = parse("a,time\nx,1\ncheck FAILED\ny,2\n", failed="FAILED")
    assert rows(tables, "a", "status", "message") == [
        ("x", "failed", "check FAILED"),
        ("y", "ok", None),
    ]
    assert not tables.info.warnings


@pytest.mark.parametrize(
    "text",
    [
        "Size 1;time\nvec;2\n\nSize 5;time\nvec;9\n",
        "Size 1\nname,time\nvec,2\n\nSize 5\nname,time\nvec,9\n",
        "Size 1,\nname,time\nvec,2\n,\nSize 5,\nname,time\nvec,9\n",
    ],
)
def test_tables_with_different_titles_stay_apart(parse, text):
    tables = parse(text)
    assert rows(tables, "name", "table", "value") == [
        ("vec", "Size 1", 0.002),
        ("vec", "Size 5", 0.009),
    ]
    assert warns(tables, "several tables")
    assert rows(parse(text, ignore=["table"]), "n_launches") == [(2,)]


@pytest.mark.parametrize("second", ["a,time,n", "a,n,time (us)", "a,n,k,time"])
def test_a_table_with_other_columns_is_refused(parse, second):
    with pytest.raises(UserError, match="line 3 starts another table"):
        parse(f"a,n,time\nx,1,2\n{second}\nx,2,1\n")
