"""The parse stage: launches or files to records."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from benchsweep.tables.inputs import LogFile
from benchsweep.tables.records import Records
from benchsweep.tables.sources.files import file_records
from benchsweep.tables.sources.launches import parse_launches

if TYPE_CHECKING:
    from benchsweep.config.sections import Format

__all__ = ["Records", "parse_files", "parse_launches"]


def parse_files(logs: list[LogFile], fmt: Format, folder: Path, code: str) -> None:
    """Saves the records in `folder`. A change of `code` has every file parsed again."""
    file_records(logs, fmt.name, fmt.options, folder / "cache", code).save(folder)
