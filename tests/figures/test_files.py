"""The files that `render` writes, its defaults, and the hard cases."""

import csv
import subprocess
import sys
from typing import get_args
from xml.etree import ElementTree

import matplotlib
import pytest

from benchsweep.config.sections import Figure, FigureKind
from benchsweep.figures import defaults
from benchsweep.figures.data.tables import SweepTables
from benchsweep.figures.render import render
from tests.figures.reading import overflowing, words
from tests.figures.sweeps import build, drawn

LONG = (
    "void kernel::Gemm<half, RowMajor, Stages<3>, {}, EpilogueLinearCombination, Swizzle>(Params)"
)
RENDER = """
import pathlib, sys
from benchsweep.config.sections import Figure
from benchsweep.figures.render import render
tables, out = map(pathlib.Path, sys.argv[1:])
render(tables, {"f": Figure(kind="spread", pdf=True)}, out)
print(*{"matplotlib.pyplot"} & set(sys.modules))
"""


def svg_text(path):
    return [node.text for node in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def test_another_process_writes_the_same_bytes_without_pyplot(scaling, tmp_path):
    command = [sys.executable, "-c", RENDER, scaling, tmp_path / "there"]
    assert subprocess.run(command, capture_output=True, check=True).stdout.strip() == b""
    with matplotlib.rc_context({"font.size": 30, "figure.facecolor": "red"}):
        render(scaling, {"f": Figure(kind="spread", pdf=True)}, tmp_path / "here")
    for name in ("f.svg", "f.png", "f.pdf", "f.csv"):
        assert (tmp_path / "here" / name).read_bytes() == (tmp_path / "there" / name).read_bytes()


@pytest.mark.parametrize(("pdf", "font"), [(None, b"/Type3"), (True, b"/FontFile2"), (False, None)])
def test_every_file_that_is_written_is_named(scaling, tmp_path, pdf, font):
    (figure,) = render(scaling, {"f": Figure(kind="winners", pdf=pdf)}, tmp_path)
    assert set(figure["files"]) == {path.name for path in tmp_path.iterdir()}
    assert font in (tmp_path / "f.pdf").read_bytes() if font else "f.pdf" not in figure["files"]


def test_the_csv_holds_what_is_drawn(scaling, tmp_path):
    keys = {"x": "threads", "y": "speedup", "where": "size == 8 and method == 'fast'"}
    render(scaling, {"f": Figure(kind="lines", **keys)}, tmp_path)
    rows = list(csv.DictReader((tmp_path / "f.csv").open()))
    assert [(row["threads"], row["metric"], row["value"], row["status"]) for row in rows] == [
        ("1", "speedup", "1.0", "ok"),
        ("2", "speedup", "2.0", "ok"),
        ("4", "speedup", "", "failed"),
        ("8", "speedup", "8.0", "ok"),
    ]


def test_names_stay_text(tmp_path):
    names = ["$x^2$", "<b>&amp;", "_hidden", r"$\bad{$", "быстро"]
    build(tmp_path, {"method": [*names, "a\x01b"], "size": [1, 2]}, lambda **_: 1.0, among="method")
    (figure,) = render(tmp_path, {"f": Figure(kind="lines", title="</svg> $5 or $6")}, tmp_path)
    assert {*names, "a b", "</svg> $5 or $6"} <= set(svg_text(tmp_path / "f.svg"))
    assert (figure["title"], figure["warnings"]) == ("</svg> $5 or $6", [])


def test_a_character_comes_from_another_font_or_is_reported(tmp_path):
    # Matplotlib's STIX fonts have the first, and no font has the second.
    build(tmp_path, {"method": ["\U0001d49c", "\U000e0fff"]}, lambda **_: 1.0, among="method")
    (warning,) = drawn(tmp_path, kind="bars")[1]
    assert "characters \U000e0fff," in warning


@pytest.mark.parametrize("kind", ["winners", "bars", "lines", "heatmap", "spread"])
def test_long_names_stay_on_the_page_and_apart(tmp_path, kind):
    names = [LONG.format(number) for number in (64, 256)]

    def seconds(method, data):
        return 1.0 + (method == data)

    build(tmp_path, {"method": names, "data": names}, seconds, among="method")
    drawing, _ = drawn(tmp_path, kind=kind, title="A title that goes on and on, " * 8)
    assert overflowing(drawing) == []
    assert all(any(number in word for word in words(drawing)) for number in (" 64,", " 256,"))


def test_sixty_candidates_are_each_named_in_bars_and_the_best_in_lines(tmp_path):
    names = [f"v{number}" for number in range(60)]
    grid = {"method": names, "size": [1, 2]}
    build(tmp_path, grid, lambda method, size: 100.0 - int(method[1:]), launches=1, among="method")
    bars, _ = drawn(tmp_path, kind="bars", where="size == 1")
    assert [word for word in words(bars) if word in names] == names[::-1]
    assert overflowing(bars) == []
    lines = words(drawn(tmp_path, kind="lines")[0])
    assert [word for word in lines if word in names] == names[52:]
    assert "52 others" in lines


def test_thousands_of_problems_make_small_files(tmp_path):
    grid = {"method": ["a", "b"], "size": range(1, 5001)}
    build(tmp_path, grid, lambda method, size: 1.0, launches=1, noise=0.1, among="method")
    figures = {kind: Figure(kind=kind) for kind in ("winners", "lines", "spread")}
    render(tmp_path, figures, tmp_path)
    for kind in figures:
        assert (tmp_path / f"{kind}.svg").stat().st_size < 900_000
        assert "5000" in svg_text(tmp_path / f"{kind}.svg")


@pytest.mark.parametrize("kind", get_args(FigureKind))
def test_with_no_usable_point_a_figure_lists_the_failures(tmp_path, kind):
    build(tmp_path, {"method": ["a", "b"]}, lambda **_: None, launches=2, among="method")
    drawing, warnings = drawn(tmp_path, kind=kind)
    assert "×  method=b: failed" in words(drawing)
    assert "empty" in warnings[0]


@pytest.mark.parametrize("kind", ["bars", "lines", "heatmap", "spread", "trace"])
def test_one_point_with_no_comparison_is_drawn_and_named(tmp_path, kind):
    build(tmp_path, {"size": [8]}, lambda size: 2.5e-4, launches=1)
    drawing, warnings = drawn(tmp_path, kind=kind)
    assert "size = 8" in words(drawing)
    assert any("µs" in word for word in words(drawing))
    assert (warnings, overflowing(drawing)) == ([], [])


def test_defaults_follow_the_shape(scaling, tuned, tmp_path):
    def kinds(folder):
        return [figure.kind for figure in defaults.choose(SweepTables(folder)).values()]

    assert kinds(scaling) == ["winners", "lines", "roofline"]
    assert kinds(tuned) == ["winners", "bars", "heatmap"]
    assert kinds(build(tmp_path, {"m": ["a", "b"]}, lambda m: 1.0, among="m")) == ["bars", "spread"]
    assert kinds(build(tmp_path, {"m": ["a", "b"]}, lambda m: None, among="m")) == []


def test_a_default_figure_shows_a_slice_of_a_large_sweep_and_says_so(tmp_path):
    grid = {"method": ["a", "b"], "size": range(1, 41), "seed": range(30)}
    build(tmp_path, grid, lambda method, size, seed: size + (method == "a"), 1, among="method")
    figures = {figure["name"]: figure for figure in render(tmp_path, None, tmp_path)}
    assert "slice of the sweep at one seed" in figures["scaling"]["caption"]
    assert "seed\xa0=\xa029" in svg_text(tmp_path / "scaling.svg")


def test_a_default_figure_that_cannot_be_drawn_says_why(tuned, tmp_path, monkeypatch):
    monkeypatch.setattr(defaults, "choose", lambda sweep: {"limits": Figure(kind="roofline")})
    (described,) = render(tuned, None, tmp_path)
    assert described["caption"] is None
    assert "limits: it was not drawn: no series has a value for gflops" in described["warnings"][0]
    assert list(tmp_path.iterdir()) == []
