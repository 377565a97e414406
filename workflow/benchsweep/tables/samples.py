"""The samples table, kept compact until it is written."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchsweep.formats.arrays import Coded, Ints, Ragged, spans
from benchsweep.formats.arrow import from_coded, from_list, from_numpy
from benchsweep.tables.model import SAMPLES_SCHEMA, repeating

PHASES = ("warmup", "steady")
_ROWS_AT_ONCE = 1 << 19


@dataclass
class Samples:
    """All fields but `ids` have a row for each launch of each series."""

    ids: pa.Array
    #: Rows of `ids`, ascending.
    series: Ints
    sitting: Coded
    launch: Ints
    round: Coded
    warmup: Ragged
    steady: Ragged

    def table(self) -> pa.Table:
        return pa.Table.from_batches(
            [batch.cast(SAMPLES_SCHEMA) for batch in self._batches()], SAMPLES_SCHEMA
        )

    def write(self, path: Path, round_name: str) -> None:
        """The file that `table` would give, without ever holding each row's text."""
        text = pa.dictionary(pa.int32(), pa.string())
        schema = pa.schema(
            [(f.name, text if f.type == pa.string() else f.type) for f in SAMPLES_SCHEMA]
        )
        schema = schema.set(len(schema) - 1, pa.field(round_name, pa.int64()))
        with pq.ParquetWriter(
            path,
            schema,
            store_schema=False,
            use_dictionary=repeating(schema),
            write_statistics=False,
        ) as writer:
            for batch in self._batches():
                writer.write_batch(batch.rename_columns(schema.names))

    def _batches(self) -> Iterator[pa.RecordBatch]:
        counts = self.warmup.counts + self.steady.counts
        stretch = (np.cumsum(counts) - 1) // _ROWS_AT_ONCE
        rows = np.flatnonzero(counts)
        for some in np.split(rows, np.flatnonzero(np.diff(stretch[rows])) + 1):
            if len(some):
                yield self._batch(some, counts[some])

    def _batch(self, rows: Ints, counts: Ints) -> pa.RecordBatch:
        def text(codes: Ints, values: pa.Array) -> pa.Array:
            return pa.DictionaryArray.from_arrays(
                from_numpy(codes.astype(np.int32, copy=False)), values, safe=False
            )

        def each(numbers: Ints) -> Ints:
            return np.repeat(numbers, counts)

        iteration = spans(np.zeros_like(counts), counts)
        is_steady = iteration >= each(self.warmup.counts[rows])
        value = np.empty(len(iteration))
        value[is_steady] = _stretch(self.steady, rows)
        value[~is_steady] = _stretch(self.warmup, rows)
        low, high = self.series[rows[[0, -1]]]
        sitting = self.sitting.take(rows).sorted()
        columns = [
            text(each((self.series[rows] - low).astype(np.int32)), self.ids[low : high + 1]),
            text(each(sitting.codes), from_list(sitting.values, str)),
            from_numpy(each(self.launch[rows])),
            from_numpy(iteration),
            text(is_steady.view(np.int8), from_list(PHASES, str)),
            from_numpy(value),
            from_coded(self.round.take(each(rows)), int),
        ]
        return pa.record_batch(columns, names=SAMPLES_SCHEMA.names)


def _stretch(column: Ragged, rows: Ints) -> np.ndarray:
    """The values from the first of `rows` to the last."""
    return column.values[column.counts[: rows[0]].sum() : column.counts[: rows[-1] + 1].sum()]
