"""A shell's exit status is its last piece's alone. This finds out how the others ended."""

import re
import shlex
import signal
from dataclasses import dataclass, field
from pathlib import Path

from benchsweep.measure.failures import describe_status
from benchsweep.measure.recipe import SHELL

_WATCHER = Path(__file__).with_suffix(".bash")
_CANNOT_RUN = {126: "could not be executed", 127: "was not found"}
_SENT_TO_STOP = {128 + it for it in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGKILL)}
_LONGEST_QUOTE = 80
_FUNCTION = re.compile(r"\(\s*\)|(?<!\S)(function|source|\.)\s")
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
    def __init__(self, script: str, scratch: Path) -> None:
        self._script, self._notes = script, scratch / "pieces"
        self._has_pieces = bool(_SEVERAL_PIECES.search(script.strip()))
        #: What to give the shell. No line is added, so that its messages count lines as before.
        self.text = script
        if self._has_pieces and SHELL == "bash":
            has_jobs = re.search(r"(?<![&<>|])&(?![&>])", script)
            # Waiting for one of these would never end.
            endless = re.search(r"[<>]\(|\b(coproc|disown)\b", script)
            background = "background" if has_jobs and not endless else ""
            functions = "functions" if _FUNCTION.search(script) else ""
            watcher = shlex.join([".", str(_WATCHER), str(self._notes), background, functions])
            self.text = f"{watcher}; {script}"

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
                if status in (0, 128 + signal.SIGPIPE) or self._is_meant(kind, command, status):
                    continue
                if status in _CANNOT_RUN:
                    return Findings(f"{piece} {_CANNOT_RUN[status]}", status)
                if 128 < status < 128 + signal.NSIG:
                    return Findings(f"{piece} was {describe_status(128 - status)}", status)
                if kind != "ended" or stage < len(statuses) or self._skips_work(command):
                    ignored.append(_IGNORED_STATUS.format(piece=piece, status=status))
        found.warnings += ignored[:1]
        return found

    def _is_meant(self, kind: str, command: str, status: int) -> bool:
        """Arithmetic fails whenever it gives 0, and a script may stop its own background jobs."""
        waits = re.match(r"(builtin )?wait\b", command)
        if waits and status == 127:
            # There was no job left to wait for.
            return True
        if waits or kind == "background":
            stops_jobs = re.search(r"\b(p?kill|killall)\b(?![^;&|\n]*\$\$)", self._script)
            return bool(stops_jobs) and status in _SENT_TO_STOP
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


def _piece(kind: str, command: str, stage: int, stages: int) -> str:
    if kind == "background":
        return "a background job"
    quoted = f"`{command[:_LONGEST_QUOTE]}{'…' * (len(command) > _LONGEST_QUOTE)}`"
    return quoted if stage == stages else f"stage {stage} of the pipeline that ends in {quoted}"
