"""What ctest, CI services, containers and launchers put before each line of a program's output."""

import re

# Several programs may print at once under these, as in `ctest -j -V`.
_SOURCE = (
    r" {0,4}[0-9]{1,5}(?::|>)(?: |$)"  # ctest, srun --label, MSBuild
    r"|[\w.-]{1,60} {1,40}\|(?: |$)"  # docker compose
    r"|\[[0-9]+,[0-9]+\]<std(?:out|err)>: ?"  # mpirun --tag-output
)
_STAMP = (
    r"(?:[^\t\n]{1,200}\t[^\t\n]{1,200}\t)?"  # gh run view --log
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:.,]{8,18}(?:Z|[-+][0-9:]{4,5})?"
    r"(?: [0-9]{2}[OE]\+?)?(?: |$)"  # GitHub, Azure and GitLab
    r"|[0-9]{2}:[0-9]{2}:[0-9]{2}(?:\.[0-9]+)?(?:  ?|$)"  # Jenkins
    r"|#[0-9]{1,4} [0-9]+\.[0-9]+(?: |$)"  # docker build
    r"|\[[^\n\"{}\[\]]{1,80}\]:?(?: |$)"  # Maven, sbt, kubectl, and times in brackets
)
_PREFIX = re.compile(rf"(?=.)(?:{_STAMP}){{0,3}}+({_SOURCE})?+(?:{_STAMP}){{0,3}}+")
_ANY_PREFIX = re.compile(f"^(?:{_STAMP}|{_SOURCE})", re.MULTILINE)


def prefixed_lines(text: str) -> str:
    """Only the lines that have a prefix, without it."""
    if not _ANY_PREFIX.search(text):
        return ""
    found = (_PREFIX.match(line) for line in text.split("\n"))
    return "\n".join(each.string[each.end() :] for each in found if each and each.end())


def without_prefixes(text: str) -> str:
    """All lines. Those of one source are brought together where several took turns."""
    by_source: dict[str, list[str]] = {}
    source, (*lines, unended) = "", text.split("\n")
    for line in lines:
        found = _PREFIX.match(line)
        source = found[1].strip() if found and found[1] else source
        by_source.setdefault(source, []).append(line[found.end() if found else 0 :])
    last = unended[found.end() :] if (found := _PREFIX.match(unended)) else unended
    return "\n".join([*(line for lines in by_source.values() for line in lines), last])
