"""The `systemds` format."""

import json

import pytest

from benchsweep.config.sections import Format
from benchsweep.tables.reading import read_logs

STATS = """\
SystemDS Statistics:
Total elapsed time:\t\t1303.250 sec.
Total compilation time:\t\t1.125 sec.
Total execution time:\t\t1302.125 sec.
Total JVM GC time:\t\t0.078 sec.
Heavy hitter instructions:
  #  Instruction                       Time(s)  Count
  1  ba+*                            1,234.500     17
  2  a_function_whose_name_is_too_l      0.028      4
     ong_for_one_line
 10  -                                   0.000      7

"""
WRAPPED = "a_function_whose_name_is_too_long_for_one_line"


def read(folder, text, **options):
    (folder / "run.txt").write_text(text)
    return read_logs([folder / "run.txt"], Format(name="auto", **options))


def values(tables, metric="time"):
    return {r["part"]: r["value"] for r in tables.summary.to_pylist() if r["metric"] == metric}


@pytest.mark.parametrize("marks", [".,", ",."])
def test_opcodes_are_parts_in_any_locale(tmp_path, marks):
    text = STATS.translate(str.maketrans(".,", marks))
    tables = read(tmp_path, "the script's own output\n" * 5000 + text)
    assert values(tables) == {"total": 1302.125, "ba+*": 1234.5, WRAPPED: 0.028, "-": 0}
    assert len(tables.summary) == 4
    assert len(tables.rejects) == 0


def test_details_add_counts_and_the_compilers_time(tmp_path):
    tables = read(tmp_path, STATS, details=True)
    assert values(tables, "count") == {"ba+*": 17, WRAPPED: 4, "-": 7}
    assert values(tables, "compilation_time") == {"total": 1.125}


def test_each_block_of_statistics_is_a_launch(tmp_path):
    assert set(read(tmp_path, STATS * 3).summary["n_launches"].to_pylist()) == {3}


def test_a_damaged_row_is_listed_and_the_others_are_read(tmp_path):
    tables = read(tmp_path, STATS.replace("0.028      4", "0.0"))
    assert tables.rejects["line"].to_pylist() == [9]
    assert values(tables) == {"total": 1302.125, "ba+*": 1234.5, "-": 0}


def test_real_statistics_give_the_recorded_execution_times(corpus):
    cases = json.loads((corpus / "systemds/oracle.json").read_text())["cases"]
    for name, case in cases.items():
        tables = read_logs([corpus / f"systemds/{name}.stats.txt"], Format(name="auto"))
        assert values(tables)["total"] == case["measured_median_s"]
        assert "createvar" in values(tables) and len(tables.rejects) == 0
