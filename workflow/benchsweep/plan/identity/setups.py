"""Repeats a `setup` that only sets variables, to see which tools it leads to now."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from benchsweep.dependencies.outlook import Outlook
from benchsweep.dependencies.records import Notes
from benchsweep.dependencies.tools import choosing_variables
from benchsweep.files import digest
from benchsweep.measure.command_words import in_lines
from benchsweep.measure.preparing.steps import read_environment, setup_script
from benchsweep.measure.recipe import SHELL

_TIMEOUT_SECONDS = 120
_LOADING = {"module", "ml", ".", "source", "eval", "conda", "mamba", "micromamba", "spack"}
_READING = {"cat", "readlink", "realpath", "which", "ls"}
_HARMLESS = {"export", "unset", "set", "echo", "true", "test", "[", "dirname", "pwd"}
_SUBSTITUTION = re.compile(r"\$\(([^()]*)\)|`([^`]*)`")


class Setups:
    def __init__(self, sittings: Iterable[Notes], outlook: Outlook) -> None:
        self._outlook = outlook
        #: Set-ups that were seen to write no file, and after which tools were used.
        self._unseen = {
            tool["setup"]
            for notes in sittings
            for dependencies in notes["sets"].values()
            for tool in dependencies.values()
            if isinstance(tool, dict) and tool["is_pure"]
        }

    def look_at(self, script: str) -> None:
        if self._unseen and (key := digest(script)) in self._unseen:
            self._unseen.remove(key)
            self._outlook.setups.pop(key, None)
            if _only_loads(script) and (env := _environment_after(script)):
                self._outlook.setups[key] = choosing_variables(env, os.environ)


def _only_loads(script: str) -> bool:
    """One that merely exports what its text says cannot have changed."""
    lines = []
    while found := _SUBSTITUTION.search(script):
        lines.append(found[1] or found[2] or "")
        script = f"{script[: found.start()]}_{script[found.end() :]}"
    words = in_lines("\n".join([script, *lines]))
    programs = set(words.programs) - _HARMLESS
    writes = set(words.products) - {os.devnull} or ">>" in script
    return bool(programs) and programs <= _LOADING | _READING and not writes


def _environment_after(script: str) -> dict[str, str] | None:
    """None where it fails, as one that is meant for a compute node may."""
    with tempfile.TemporaryDirectory() as folder:
        dump, nothing = Path(folder, "environment"), subprocess.DEVNULL
        shell = subprocess.Popen(
            [SHELL, "-ec", setup_script(script, dump)],
            stdin=nothing,
            stdout=nothing,
            stderr=nothing,
            start_new_session=True,
        )
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                shell.wait(_TIMEOUT_SECONDS)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
        return read_environment(dump) if shell.wait() == 0 and dump.exists() else None
