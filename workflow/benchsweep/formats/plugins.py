"""Readers that users wrote. Whatever their code raises is bad input, and is shown as such."""

import importlib
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import wraps

from benchsweep.errors import UserError
from benchsweep.formats.reader import Log, Reader
from benchsweep.formats.results import Results

_NAME = ("format", "name")


def load_reader(name: str, target: str) -> Reader:
    """`target` is `module:attribute`, for a `Reader` or just its `read` function."""
    module, _, attribute = target.partition(":")
    if name == target and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    with _blamed(f"the format '{name}' cannot be loaded"):
        found = getattr(importlib.import_module(module), attribute)
    if not isinstance(found, Reader) and not callable(found):
        raise UserError(f"'{target}' is neither a Reader nor a function (log, results)", _NAME)
    reader = found if isinstance(found, Reader) else Reader(found, options=None)

    @wraps(reader.read)
    def read(log: Log, results: Results) -> None:
        with _blamed(f"the format '{name}' failed"):
            reader.read(log, results)

    return replace(reader, read=read)


@contextmanager
def _blamed(what: str) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        is_theirs = frame.filename != __file__ and "importlib" not in frame.filename
        where = f" at {frame.filename}:{frame.lineno}" if is_theirs else ""
        raise UserError(f"{what}{where}: {type(error).__name__}: {error}", _NAME) from None
