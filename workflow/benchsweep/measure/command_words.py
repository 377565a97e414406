"""What a command reads and writes, as far as its words tell. Nothing is run, and no file read."""

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from benchsweep.config.templates import TREE_SLOT
from benchsweep.measure.recipe import Recipe

_SHELLS = {"sh", "bash", "dash", "zsh"}
_INTERPRETERS = {*_SHELLS, "python", "python3", "pypy3", "perl", "ruby", "node", "julia", "Rscript"}
_COPIERS = {"cp", "mv", "ln", "install"}
_REPLACING = {"-o", ">", "&>", ">|"}
_APPENDING = {">>", "&>>"}
_SEPARATOR = re.compile(r"[;&|()]+")
_ASSIGNMENT = re.compile(r"\w+=")
_QUOTED = re.compile(r"""'([^']*)'|"([^"]*)\"""")
_WORD = re.compile(r"""[();<>|&]+|(?:[^ \t\r\n();<>|&'"]+|'[^']*'|"[^"]*")+""")
_NEEDS_SHLEX = re.compile(r"""['"\\#]""")
_REDIRECTION = re.compile(r"[&|]?[<>]+[&|]?")


@dataclass
class CommandWords:
    #: Every word that may be the path of a file to read, or a glob for some.
    paths: list[str] = field(default_factory=list)
    #: What an interpreter is told to run, which is a script whatever its name.
    scripts: list[str] = field(default_factory=list)
    modules: list[str] = field(default_factory=list)
    #: The first word of each command.
    programs: list[str] = field(default_factory=list)
    #: The files that are written anew.
    products: list[str] = field(default_factory=list)
    #: Where else a relative path may start. Which `cd` is in force is the shell's to know.
    _folders: list[str] = field(default_factory=list)

    def add_lines(self, script: str) -> None:
        for words in _commands(script):
            self.add_words(words)

    def add_words(self, words: Sequence[str]) -> None:
        paths, products = [], []
        for previous, word in pairwise(("", *words)):
            if previous in _REPLACING:
                products.append(word)
            elif previous in ("-c", "-ec", "-lc") and not _SHELLS.isdisjoint(words):
                self.add_lines(word)
            elif previous == "-m":
                self.modules.append(word)
                paths.append(word)
            elif previous not in _APPENDING:
                paths.append(word.rpartition("=")[2] if word[:1] == "-" else word)
        self.programs += [word for word in words if not _ASSIGNMENT.match(word)][:1]
        program = words[0].rpartition("/")[2]
        if program in _INTERPRETERS:
            self.scripts += self._placed(words[1:2])
        elif program == "cd":
            self._folders += self._placed(words[1:2])[-1:]
        elif program in _COPIERS and not any(map(_REDIRECTION.fullmatch, words)):
            products.append(words[-1])
        self.paths += self._placed(paths)
        self.products += self._placed(products)

    def feeds(self, other: "CommandWords") -> bool:
        """Whether this writes a file that `other` names."""
        products = set(map(os.path.normpath, self.products)) - {os.devnull}
        return not products.isdisjoint(map(os.path.normpath, other.paths))

    def _placed(self, paths: Sequence[str]) -> Sequence[str]:
        if not self._folders:
            return paths
        # In a checkout, the project's files of the same names are not meant.
        starts = self._folders if TREE_SLOT.search(self._folders[-1]) else ("", *self._folders)
        return [os.path.join(folder, path) for folder in starts for path in paths]


def in_words(words: Sequence[str]) -> CommandWords:
    command = CommandWords()
    command.add_words(words)
    return command


def in_lines(script: str) -> CommandWords:
    command = CommandWords()
    command.add_lines(script)
    return command


def _commands(script: str) -> Iterator[list[str]]:
    # To shlex a line's end is a space like any other.
    script = script.replace("\\\n", "").replace("\n", "\n; ")
    command: list[str] = []
    for word in (*_words(script), ";"):
        if not _SEPARATOR.fullmatch(word):
            command.append(word)
        elif command:
            yield command
            command = []


def _words(script: str) -> list[str]:
    # What shlex would give, in a twentieth of its time.
    if not _NEEDS_SHLEX.search(script):
        return _WORD.findall(script)
    if "\\" not in script and not _NEEDS_SHLEX.search(_QUOTED.sub("", script)):
        words = _WORD.findall(script)
        return [_QUOTED.sub(r"\1\2", it) if "'" in it or '"' in it else it for it in words]
    lexer = shlex.shlex(script, posix=True, punctuation_chars=True)
    lexer.whitespace_split = True
    try:
        return list(lexer)
    except ValueError:
        return script.split()


def in_launch(recipe: Recipe) -> CommandWords:
    """For a function, the words that start its interpreter."""
    if "shell" in recipe:
        return in_lines(recipe["shell"])
    words = recipe.get("command") or recipe.get("python")
    return in_words(words) if words else CommandWords()
