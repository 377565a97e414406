"""Users' text, made safe for a terminal, Markdown, HTML and LaTeX."""

import re
from html import escape

from markupsafe import Markup

from benchsweep.wording import printable

# An underscore inside a word is plain text, and so common in names that escaping it would
# clutter the file.
_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]|~#$]|(?<![^\W_])_|_(?![^\W_])")
_LIST_MARKER = re.compile(r"^(\d+(?=[.)] )|(?=[-+]))")
# GitHub makes links, mentions and emoji of these even after a backslash.
_LIVE_PREFIX = re.compile(r"[@#](?=\w)|:(?=//|[\w+-]+:)|\bwww(?=\.)", re.IGNORECASE)
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Backticks inside a word are part of a name.
_CODE = re.compile(r"(?<![^\s(])`([^`]+)`(?![^\s).,:;'])")
_HARMLESS_CODE = re.compile(r"[\w .,:=%/|{}\[\]-]+")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # After a line's end, these would be read as its options.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}"}
    | {"×": r"$\times$", "µ": r"$\mu$", "–": "--", "…": r"\dots{}"}
)
_WORD_JOINER = "&#8288;"


def printable_lines(text: str) -> list[str]:
    lines = re.split(r"\r\n|[\r\n]", text.strip("\r\n"))
    return [printable(line.expandtabs(4)) for line in lines]


def markdown_cell(text: str) -> str:
    escaped = _MARKDOWN_SPECIAL.sub(r"\\\g<0>", printable(text).translate(_ENTITIES))
    return _LIVE_PREFIX.sub(rf"\g<0>{_WORD_JOINER}", escaped)


def markdown_text(text: str) -> str:
    """It may start a line. A config key or a command between backticks stays code."""
    pieces = _CODE.split(printable(text).strip())
    pieces[::2] = map(markdown_cell, pieces[::2])
    pieces[1::2] = [
        f"`{code}`" if _HARMLESS_CODE.fullmatch(code) else markdown_cell(f"`{code}`")
        for code in pieces[1::2]
    ]
    return _LIST_MARKER.sub(r"\1\\", "".join(pieces))


def html_text(text: str) -> Markup:
    """A config key or a command between backticks becomes code."""
    return Markup(_CODE.sub(r"<code>\1</code>", escape(printable(text), quote=False)))


def markdown_block(lines: list[str]) -> str:
    """A code block whose fence is longer than any inside it."""
    text = "\n".join(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def latex_text(text: str) -> str:
    # Two hyphens, as in an option, would become a dash.
    pieces = re.split("(?<=-)(?=-)", printable(text))
    return "{}".join(piece.translate(_LATEX) for piece in pieces)
