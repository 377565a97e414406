"""The store's format: a line of JSON for each record, with a checksum of its own."""

import base64
import json
import zlib
from pathlib import Path
from typing import Any

from benchsweep.errors import UserError

VERSION = 1
VERSION_FILE = "VERSION"
SUFFIX = ".jsonl"

_PREFIX = b'{"crc":"%08x",'
_PREFIX_LENGTH = len(_PREFIX % 0)
_dumps = json.JSONEncoder(separators=(",", ":")).encode
_loads = json.JSONDecoder().raw_decode


def encode(record: dict[str, Any]) -> bytes:
    rest = _dumps(record).encode()[1:]
    return b"%s%s\n" % (_PREFIX % zlib.crc32(rest), rest)


def decode(line: bytes) -> dict[str, Any] | None:
    """None for a damaged line."""
    line = line.rstrip(b"\r\n")
    if line[:_PREFIX_LENGTH] != _PREFIX % zlib.crc32(line[_PREFIX_LENGTH:]):
        return None
    return _loads(line.decode())[0]


def pack_output(name: str, data: bytes) -> dict[str, str]:
    """Output as text where it is UTF-8, so that grep and jq can read it, and else as Base64."""
    try:
        return {name: data.decode()}
    except UnicodeDecodeError:
        return {f"{name}_base64": base64.b64encode(data).decode()}


def unpack_output(name: str, record: dict[str, Any]) -> bytes | None:
    if name in record:
        return record[name].encode()
    packed = record.get(f"{name}_base64")
    return None if packed is None else base64.b64decode(packed)


def check_version(store: Path) -> None:
    path = store / VERSION_FILE
    if path.exists():
        text = path.read_text(errors="replace").strip()
        if not text.isdecimal():
            cure = f"If this benchsweep wrote the store, put {VERSION} in the file."
            raise UserError(f"{path} does not hold a format version. {cure}")
        refuse_newer(int(text), path)


def refuse_newer(version: int, path: Path) -> None:
    if version > VERSION:
        raise UserError(
            f"{path}: the store has format version {version}, which is newer than the version "
            f"{VERSION} that this benchsweep reads. Upgrade benchsweep, or choose another folder "
            "with --config results=FOLDER. The store was not changed."
        )
