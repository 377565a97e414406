"""The report stage: tables and figures in, report.html and report.md out."""

from pathlib import Path

from benchsweep.files import write_atomically
from benchsweep.report.answer import answer_of
from benchsweep.report.markdown import markdown_report
from benchsweep.report.page import html_report
from benchsweep.report.sweep import Sweep, SweepSource
from benchsweep.report.terminal import closing_text
from benchsweep.workspace import Workspace

__all__ = ["SweepSource", "build_report"]


def build_report(sweeps: list[SweepSource], results: Path) -> str:
    """Write both reports in `results`, and return the text that the run prints last."""
    answered = [(sweep, answer_of(sweep)) for sweep in map(Sweep, sweeps)]
    page = results / "report.html"
    write_atomically(page, html_report(answered, Workspace(results).work / "templates"))
    write_atomically(results / "report.md", markdown_report(answered))
    return closing_text(answered, page)
