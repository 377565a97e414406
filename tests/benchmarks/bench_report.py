"""The report of 10,000 problems: its size and its time to open. And the job's own start-up."""

import sys
import tempfile
import time
from pathlib import Path

from harness import median_seconds, show

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.report.chromium import CHROMIUM, headless_chromium
from tests.report.reports import large_tables, report_of, source

PROBLEMS = 10_000
JOB = """
from pathlib import Path
from benchsweep.report.build import SweepSource, build_report
build_report([SweepSource("demo", "", Path("tables/demo"), Path())], Path())
"""


def seconds_to_open(browser, path):
    """Until the table is drawn, and then until a click on it has shown a ranking."""
    page = browser.new_page()
    start = time.perf_counter()
    page.goto(path.as_uri())
    page.evaluate("new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)))")
    drawn = time.perf_counter()
    page.locator("tr[aria-expanded]").first.dispatch_event("click")
    page.wait_for_selector(".ranking")
    ranked = time.perf_counter()
    page.close()
    return drawn - start, ranked - drawn


def main():
    if not CHROMIUM:
        raise SystemExit("This benchmark needs chromium on PATH.")
    with tempfile.TemporaryDirectory() as folder, headless_chromium() as browser:
        results = Path(folder)
        source(results, large_tables(16, 5, parts=3))
        commands = [[sys.executable, "-c", code] for code in (JOB, "import pyarrow.parquet")]
        job, floor = median_seconds(commands, cwd=results)
        show("the job, 16 problems / importing pyarrow", job / floor, detail=f"{job:.2f} s")

        for methods, parts in ((5, 1), (5, 3), (60, 1)):
            sweep = source(results, large_tables(PROBLEMS, methods, parts))
            start = time.perf_counter()
            page = report_of(results, sweep).path
            built = f"built in {time.perf_counter() - start:.1f} s"
            opened, ranked = sorted(seconds_to_open(browser, page) for _ in range(3))[1]
            shape = f"{PROBLEMS:,} problems, {methods} candidates, parts: {parts}"
            show(f"{shape}: MB", page.stat().st_size / 1e6, at_most=10, detail=built)
            show(f"{shape}: s to open", opened, at_most=2, detail=f"first ranking {ranked:.2f} s")


if __name__ == "__main__":
    main()
