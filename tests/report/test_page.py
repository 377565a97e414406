"""The page, in a real browser. Every test also fails on a console error, a dialog or a request."""

import csv
import re

import pyarrow as pa
import pytest

from benchsweep.figures.palette import candidate_styles
from benchsweep.report.page import explorer
from benchsweep.tables.model import REJECTS_SCHEMA
from tests.decide.making import around, make_tables, series
from tests.report.chromium import CHROMIUM, headless_chromium
from tests.report.reports import HOSTILE, Report, contest, large_tables, report_of, source

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="put chromium on PATH to test the page")

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="300"><circle r="9"/></svg>'
SITTING = {
    "id": "s1",
    "host": "node7",
    "cpu": "Xeon 6148",
    "started": "2025-03-01T09:30:00+00:00",
    "ended": "2025-03-01T09:42:00+00:00",
    "toolchain": [
        {"kind": "program", "name": "cc", "path": "/opt/cc", "version": "gcc 14.2", "digest": "d1"}
    ],
    "git_commit": "0123abc",
    "versions": {"numpy": "2.3.1"},
}


@pytest.fixture(scope="module")
def browser():
    with headless_chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    incidents, pages = [], []

    def visit(report, **options):
        page = browser.new_page(**options)
        pages.append(page)
        address = report.path.as_uri()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda incident: incidents.append(incident))
        page.on("request", lambda asked: asked.url == address or incidents.append(asked.url))
        page.goto(address)
        return page

    yield visit
    for page in pages:
        page.close()
    assert incidents == []


@pytest.fixture(scope="module")
def ordinary(tmp_path_factory):
    results = tmp_path_factory.mktemp("ordinary")
    tables = make_tables(
        *contest({"naive": 9e-4, "tiled": 1.8e-3}, size=8),
        *contest({"naive": 0.5, "tiled": 0.05}, size=64),
        *contest({"naive": 2, "tiled": 2.0001}, size=640),
        *contest({"naive": 3e-6}, size=1024),
        series(method="tiled", size=1024, status="failed", message="killed by SIGSEGV"),
        sittings=[SITTING],
        warnings=["Raise `warmup`."],
        commands={"s7": "./bench tiled 1024"},
        selectors={"s7": "method=tiled size=1024"},
        outputs={"s7": "tile 3 of 9"},
    )
    reject = {"file": "run.log", "line": 7, "text": "took 1.2.3", "reason": "not a number"}
    tables.rejects = pa.Table.from_pylist([reject], REJECTS_SCHEMA)
    figure = {"name": "map", "title": "Who wins", "caption": "A `map`.", "warnings": ["Crowded."]}
    figure |= {"kind": "winners", "files": ["map.svg", "map.png", "map.csv"]}
    sweep = source(results, tables, figures=[figure], baseline={"method": "naive"})
    sweep.figures_folder.mkdir(parents=True)
    (sweep.figures_folder / "map.svg").write_text(SVG)
    (sweep.figures_folder / "map.png").write_bytes(b"dots")
    (sweep.figures_folder / "map.csv").write_text("size,lead")
    sweep.configfile = "my bench.yaml"
    return report_of(results, sweep)


@pytest.fixture(scope="module")
def parted(tmp_path_factory):
    """Of the totals, size 2 is undecided. So is one part of each problem. `slow` never leads."""
    results = tmp_path_factory.mktemp("parted")
    listed = []
    for size, load in ((1, 100), (2, 1)):
        times = {"a": load, "b": load * (1 + size % 2), "slow": 300}
        listed += [
            series(around(time, 5, 1e-5), method=method, size=size, batch=1, part="load")
            for method, time in times.items()
        ]
        listed += [
            series([10, 13, 8, 12, 9], method=method, size=size, batch=1, part="bprop inputs")
            for method in times
        ]
    return report_of(results, source(results, make_tables(*listed, sittings=[{"id": "s1"}])))


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    results = tmp_path_factory.mktemp("hostile")
    names = [*HOSTILE, "long" * 100]
    listed = [
        series(around(1 + (m + n) % 5), method=method, size=size, part=part, block=method)
        for m, method in enumerate(names)
        for n, size in enumerate(names)
        for part in HOSTILE[:2]
    ]
    failed = {"method": "x", "part": HOSTILE[0], "status": "failed"}
    listed += [series(size=name, message=name, **failed) for name in names]
    info = {"warnings": names, "sittings": [{"id": name, "host": name} for name in names]}
    sweep = source(results, make_tables(*listed, **info), tune=["block"])
    sweep.name = sweep.config = HOSTILE[1]
    return report_of(results, sweep, source(results, make_tables(*listed), "plain", among=None))


