"""All that the report knows about one sweep."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from benchsweep.files import read_json
from benchsweep.report.columnar import Columns
from benchsweep.report.comparison import Comparison
from benchsweep.report.failures import find_failures, read_rejects
from benchsweep.report.metrics import SideBySide
from benchsweep.tables.info import SweepInfo


@dataclass
class SweepSource:
    name: str
    #: The sweep's config, as YAML.
    config: str
    tables: Path
    figures_folder: Path
    #: The `name`, `title`, `caption` and `warnings` of each figure. One not drawn has no caption.
    figures: list[dict[str, Any]] = field(default_factory=list)


class Sweep:
    def __init__(self, source: SweepSource) -> None:
        self.source = source
        self.name = source.name
        self.info = SweepInfo.load(source.tables)
        self.summary = Columns(source.tables / "summary.parquet")
        self.statuses = Counter(self.summary["status"])
        self.failures = find_failures(self.summary, self.info.parameters, self.info.commands)
        self.rejects = read_rejects(source.tables / "rejects.csv")

        selection = read_json(source.tables / "selection.json")
        self.regressions: list[str] = selection["regressions"]
        self.fail_if_slower: float | None = selection["fail_if_slower"]
        #: None for a sweep that compares nothing.
        self.comparison = (
            Comparison(source.tables, selection, self.summary) if selection["roles"] else None
        )
        #: Those that were drawn, by name.
        self.figures = {it["name"]: it for it in source.figures if it["caption"] is not None}
        of_figures = [warning for figure in source.figures for warning in figure["warnings"]]
        warnings = [*self.info.warnings, *selection["warnings"], *of_figures]
        self.warnings: list[str] = list(dict.fromkeys(warnings))

    def shown_path(self, file: str) -> str:
        """Where a table lies, relative to the report: a copied project gets the same report."""
        return f"tables/{self.source.tables.name}/{file}"

    def shown_figure(self, name: str) -> str:
        return f"figures/{self.source.figures_folder.name}/{name}.svg"

    def varying_columns(self) -> list[str]:
        """The columns that tell the rows of `values` apart."""
        names = [*self.info.parameters, "machine", "part"]
        names = [name for name in names if len(set(self.summary[name])) > 1]
        # A `name` that the others were cut from mostly repeats them.
        fewer = [name for name in names if name not in self.info.cut_from]
        if fewer != names and self._distinct(fewer) == self._distinct(names):
            return fewer
        return names

    def _distinct(self, names: list[str]) -> int:
        return len(set(self.summary.tuples(names)))

    @cached_property
    def values(self) -> SideBySide:
        return SideBySide(self.summary, self.varying_columns())

    @property
    def has_other_metrics(self) -> bool:
        return len(set(self.summary["metric"])) > 1
