"""The files that `files` names, and the parameters that their paths give."""

import glob
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from benchsweep import columns
from benchsweep.errors import UserError
from benchsweep.tables.own_output import is_stray_output

_KEY = ("files",)
_WILDCARD = r"\{[^\W\d]\w*\}"
_SPECIAL = re.compile(rf"({_WILDCARD}|\*\*/|\*+|\?|\[[^/\]]+\])")
_GLOB_AS_REGEX = {"**/": "(?:.*/)?", "?": "[^/]"}


@dataclass
class LogFile:
    path: str
    #: As the path spells them.
    params: dict[str, str] = field(default_factory=dict)
    #: The text of `{launch}`. Files that differ in nothing else are launches of the same points.
    launch: str | None = None
    #: What such files share: the path with `*` in place of `{launch}`.
    pooled_path: str | None = None


def find_logs(patterns: list[str], results: Path | None = None) -> list[LogFile]:
    """In an order that does not depend on that of `patterns`. Globs pass over `results`."""
    found: dict[str, LogFile] = {}
    for pattern in sorted(patterns):
        for log in _matching(pattern, results):
            known = found.setdefault(os.path.abspath(log.path), log)
            if len(log.params) + bool(log.launch) > len(known.params) + bool(known.launch):
                found[os.path.abspath(log.path)] = log
    if not found:
        raise UserError("the list is empty. Name at least one file", _KEY)
    logs = sorted(found.values(), key=lambda log: (_in_counting_order(log.path), log.path))
    _tell_apart(logs)
    return logs


def _matching(given: str, results: Path | None) -> list[LogFile]:
    pattern = os.path.normpath(os.path.expanduser(given))
    if pattern == "-" or os.path.exists(pattern):
        return [LogFile(pattern)]
    pieces = _SPECIAL.split(pattern)
    regex = re.compile(_as_regex(pieces), re.DOTALL)
    search = re.sub(rf"\*?(?:{_WILDCARD}\*?)+", "*", pattern)
    logs = []
    for path in glob.glob(search, recursive=True):
        if _is_log(path) and (match := regex.fullmatch(path)):
            logs.append(log := LogFile(path, match.groupdict()))
            if "launch" in log.params:
                log.launch = log.params.pop("launch")
                log.pooled_path = f"{path[: match.start('launch')]}*{path[match.end('launch') :]}"
    start = os.path.dirname(pieces[0])
    wanted = [log for log in logs if not is_stray_output(log.path, pattern, start, results)]
    if not wanted:
        but = f", but for benchsweep's own results, such as {logs[0].path}" if logs else ""
        raise UserError(
            f"no file matches '{given}'{but}. Paths start at the working directory, {os.getcwd()}",
            _KEY,
        )
    return wanted


def _is_log(path: str) -> bool:
    """A file, or a sweep's folder of tables."""
    return os.path.isfile(path) or os.path.isfile(os.path.join(path, "summary.parquet"))


def _as_regex(pieces: list[str]) -> str:
    """`pieces` are plain text and special tokens by turns."""
    parts, seen = [], set()
    for index, piece in enumerate(pieces):
        name = piece[1:-1]
        if index % 2 == 0:
            parts.append(re.escape(piece))
        elif piece.startswith("["):
            # The glob has checked the character.
            parts.append("[^/]")
        elif not piece.startswith("{"):
            parts.append(_GLOB_AS_REGEX.get(piece, ".*" if piece == "**" else "[^/]*"))
        elif name in columns.RESERVED and name != "launch":
            cure = " and set `machine: '{my_machine}'`" if name == "machine" else ""
            raise UserError(
                f"'{name}' is a column of the tables. Call the wildcard {{my_{name}}}{cure}", _KEY
            )
        else:
            parts.append(f"(?P={name})" if name in seen else f"(?P<{name}>[^/]+)")
            seen.add(name)
    return "".join(parts)


def _in_counting_order(path: str) -> str:
    return re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), path)


def _tell_apart(logs: list[LogFile]) -> None:
    """Adds the parameter `file` if wildcards leave some files alike."""
    if len({(frozenset(log.params.items()), log.launch) for log in logs}) == len(logs):
        return
    paths = ["/" + (log.pooled_path or log.path).lstrip("/") for log in logs]
    shared = len(os.path.commonpath([os.path.dirname(path) for path in paths]))
    for log, path in zip(logs, paths, strict=True):
        if "file" in log.params:
            raise UserError(
                f"{log.path} has the same wildcards as another file. Add a wildcard for the part "
                "of the path that differs",
                _KEY,
            )
        log.params["file"] = path[shared:].lstrip("/")
