"""The report stage: tables and figures in; report.html, report.md and tables for papers out."""

from pathlib import Path
from typing import NamedTuple

from benchsweep.files import write_atomically
from benchsweep.report.markdown import markdown_report
from benchsweep.report.page import html_report
from benchsweep.report.results import SweepResults, SweepSource
from benchsweep.report.terminal import closing_text
from benchsweep.workspace import Workspace

__all__ = ["Report", "SweepSource", "build_report"]


class Report(NamedTuple):
    #: What the run prints last.
    text: str
    #: Every file that was written.
    files: list[Path]


def build_report(sources: list[SweepSource], results: Path) -> Report:
    sweeps = [SweepResults.load(source) for source in sources]
    page, markdown = results / "report.html", results / "report.md"
    write_atomically(page, html_report(sweeps, results, Workspace(results).work / "templates"))
    write_atomically(markdown, markdown_report(sweeps))
    return Report(closing_text(sweeps, page), [page, markdown])
