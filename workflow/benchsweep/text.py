"""Bytes to text, however an editor, a terminal or Windows saved them."""

import math
import re
import unicodedata

# Latin-1 gives every byte a meaning, so one of these always fits.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
_TERMINAL_CODE = re.compile(r"\x1b(?:\[[0-?]{0,64}[ -/]?[@-~]|\(B)")


def decode_file(data: bytes) -> str:
    """Not for a command's output, where one stray byte would garble the UTF-8 around it."""
    from charset_normalizer import from_bytes

    # Judged as prose, good UTF-8 full of symbols would lose to another encoding. So next to none
    # of it is judged, and the first encoding that fits all the bytes is taken.
    found = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    )
    return str(found.best())


def plain_line_ends(text: str) -> str:
    if "\r" not in text:
        return text
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def plain(text: str) -> str:
    """With plain line ends, and without byte-order marks, colour codes and NULs."""
    text = plain_line_ends(text)
    if "\x1b" in text:
        text = _TERMINAL_CODE.sub("", text)
    if not text.isascii():
        # macOS stores an accent apart from its letter, which would make a second label.
        text = unicodedata.normalize("NFC", text)
        # A damaged file is read as Latin-1, and its mark with it.
        text = text.replace("\ufeff", "").removeprefix("ï»¿").removeprefix("ÿþ").removeprefix("þÿ")
    return text.replace("\0", "")
