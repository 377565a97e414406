"""Records from logs that exist already."""

import json
import os
import re
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from benchsweep.errors import UserError
from benchsweep.files import digest, file_digest
from benchsweep.formats.block import block_of, join
from benchsweep.formats.compression import read_file
from benchsweep.formats.reader import CUT_SHORT, Log, Options
from benchsweep.formats.registry import choose_reader
from benchsweep.formats.results import Results
from benchsweep.store.records import Sitting
from benchsweep.tables.inputs import LogFile
from benchsweep.tables.labels.types import path_parameters
from benchsweep.tables.parquet import read_parquet, write_parquet
from benchsweep.tables.records import Records, log_table, with_logs
from benchsweep.tables.remarks import Remarks

_UTF_8_AS_LATIN_1 = re.compile("[ÂÃÎ][\xa0-\xbf]")
_MIXED = (
    "A file mixes UTF-8 with other bytes, so names with accents are garbled. To drop those bytes, "
    "pass it through `iconv -c -f utf-8 -t utf-8`."
)


@dataclass
class ParsedFile:
    """What one file's content gave. Nothing here depends on its path."""

    entries: pa.Table
    remarks: Remarks
    machine: dict[str, Any]

    def save(self, path: Path) -> None:
        said = json.dumps([vars(self.remarks), self.machine])
        write_parquet(self.entries.replace_schema_metadata({"said": said}), path)

    @classmethod
    def load(cls, path: Path) -> Self:
        entries = read_parquet(path)
        remarks, machine = json.loads(entries.schema.metadata[b"said"])
        return cls(entries.replace_schema_metadata(), Remarks(**remarks), machine)


def _tables_nearby(folder: Path) -> str | None:
    """The cure, where `folder` is a part of some project's results."""
    beside_store = ["../tables/*"] if folder.name == "raw" else []
    for place in (".", "*", "tables/*", *beside_store):
        if found := sorted(folder.glob(f"{place}/sweep.json")):
            tables = os.path.normpath(found[0].parent)
            return f"To read benchsweep's results, name a sweep's tables alone: {tables}"
    return None


def parse_file(path: str, name: str, options: Options) -> ParsedFile:
    if os.path.isdir(path):
        cure = _tables_nearby(Path(path)) or f"Write '{path}/*' for its files"
        raise UserError(f"{path} is a folder. {cure}", ("files",))
    results, remarks = Results(), Remarks()
    try:
        data, cut_short = read_file(path)
        if data and not data.isspace():
            log = Log(data, options, path=path)
            reader = choose_reader(name, log)
            if not data.startswith(b"PAR1") and _UTF_8_AS_LATIN_1.search(log.head):
                results.warn(_MIXED)
            reader.read(log, results)
            remarks.follow(reader, results)
    except UserError as error:
        is_unknown = name == "auto" and error.key == ("format",)
        hint = _tables_nearby(Path(path).parent) if is_unknown else None
        message = f"{path}: {error}. {hint}" if hint else f"{path}: {error}"
        raise UserError(message, error.key or ("files",)) from None
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}", ("files",)) from None
    if cut_short and all(sentence != CUT_SHORT for sentence, _ in results.warnings):
        results.warn(CUT_SHORT)
    remarks.hear(results, "")
    blocks = [block_of(results.entries)] if results.entries else []
    machine = {key: getattr(results, key) for key in ("cpu", "gpus", "host", "started")}
    return ParsedFile(join(blocks + results.blocks), remarks, machine)


def file_records(
    logs: list[LogFile], name: str, options: Options, cache: Path | None = None, code: str = ""
) -> Records:
    """`logs` may also be folders of finished tables. A change of `code` makes `cache` stale."""
    folders = [Path(log.path) for log in logs]
    if name == "benchsweep" or (
        name == "auto" and all((it / "summary.parquet").is_file() for it in folders)
    ):
        files = [path for it in folders for path in sorted(it.glob("*")) if path.is_file()]
        return Records(folders=logs, folder_digest=digest(list(map(file_digest, files))))
    if cache:
        return _joined(logs, _parse_cached(logs, name, options, cache, code), name)
    return _joined(logs, [parse_file(log.path, name, options) for log in logs], name)


def _parse_cached(
    logs: list[LogFile], name: str, options: Options, cache: Path, code: str
) -> list[ParsedFile]:
    """Parses only the files whose content `cache` lacks, and clears it of all others."""
    parsed, wanted = [], set()
    for log in logs:
        if not os.path.isfile(log.path) or not os.access(log.path, os.R_OK):
            parsed.append(parse_file(log.path, name, options))
            continue
        kept = cache / f"{digest([file_digest(log.path), name, options, code])}.parquet"
        wanted.add(kept)
        with suppress(OSError, ValueError):
            parsed.append(ParsedFile.load(kept))
            continue
        parsed.append(parse_file(log.path, name, options))
        parsed[-1].save(kept)
    for stale in set(cache.glob("*")) - wanted:
        stale.unlink()
    return parsed


def _joined(logs: list[LogFile], parsed: list[ParsedFile], name: str) -> Records:
    pools: dict[frozenset[tuple[str, str]], list[int]] = {}
    for row, log in enumerate(logs):
        pools.setdefault(frozenset(log.params.items()), []).append(row)
    order = [row for rows in pools.values() for row in rows]
    logs, parsed = [logs[row] for row in order], [parsed[row] for row in order]

    remarks, counts = Remarks(), [len(each.entries) for each in parsed]
    for log, each in zip(logs, parsed, strict=True):
        remarks.include(each.remarks, log.path)
        if not len(each.entries):
            remarks.warn(f"A file holds no result in the format {name}.", log.path)
    if not any(counts):
        raise UserError(_nothing_found(logs, remarks, name), ("format",))
    sittings = [_sitting(log, each) for log, each in zip(logs, parsed, strict=True)]
    rows = log_table(
        np.repeat(np.arange(len(pools)), [len(rows) for rows in pools.values()]),
        path_parameters(list(map(dict, pools)), remarks),
        origin=[log.path for log in logs],
        sitting=[sitting["id"] for sitting in sittings],
        status=[None if count else "invalid" for count in counts],
        message=[f"{log.path} holds no result" for log in logs],
    )
    entries = join([each.entries for each in parsed])
    return Records(
        with_logs(entries, np.repeat(np.arange(len(logs)), counts)), rows, remarks, sittings
    )


def _sitting(log: LogFile, parsed: ParsedFile) -> dict[str, Any]:
    # The numbers keep apart files of one name in two projects, whose tables may be joined.
    numbers = pc.list_flatten(parsed.entries["steady"])[:50].to_pylist()
    mark = digest([log.path, numbers, len(parsed.entries)])
    return asdict(Sitting(f"{Path(log.path).name}@{mark[:8]}", **parsed.machine))


def _nothing_found(logs: list[LogFile], remarks: Remarks, name: str) -> str:
    others = f" or the {len(logs) - 1} other files" if len(logs) > 1 else ""
    cause = f"no result was found in {logs[0].path}{others} with the format {name}"
    if remarks.rejects:
        file, line, _, reason = remarks.rejects[0]
        return f"{cause}. The first line that could not be read is {file}:{line}: {reason}"
    return f"{cause}. Check the format, and that the benchmark ran"
