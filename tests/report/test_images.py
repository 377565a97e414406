"""The figures' share of the page."""

import re

from tests.decide.making import make_tables
from tests.report.reports import contest, report_of, source


def report_with(results, sizes, *others):
    """`sizes` has each figure's kilobytes of SVG and of PNG."""
    figures = [
        {"name": name, "kind": "bars", "title": name, "caption": "", "files": [], "warnings": []}
        for name in sizes
    ]
    sweep = source(results, make_tables(*contest({"a": 1, "b": 2})), figures=[*figures, *others])
    sweep.figures_folder.mkdir(parents=True)
    for name, pair in sizes.items():
        for suffix, size in zip(("svg", "png"), pair, strict=True):
            (sweep.figures_folder / f"{name}.{suffix}").write_bytes(bytes(1000 * size))
    return report_of(results, sweep)


def images(report):
    return re.findall(r'<img src="data:image/(\w+)[^"]*" alt="(\w+)"', report.html)


def test_only_a_large_svg_gives_way_to_its_png(tmp_path):
    report = report_with(tmp_path, {"small": (300, 1), "large": (500, 1)})
    assert images(report) == [("svg", "small"), ("png", "large")]


def test_figures_never_take_the_page_past_ten_megabytes(tmp_path):
    report = report_with(tmp_path, {"huge": (5000, 6000), "big": (9000, 4000), "small": (300, 1)})
    assert report.path.stat().st_size < 10e6
    assert images(report) == [("png", "big"), ("png", "small")]
    assert '<a href="figures/demo/huge.svg">This figure did not fit' in report.html


def test_a_figure_that_was_not_drawn_leaves_only_its_warning(tmp_path):
    missing = {"name": "map", "title": "map", "caption": None, "warnings": ["No map today."]}
    report = report_with(tmp_path, {}, missing)
    assert "<figure>" not in report.html
    assert "No map today." in report.html
    assert "No map today." in report.text
