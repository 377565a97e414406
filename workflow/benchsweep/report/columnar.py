"""Parquet tables as plain lists.

The report runs after every edit, so it must not pay for importing pandas. `read_table`,
`to_numpy` and most of `pyarrow.compute` would import it.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq


class Columns:
    """A Parquet file whose columns are read when first asked for. A missing one is all null."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._metadata = pq.read_metadata(path)
        self._names = self._metadata.schema.to_arrow_schema().names
        self._lists: dict[str, list[Any]] = {}

    def __len__(self) -> int:
        return self._metadata.num_rows

    def __getitem__(self, name: str) -> list[Any]:
        if name not in self._lists:
            self._lists[name] = self._read(name) if name in self._names else [None] * len(self)
        return self._lists[name]

    def _read(self, name: str) -> list[Any]:
        with pq.ParquetFile(self._path, metadata=self._metadata) as file:
            return file.read([name], use_threads=False)[name].to_pylist()

    def tuples(self, names: Sequence[str]) -> Iterator[tuple[Any, ...]]:
        if not names:
            return iter([()] * len(self))
        return zip(*(self[name] for name in names), strict=True)

    def row(self, index: int, names: Sequence[str]) -> dict[str, Any]:
        return {name: self[name][index] for name in names}
