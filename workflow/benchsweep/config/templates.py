"""Templates: text, words for a process, or a line for a shell. A value is always text."""

import re
import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from benchsweep.errors import Key, UserError

#: Filled in only when a launch starts, so that they are no part of its identity.
LATE_NAMES = ("exe", "out", "log")

_TREE = ":tree"
#: Finds the end of a checkout's slot, in a template or in rendered text.
TREE_SLOT = re.compile(_TREE + "[}\0]")

_TOKEN = re.compile(r"\$\{\w+\}|\{\{|\}\}|\{(?P<name>[^\W\d]\w*)(?::(?P<modifier>\w+))?\}")
_SHELL_WORDS = {"cd", "export", "source", ".", "for", "if", "while", "module", "exec", "exit"}


def late(name: str) -> str:
    """Stands for `{exe}`, `{out}` or `{log}` in rendered text. No value can hold a NUL."""
    return f"\0{name}\0"


def tree_name(parameter: str) -> str:
    """The late slot for a checkout of the revision that `parameter` has."""
    return f"{parameter}{_TREE}"


LATE_VALUES = {name: late(name) for name in LATE_NAMES}


def fill_late(text: str, paths: Mapping[str, str], quote: bool = False) -> str:
    if "\0" in text:
        for name, path in paths.items():
            text = text.replace(late(name), shlex.quote(path) if quote else path)
    return text


class Slot(NamedTuple):
    name: str
    split: bool = False
    optional: bool = False

    def is_left_out(self, values: Mapping[str, str]) -> bool:
        return self.optional and self.name not in values


Pieces = Sequence[str | Slot]


class Template:
    """Text with `{name}` slots. `{{` is a brace; other braces, and `${NAME}`, stay as they are."""

    def __init__(self, text: str, key: Key = ()) -> None:
        self.text = text
        self.key = key
        self.pieces = self._parse()
        self.names = {piece.name for piece in self.pieces if isinstance(piece, Slot)}

    def text_of(self, values: Mapping[str, str]) -> str:
        return _join(self.pieces, values)

    def _parse(self) -> Pieces:
        pieces: list[str | Slot] = []
        position = doubled = 0
        for token in _TOKEN.finditer(self.text):
            pieces.append(self.text[position : token.start()])
            position = token.end()
            if token["modifier"] not in (None, "words", "optional", "tree"):
                cure = f"Write {{{token['name']}}} or {{{token['name']}:words}}, or double them."
                raise UserError(f"these braces are no slot: {token[0]}. {cure}", self.key)
            if token["modifier"] == "tree":
                pieces.append(Slot(tree_name(token["name"])))
            elif token["name"]:
                modifier = token["modifier"]
                pieces.append(Slot(token["name"], modifier == "words", modifier == "optional"))
            # A `}}` that closes no `{{` is JSON's or awk's, and keeps both braces.
            elif token[0] == "{{" or (token[0] == "}}" and doubled):
                doubled += 1 if token[0] == "{{" else -1
                pieces.append(token[0][0])
            else:
                pieces.append(token[0])
        return [piece for piece in (*pieces, self.text[position:]) if piece]

    def _split(self, slot: Slot, values: Mapping[str, str]) -> list[str]:
        try:
            return shlex.split(values[slot.name])
        except ValueError as error:
            cause = f"cannot split the {slot.name} '{values[slot.name]}' into words: {error}."
            raise UserError(cause, self.key) from None

    def _flattened(self) -> tuple[str, list[Slot]]:
        """The text with a NUL for each slot, and the slots."""
        text = "".join(piece if isinstance(piece, str) else "\0" for piece in self.pieces)
        return text, [piece for piece in self.pieces if isinstance(piece, Slot)]


def _join(pieces: Pieces, values: Mapping[str, str]) -> str:
    return "".join(
        [
            it if isinstance(it, str) else "" if it.is_left_out(values) else values[it.name]
            for it in pieces
        ]
    )


