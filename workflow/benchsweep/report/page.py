"""report.html: one file that holds its own styles, script, data and figures."""

import base64
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from benchsweep.figures.palette import COLORS, MARKERS, candidate_styles
from benchsweep.report import phrases
from benchsweep.report.answer import Answer
from benchsweep.report.comparison import Comparison
from benchsweep.report.escaping import printable, printable_lines
from benchsweep.report.explorer import explorers_of
from benchsweep.report.glance import VERDICTS, glance_at
from benchsweep.report.provenance import describe_sittings
from benchsweep.report.sweep import Sweep
from benchsweep.wording import count, point

_HERE = Path(__file__).parent
_MOST_GLANCE_ROWS = 32
# An SVG with thousands of marks is slow to draw, as well as large.
_LARGEST_SVG = 400_000


def html_report(sweeps: Sequence[tuple[Sweep, Answer]]) -> str:
    # Small sweeps need little room, so room goes by size.
    sizes = [len(sweep.summary) + 100 for sweep, _ in sweeps]
    sections = [
        _section(sweep, answer, size / sum(sizes))
        for (sweep, answer), size in zip(sweeps, sizes, strict=True)
    ]
    return (
        _environment()
        .get_template("page.html")
        .render(
            sections=sections,
            colors=COLORS,
            verdicts=VERDICTS,
            styles=Markup((_HERE / "static/report.css").read_text(encoding="utf-8")),
            script=Markup((_HERE / "static/report.js").read_text(encoding="utf-8")),
        )
    )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_HERE / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=_without_control_characters,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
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


def _section(sweep: Sweep, answer: Answer, share: float) -> dict[str, Any]:
    comparison = sweep.comparison if sweep.comparison and sweep.comparison.winners else None
    section = {
        "sweep": sweep,
        "answer": answer,
        "comparison": comparison,
        "scope": _scope(sweep, comparison),
        "explorers": explorers_of(sweep, share),
        "figures": [
            {**figure, "source": _image(sweep.source.figures_folder, figure["name"])}
            for figure in sweep.source.figures
        ],
        "machines": sorted(set(sweep.summary["machine"]) - {None}),
        "setups": describe_sittings(sweep.info.sittings),
        "swatches": {},
    }
    if comparison:
        glance = glance_at(sweep, _MOST_GLANCE_ROWS) if len(comparison.parts) > 1 else None
        section |= {
            "swatches": _swatches(comparison),
            "tally": Counter(winner.verdict for winner in comparison.main_winners),
            # With one part, the table of winners is already this compact.
            "glance": glance if glance and glance.complete else None,
        }
    return section


def _scope(sweep: Sweep, comparison: Comparison | None) -> list[str]:
    facts = [count(len(sweep.summary), "series")]
    if comparison:
        facts = [
            count(len(comparison.problems), "problem"),
            count(len(comparison.candidates), "candidate"),
            f"{comparison.metric}, {comparison.better} is better",
        ]
    if launches := set(sweep.summary["n_launches"]) - {None, 0}:
        fewest = f"{min(launches):,} to " if len(launches) > 1 else ""
        facts.append(f"{fewest}{count(max(launches), 'launch')} a point")
    return facts


def _swatches(comparison: Comparison) -> dict[str, str]:
    """The classes that give each candidate the colour and marker that it has in the figures."""
    return {
        printable(label): f"c{COLORS.index(style.color)} m{MARKERS.index(style.marker)}"
        for label, style in candidate_styles(comparison.candidates).items()
    }


def _image(folder: Path, name: str) -> str:
    svg, png = folder / f"{name}.svg", folder / f"{name}.png"
    size = svg.stat().st_size
    as_svg = size <= _LARGEST_SVG or size <= png.stat().st_size
    kind, path = ("svg+xml", svg) if as_svg else ("png", png)
    return Markup(f"data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}")
