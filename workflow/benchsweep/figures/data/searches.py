"""A sweep's searches, each with its problem, for the kinds that draw them."""

from typing import Any

from benchsweep.config.expressions import Expression
from benchsweep.figures.data.request import Request
from benchsweep.search.trace import SearchTrace, with_problems
from benchsweep.tables.parquet import read_parquet


def selected_searches(request: Request) -> list[tuple[dict[str, Any], SearchTrace]]:
    sweep = request.sweep
    found = with_problems(sweep.info, read_parquet(sweep.folder / "summary.parquet"), sweep.per)
    if not found:
        raise request.error("kind", f"{request.spec.kind} needs a sweep with `search`")
    return [found[row] for row in kept_problems(request, [problem for problem, _ in found])]


def kept_problems(request: Request, problems: list[dict[str, Any]]) -> list[int]:
    """The positions of those that `where` keeps."""
    if request.spec.facet or request.spec.part:
        request.warn(f"{request.spec.kind} has no use for facet or part. Leave that out.")
    keeps = Expression(request.spec.where or "true", request.key("where"))
    keeps.require(problems[0])
    if not (kept := [row for row, problem in enumerate(problems) if keeps(problem)]):
        raise request.error("where", "this keeps no problem")
    return kept
