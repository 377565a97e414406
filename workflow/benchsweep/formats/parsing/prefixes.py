"""What ctest, CI services, containers and launchers put before each line of a program's output."""

import re
from collections import Counter
from collections.abc import Iterator

# Several programs may print at once under these, as in `ctest -j -V`.
_SOURCE = (
    r" {0,4}[0-9]{1,5}(?::|>)(?: |$)"  # ctest, srun --label, MSBuild
    r"|[\w.-]{1,60} {1,40}\|(?: |$)"  # docker compose
    r"|\[[0-9]+,[0-9]+\]<std(?:out|err)>: ?"  # mpirun --tag-output
)
_STAMP = (
    r"(?:[^\t\n]{1,200}\t[^\t\n]{1,200}\t)?"  # gh run view --log
    r"[0-9]{4}[-/][0-9]{2}[-/][0-9]{2}[T ][0-9:.,]{8,18}(?:Z|[-+][0-9:]{4,5})?"
    r"(?: [0-9]{2}[OE]\+?)?(?: |$)"  # GitHub, Azure and GitLab
    r"|[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?(?:  ?|$)"  # Jenkins
    r"|#[0-9]{1,4} [0-9]+\.[0-9]+(?: |$)"  # docker build
    r"|\[[^\n\"{}\[\]]{1,80}\]:?(?: |$)"  # Maven, sbt, kubectl, and times in brackets
)
_KNOWN = re.compile(rf"(?=.)(?:{_STAMP}){{0,3}}+({_SOURCE})?+(?:{_STAMP}){{0,3}}+")
_ANY_KNOWN = re.compile(f"^(?:{_STAMP}|{_SOURCE})", re.MULTILINE)
# Any other is learnt from the log: it ends in one of these, and only its digits change.
_LAST_MARK = re.compile(r"[-:\]|>)](?: |$)|(?<=^INFO:root):|^(?:INFO|DEBUG) ")
_UNQUOTED = re.compile(r'[^"{]{0,120}')
_DIGITS = re.compile("[0-9]+")
_LINES_SEEN = 300


def prefixes(text: str) -> Iterator[re.Pattern[str]]:
    """Those that lines of `text` may have, the longest first."""
    if shared := _shared_start(text.split("\n", _LINES_SEEN)[:_LINES_SEEN]):
        learnt = "[0-9]+".join(map(re.escape, shared.split("0")))
        yield re.compile(f"{_KNOWN.pattern}(?:{learnt} ?)?")
    if _ANY_KNOWN.search(text):
        yield _KNOWN


def _shared_start(lines: list[str]) -> str:
    """The longest that most lines have behind any known prefix, with 0 for each number."""
    starts: Counter[str] = Counter()
    lines = [rest for line in lines if (rest := _behind(_KNOWN, line)).strip()]
    for line in lines:
        start = _DIGITS.sub("0", line[: len(line) - len(_behind(_UNQUOTED, line))])
        starts.update(start[: mark.end()].rstrip() for mark in _LAST_MARK.finditer(start))
    enough = max(2, len(lines) / 2)
    return max((start for start, seen in starts.items() if seen > enough), key=len, default="")


def _behind(prefix: re.Pattern[str], line: str) -> str:
    return line[found.end() :] if (found := prefix.match(line)) else line


def prefixed_lines(text: str, prefix: re.Pattern[str]) -> str:
    """Only the lines that have it, without it."""
    return "\n".join(rest for line in text.split("\n") if (rest := _behind(prefix, line)) != line)


def without_prefix(text: str, prefix: re.Pattern[str]) -> str:
    """All lines. Those of one source are brought together where several took turns."""
    by_source: dict[str, list[str]] = {}
    source, (*lines, unended) = "", text.split("\n")
    for line in lines:
        found = prefix.match(line)
        source = found[1].strip() if found and found[1] else source
        by_source.setdefault(source, []).append(line[found.end() if found else 0 :])
    return "\n".join(
        [*(it for each in by_source.values() for it in each), _behind(prefix, unended)]
    )
