"""Fills the page's templates."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from benchsweep.figures.palette import COLORS, MARKERS, candidate_styles
from benchsweep.report import phrases, provenance, terms
from benchsweep.report.account import Account
from benchsweep.report.compact import Detail, compact_table
from benchsweep.report.comparison import ComparisonView
from benchsweep.report.escaping import html_text, printable_lines
from benchsweep.report.page.attachments import with_attachments
from benchsweep.report.page.explorer import chapter_explorer, explorers_of
from benchsweep.report.papers import file_stem
from benchsweep.report.results import SweepResults
from benchsweep.tables.grouping import distinct
from benchsweep.wording import count, printable, ratio
from benchsweep.workspace import Workspace

_HERE = Path(__file__).parent
_SCRIPTS = ("elements", "filter", "ranking", "explorer", "page")
_MOST_COMPACT_ROWS = 32
_LONG_WORD, _SEPARATED = re.compile(r"\S{25}"), re.compile(r"(?<=[_/:,])")


def html_report(accounts: Sequence[Account], papers: Sequence[Path], results: Path) -> str:
    """`papers` are the tables that were written for papers, which the page offers."""
    # Small sweeps need little room, so room goes by size.
    sizes = [len(account.sweep.summary) + 100 for account in accounts]
    template = _environment(Workspace(results).work / "templates").get_template("page.html")
    page = template.render(
        sections=[
            _section(it, size / sum(sizes)) for it, size in zip(accounts, sizes, strict=True)
        ],
        papers={path.relative_to(results).as_posix() for path in papers},
        colors=COLORS,
        terms=terms,
        styles=_static("report.css", "media.css"),
        script=_static(*(f"{name}.js" for name in _SCRIPTS)),
    )
    return with_attachments(page, results)


def _static(*names: str) -> Markup:
    return Markup("\n".join((_HERE / "static" / name).read_text("utf-8") for name in names))


def _environment(cache: Path) -> jinja2.Environment:
    """`cache` keeps the compiled templates for the next run."""
    cache.mkdir(parents=True, exist_ok=True)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        bytecode_cache=jinja2.FileSystemBytecodeCache(str(cache)),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_without_control_characters,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals["badges"] = terms.BADGES
    environment.tests["detail"] = lambda column: isinstance(column, Detail)
    environment.filters |= {
        "with_code": html_text,
        "breakable": _breakable,
        "count": count,
        "printable": printable,
        "ratio": ratio,
        "coverage": phrases.coverage,
        "shortened": phrases.shortened,
    }
    return environment


def _without_control_characters(value: object) -> object:
    return "\n".join(printable_lines(value)) if type(value) is str else value


def _breakable(name: str) -> Markup:
    """A long name may break after a separator, and so need not break inside a word."""
    name = printable(name)
    return Markup("<wbr>").join(_SEPARATED.split(name) if _LONG_WORD.search(name) else [name])


def _section(account: Account, share: float) -> dict[str, Any]:
    sweep, sittings = account.sweep, account.sweep.info.sittings
    comparison = sweep.comparison if sweep.comparison and sweep.comparison.winners else None
    chapters: list[dict[str, Any]] = [
        {
            "chapter": chapter,
            "explorer": chapter_explorer(sweep, chapter, share) if chapter.rows else None,
            "figures": [it for it in sweep.figures if it["kind"] in chapter.figure_kinds],
        }
        for chapter in filter(None, [account.lead, *account.chapters])
    ]
    placed = [figure for chapter in chapters for figure in chapter["figures"]]
    section = {
        "sweep": sweep,
        "headline": account.headline,
        "comparison": comparison,
        "scope": _scope(sweep, comparison),
        "lead": chapters.pop(0) if account.lead else None,
        "chapters": chapters,
        "explorers": explorers_of(sweep, share),
        "figures": [figure for figure in sweep.figures if figure not in placed],
        "machines": sorted(set(distinct(sweep.summary, "machine")) - {None}),
        "setups": provenance.describe_sittings(sittings),
        "tools": provenance.toolchain(sittings, "program", "package"),
        "outside_files": provenance.toolchain(sittings, "file"),
        "swatches": {},
        "tally": [],
    }
    if comparison:
        compact = compact_table(sweep, _MOST_COMPACT_ROWS) if len(comparison.parts) > 1 else None
        section |= {
            "swatches": _swatches(comparison),
            "tally": _tally(account, comparison),
            # With one part, the table of winners is already this compact.
            "compact": compact if compact and compact.complete else None,
        }
    return section


def _tally(account: Account, comparison: ComparisonView) -> list[dict[str, Any]]:
    """The counts under the headline, each with the table and the column that have its rows."""
    lead = account.lead
    if lead and lead.rows and lead.columns[-1].title == "outcome":
        table, column, meanings = file_stem(lead), "outcome", terms.OUTCOMES
        counts = Counter(lead.columns[-1].cells)
    elif not lead or (account.sweep.selection.trade_off and not account.sweep.selection.workers):
        table, column = "winners", "verdict"
        meanings = {word: meaning for word, (_, meaning) in terms.VERDICTS.items()}
        counts = Counter(winner.verdict for winner in comparison.main_winners)
    else:
        return []
    return [
        {"word": word, "count": counts[word], "meaning": meaning, "table": table, "column": column}
        for word, meaning in meanings.items()
        if counts[word] and counts.total() > 1
    ]


def _scope(sweep: SweepResults, comparison: ComparisonView | None) -> list[str]:
    facts = [count(len(sweep.summary), "series")]
    if comparison:
        facts = [
            count(len(comparison.problems), "problem"),
            count(len(comparison.candidates), "candidate"),
            f"{comparison.metric}, {comparison.better} is better",
        ]
    if launches := set(distinct(sweep.summary, "n_launches")) - {None, 0}:
        fewest = f"{min(launches):,} to " if len(launches) > 1 else ""
        facts.append(f"{fewest}{count(max(launches), 'launch')} a point")
    if when := provenance.measured_when(sweep.info.sittings):
        facts.append(f"measured {when}")
    return facts


def _swatches(comparison: ComparisonView) -> dict[str, str]:
    """The classes that give each candidate the colour and marker that it has in the figures."""
    return {
        printable(label): f"c{COLORS.index(style.color)} m{MARKERS.index(style.marker)}"
        for label, style in candidate_styles(comparison.candidates).items()
    }
