"""report.html: one file that holds its own styles, script, data and figures."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from benchsweep.figures.palette import COLORS, MARKERS, candidate_styles
from benchsweep.report import phrases
from benchsweep.report.account import account_of
from benchsweep.report.compact import VERDICTS, Detail, compact_table
from benchsweep.report.comparison import Comparison
from benchsweep.report.escaping import printable_lines
from benchsweep.report.explorer import explorers_of
from benchsweep.report.images import embedded
from benchsweep.report.provenance import describe_sittings
from benchsweep.report.results import SweepResults
from benchsweep.report.rows import distinct
from benchsweep.wording import count, point, printable

_HERE = Path(__file__).parent
_MOST_GLANCE_ROWS = 32
_MOST_BYTES = 9_900_000
# No user's text can look like this, since its `<` would be escaped.
_IMAGE = re.compile(r'<img src="(figures/[^"]+)"([^>]*)>')


def html_report(sweeps: Sequence[SweepResults], results: Path, cache: Path) -> str:
    """`cache` keeps the compiled templates for the next run."""
    # Small sweeps need little room, so room goes by size.
    sizes = [len(sweep.summary) + 100 for sweep in sweeps]
    sections = [
        _section(sweep, size / sum(sizes)) for sweep, size in zip(sweeps, sizes, strict=True)
    ]
    page = (
        _environment(cache)
        .get_template("page.html")
        .render(
            sections=sections,
            colors=COLORS,
            verdicts=VERDICTS,
            styles=Markup((_HERE / "static/report.css").read_text(encoding="utf-8")),
            script=Markup((_HERE / "static/report.js").read_text(encoding="utf-8")),
        )
    )
    return _with_images(page, sweeps, results)


def _with_images(page: str, sweeps: Sequence[SweepResults], results: Path) -> str:
    """The figures get the room that the rest of the page has left."""
    names = [f"figures/{s.name}/{figure['name']}.svg" for s in sweeps for figure in s.figures]
    files = {str(escape(name)): results / name for name in names}
    addresses = embedded(list(files.values()), _MOST_BYTES - len(page.encode()))

    def image(match: re.Match[str]) -> str:
        if address := addresses.get(files[match[1]]):
            return f'<img src="{address}"{match[2]}>'
        return f'<a href="{match[1]}">This figure did not fit in the page: see {match[1]}.</a>'

    return _IMAGE.sub(image, page)


def _environment(cache: Path) -> jinja2.Environment:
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
    environment.tests["detail"] = lambda column: isinstance(column, Detail)
    environment.filters |= {
        "with_code": _with_code,
        "count": count,
        "point": point,
        "printable": printable,
        "ratio": phrases.ratio,
        "percent": phrases.percent,
        "coverage": phrases.coverage,
        "shortened": phrases.shortened,
    }
    return environment


def _without_control_characters(value: object) -> object:
    return "\n".join(printable_lines(value)) if type(value) is str else value


def _with_code(sentence: str) -> Markup:
    """Warnings put config keys and commands between backticks."""
    escaped = str(escape(printable(sentence)))
    return Markup(re.sub(r"`([\w .:=-]+)`", r"<code>\1</code>", escaped))


def _section(sweep: SweepResults, share: float) -> dict[str, Any]:
    comparison = sweep.comparison if sweep.comparison and sweep.comparison.winners else None
    section = {
        "sweep": sweep,
        "account": account_of(sweep),
        "comparison": comparison,
        "scope": _scope(sweep, comparison),
        "explorers": explorers_of(sweep, share),
        "machines": sorted(set(distinct(sweep.summary, "machine")) - {None}),
        "setups": describe_sittings(sweep.info.sittings),
        "swatches": {},
    }
    if comparison:
        compact = compact_table(sweep, _MOST_GLANCE_ROWS) if len(comparison.parts) > 1 else None
        section |= {
            "swatches": _swatches(comparison),
            "tally": Counter(winner.verdict for winner in comparison.main_winners),
            # With one part, the table of winners is already this compact.
            "compact": compact if compact and compact.complete else None,
        }
    return section


def _scope(sweep: SweepResults, comparison: Comparison | None) -> list[str]:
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
    return facts


def _swatches(comparison: Comparison) -> dict[str, str]:
    """The classes that give each candidate the colour and marker that it has in the figures."""
    return {
        printable(label): f"c{COLORS.index(style.color)} m{MARKERS.index(style.marker)}"
        for label, style in candidate_styles(comparison.candidates).items()
    }
