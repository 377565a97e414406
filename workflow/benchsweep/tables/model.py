"""A sweep's tables, in memory and in their folder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.csv

from benchsweep import columns
from benchsweep.errors import UserError
from benchsweep.files import read_json, write_json
from benchsweep.tables.csvfile import write_csv
from benchsweep.tables.info import SweepInfo
from benchsweep.tables.parquet import read_parquet, write_in_pieces, write_parquet


def _schema(names: tuple[str, ...], types: dict[pa.DataType, tuple[str, ...]]) -> pa.Schema:
    special = {name: kind for kind, listed in types.items() for name in listed}
    return pa.schema([(name, special.get(name, pa.float64())) for name in names])


SAMPLES_SCHEMA = _schema(
    (*columns.SAMPLES, "round"),
    {pa.string(): ("series", "sitting", "phase"), pa.int64(): ("launch", "iteration", "round")},
)
REPORTED_SCHEMA = pa.schema([f for f in SAMPLES_SCHEMA if f.name not in ("iteration", "phase")])
#: The summary's own columns, which follow its parameters.
SUMMARY_SCHEMA = _schema(
    columns.SUMMARY,
    {
        pa.string(): ("series", "machine", "part", "metric", "unit", "status", "message", "origin"),
        pa.int64(): ("n_launches", "n_failed", "n_samples"),
        pa.bool_(): ("verified",),
    },
)
REJECTS_SCHEMA = _schema(
    ("file", "line", "text", "reason"),
    {pa.string(): ("file", "text", "reason"), pa.int64(): ("line",)},
)


def round_column(parameters: Sequence[str]) -> str:
    """What users see `round` as. It gives way to a parameter of that name, so that joins work."""
    name = "round"
    while name in parameters:
        name = f"launch_{name}"
    return name


def _read_launches(path: Path, round_name: str) -> pa.Table:
    table = read_parquet(path)
    if round_name not in table.column_names:
        return table.append_column("round", pa.nulls(len(table), pa.int64()))
    return table.rename_columns({round_name: "round"})


@dataclass
class Tables:
    summary: pa.Table
    samples: pa.Table
    rejects: pa.Table = field(default_factory=REJECTS_SCHEMA.empty_table)
    #: For each series, the answer of its point, as `verify.answers` describes it.
    answers: dict[str, dict[str, Any]] = field(default_factory=dict)
    info: SweepInfo = field(default_factory=SweepInfo)
    #: For the series without samples: each launch's own median, or else its mean.
    reported: pa.Table = field(default_factory=REPORTED_SCHEMA.empty_table)

    @property
    def has_usable_series(self) -> bool:
        statuses = self.summary["status"].unique().to_pylist()
        return not set(statuses).isdisjoint(columns.USABLE_STATUSES)

    def as_shown(self, launches: pa.Table) -> pa.Table:
        """`samples` or `reported`, with `round` under the name that users see."""
        return launches.rename_columns({"round": round_column(self.info.parameters)})

    def save(self, folder: Path, samples: Iterable[pa.Table] | None = None) -> None:
        """`samples` are the pieces of that table, where it is too large to be held whole."""
        pieces = map(self.as_shown, [self.samples] if samples is None else samples)
        write_in_pieces(pieces, self.as_shown(self.samples).schema, folder / "samples.parquet")
        write_parquet(self.summary, folder / "summary.parquet")
        write_parquet(self.as_shown(self.reported), folder / "reported.parquet")
        write_csv(self.rejects, folder / "rejects.csv")
        self.info.save(folder)
        if self.answers:
            write_json(folder / "answers.json", self.answers)
        else:
            (folder / "answers.json").unlink(missing_ok=True)

    @classmethod
    def load(cls, folder: Path, samples: bool = True) -> Self:
        answers = folder / "answers.json"
        info = SweepInfo.load(folder)
        round_name = round_column(info.parameters)
        return cls(
            summary=read_parquet(folder / "summary.parquet"),
            samples=_read_launches(folder / "samples.parquet", round_name)
            if samples
            else SAMPLES_SCHEMA.empty_table(),
            rejects=pyarrow.csv.read_csv(
                folder / "rejects.csv",
                parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
                convert_options=pyarrow.csv.ConvertOptions(column_types=REJECTS_SCHEMA),
            ),
            answers=read_json(answers) if answers.exists() else {},
            info=info,
            reported=_read_launches(folder / "reported.parquet", round_name),
        )


def load_tables(path: Path) -> Tables:
    """From a folder that a user named."""
    try:
        tables = Tables.load(path)
        tables.summary.select([*tables.info.parameters, *columns.SUMMARY])
        tables.samples.select(columns.SAMPLES)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{path} is not a sweep's folder of tables, such as results/tables/SWEEP, or it is "
            f"damaged and `benchsweep run` must rebuild it: {error}",
            ("files",),
        ) from None
    return tables
