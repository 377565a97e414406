"""A sweep's tables, in memory and in their folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from benchsweep import columns
from benchsweep.files import read_json, write_json
from benchsweep.tables.csvfile import write_csv
from benchsweep.tables.info import SweepInfo


def _schema(names: tuple[str, ...], types: dict[pa.DataType, tuple[str, ...]]) -> pa.Schema:
    special = {name: kind for kind, listed in types.items() for name in listed}
    return pa.schema([(name, special.get(name, pa.float64())) for name in names])


SAMPLES_SCHEMA = _schema(
    columns.SAMPLES,
    {pa.string(): ("series", "sitting", "phase"), pa.int64(): ("launch", "iteration")},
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


def repeating(schema: pa.Schema) -> list[str]:
    """The columns that a dictionary shrinks. Trying one on measured numbers only costs time."""
    return [field.name for field in schema if field.type != pa.float64()]


def _write_parquet(table: pa.Table, path: Path) -> None:
    pq.write_table(table, path, use_dictionary=repeating(table.schema))


def read_parquet(path: Path) -> pa.Table:
    # pq.read_table would import pyarrow.dataset, and pandas with it.
    with pq.ParquetFile(path) as file:
        return file.read()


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

    def save(self, folder: Path) -> None:
        self.save_without_samples(folder)
        _write_parquet(self.samples, folder / "samples.parquet")

    def save_without_samples(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        _write_parquet(self.summary, folder / "summary.parquet")
        _write_parquet(self.reported, folder / "reported.parquet")
        write_csv(self.rejects, folder / "rejects.csv")
        self.info.save(folder)
        if self.answers:
            write_json(folder / "answers.json", self.answers)
        else:
            (folder / "answers.json").unlink(missing_ok=True)

    @classmethod
    def load(cls, folder: Path) -> Self:
        answers = folder / "answers.json"
        return cls(
            summary=read_parquet(folder / "summary.parquet"),
            samples=read_parquet(folder / "samples.parquet"),
            rejects=pyarrow.csv.read_csv(
                folder / "rejects.csv",
                parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
                convert_options=pyarrow.csv.ConvertOptions(column_types=REJECTS_SCHEMA),
            ),
            answers=read_json(answers) if answers.exists() else {},
            info=SweepInfo.load(folder),
            reported=read_parquet(folder / "reported.parquet"),
        )