def column(page, title):
    cells = f'#sweep-1-winners .rows > tbody > tr > td[data-title="{title}"]'
    return page.locator(cells).all_text_contents()


def winners(page):
    return page.locator("#sweep-1-winners")


def find(page, query):
    """Waits until the filter has been applied, for which the rankings must be unpacked."""
    page.evaluate("query => explorers.get('#sweep-1-winners').ask(query)", query)


def open_row(page, index):
    page.locator("tr[aria-expanded]").nth(index).click()
    page.wait_for_selector(".ranking")
    rows = page.locator(".ranking tbody tr").all()
    return [[text for text in row.locator("td").all_text_contents() if text] for row in rows]


def test_sorting_goes_by_value_with_empty_cells_last(visit, ordinary):
    page = visit(ordinary)
    assert column(page, "size") == ["8", "64", "640", "1024"]
    winners(page).get_by_role("button", name="time").click()
    assert column(page, "time") == ["3.00 µs", "900 µs", "50.0 ms", "2.00 s"]
    winners(page).get_by_role("button", name="lead", exact=True).click()
    assert column(page, "lead") == ["1.00×", "2.00×", "10.0×", ""]
    page.keyboard.press("Enter")
    assert column(page, "lead") == ["10.0×", "2.00×", "1.00×", ""]


def test_filtering(visit, ordinary):
    page = visit(ordinary)
    for query, sizes in {
        "64": ["64", "640"],
        "size=64": ["64"],
        "LEADER=naive clear": ["8"],
        '"900 µs"': ["8"],
        "failed": ["1024"],
        "standing=excluded": ["1024"],
        "(.*": [],
        "": ["8", "64", "640", "1024"],
    }.items():
        find(page, query)
        assert column(page, "size") == sizes
    page.get_by_label("Filter by verdict").select_option(label="tie")
    assert column(page, "size") == ["640"]
    assert winners(page).get_by_role("status").inner_text() == "1 of 4 rows match."


def test_the_count_of_undecided_leads_to_as_many_rows(visit, parted):
    page = visit(parted)
    assert "1 is undecided" in page.locator(".headline").inner_text()
    assert "To settle" in page.locator(".details").inner_text()
    page.get_by_role("link", name="1 undecided").click()
    page.wait_for_selector("text=1 of 6 rows match.")
    assert (column(page, "size"), column(page, "part")) == (["2"], ["total"])
    page.get_by_role("button", name="Show 2 more in other parts").click()
    assert column(page, "verdict") == ["undecided"] * 3


def test_the_filter_takes_what_the_page_prints(visit, parted):
    page = visit(parted)
    for query, rows in {
        "part=bprop inputs": 2,
        "size = 2, part=bprop inputs": 1,
        "batch=1 size=1": 3,
        "method=slow": 6,
        "method=slow standing=slower": 4,
        "leader=slow": 0,
    }.items():
        find(page, query)
        assert len(column(page, "size")) == rows, query


def test_one_click_shows_a_losing_candidate_in_every_problem(visit, ordinary):
    page = visit(ordinary)
    page.locator(".standings").get_by_role("link", name="tiled").click()
    page.wait_for_selector("td.picked")
    assert column(page, "tiled") == ["slower", "best", "equivalent", "excluded (failed)"]
    assert column(page, "its time") == ["1.80 ms", "50.0 ms", "2.00 s", ""]
    winners(page).get_by_role("searchbox").fill("excluded")
    assert column(page, "size") == ["1024"]


