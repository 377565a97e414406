"""The report stage: tables and figures in; report.html, report.md and tables for papers out."""

from pathlib import Path
from typing import NamedTuple

from benchsweep.files import write_atomically
from benchsweep.report.account import account_of
from benchsweep.report.markdown import markdown_report
from benchsweep.report.page.html import html_report
from benchsweep.report.papers import write_tables
from benchsweep.report.results import SweepResults, SweepSource
from benchsweep.report.terminal import closing_text

__all__ = ["Report", "SweepSource", "build_report"]


class Report(NamedTuple):
    #: What the run prints last.
    text: str
    #: Every file that was written.
    files: list[Path]


def build_report(sources: list[SweepSource], results: Path) -> Report:
    accounts = [account_of(SweepResults.load(source)) for source in sources]
    page, markdown = results / "report.html", results / "report.md"
    papers = [file for account in accounts for file in write_tables(account, results)]
    write_atomically(page, html_report(accounts, papers, results))
    write_atomically(markdown, markdown_report(accounts))
    return Report(closing_text(accounts, page), [page, markdown, *papers])
