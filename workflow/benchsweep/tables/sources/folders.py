"""Folders of finished tables, which `files` may name in place of logs."""

from pathlib import Path

from benchsweep.files import digest, file_digest
from benchsweep.tables.inputs import LogFile
from benchsweep.tables.records import Records


def are_tables(logs: list[LogFile], format_name: str) -> bool:
    if format_name == "auto":
        return all(Path(log.path, "summary.parquet").is_file() for log in logs)
    return format_name == "benchsweep"


def folder_records(logs: list[LogFile]) -> Records:
    files = [path for log in logs for path in sorted(Path(log.path).glob("*")) if path.is_file()]
    return Records(folders=logs, folder_digest=digest(list(map(file_digest, files))))