def test_a_parameter_picks_all_the_candidates_that_share_it(visit, tmp_path):
    listed = [
        series(around(level * time), tool=tool, level=level, size=size)
        for tool, time in (("lz4", 1), ("xz", 4))
        for level in (1, 2)
        for size in (1, 2)
    ]
    page = visit(
        report_of(tmp_path, source(tmp_path, make_tables(*listed), among=["tool", "level"]))
    )
    find(page, "tool=xz size=1")
    assert page.locator("td.picked").all_text_contents() == ["slower", "4.00×", "slower", "8.00×"]


def test_a_count_of_changes_leads_to_its_rows(visit, ordinary):
    page = visit(ordinary)
    page.get_by_role("link", name="1 worse").click()
    assert page.locator('#sweep-1-changes td[data-title="size"]').all_text_contents() == ["8"]


def test_a_tight_interval_gains_digits_and_sorting_keeps_a_row_open(visit, parted):
    page = visit(parted)
    find(page, "part=load")
    assert re.fullmatch(r"99\.99\d s to 100\.00 s", open_row(page, 0)[0][4])
    winners(page).get_by_role("button", name="time").click()
    assert column(page, "size") == ["2", "1"]
    assert page.locator("tr[aria-expanded=true] > td").first.inner_text() == "1"
    assert page.locator(".ranking").count() == 1
    for word in ("unresolved", "ratio interval"):
        assert winners(page).locator(".key dt", has_text=word).is_visible()


def test_a_failure_leads_to_its_log(visit, ordinary):
    page = visit(ordinary)
    assert re.search("tiled\\s+crashed in 1 of 4", page.locator(".standings").inner_text())
    assert "tile 3 of 9" in page.locator(".failure").inner_text()
    assert page.locator(".command").all_text_contents() == [
        "benchsweep run 'my bench.yaml' --config retry=failed",
        "benchsweep log demo method=tiled size=1024 --configfile 'my bench.yaml'",
        "./bench tiled 1024",
    ]


def test_figures_and_tables_are_saved_from_the_page_alone(visit, ordinary, tmp_path):
    (tmp_path / "report.html").write_text(ordinary.html, encoding="utf-8")
    page = visit(Report("", tmp_path / "report.html"))

    def saved(name):
        with page.expect_download() as download:
            page.locator(f'a[download="demo-{name}"]').click()
        return download.value.path().read_text(encoding="utf-8")

    assert [saved(f"map.{it}") for it in ("svg", "png", "csv")] == [SVG, "dots", "size,lead"]
    rows = csv.DictReader(saved("winners.csv").splitlines())
    assert [row["method"] for row in rows] == ["naive", "tiled", "naive", "naive"]
    assert r"64 & tiled & 50.0 ms & clear & 10.0$\times$" in saved("winners.tex")


def test_a_click_enlarges_a_figure(visit, ordinary):
    page = visit(ordinary, viewport={"width": 1400, "height": 800})
    page.get_by_alt_text("Who wins").click()
    assert page.locator("dialog img").bounding_box()["width"] > 1200
    page.keyboard.press("Escape")
    assert not page.locator("dialog").is_visible()


def test_changes_sort_by_their_numbers(visit, ordinary):
    changes = visit(ordinary).locator("#sweep-1-changes")
    changes.get_by_role("button", name="old time").click()
    cells = changes.locator('td[data-title="old time"]').all_text_contents()
    assert cells == ["3.00 µs", "900 µs", "500 ms", "2.00 s"]


def test_a_row_opens_to_its_own_ranking_after_sorting(visit, ordinary):
    page = visit(ordinary)
    winners(page).get_by_role("button", name="time").click()
    best, second = open_row(page, 2)
    assert best[:5] == ["1", "tiled", "best", "50.0 ms", "49.9 ms to 50.1 ms"]
    assert second[:4] + second[5:6] == ["2", "naive", "slower", "500 ms", "10.0×"]
    page.keyboard.press("Enter")
    page.wait_for_selector(".ranking", state="detached")
    assert open_row(page, 0)[1] == ["tiled", "excluded (failed)"]
    assert "tiled: failed: killed by SIGSEGV" in page.locator(".opened").inner_text()


