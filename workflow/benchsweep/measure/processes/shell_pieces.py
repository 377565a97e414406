"""A shell's exit status is its last piece's alone. This finds out how the others ended."""

import os
import re
import shlex
import signal
from dataclasses import dataclass, field
from pathlib import Path

from benchsweep.measure.processes.failures import describe_status
from benchsweep.measure.recipe import SHELL

_WATCHER = Path(__file__).with_suffix(".bash")
_CANNOT_RUN = {126: "could not be executed", 127: "was not found"}
_SENT_TO_STOP = {128 + it for it in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL)}
_LONGEST_QUOTE = 80
_WORD = r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|<>()'"`#\\])++"""
_EVAL = re.compile(
    rf"(?m)((?:^|[;&|({{!]|\b(?:if|then|else|do)\b)\s*)eval(?:[ \t]+{_WORD})+"
    r"(?=[ \t]*[;&|)\n]|[ \t]*$|[ \t]+[<>])"
)
_BACKGROUND = r"(?<![&<>|])&(?![&>])"
_STOPS_ITS_JOBS = re.compile(rf"(?s){_BACKGROUND}.*\b(p?kill|killall)\b(?![^;&|\n]*\$\$)")
# In `name=$(program)`, the program's status is the assignment's.
_PLAIN_ASSIGNMENT = re.compile(r"""(?m)(^|;|\bdo\b)\s*\w+="?\$\([^|;&()`\n]*\)"?(?=[ \t]*(;|$))""")
# A lone command's status is the shell's.
_SEVERAL_PIECES = re.compile(r"[|;(`\n]|(?<![<>])&(?!>)|^(!|\.|source|eval)\s")

_IGNORED_STATUS = (
    "Inside a shell command, {piece} ended with exit status {status}, which the shell ignored. "
    "If its work was not done, the time is too short. If that status is as it should be, follow "
    "the piece with `|| true`, in parentheses if it is a pipeline's stage."
)
_UNWATCHED = (
    "A shell command runs so many builtins that watching them would change its time, so a crash "
    "in one of its later pipelines can pass. Start it with `set -eo pipefail`."
)
_NO_BASH = (
    "Without bash, only the last piece of a shell command is checked, so a crash in another can "
    "pass. Install bash."
)


@dataclass
class Findings:
    #: Why the script has failed, whatever its exit status, and the status that says so.
    failure: str = ""
    status: int = 0
    warnings: list[str] = field(default_factory=list)


class WatchedScript:
    def __init__(self, script: str, scratch: Path, is_timed: bool = True) -> None:
        if whole := re.fullmatch(r"""eval ((?:'[^']*'|"'")+)""", script):
            script = shlex.split(whole[1])[0]
        self._script, self._is_timed = script, is_timed
        # Its own, since a server that `before` started may still be adding to another.
        self._notes = scratch / f"pieces-{os.urandom(6).hex()}"
        self._has_pieces = bool(_SEVERAL_PIECES.search(script.strip()))
        #: What to give the shell. No line is added, so that its messages count lines as before.
        self.text = script
        if self._has_pieces and SHELL == "bash":
            watcher = shlex.join([".", str(_WATCHER), str(self._notes), _constructs(script)])
            self.text = f"{watcher}; {_with_steps_after_eval(script)}"

    def findings(self) -> Findings:
        """Of the run that has just ended."""
        found = Findings()
        if not self._has_pieces:
            return found
        if SHELL != "bash":
            return Findings(warnings=[_NO_BASH])
        try:
            notes = self._notes.read_text(errors="replace").split("\n")[:-1]
        except FileNotFoundError:
            return found
        self._notes.unlink()
        ignored = []
        for kind, spelt, command in (note.split("\t", 2) for note in notes if note.count("\t") > 1):
            if kind == "unwatched" and self._needs_watching():
                found.warnings = [_UNWATCHED]
            statuses = [int(number) for number in re.findall(r"\d+", spelt)]
            for stage, status in enumerate(statuses, 1):
                piece = _piece(kind, command, stage, len(statuses))
                if status in (0, 128 + signal.SIGPIPE) or self._is_meant(command, status):
                    continue
                # An untimed step may try a tool that the machine lacks, as in `sudo x || true`.
                if status in _CANNOT_RUN and (self._is_timed or stage < len(statuses)):
                    return Findings(f"{piece} {_CANNOT_RUN[status]}", status)
                if 128 < status < 128 + signal.NSIG:
                    return Findings(f"{piece} was {describe_status(128 - status)}", status)
                if kind != "ended" or stage < len(statuses) or self._skips_work(command):
                    ignored.append(_IGNORED_STATUS.format(piece=piece, status=status))
        found.warnings += ignored[:1]
        return found

    def _is_meant(self, command: str, status: int) -> bool:
        """Arithmetic fails whenever it gives 0, and a script may stop its own background jobs."""
        # The one has no job left to wait for, and the other only repeats a status.
        if (status == 127 and re.match(r"(builtin )?wait\b", command)) or command.startswith(
            "_bs_"
        ):
            return True
        if status in _SENT_TO_STOP:
            return bool(_STOPS_ITS_JOBS.search(self._script))
        return status == 1 and command.startswith(("((", "let "))

    def _skips_work(self, command: str) -> bool:
        """Whether `&&` follows it, and no `if` or `||` deals with its failure."""
        program = re.escape(command.partition(" ")[0])
        pattern = rf"(^|[;|({{]|&&|\b(do|then|else)\b)\s*{program}(?![\w.-])[^;|\n]*&&[^;|\n]*"
        return any(
            not self._script.startswith("||", match.end())
            for match in re.finditer(pattern, self._script, re.MULTILINE)
        )

    def _needs_watching(self) -> bool:
        """A failure outside a pipeline is noted even when commands are no longer watched."""
        later = re.split(r"\bdo\b", self._script, maxsplit=1)[-1]
        return "pipefail" not in self._script and bool(re.search(r"(?<!\|)\|(?!\|)", later))


def _constructs(script: str) -> str:
    """Those that the script may have, since following each costs time."""
    # Waiting for one of these would never end.
    endless = re.search(r"[<>]\(|\b(coproc|disown)\b", script)
    has_functions = re.search(r"\(\s*\)|(?<!\S)(function|source|\.)\s", script)
    rest = _PLAIN_ASSIGNMENT.sub("", script)
    found = {
        "jobs": re.search(_BACKGROUND, script) and not endless,
        "functions": has_functions,
        "subshells": has_functions or rest == script or re.search(r"[(`|&]|\beval\b", rest),
    }
    return " ".join(name for name, is_there in found.items() if is_there)


def _with_steps_after_eval(script: str) -> str:
    """The end of an `eval` forgets its last pipeline, and no trap is run there."""

    def extended(found: re.Match[str]) -> str:
        before = script[: found.end(1)]
        try:
            shlex.split(before)
        except ValueError:
            # It stands in quotes, as text for some other program.
            return found[0]
        return found[0] if "<<" in before else f"{found[0]} $'\\n_bs_return $?'"

    return _EVAL.sub(extended, script)


def _piece(kind: str, command: str, stage: int, stages: int) -> str:
    if kind == "background":
        return "a background job"
    quoted = f"`{command[:_LONGEST_QUOTE]}{'…' * (len(command) > _LONGEST_QUOTE)}`"
    return quoted if stage == stages else f"stage {stage} of the pipeline that ends in {quoted}"
