"""The one kind of error that is shown to a user without a traceback."""

import difflib
import errno
from collections.abc import Iterable

Key = tuple[str | int, ...]


class UserError(Exception):
    """Bad input. The message names the cause and the cure.

    `key` is the config key at fault, relative to its sweep, such as `("compare", "among")`.
    Stages know no line numbers, so the workflow looks the line up when it shows the error.
    """

    def __init__(self, message: str, key: Key = ()) -> None:
        super().__init__(message)
        self.key = key


class Stopped(UserError):
    """A signal or a time limit ended the work, which another job or run can take up."""


def closest(name: str, known: Iterable[str]) -> str | None:
    return next(iter(difflib.get_close_matches(name.lower(), list(known), n=1)), None)


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence with the likely spelling of `name`, or else with the choices."""
    choices = sorted(known)
    if close := closest(name, choices):
        return f"Did you mean '{close}'?"
    return f"Choose from: {', '.join(choices)}." if choices else "There are none to choose from."


def describe_error(error: UserError | OSError) -> str:
    if isinstance(error, UserError):
        return str(error)
    place = f"{error.filename}: " if error.filename else ""
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    cure = " Free some space on the disk, and run the same command again." if full else ""
    return f"{place}{error.strerror or error}.{cure}"