def test_trouble_figures_and_provenance_are_in_view(visit, ordinary):
    page = visit(ordinary)
    text = page.locator("body").inner_text()
    for expected in (
        *("Raise warmup.", "Crowded.", "killed by SIGSEGV", "./bench tiled 1024"),
        *("run.log, line 7: not a number", "took 1.2.3", "A map."),
        *(
            "node7",
            "Xeon 6148",
            "2025-03-01 09:30 to 09:42 UTC",
            "gcc 14.2",
            "0123abc",
            "numpy 2.3.1",
        ),
    ):
        assert expected in text
    assert page.get_by_alt_text("Who wins").evaluate("image => image.naturalWidth") == 900


def test_candidates_have_the_colours_of_the_figures(visit, ordinary):
    page = visit(ordinary)
    for name, style in candidate_styles(["naive", "tiled"]).items():
        shown = page.locator(".candidate", has_text=name)
        colours = shown.evaluate_all(
            "all => all.map(one => getComputedStyle(one).getPropertyValue('--own'))"
        )
        assert set(colours) == {style.color}


def test_without_javascript_the_winners_read_the_same(visit, ordinary):
    static, live = (visit(ordinary, java_script_enabled=on) for on in (False, True))
    cells = winners(static).locator("td").all_text_contents()
    assert cells[:4] == ["8", "naive", "900 µs", "clear"]
    assert cells == winners(live).locator("td").all_text_contents()
    assert not static.locator("input").first.is_visible()


def test_markup_stays_text(visit, hostile):
    page = visit(hostile)
    ranked = {row[1] for row in open_row(page, 0)}
    assert set(HOSTILE[:3]) < ranked
    assert set(HOSTILE[:3]) < set(column(page, "leader"))
    assert page.locator("h2").first.inner_text() == HOSTILE[1]
    assert page.locator("img").count() == 0
    assert page.locator("script:not([type])").count() == 1
    assert not {"\x1b", "\u202e"} & set(page.locator("body").inner_text())


@pytest.mark.parametrize("which", ["ordinary", "hostile"])
def test_a_phone_never_scrolls_the_page_sideways(visit, request, which):
    page = visit(request.getfixturevalue(which), viewport={"width": 360, "height": 740})
    open_row(page, 0)
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    ends = "cells => cells.map(cell => cell.getBoundingClientRect().right)"
    assert max(page.locator(".ranking td, .standings td").evaluate_all(ends)) <= 360


def test_dark_on_a_dark_screen_and_white_on_paper(visit, ordinary):
    page = visit(ordinary, color_scheme="dark")

    def brightness(name):
        colour = page.evaluate(f"getComputedStyle(document.body).{name}")
        return sum(map(int, colour.removeprefix("rgb(").removesuffix(")").split(","))) / 765

    assert brightness("backgroundColor") < 0.2 < 0.8 < brightness("color")
    page.emulate_media(media="print")
    assert brightness("color") < 0.2 < 0.8 < brightness("backgroundColor")


def test_print_unfolds_everything_and_folds_it_again(visit, ordinary):
    page = visit(ordinary)
    config = page.get_by_text("launches: 10")
    find(page, "size=64")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert config.is_visible()
    assert page.get_by_text("Only: size=64").is_visible()
    assert not page.locator("input").first.is_visible()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert not config.is_visible()


def test_ten_thousand_problems_are_all_there_in_a_small_page(visit, tmp_path):
    made = report_of(tmp_path, source(tmp_path, large_tables(10_000, 5)))
    assert made.path.stat().st_size < 10e6
    page = visit(made)
    assert len(column(page, "problem")) == 100
    winners(page).get_by_role("button", name="Show more").click()
    assert len(column(page, "problem")) == 500
    assert page.evaluate("document.activeElement.firstChild.textContent") == "100"
    find(page, "problem=9999")
    assert len(open_row(page, 0)) == 5


def test_what_does_not_fit_is_named(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_ROWS", 10)
    monkeypatch.setattr(explorer, "MOST_RANKED", 30)
    page = visit(report_of(tmp_path, source(tmp_path, large_tables(12, 5))))
    assert len(open_row(page, 0)) == 3
    text = winners(page).inner_text()
    assert "2 more rows did not fit: see tables/demo/winners.csv." in text
    assert "ranking.parquet has 2 more." in text
