"""For notebooks: read logs, load a sweep's tables, and rank a DataFrame."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pandas as pd
import pyarrow as pa

from benchsweep.config.sections import Compare, Format, Reading, section_from
from benchsweep.decide.select import select
from benchsweep.decide.selection import Selection
from benchsweep.errors import UserError, suggest
from benchsweep.tables import reading
from benchsweep.tables.model import Tables, load_tables
from benchsweep.tables.normalise import normalise
from benchsweep.tables.sources.frame import frame_records

FilePath = str | PathLike[str]
# Without these, a null would turn a column of sizes into floats, and one of flags into objects.
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """The tables of the same names, and what qualifies them."""

    winners: pd.DataFrame
    ranking: pd.DataFrame
    overall: pd.DataFrame
    warnings: list[str]

    @classmethod
    def of(cls, selection: Selection) -> Self:
        tables = (selection.winners, selection.ranking, selection.overall)
        winners, ranking, overall = map(_frame, tables)
        return cls(winners, ranking, overall, selection.warnings)

    def __repr__(self) -> str:
        return repr(self.winners)


@dataclass(repr=False)
class Sweep:
    """A sweep's tables as DataFrames, each made on first use."""

    tables: Tables
    #: The comparison that the workflow made; None for logs that were only read.
    comparison: Comparison | None = None

    @property
    def parameters(self) -> list[str]:
        return self.tables.info.parameters

    @property
    def warnings(self) -> list[str]:
        return self.tables.info.warnings

    @cached_property
    def summary(self) -> pd.DataFrame:
        return _frame(self.tables.summary)

    @cached_property
    def samples(self) -> pd.DataFrame:
        """With the parameters of each sample's series, and what else `rank` needs to know."""
        joined = [*self.parameters, "machine", "part", "metric", "unit", "status", "printed_step"]
        joined.append("series")
        samples = _frame(self.tables.as_shown(self.tables.samples))
        return self.summary[joined].merge(samples, on="series")

    @cached_property
    def rejects(self) -> pd.DataFrame:
        return _frame(self.tables.rejects)

    def rank(self, **compare: Any) -> Comparison:
        """The keywords are the config's keys under `compare`."""
        selection = select(self.tables, section_from(Compare, compare) if compare else None)
        if selection.roles is None:
            raise UserError(" ".join(selection.warnings) or "no series is usable")
        _announce(selection.warnings)
        return Comparison.of(selection)

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.tables.summary):,} series over {', '.join(self.parameters)}>"


def read_logs(
    files: FilePath | Sequence[FilePath],
    format: str = "auto",
    *,
    rename: Mapping[str, Mapping[Any, Any]] | None = None,
    tags: Mapping[str, Mapping[str, Any]] | None = None,
    derive: Mapping[str, str] | None = None,
    where: str | None = None,
    strict: bool = False,
    machine: str = "default",
    **options: Any,
) -> Sweep:
    """As a sweep with `files` would. Other keywords, such as `unit`, are the format's options."""
    edits = {"rename": rename or {}, "tags": tags or {}, "derive": derive or {}}
    tables = reading.read_logs(
        [files] if isinstance(files, str | PathLike) else files,
        section_from(Format, {**options, "name": format}),
        section_from(Reading, edits | {"where": where, "strict": strict}),
        machine,
    )
    _announce(tables.info.warnings)
    return Sweep(tables)


def load_sweep(sweep: FilePath, results: FilePath = "results") -> Sweep:
    """`sweep` is a sweep's name under `results`, or the path of a folder of tables."""
    named = Path(results, "tables", sweep)
    folder = Path(sweep) if Path(sweep, "summary.parquet").exists() else named
    if not folder.is_dir():
        known = [path.name for path in Path(results, "tables").glob("*")]
        raise UserError(f"there are no tables in {folder}. {suggest(str(sweep), known)}")
    try:
        selection = Selection.load(folder) if (folder / "selection.json").exists() else None
    except (OSError, ValueError) as error:
        raise UserError(f"{folder} is damaged ({error}). `benchsweep run` rebuilds it") from None
    compared = Comparison.of(selection) if selection and selection.roles else None
    return Sweep(load_tables(folder), compared)


def rank(
    frame: pd.DataFrame, *, value: str = "value", unit: str | None = None, **compare: Any
) -> Comparison:
    """Ranks rows of measurements. Other keywords are the config's keys under `compare`.

    A row is a launch, unless a `launch` column groups rows. Columns named as in `Sweep.samples`
    mean what they do there, and all others are parameters.
    """
    ignore = section_from(Compare, compare).ignore
    kept = frame.drop(columns=[name for name in ignore if name in frame])
    compare["ignore"] = [name for name in ignore if name not in frame]
    records = frame_records(kept, value, unit, compare.get("metric"))
    tables = normalise(records, Reading(), "default")
    _announce(tables.info.warnings)
    return Sweep(tables).rank(**compare)


def _frame(table: pa.Table) -> pd.DataFrame:
    frame = table.to_pandas()
    for name, column in zip(table.column_names, table.columns, strict=True):
        if column.null_count and column.type in _NULLABLE:
            frame[name] = column.to_pandas(types_mapper=_NULLABLE.get)
    return frame


def _announce(sentences: list[str]) -> None:
    for sentence in sentences:
        warnings.warn(sentence, stacklevel=3)
