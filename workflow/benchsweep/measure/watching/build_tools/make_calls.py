"""How make was called, as it tells itself. A script, a loop or another make may have called it."""

import contextlib
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

_FOLDER = "BENCHSWEEP_MAKE_CALLS"
# Make expands GPATH once, after it has read its makefiles, and this leaves it empty. A makefile of
# ours, under MAKEFILES, would be offered to the project's catch-all rules.
_NOTE = (
    "$(if $(filter %sh,$(firstword $(SHELL))),$(shell { "
    f'note="$${{{_FOLDER}-/dev/null}}/$$$$"; '
    'command -p cat /proc/$$PPID/environ >"$$note.env" && '
    '{ printf "%s\\0" "$$PWD"; command -p cat /proc/$$PPID/cmdline; } >"$$note.call"; '
    "} 2>/dev/null; :))"
)
#: With its value, and after any options of one letter that take none.
_CHANGE_OF_FOLDER = re.compile(r"\0(?:--directory[=\0]|(-[BbdeikLmnpqrRsStw]*)C\0?)[^\0]*")


class MakeCall(NamedTuple):
    folder: str
    words: tuple[str, ...]
    env: Mapping[str, str]


def _notes_in(scratch: Path) -> Path:
    return scratch / "make-calls"


def noting(env: Mapping[str, str], scratch: Path) -> dict[str, str]:
    """For untimed steps only, since a note takes milliseconds."""
    return {"GPATH": _NOTE, **env, _FOLDER: str(_notes_in(scratch))}


def without_noting(env: Mapping[str, str]) -> dict[str, str]:
    return {name: it for name, it in env.items() if name != _FOLDER and it != _NOTE}


class MakeCalls:
    def __init__(self, scratch: Path) -> None:
        self._notes = _notes_in(scratch)
        self._notes.mkdir()

    def drain(self) -> list[MakeCall]:
        """The outermost first."""
        calls = []
        for name in sorted(os.listdir(self._notes)):
            if name.endswith(".call"):
                note = self._notes / name
                with contextlib.suppress(OSError, ValueError):
                    calls.append(_call(_taken(note), _taken(note.with_suffix(".env"))))
        return sorted(calls, key=lambda call: call.env.get("MAKELEVEL", "").zfill(3))


def _taken(note: Path) -> str:
    text = os.fsdecode(note.read_bytes())
    note.unlink()
    return text.removesuffix("\0")


def _call(line: str, environment: str) -> MakeCall:
    """Its folder is where `-C` has led."""
    line = _CHANGE_OF_FOLDER.sub(lambda it: f"\0{it[1]}" if len(it[1] or "") > 1 else "", line)
    folder, program, *words = line.split("\0")
    settings = (it.split("=", 1) for it in environment.split("\0") if "=" in it)
    return MakeCall(os.path.realpath(folder), (program, *words), dict(settings))
