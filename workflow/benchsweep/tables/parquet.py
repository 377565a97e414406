"""Parquet files, which a reader sees whole or not at all."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from benchsweep.files import replacing


def write_parquet(table: pa.Table, path: Path) -> None:
    write_in_pieces([table], table.schema, path)


def write_in_pieces(pieces: Iterable[pa.Table], schema: pa.Schema, path: Path) -> None:
    # Trying a dictionary on measured numbers only costs time.
    repeating = [field.name for field in schema if field.type != pa.float64()]
    with (
        replacing(path) as partial,
        pq.ParquetWriter(
            partial, schema, use_dictionary=repeating, write_statistics=False
        ) as writer,
    ):
        for piece in pieces:
            writer.write_table(piece)


def read_parquet(path: Path) -> pa.Table:
    with pq.ParquetFile(path) as file:
        return file.read()
