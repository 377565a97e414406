"""What spreadsheets, web pages and editors do to a log."""

import pytest

from tests.formats.support import by, entries_of, read_text, warns
from tests.tables.sweeps import read

TABLE = {"name": "table", "value": "millis", "unit": "ms"}


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (("1.024", "512"), {1024, 512}),
        (("1\N{NO-BREAK SPACE}024", "0,5"), {1024, 0.5}),
        (("1.024", "1.5"), {1.024, 1.5}),
    ],
)
def test_a_parameter_beside_decimal_commas(tmp_path, cells, values):
    text = "size;millis\n" + "".join(f"{cell};2,5\n" for cell in cells)
    assert set(by(read_text(tmp_path, text, TABLE), "size")) == values


def test_an_accent_is_one_label_however_it_is_stored(tmp_path):
    text = "method,millis\ncaf\u00e9,1\ncafe\u0301,3\n"
    assert by(read_text(tmp_path, text, TABLE), "method")["café"]["n_launches"] == 2


def test_a_row_of_totals_is_pointed_out(tmp_path):
    assert warns(read_text(tmp_path, "method,millis\na,1\nb,2\nTotal,3\n", TABLE), "'Total'")


def test_a_pattern_takes_a_no_break_space_as_a_space():
    results = entries_of("pattern", "took\u00a05\n", result=r"took (?P<value>\S+)", unit="s")
    assert [list(entry.steady) for entry in results.entries] == [[5]]


def test_mlapse_reads_an_exponent_and_rejects_an_unknown_phase():
    results = entries_of("mlapse", "STEADY,4.0E+01\nSTEAD,12\n")
    assert (results.entries[0].steady, [reject.line for reject in results.rejects]) == ([40], [2])


def test_a_rivals_whole_numbers_are_pointed_out_and_sizes_are_not(tmp_path):
    text = "m,k,theirs,millis\n128,128,153,131\n256,256,317,290\n"
    (warning,) = read_text(tmp_path, text, TABLE).info.warnings
    assert "'theirs' looks measured" in warning


def test_a_spread_beside_a_value_is_passed_over(tmp_path):
    text = "method,time\na,3 ± 1 ms\nb,2 s +/- 9 ms\n"
    found = by(read_text(tmp_path, text, {"name": "table", "value": "time"}), "method")
    assert (found["a"]["value"], found["b"]["value"]) == (0.003, 2)


def test_json_lines_are_a_table(tmp_path):
    text = '{"method": "a", "millis": 2}\n\n{"method": "b", "millis": 1, "note": "oom"}\n'
    found = by(read_text(tmp_path, text, TABLE | {"failed": "oom", "ignore": "note"}), "method")
    assert (found["a"]["value"], found["b"]["status"]) == (0.002, "failed")


def test_a_stray_byte_spares_the_header_and_is_pointed_out(tmp_path):
    (tmp_path / "log").write_bytes("method,millis\ncafé,1\n".encode("utf-8-sig") + b"\xff,2\n")
    tables = read(tmp_path / "log", TABLE)
    assert (len(by(tables, "method")), warns(tables, "mixes UTF-8")) == (2, True)


@pytest.mark.parametrize(
    ("first", "second", "tables"),
    [
        ("", "\nsize 2\n", 2),
        ("size 1\nin ms\n", "size 2\nin ms\n", 2),
        ("Report\nsize 1\n", "size 1\n", 1),
        ("", "done\n", 1),
    ],
)
def test_tables_stay_apart_where_their_titles_differ(tmp_path, first, second, tables):
    text = f"{first}method,millis\na,1\n{second}method,millis\na,9\n"
    assert len(read_text(tmp_path, text, TABLE).summary) == tables