class WordsTemplate(Template):
    """A command that is split into words before its slots are filled, and needs no shell."""

    def __init__(self, text: str, key: Key = ()) -> None:
        super().__init__(text, key)
        flat, slots = self._flattened()
        flat = flat.replace("\\\n", "").strip()
        try:
            words = shlex.split(flat)
        except ValueError as error:
            raise UserError(f"cannot split this into words: {error}.", key) from None
        if not words:
            raise UserError("this is empty. Give the command to run.", key)
        if syntax := _shell_syntax(flat, words[0]):
            cure = "Set `shell: true`, or quote it if the program should get it as text."
            raise UserError(f"{syntax} is shell syntax, and no shell is used. {cure}", key)
        remaining = iter(slots)
        self.words: list[Pieces] = [
            [next(remaining) if part == "\0" else part for part in re.split("(\0)", word) if part]
            for word in words
        ]
        for word in self.words:
            if len(word) > 1 and any(isinstance(piece, Slot) and piece.split for piece in word):
                raise UserError("a {name:words} slot must be a word of its own.", key)

    def words_of(self, values: Mapping[str, str]) -> list[str]:
        words: list[str] = []
        for word in self.words:
            only = word[0] if len(word) == 1 else None
            if only is None:
                words.append(_join(word, values))
            elif isinstance(only, str):
                words.append(only)
            elif only.split:
                words += self._split(only, values)
            elif not only.is_left_out(values):
                words.append(values[only.name])
        return words


def _shell_syntax(text: str, program: str) -> str | None:
    if program in _SHELL_WORDS or re.match(r"\w+=", program):
        return f"'{program.replace(chr(0), '...')}'"
    quoted = r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\""""
    bare = re.sub(quoted, "_", text, flags=re.DOTALL)
    if "\n" in bare:
        return "a second line"
    found = re.search(r"[|&;<>`]+|\$[\w{(]+|(?<!\S)~(?=/|\s|$)|(?<=[\s/])\*(?=\.\w)|/\*", bare)
    return f"'{found[0]}'" if found else None


class ShellTemplate(Template):
    """A line for a shell. Each value is quoted to suit the quotes that it stands in."""

    def __init__(self, text: str, key: Key = ()) -> None:
        super().__init__(text, key)
        flat, _ = self._flattened()
        self._quotes = _quotes_at_slots(flat)
        # A shell reads these by other rules, under which no quoting is certain.
        self._unquotable = re.search(r"`|(?<!<)<<(?!<)|\$'|\$\(\(", flat)

    def line_of(self, values: Mapping[str, str]) -> str:
        quotes = iter(self._quotes)
        return "".join(
            piece if isinstance(piece, str) else self._quoted(piece, next(quotes), values)
            for piece in self.pieces
        )

    def _quoted(self, slot: Slot, quote: str, values: Mapping[str, str]) -> str:
        if slot.is_left_out(values):
            return ""
        value = values[slot.name]
        if slot.name in LATE_NAMES or slot.name.endswith(_TREE):
            return f"{quote}{value}{quote}"
        safe = shlex.join(self._split(slot, values) if slot.split and not quote else [value])
        if safe == value:
            return value
        if self._unquotable and not re.fullmatch(r"[\w@%+=:,./ -]*", value):
            cause = (
                f"the {slot.name} '{value}' cannot be quoted safely beside {self._unquotable[0]}"
            )
            raise UserError(f"{cause}. Pass it through `env`, or use a script.", self.key)
        return f"{quote}{safe}{quote}"


def _quotes_at_slots(text: str) -> list[str]:
    """For each NUL in `text`, the quote that a shell has open there, if any."""
    quotes, stack = [], [""]
    tokens = re.finditer(r"""\\[^\0]|\$\(|(?<!\S)#|[\0'"()\n]""", text)
    for token in (match[0] for match in tokens):
        inside = stack[-1]
        if token == "\0":
            quotes.append(inside if inside in ("'", '"') else "")
        elif inside in ("'", "#"):
            if token.endswith("'" if inside == "'" else "\n"):
                stack.pop()
        elif token == "$(":
            stack.append("(")
        elif (inside, token) in (('"', '"'), ("(", ")")):
            stack.pop()
        elif inside != '"' and token in ("'", '"', "(", "#"):
            stack.append(token)
    return quotes
