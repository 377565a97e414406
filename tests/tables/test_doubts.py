"""Values and conditions that are valid, but not what they seem."""

import pytest

from benchsweep.errors import UserError
from tests.tables.sweeps import measure, point, read, rows


def table(tmp_path, column, *values, **reading):
    lines = [f"{column},value", *(f"{value},1" for value in values), ""]
    (tmp_path / "t.csv").write_text("\n".join(lines))
    return read(tmp_path / "t.csv", {"name": "table", "unit": "s"}, **reading)


@pytest.mark.parametrize(
    ("values", "where", "words"),
    [
        ([1, 2], 'a != "2"', "Write 2, without quotes"),
        ([1, 2], '"2.0" != a', "Write 2, without quotes"),
        ([1, 2], "a not in [3, 'x']", "it is a number, such as 1"),
        (["1", "2"], "a != 2", "Write '2'"),
        ([True, False], "a != 'true'", "Write true, without quotes"),
        (["true", "false"], "a != true", "Write 'true'"),
        (["naive", "tiled"], "a != 'navie'", "Did you mean 'naive'?"),
        (["3.9", "3.10"], "a >= '3.10'", "'3.10' comes before '3.9'"),
        ([1, 2], "a != 2", None),
        ([1, 2], "a != 4096", None),
        ([8, "auto"], "a != 8 or a == 'auto'", None),
        (["naive", "tiled"], "a != 'blas' and 'a' in a", None),
        ([1, None], "a != null", None),
    ],
)
def test_a_comparison_that_cannot_work_is_named(values, where, words):
    warnings = measure([point({"a": it}, "took 1 ms") for it in values], where=where).info.warnings
    assert [words in warning for warning in warnings] == [True] * bool(words)


@pytest.mark.parametrize(
    "twin", ["my\xa0sort-µ", "my sort-µ\u200b", "my  sort-µ", "my sort\u2011µ", "my sort-\u03bc"]
)
def test_values_that_print_alike_are_named_until_they_are_joined(tmp_path, twin):
    (warning,) = table(tmp_path, "impl", "my sort-µ", twin).info.warnings
    assert ascii(twin) in warning
    joined = table(tmp_path, "impl", "my sort-µ", twin, rename={"impl": {twin: "my sort-µ"}})
    assert not any("look alike" in warning for warning in joined.info.warnings)


def test_a_version_in_a_log_or_a_path_is_named_and_its_cure_works(tmp_path):
    assert "The lib 3.10 is read as" in table(tmp_path, "lib", "3.9", "3.10").info.warnings[0]
    assert table(tmp_path, "version", "3.10", "3.11").info.warnings
    assert not table(tmp_path, "density", "0.25", "0.50").info.warnings
    cured = table(tmp_path, "lib", "3.9", "3.10", rename={"lib": {"3.1": "3.10"}})
    assert (sorted(rows(cured, "lib")), cured.info.warnings) == ([("3.10",), ("3.9",)], [])
    (tmp_path / "py3.10.log").write_text("STEADY,1\n")
    assert "The v 3.10 is read as" in read(tmp_path / "py{v}.log").info.warnings[0]


def test_a_text_from_a_log_cannot_be_doubled_for_ever(tmp_path):
    derive = {f"t{n + 1}": f"t{n} + t{n}" for n in range(40)}
    with pytest.raises(UserError, match="too large") as refused:
        table(tmp_path, "t0", "ab", derive=derive)
    assert len(str(refused.value)) < 500
