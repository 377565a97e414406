"""Real measurements: a published table, and the defaults on real logs."""

import pytest

from benchsweep.figures.render import render
from tests.figures.reading import overflowing
from tests.figures.sweeps import drawn, save
from tests.tables.sweeps import read


def test_the_overview_matches_the_published_table(corpus, tmp_path):
    ignored = ["avg", "min", "max", "blocks-x", "blocks-y", "blocks-z"]
    fmt = {"name": "table", "value": "median", "unit": "us", "ignore": ignored}
    where = "stencil == 'laplap' and size_z == 64"
    tables = read(corpus / "gridbench/ultimate-reformat.csv", fmt, where=where)
    options = ["unstructured", "z_curves", "no_chase", "comp"]
    threads = ["threads_x", "threads_y", "threads_z"]
    save(tmp_path, tables, among="variant", tune=threads, baseline=dict.fromkeys(options, False))
    drawing, _ = drawn(tmp_path, kind="bars", x=options, y="slowdown", best="variant")
    (axes,) = drawing.figure.axes
    published = [1.00, 1.65, 1.45, 1.72, 1.46, 1.55, 1.51, 1.71, 1.50]
    labels = sorted(axes.texts, key=lambda text: text.get_position())
    assert [label.get_text() for label in labels] == [f"{ratio:.2f}×" for ratio in published]
    assert overflowing(drawing) == []


@pytest.mark.parametrize(
    ("path", "fmt", "expected"),
    [
        ("gridbench/zs.csv", {"name": "gridbench", "unit": "ns"}, ["winners", "scaling"]),
        ("logs/convnet/theano_2015_failed_method.log", "auto", ["winners", "comparison"]),
    ],
)
def test_real_logs_get_figures_that_suit_them(corpus, tmp_path, path, fmt, expected):
    save(tmp_path, read(corpus / path, fmt))
    assert [figure["name"] for figure in render(tmp_path, None, tmp_path)] == expected
