"""A selector as its JSON file holds it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from benchsweep.files import read_json

#: A position in `candidates`, NOTHING, or {"if": term, "then": tree, "else": tree}.
Tree = Any
NOTHING = -1
#: In a sweep's folder of tables.
SELECTOR_FILE = "selector.json"


@dataclass
class Selector:
    #: By name, each problem parameter's `kind`, and the `values` or the `range` that was measured.
    parameters: dict[str, dict[str, Any]]
    candidates: list[dict[str, Any]]
    tree: Tree
    name: str = "pick"
    #: Geometric means against each problem's best: on problems left out of the fit, on those in
    #: it, and of the one candidate that is best everywhere.
    slowdown: float | None = None
    fitted_slowdown: float | None = None
    single_slowdown: float | None = None
    single_candidate: dict[str, Any] | None = None
    worst_slowdown: float | None = None
    problems: int = 0
    #: How often the pick for a problem that was left out had no usable value there.
    unusable_picks: int = 0
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def load(cls, tables_folder: Path) -> Self | None:
        path = tables_folder / SELECTOR_FILE
        return cls(**read_json(path)) if path.exists() else None
