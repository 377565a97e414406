"""Users' text, made safe for a terminal and for Markdown."""

import re

from benchsweep.wording import printable

# An underscore inside a word is plain text, and so common in names that escaping it would
# clutter the file.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|~#$]|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARKER = re.compile(r"^(\d+(?=[.)] )|(?=[-+]))")
# GitHub makes links, mentions and emoji of these even after a backslash.
_LIVE_PREFIX = re.compile(r"[@#](?=\w)|:(?=//|[\w+-]+:)|\bwww(?=\.)", re.IGNORECASE)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_WORD_JOINER = "&#8288;"


def printable_lines(text: str) -> list[str]:
    lines = re.split(r"\r\n|[\r\n]", text.strip("\r\n"))
    return [printable(line.expandtabs(4)) for line in lines]


def markdown_text(text: str) -> str:
    escaped = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text).strip().translate(_ENTITIES))
    return _LIVE_PREFIX.sub(rf"\g<0>{_WORD_JOINER}", _LIST_MARKER.sub(r"\1\\", escaped))


def markdown_block(lines: list[str]) -> str:
    """A code block whose fence is longer than any inside it."""
    text = "\n".join(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
