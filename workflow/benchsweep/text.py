"""Bytes to text, however an editor, a terminal or Windows saved them."""

import codecs
import re
import unicodedata
from collections.abc import Iterator

# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_WIDE_MARKS = (
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "utf-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "utf-16"),
)
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]{0,64}[ -/]?[@-~]|\(B)")
_PIECE_BYTES = 1 << 20
_CLEANED_BYTES = 1 << 13
_NOT_PLAIN = b"\r\x1b\0"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    # Byte by byte, so that stray bytes do not spoil the UTF-8 around them.
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("benchsweep.cp1252", _as_windows_1252)


def decode(data: bytes) -> str:
    """Text with plain line ends, and without byte-order marks, colour codes and NULs."""
    if encoding := _wide_encoding(data):
        return _clean(data.decode(encoding, "replace"))
    return _clean(data.decode("utf-8", "benchsweep.cp1252"))


def _clean(text: str) -> str:
    if "\r" in text:
        text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\x1b" in text:
        text = _TERMINAL_CODE.sub("", text)
    if not text.isascii():
        # macOS stores an accent apart from its letter, which would make a second label.
        text = unicodedata.normalize("NFC", text)
    return text.replace("\ufeff", "").replace("\0", "")


def pieces(data: bytes) -> Iterator[memoryview]:
    """Runs of whole lines, each for `clean_utf8`, so that a large log is never copied whole."""
    if _wide_encoding(data):
        data = decode(data).encode()
    return _runs_of_lines(data, _PIECE_BYTES)


def _runs_of_lines(data: bytes, size: int) -> Iterator[memoryview]:
    start = 0
    while start < len(data):
        end = data.find(b"\n", start + size) + 1 or len(data)
        yield memoryview(data)[start:end]
        start = end


def clean_utf8(piece: memoryview) -> bytes:
    """What `decode` gives, as UTF-8."""
    data = bytes(piece)
    if _is_plain(data):
        return data
    if _wide_encoding(data):
        return decode(data).encode()
    # A few lines at a time, so that one odd line does not have all the others decoded.
    return b"".join(
        run if _is_plain(run) else _clean(run.decode("utf-8", "benchsweep.cp1252")).encode()
        for run in map(bytes, _runs_of_lines(data, _CLEANED_BYTES))
    )


def _is_plain(data: bytes) -> bool:
    return data.isascii() and not any(byte in data for byte in _NOT_PLAIN)


def _wide_encoding(data: bytes) -> str | None:
    # Stray bytes can look like a mark, but wide text of digits and Latin letters is half NULs.
    if data.count(b"\0", 0, 4096) * 4 < min(len(data), 4096):
        return None
    for marks, encoding in _WIDE_MARKS:
        if data.startswith(marks):
            return encoding
    head = data[:64]
    if all(head[0::2]) and not any(head[1::2]):
        return "utf-16-le"
    return "utf-16-be" if all(head[1::2]) and not any(head[0::2]) else None
