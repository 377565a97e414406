"""The closing text and report.md."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchsweep.report.build import SweepSource, build_report
from benchsweep.report.escaping import latex_text, markdown_block, markdown_text
from benchsweep.wording import printable
from tests.decide.making import around, make_tables, series
from tests.report.reports import HOSTILE, contest, large_tables, report, report_of, source


def troubled(results):
    listed = [
        *contest({"a": 1, "b": 2}, part="load"),
        *contest({"a": 1, "b": 2}, part="solve"),
        series(method="slow", part="load", status="timeout", message="no end after 10 min"),
        series(method="c", part="load", status="failed", message="exit status 3\nout of memory"),
        series(method="c", part="solve", status="failed", message="exit status 3\nout of memory"),
        series(method="d", part="load", status="skipped"),
    ]
    info = {"warnings": ["The machine was busy."], "commands": {"s5": "./bench c"}}
    return report(results, *listed, info=info)


def test_winners_then_warnings_then_failures_then_the_path(tmp_path):
    text = troubled(tmp_path).text
    expected = [
        "a is clearly fastest",
        "The machine was busy.",
        "2 failures:",
        "Of 5 points: 1 failed, 1 timed out, 1 skipped.",
        "The first failed at method=c\n    | exit status 3\n    | out of memory\n",
        "Repeat it with: ./bench c",
    ]
    places = [text.index(piece) for piece in expected]
    assert places == sorted(places)
    assert text.splitlines()[-1] == f"Report: {tmp_path / 'report.html'}"


def test_a_row_for_each_problem_and_a_column_for_each_part(tmp_path):
    listed = [
        *contest({"a": 1, "b": 2}, size=8, part="load"),
        *contest({"a": 4, "b": 1}, size=8, part="solve"),
        *contest({"a": 0.01, "b": 0.010001}, size=16, part="load"),
        *contest({"a": 0.01, "b": 0.02}, size=16, part="solve"),
    ]
    assert report(tmp_path, *listed).text.split("\n\n")[1].splitlines() == [
        "  size  total     time  load  solve",
        "     8  b       3.00 s  a     b",
        "    16  a      20.0 ms  a =   a",
        "  Verdicts: = tie, others clear.",
    ]


def test_one_problem_shows_its_whole_ranking(tmp_path):
    made = report(tmp_path, *contest({"a": 3, "b": 1}), series(method="c", status="failed"))
    assert made.text.split("\n\n")[1].splitlines() == [
        "  method    time        95% interval  ratio  standing",
        "  b       1.00 s    999 ms to 1.00 s  1.00×  best",
        "  a       3.00 s  2.996 s to 3.004 s  3.00×  slower",
        "  c                                          excluded (failed)",
    ]


def test_long_names_side_by_side_become_letters(tmp_path):
    name = "a.very.long.qualified.name.of.a.method"
    listed = [one for part in "xyz" for one in contest({name: 1, "b": 2}, part=part)]
    made = report(tmp_path, *listed)
    assert f"A 3.00 s A A A A is {name}" in made.prose
    assert f"- A is {name}" in made.markdown


def test_a_large_sweep_is_cut_short_and_says_so(tmp_path):
    made = report_of(tmp_path, source(tmp_path, large_tables(500, 12)))
    assert "480 more problems" in made.prose
    assert "490 more problems" in made.markdown
    assert len(made.text.splitlines()) < 40
    assert len(made.markdown) < 4000


def test_users_text_cannot_steer_a_terminal_or_format_markdown(tmp_path):
    listed = [series(around(1 + n), method=name, size=name) for n, name in enumerate(HOSTILE)]
    error = "\x1b[31mred\x1b[0m\x1b[2J\n```\n# heading"
    listed.append(series(method=HOSTILE[3], size=HOSTILE[0], status="failed", message=error))
    made = report(tmp_path, *listed, info={"warnings": list(HOSTILE)})
    for text in (made.text, made.markdown):
        assert all(line.isprintable() for line in text.split("\n"))
        assert "red\\x1b[2J" in text
    prose, _, _ = made.markdown.split("````")
    assert "<" not in prose
    assert "](http://" not in prose
    rows = [line.replace("\\|", "") for line in prose.split("\n\n")[4].splitlines()]
    assert len({row.count("|") for row in rows}) == 1


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("channels_in", "channels_in"),
        ("__init__", r"\_\_init\_\_"),
        ("a & <b>", "a &amp; &lt;b&gt;"),
        ("- item", r"\- item"),
        ("12. item", r"12\. item"),
        ("1.5 ms", "1.5 ms"),
        ("@team #12", "@&#8288;team \\#&#8288;12"),
        ("https://example.org", "https:&#8288;//example.org"),
    ],
)
def test_markdown_escapes(text, escaped):
    assert markdown_text(text) == escaped


def test_a_config_key_stays_code_in_markdown():
    assert markdown_text("Set `launches: 40` for *a*.") == r"Set `launches: 40` for \*a\*."


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        ("a_b & 5%", r"a\_b \& 5\%"),
        (r"\input{x}", r"\textbackslash{}input\{x\}"),
        ("[1] --fast", "{[}1{]} -{}-fast"),
        ("2 µs", r"2 $\mu$s"),
    ],
)
def test_latex_escapes(text, escaped):
    assert latex_text(text) == escaped


def test_every_file_that_is_written_is_named(tmp_path):
    sweep = source(tmp_path, large_tables(600, 2))
    before = set(tmp_path.rglob("*.*"))
    files = build_report([sweep], tmp_path).files
    assert set(files) == {it for it in tmp_path.rglob("*.*") if ".work" not in it.parts} - before
    assert "have 350 more problems" in (tmp_path / "paper/demo/winners.tex").read_text()


def test_long_names_keep_what_tells_them_apart(tmp_path):
    names = [f"{'x' * 60}<{number}>{'y' * 60}" for number in (64, 256)]
    table = report(tmp_path, *contest(dict(zip(names, (1, 2), strict=True)))).text.split("\n\n")[1]
    assert all(name in table for name in names)


def test_a_code_block_outlasts_the_fences_inside_it():
    assert markdown_block(["a ```` b"]) == "`````text\na ```` b\n`````"


@settings(derandomize=True, max_examples=200)
@given(st.text())
@pytest.mark.slow
def test_any_text_becomes_one_printable_line(text):
    assert printable(text).isprintable()
    assert markdown_text(text).isprintable()


def test_a_sweep_with_no_series_says_so(tmp_path):
    made = report_of(tmp_path, source(tmp_path, make_tables(), among=None))
    assert "The sweep has no usable result. It holds no series." in made.prose


def test_a_copied_project_gets_the_same_report(tmp_path):
    first = troubled(tmp_path / "here")
    (tmp_path / "here/tables").rename(tmp_path / "tables")
    moved = SweepSource("demo", "launches: 10\n", tmp_path / "tables/demo", tmp_path / "figures")
    second = report_of(tmp_path, moved)
    assert (second.html, second.markdown) == (first.html, first.markdown)


@pytest.mark.slow
def test_results_in_memory_are_told_whole_without_figures_or_templates():
    script = """
