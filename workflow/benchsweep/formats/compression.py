"""A log's bytes, from a plain or compressed file, within the limit on size."""

import bz2
import gzip
import io
import lzma
import os
import sys
import zlib
from collections.abc import Callable
from typing import NamedTuple

from benchsweep.errors import UserError

#: Arrow's text columns have 32-bit offsets.
MAX_BYTES = 2**31 - 2**20
_STEP = 1 << 16
_TOO_LARGE = "it holds more than 2 GiB. Split it into several files"


class Content(NamedTuple):
    data: bytes
    #: The compressed stream ended early, and `data` is what came before.
    cut_short: bool = False


def read_file(path: str) -> Content:
    """`-` is standard input. Compression is told by content, whatever the file's name."""
    if path == "-":
        return unpack(sys.stdin.buffer.read(MAX_BYTES + 1))
    with open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size > MAX_BYTES:
            raise UserError(_TOO_LARGE)
        return unpack(file.read() if file.seekable() else file.read(MAX_BYTES + 1))


def unpack(data: bytes) -> Content:
    if len(data) > MAX_BYTES:
        raise UserError(_TOO_LARGE)
    if data.startswith(b"\x1f\x8b\x08"):
        return _drain(gzip.open(io.BytesIO(data)).read1)
    if data.startswith(b"\xfd7zXZ\0"):
        return _drain(lzma.open(io.BytesIO(data)).read1)
    if data.startswith(b"BZh") and data[4:10] == b"1AY&SY":
        return _drain(bz2.open(io.BytesIO(data)).read1)
    if data.startswith(b"\x28\xb5\x2f\xfd"):
        import pyarrow as pa

        return _drain(pa.CompressedInputStream(pa.BufferReader(data), "zstd").read)
    return Content(data)


def _drain(read: Callable[[int], bytes]) -> Content:
    whole = io.BytesIO()
    try:
        while piece := read(_STEP):
            if whole.write(piece) and whole.tell() > MAX_BYTES:
                raise UserError(_TOO_LARGE)
    except (EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        ended_early = isinstance(error, EOFError) or "runcated" in str(error)
        if not ended_early or not whole.tell():
            raise UserError(f"it cannot be decompressed ({error}). Copy it again") from None
        data = whole.getvalue()
        return Content(data[: data.rfind(b"\n") + 1] or data, cut_short=True)
    return Content(whole.getvalue())
