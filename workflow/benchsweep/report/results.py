"""All that the report knows about one sweep."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pyarrow as pa

from benchsweep.decide.selection import Selection
from benchsweep.report.comparison import ComparisonView
from benchsweep.report.failures import find_failures
from benchsweep.report.metrics import MetricsByPoint
from benchsweep.tables.grouping import distinct, tuples, varying
from benchsweep.tables.model import Tables
from benchsweep.tables.parquet import read_parquet


@dataclass
class SweepSource:
    """Where a sweep's results lie."""

    name: str
    #: The sweep's config, as YAML.
    config: str
    tables: Path
    figures_folder: Path
    #: What `figures.render.render` returned. A figure that was not drawn has no caption.
    figures: list[dict[str, Any]] = field(default_factory=list)
    #: For the commands that the report offers: the config's path, unless it is the usual one, and
    #: the run's words after `--config`.
    configfile: str | None = None
    settings: Sequence[str] = ()
    #: What has come to light since the tables were written.
    warnings: Sequence[str] = ()


class SweepResults:
    """Without a `source` the results are in memory only, and no text names a file."""

    def __init__(
        self, name: str, tables: Tables, selection: Selection, source: SweepSource | None = None
    ) -> None:
        self.name, self.selection, self.source = name, selection, source
        self.summary, self.info, self.rejects = tables.summary, tables.info, tables.rejects
        self.folder = source.tables if source else None
        self.statuses = set(distinct(self.summary, "status"))
        self.failures = find_failures(self.summary, self.info)
        #: None for a sweep that compares nothing.
        self.comparison = ComparisonView(selection, self.summary) if selection.roles else None
        figures = source.figures if source else []
        #: Those that were drawn.
        self.figures = [figure for figure in figures if figure["caption"] is not None]
        of_figures = [warning for figure in figures for warning in figure["warnings"]]
        late = source.warnings if source else ()
        self.warnings = list(
            dict.fromkeys([*late, *self.info.warnings, *selection.warnings, *of_figures])
        )

    @classmethod
    def load(cls, source: SweepSource) -> Self:
        tables = Tables.load(source.tables, samples=False)
        return cls(source.name, tables, Selection.load(source.tables), source)

    def table(self, name: str) -> pa.Table | None:
        """A further table of the sweep's folder, such as `steps`, if it is there."""
        path = self.folder and self.folder / f"{name}.parquet"
        return read_parquet(path) if path and path.exists() else None

    def shown_path(self, file: str) -> str:
        """Where a table lies, relative to the report: a copied project gets the same report."""
        return f"tables/{self.folder.name}/{file}" if self.folder else file

    def log_command(self, selector: str) -> str:
        """`selector` picks the point, and is quoted already."""
        source, words = self.source, []
        if source and source.configfile:
            words += ["--configfile", source.configfile]
        if source and source.settings:
            words += ["--config", *source.settings]
        return " ".join(filter(None, ["benchsweep log", self.name, selector, shlex.join(words)]))

    @property
    def retry_command(self) -> str:
        config = [self.source.configfile] if self.source and self.source.configfile else []
        settings = self.source.settings if self.source else ()
        return shlex.join(["benchsweep", "run", *config, "--config", *settings, "retry=failed"])

    @cached_property
    def varying_columns(self) -> list[str]:
        """The columns that tell the rows of `values` apart."""
        names = [*self.info.parameters, "machine", "part"]
        names = varying(self.summary, names)
        # A `name` that the others were cut from mostly repeats them.
        fewer = [name for name in names if name not in self.info.cut_from]
        if fewer != names and self._combinations(fewer) == self._combinations(names):
            return fewer
        return names

    def _combinations(self, names: list[str]) -> int:
        return len(set(tuples(self.summary, names)))

    @cached_property
    def values(self) -> MetricsByPoint:
        return MetricsByPoint(self.summary, self.varying_columns)

    @property
    def has_other_metrics(self) -> bool:
        return len(self.summary["metric"].unique()) > 1
