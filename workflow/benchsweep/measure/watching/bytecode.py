"""Python opens a module's bytecode in place of its source."""

import contextlib
import glob
import os


def source_of(path: str) -> str | None:
    """For a file in `__pycache__`; pytest's rewritten modules are named alike."""
    folder, name = os.path.split(path)
    if name.endswith(".pyc"):
        return os.path.join(os.path.dirname(folder), f"{name.partition('.')[0]}.py")
    return None


def is_cache(folder: str) -> bool:
    return folder.endswith("__pycache__")


def drop_if_older(bytecode: str, source: str | None) -> None:
    """Python trusts it if the source has its old size and time, but no edit keeps a ctime."""
    with contextlib.suppress(OSError):
        if source and os.stat(source).st_ctime_ns >= os.stat(bytecode).st_mtime_ns:
            os.unlink(bytecode)


def drop_older_than(source: str) -> None:
    if source.endswith(".py"):
        folder, name = os.path.split(glob.escape(source[:-3]))
        for bytecode in glob.glob(os.path.join(folder, "__pycache__", f"{name}.*.pyc")):
            drop_if_older(bytecode, source)
