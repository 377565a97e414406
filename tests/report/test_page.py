"""The page, in a real browser. Every test also fails on a console error, a dialog or a request."""

import pyarrow as pa
import pytest

from benchsweep.figures.palette import candidate_styles
from benchsweep.report import explorer
from benchsweep.tables.model import REJECTS_SCHEMA
from tests.decide.making import around, make_tables, series
from tests.report.chromium import CHROMIUM, headless_chromium
from tests.report.reports import HOSTILE, contest, large_tables, report_of, source

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="put chromium on PATH to test the page")

SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="900" height="300"><circle r="9"/></svg>'
SITTING = {
    "id": "s1",
    "host": "node7",
    "cpu": "Xeon 6148",
    "started": "2025-03-01T09:30:00+00:00",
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
    )
    reject = {"file": "run.log", "line": 7, "text": "took 1.2.3", "reason": "not a number"}
    tables.rejects = pa.Table.from_pylist([reject], REJECTS_SCHEMA)
    figure = {"name": "map", "title": "Who wins", "caption": "A map.", "warnings": ["Crowded."]}
    sweep = source(results, tables, figures=[figure], baseline={"method": "naive"})
    sweep.figures_folder.mkdir(parents=True)
    (sweep.figures_folder / "map.svg").write_text(SVG)
    (sweep.figures_folder / "map.png").touch()
    return report_of(results, sweep)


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
    return page.locator(f'.rows td[data-title="{title}"]').all_text_contents()


def open_row(page, index):
    page.locator("tr[aria-expanded]").nth(index).click()
    page.wait_for_selector(".ranking")
    rows = page.locator(".ranking tbody tr").all()
    return [[text for text in row.locator("td").all_text_contents() if text] for row in rows]


def test_sorting_goes_by_value_with_empty_cells_last(visit, ordinary):
    page = visit(ordinary)
    assert column(page, "size") == ["8", "64", "640", "1024"]
    page.get_by_role("button", name="time").click()
    assert column(page, "time") == ["3.00 µs", "900 µs", "50.0 ms", "2.00 s"]
    page.get_by_role("button", name="lead", exact=True).click()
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
        "(.*": [],
        "": ["8", "64", "640", "1024"],
    }.items():
        page.get_by_role("searchbox").fill(query)
        assert column(page, "size") == sizes
    page.get_by_label("Filter by verdict").select_option(label="tie")
    assert column(page, "size") == ["640"]
    assert page.get_by_role("status").inner_text() == "1 of 4 rows match."


def test_a_row_opens_to_its_own_ranking_after_sorting(visit, ordinary):
    page = visit(ordinary)
    page.get_by_role("button", name="time").click()
    best, second = open_row(page, 2)
    assert best[:5] == ["1", "tiled", "best", "50.0 ms", "49.9 ms to 50.1 ms"]
    assert second[:4] + second[5:6] == ["2", "naive", "slower", "500 ms", "10.0×"]
    page.keyboard.press("Enter")
    page.wait_for_selector(".ranking", state="detached")
    assert open_row(page, 0)[1] == ["tiled", "excluded"]
    assert "tiled: failed: killed by SIGSEGV" in page.locator(".opened").inner_text()


def test_trouble_figures_and_provenance_are_in_view(visit, ordinary):
    page = visit(ordinary)
    text = page.locator("body").inner_text()
    for expected in (
        *("Raise warmup.", "Crowded.", "killed by SIGSEGV", "./bench tiled 1024"),
        *("run.log, line 7: not a number", "took 1.2.3", "A map."),
        *("node7", "Xeon 6148", "2025-03-01 09:30 UTC", "0123abc", "numpy 2.3.1"),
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
    cells = static.locator(".rows td").all_text_contents()
    assert cells[:4] == ["8", "naive", "900 µs", "clear"]
    assert cells == live.locator(".rows td").all_text_contents()
    assert not static.locator("input").is_visible()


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
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert config.is_visible()
    assert not page.locator("input").is_visible()
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert not config.is_visible()


def test_ten_thousand_problems_are_all_there_in_a_small_page(visit, tmp_path):
    made = report_of(tmp_path, source(tmp_path, large_tables(10_000, 5)))
    assert made.path.stat().st_size < 10e6
    page = visit(made)
    assert len(column(page, "problem")) == 100
    page.get_by_role("button", name="Show more").click()
    assert len(column(page, "problem")) == 500
    page.get_by_role("searchbox").fill("problem=9999")
    assert len(open_row(page, 0)) == 5


def test_what_does_not_fit_is_named(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_ROWS", 10)
    monkeypatch.setattr(explorer, "MOST_RANKED", 30)
    page = visit(report_of(tmp_path, source(tmp_path, large_tables(12, 5))))
    assert len(open_row(page, 0)) == 3
    text = page.locator(".explorer").inner_text()
    assert "2 more rows did not fit: see tables/demo/winners.csv." in text
    assert "ranking.parquet has 2 more." in text
