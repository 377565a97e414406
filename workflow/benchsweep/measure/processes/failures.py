"""Says why a process failed."""

import re
import signal
from collections.abc import Sequence

from benchsweep.measure.processes.running import MAX_OUTPUT_BYTES, Exit

_LINES_QUOTED = 3
_MAX_QUOTE = 600
# The linker gives its cause without the word "error".
_COMPILER_ERROR = re.compile(r"\berror\b.{0,8}:|undefined reference to|cannot find -l")
_CRASH_NOTICE = re.compile(
    rb"(?m)(?:^|\d +|: )(Segmentation fault|Bus error|Illegal instruction|Floating point exception"
    rb"|Aborted|Killed|(?:command )?not found|Traceback(?= \(most recent))(?:$|  | \()"
)
_PERF = re.compile(r"\bperf +(stat|record)\b")

FLOOD = (
    f"its output passed the limit of {MAX_OUTPUT_BYTES // 2**20} MiB. "
    "Send bulk data to {out} or to /dev/null, as `stdout: discard` does"
)


def describe_status(code: int) -> str:
    """`code` is an exit status, or the negated number of a signal."""
    if code >= 0:
        return f"exit status {code}"
    names = {-number: number.name for number in signal.Signals}
    return f"killed by signal {-code} ({names.get(code, 'unnamed')})"


def describe_failure(result: Exit, timeout: float, inner: str = "") -> str:
    """Empty for a success. `inner` is a failure inside it, which its status need not show."""
    if result.cutoff == "flood":
        return FLOOD
    if result.cutoff == "timeout":
        cause = f"timed out after {timeout:g} s"
    elif inner or result.code:
        cause = inner or describe_status(result.code)
    else:
        return ""
    quote = _quote(result.stderr) or _quote(result.stdout)
    if (inner or result.code == 127) and "not found" in quote:
        quote += ". Install it, or put it on the PATH (`setup` can load a module)"
    return f"{cause}: {quote}" if quote else cause


def crash_under_perf(words: Sequence[str], stderr: bytes) -> str:
    """`perf stat` ends with status 0 after its program was killed, and only prints the signal."""
    if stderr and _PERF.search(" ".join(words)):
        lines = stderr[-20000:].decode(errors="replace").splitlines()
        said = {line.rpartition(": ")[2] for line in lines if ": " in line}
        for number in set(signal.Signals) - {signal.SIGPIPE}:
            if signal.strsignal(number) in said:
                return f"the program under perf was {describe_status(-number)}"
    return ""


def signs_of_a_crash(stderr: bytes) -> list[str]:
    """Warnings for a success. A script or a program may outlive its children and its threads."""
    if found := _CRASH_NOTICE.search(stderr[-20000:]):
        return [
            f"A launch succeeded, but its standard error says '{found[1].decode()}', so part of "
            "its work may not have been done. Look at it with `benchsweep log`. In a bash script, "
            "`set -eo pipefail` makes such a launch fail."
        ]
    return []


def _quote(output: bytes) -> str:
    """The lines most likely to hold the cause."""
    text = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", output[-20000:].decode(errors="replace"))
    # The spawning shell's own prefix, as in `sh: 9: exec: prog: not found`.
    text = re.sub(r"^(\S*sh|/proc/self/fd/7): (line )?\d+: (exec: )?", "", text, flags=re.MULTILINE)
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if "Traceback (most recent call last):" in lines:
        places = [line for line in lines if line.startswith('File "') and "<frozen" not in line]
        place = places[-1] if places else ""
        own = re.search(r"[/\\](timer\.py|importlib)", place)
        chosen = [lines[-1] if own or not place else f"{lines[-1]} ({place})"]
    else:
        compiler_errors = [line for line in lines if _COMPILER_ERROR.search(line)]
        chosen = compiler_errors[:_LINES_QUOTED] or lines[-_LINES_QUOTED:]
    quote = "".join(c if c.isprintable() else " " for c in " | ".join(chosen))
    return quote if len(quote) <= _MAX_QUOTE else f"{quote[:_MAX_QUOTE]}…"