import sys
from benchsweep.config.sections import Compare
from benchsweep.decide.select import select
from benchsweep.report.account import account_of
from benchsweep.report.markdown import markdown_report
from benchsweep.report.results import SweepResults
from benchsweep.report.terminal import closing_text
from tests.decide.making import make_tables, series
tables = make_tables(*(series([1 + m], method=m, n=n) for m in (0, 1) for n in range(50)))
results = [account_of(SweepResults("demo", tables, select(tables, Compare(among=["method"]))))]
print(closing_text(results), markdown_report(results), {"matplotlib", "jinja2"} & set(sys.modules))
"""
    root = Path(__file__).parents[2]
    text = subprocess.check_output([sys.executable, "-c", script], cwd=root, text=True)
    assert text.endswith("set()\n")
    assert "| 49 | 0 |" in text
    assert not any(file in text for file in ("report.html", ".csv"))


def test_a_warning_of_several_sweeps_is_said_once(tmp_path):
    tables = make_tables(*contest({"a": 1, "b": 2}), warnings=["The machine was busy."])
    text = report_of(tmp_path, *(source(tmp_path, tables, name) for name in "xyz")).text
    assert text.count("busy") == 1
    assert "x, y and z: The machine was busy." in text
    loaded = [make_tables(*contest({"a": 1}), warnings=[f"The load was {n}."]) for n in (2, 3)]
    text = report_of(tmp_path, *map(source, [tmp_path] * 2, loaded, "xy")).text
    assert "x (and likewise y): The load was 2." in text


def test_a_warning_with_other_details_is_said_once(tmp_path):
    texts = ["Busy in 1 sitting: a load of 9. Wait.", "Busy in 1,200 sittings: 1.5 cores. Wait."]
    loaded = [make_tables(*contest({"a": 1}), warnings=[text]) for text in texts]
    assert report_of(tmp_path, *map(source, [tmp_path] * 2, loaded, "xy")).text.count("Busy") == 1


def test_a_table_for_a_paper_explains_its_letters_and_marks(tmp_path):
    a, b = "a" * 40, "b" * 40
    listed = contest({a: 1, b: 1}, part="load") + contest({a: 2, b: 1}, part="solve")
    report(tmp_path, *listed, baseline={"method": a})
    winners, changes = (tmp_path / f"paper/demo/{name}.tex" for name in ("winners", "changes"))
    rows, notes = winners.read_text().split("bottomrule")
    assert "A & 2.00 s & B = & A" in rows
    assert f"A is {b}" in notes
    assert "= tie" in notes
    assert r"& $-$50.0\% &" in changes.read_text()


def test_the_flaky_leader_of_one_problem_is_flagged(tmp_path):
    listed = [series(around(1), method="a", status="flaky"), *contest({"b": 2})]
    assert "But beware of a: some launches failed." in report(tmp_path, *listed).text


def test_backticks_in_a_name_stay(tmp_path):
    made = report(tmp_path, *contest({"echo`date`x": 1, "b": 2}), info={"warnings": ["Set `pin`."]})
    assert "echo`date`x is clearly fastest" in made.html
    assert r"echo\`date\`x is clearly fastest" in made.markdown
    assert "Set <code>pin</code>." in made.html
