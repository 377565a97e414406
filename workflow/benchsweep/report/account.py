"""What is told of one sweep, in whichever form: its headline, its chapters and its short tables."""

from dataclasses import dataclass

from benchsweep.report.chapter import Chapter
from benchsweep.report.chapters import CHAPTERS
from benchsweep.report.compact import CompactTable, compact_table, left_out, rows_to_show
from benchsweep.report.headline import Headline, headline_of
from benchsweep.report.results import SweepResults


@dataclass
class Account:
    sweep: SweepResults
    headline: Headline
    #: The chapter that the headline comes from, if it is not about who wins.
    lead: Chapter | None
    #: The other chapters.
    chapters: list[Chapter]

    @property
    def short_chapters(self) -> list[Chapter]:
        """Those that the terminal and Markdown tell too."""
        return [chapter for chapter in self.chapters if not chapter.page_only]

    def main_table(self, most_rows: int) -> CompactTable | None:
        if self.lead:
            return self.table_of(self.lead, most_rows)
        return compact_table(self.sweep, most_rows)

    def table_of(self, chapter: Chapter, most_rows: int) -> CompactTable | None:
        if not chapter.rows:
            return None
        shown = rows_to_show(chapter.rows, most_rows)
        notes = left_out(self.sweep, chapter.file, row=chapter.rows - shown)
        return CompactTable(chapter.first_rows(shown), notes, complete=not notes)


def account_of(sweep: SweepResults) -> Account:
    chapters = [chapter for make in CHAPTERS if (chapter := make(sweep))]
    lead = next((chapter for chapter in chapters if chapter.leads), None)
    others = [chapter for chapter in chapters if chapter is not lead]
    return Account(sweep, headline_of(sweep, lead), lead, others)
