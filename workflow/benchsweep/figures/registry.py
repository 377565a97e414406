"""The kinds of figure. Each is a module, imported only when it is drawn."""

from importlib import import_module
from typing import Protocol, cast

from benchsweep.figures.data.request import Request
from benchsweep.figures.drawing.view import Drawing


class Kind(Protocol):
    KEYS: tuple[str, ...]
    """The keys that it takes, beside `COMMON_KEYS`."""

    def draw(self, request: Request) -> Drawing: ...


COMMON_KEYS = ("kind", "title", "facet", "part", "where", "pdf")


def load(kind: str) -> Kind:
    """A new kind is a file in kinds/, and its name in `config.sections.FigureKind`."""
    return cast(Kind, import_module(f"benchsweep.figures.kinds.{kind}"))
