"""The manual's pages, and the blocks of code in them."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support.project import REPOSITORY

EXAMPLES = REPOSITORY / "config/examples"
PAGES = [
    REPOSITORY / "README.md",
    *sorted(REPOSITORY.glob("config/**/*.md")),
    *sorted(REPOSITORY.glob("docs/*.md")),
]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)


@dataclass
class Block:
    page: Path
    line: int
    text: str

    def __str__(self):
        return f"{name_of(self.page)}:{self.line}"

    @property
    def data(self):
        return yaml.safe_load(self.text)


def name_of(path):
    return str(path.relative_to(REPOSITORY))


def blocks(*languages):
    texts = {page: page.read_text() for page in PAGES}
    return [
        Block(page, text.count("\n", 0, match.start()) + 1, textwrap.dedent(match[2]))
        for page, text in texts.items()
        for match in FENCE.finditer(text)
        if match[1] in languages
    ]


def whole_configs():
    return [block for block in blocks("yaml") if "sweeps" in block.data]
