"""Records from logs that exist already."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from benchsweep.errors import UserError
from benchsweep.files import digest, file_digest
from benchsweep.formats.arrays import Coded
from benchsweep.formats.block import Block
from benchsweep.formats.compression import read_file
from benchsweep.formats.reader import CUT_SHORT, Log, Options
from benchsweep.formats.registry import choose_reader
from benchsweep.formats.results import Results
from benchsweep.store.records import Sitting
from benchsweep.tables.inputs import LogFile
from benchsweep.tables.packing import pack, unpack
from benchsweep.tables.param_types import typed
from benchsweep.tables.records import PARTS, Logs, Records, Remarks, Sources, columns_of


@dataclass
class ParsedFile:
    """What one file's content gave. Nothing here depends on its path."""

    entries: Block
    remarks: Remarks = field(default_factory=Remarks)
    machine: dict[str, Any] = field(default_factory=dict)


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
            log = Log(data, options)
            reader = choose_reader(name, log)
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
    blocks = [Block.of(results.entries)] if results.entries else []
    machine = {key: getattr(results, key) for key in ("cpu", "gpus", "host", "started")}
    return ParsedFile(Block.join(blocks + results.blocks), remarks, machine)


def parse_cached(
    logs: list[LogFile], name: str, options: Options, cache: Path, code: str
) -> list[ParsedFile]:
    """Parses only the files whose content `cache` lacks, and clears it of all others."""
    parsed, wanted = [], set()
    for log in logs:
        if not os.path.isfile(log.path) or not os.access(log.path, os.R_OK):
            parsed.append(parse_file(log.path, name, options))
            continue
        kept = cache / digest([file_digest(log.path), name, options, code])
        wanted.add(kept)
        with suppress(OSError, ValueError):
            parsed.append(unpack(kept, (ParsedFile, *PARTS)))
            continue
        parsed.append(parse_file(log.path, name, options))
        pack(kept, parsed[-1])
    for stale in set(cache.glob("*")) - wanted:
        stale.unlink()
    return parsed


def file_records(logs: list[LogFile], parsed: list[ParsedFile], name: str) -> Records:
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
    params = columns_of(map(dict, pools))
    return Records(
        Block.join([each.entries for each in parsed]),
        np.repeat(np.arange(len(logs)), counts),
        Logs(
            np.repeat(np.arange(len(pools)), [len(rows) for rows in pools.values()]),
            Coded.of([log.path for log in logs]),
            Coded.of([sitting["id"] for sitting in sittings]),
            Coded.of([None if count else "invalid" for count in counts]),
            Coded.of([f"{log.path} holds no result" for log in logs]),
        ),
        Sources({k: typed(column) for k, column in params.items()}, Coded.repeat(None, len(pools))),
        remarks,
        sittings,
    )


def _sitting(log: LogFile, parsed: ParsedFile) -> dict[str, Any]:
    # The numbers keep apart files of one name in two projects, whose tables may be joined.
    mark = digest([log.path, parsed.entries.steady.values[:50].tolist(), len(parsed.entries)])
    return asdict(Sitting(f"{Path(log.path).name}@{mark[:8]}", **parsed.machine))


def _nothing_found(logs: list[LogFile], remarks: Remarks, name: str) -> str:
    others = f" or the {len(logs) - 1} other files" if len(logs) > 1 else ""
    cause = f"no result was found in {logs[0].path}{others} with the format {name}"
    if remarks.rejects:
        file, line, _, reason = remarks.rejects[0]
        return f"{cause}. The first line that could not be read is {file}:{line}: {reason}"
    return f"{cause}. Check the format, and that the benchmark ran"
