"""Files that a step looked for in vain, and whose arrival would change what it does.

inotify tells of no failed open. But a failure names the file that it missed, and the sources that
were read name the headers and modules that a compiler or Python looked for in several folders.
"""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import islice

from benchsweep.dependencies.present import listing_digest
from benchsweep.dependencies.records import Dependencies
from benchsweep.files import file_state, text_or_nothing
from benchsweep.measure.watching.build_tools.make import MAKEFILES

#: Each is stored with the launches, and looked for whenever a run is planned.
_MOST_PLACES = 2000
_MOST_BYTES = 2**18

_C_FAMILY = re.compile(r".*\.(c|cc|cpp|cxx|c\+\+|cu|cuh|hip|h|hh|hpp|hxx|inc|inl)", re.IGNORECASE)
_INCLUDE = re.compile(r'(?:^[ \t]*#[ \t]*include|__has_include\s*\()\s*(["<])([^">\n]+)', re.M)
_IMPORT = re.compile(r"^[ \t]*(?:from +(\w+)[\w.]* +import\b|import +([\w., ]+))", re.M)
_INCLUDE_FLAG = re.compile(r"""(?<![\w-])(?:-I|-isystem|-iquote) *('[^']+'|"[^"]+"|[^\s;'"]+)""")
_INCLUDE_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")

_COMPLAINT = re.compile(
    r"no such file|not ?found|not exist|no rule to make|missing|ENOENT"
    r"|(can ?not|can't|could ?not|couldn't|unable to|failed to) (open|find|stat|access|read|load)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"""(?<!\w)["'`\u2018]([^"'\u2019\n]+)["'\u2019]""")
_NO_MODULE = re.compile(r"No module named '?([\w.]+)")
_NO_RULE = re.compile(r"No rule to make target ['`](.+?)(?:\.o)?'")
_COMPILED_BY_MAKE = (".c", ".cc", ".cpp", ".cu", ".f90")
_GLOB = re.compile(r"([^*]*/)?\*(\.\w+)?")


def absent(
    read: Collection[str],
    script: str,
    env: Mapping[str, str],
    complaint: str,
    counts: Callable[[str], bool],
) -> Dependencies:
    """`complaint` is the output of a step that failed."""
    sources, complaint = sorted(read), complaint[-_MOST_BYTES:]
    includes, imports = _include_folders(sources, script, env), _import_folders(sources, env)
    if modules := _NO_MODULE.findall(complaint):
        imports.append(".")
    modules += [name for path in sources if path.endswith(".py") for name in _imported(path)]
    starts = [".", *map(os.path.dirname, filter(_is_code, sources if complaint else ()))]
    starts += re.findall(r"(?:\bcd|\s-C) +([^\s;&|]+)", script)
    places = (
        *_joined([*starts, *includes], _missed(complaint)),
        *_joined(imports, (it for name in modules for it in _module_files(name))),
        *_header_places(sources, includes),
    )
    found: Dependencies = {}
    lacking = (it for it in dict.fromkeys(places) if not os.path.exists(it) and counts(it))
    for path in islice(lacking, _MOST_PLACES):
        if _GLOB.fullmatch(path):
            found[f"listing:{path}"] = listing_digest(path)
        else:
            found[f"absent:{path}"] = ""
    return found


def _is_code(path: str) -> bool:
    return bool(_C_FAMILY.fullmatch(path)) or os.path.basename(path) in MAKEFILES


def _joined(folders: Iterable[str], names: Iterable[str]) -> Iterator[str]:
    folders = list(dict.fromkeys(folders))
    for name in dict.fromkeys(names):
        if name.isprintable() and name:
            yield from (os.path.relpath(os.path.join(folder, name)) for folder in folders)


def _missed(complaint: str) -> Iterator[str]:
    """What may be a path, in the lines that tell of a missing one."""
    for target in _NO_RULE.findall(complaint):
        yield from (target + suffix for suffix in _COMPILED_BY_MAKE)
    for line in filter(_COMPLAINT.search, complaint.splitlines()):
        yield from _QUOTED.findall(line)
        rest = _COMPLAINT.sub(": ", re.sub(r"(?i) or directory|\[Errno 2\]", "", line))
        for piece in _QUOTED.sub(": ", rest).split(": "):
            yield piece.strip()
            yield from (word.strip(".,:;()") for word in piece.split()[-1:])


def _include_folders(sources: Collection[str], script: str, env: Mapping[str, str]) -> list[str]:
    """Those that flags name, and those in which the headers turned out to lie."""
    flags = [("", script), *(("", it) for name, it in env.items() if name.endswith("FLAGS"))]
    flags += [
        (os.path.dirname(it), text_or_nothing(it, _MOST_BYTES))
        for it in sources
        if os.path.basename(it) in MAKEFILES
    ]
    folders = [
        os.path.join(start, folder.strip("'\""))
        for start, text in flags
        for folder in _INCLUDE_FLAG.findall(text)
        if "$" not in folder
    ]
    folders += [it for name in _INCLUDE_VARIABLES for it in env.get(name, "").split(":") if it]
    code = list(filter(_C_FAMILY.fullmatch, sources))
    afar = {name for path in code for name in _not_beside(path)}
    for path in code:
        parts = path.split("/")
        folders += ("/".join(parts[:n]) for n in range(len(parts)) if "/".join(parts[n:]) in afar)
    return folders


def _header_places(sources: Iterable[str], folders: list[str]) -> Iterator[str]:
    for path in filter(_C_FAMILY.fullmatch, sources):
        for name, is_quoted in _not_beside(path).items():
            yield from _joined([os.path.dirname(path)] * is_quoted + folders, [name])


def _not_beside(path: str) -> dict[str, bool]:
    """The includes that take a search, and whether it starts beside the file."""
    return {
        name: mark == '"'
        for mark, name in _found(_INCLUDE, path)
        if mark != '"' or not os.path.exists(os.path.join(os.path.dirname(path), name))
    }


def _import_folders(sources: Iterable[str], env: Mapping[str, str]) -> list[str]:
    folders = [it for it in env.get("PYTHONPATH", "").split(os.pathsep) if it]
    for folder in {os.path.dirname(it) for it in sources if it.endswith(".py")}:
        while folder and os.path.exists(f"{folder}/__init__.py") and not folder.endswith(".."):
            folder = os.path.dirname(folder)
        folders.append(folder)
    return sorted(folders)


def _imported(path: str) -> Iterator[str]:
    for source, listed in _found(_IMPORT, path):
        yield from (name for it in (source or listed).split(",") for name in it.split()[:1])


def _module_files(name: str) -> tuple[str, str]:
    stem = name.replace(".", "/")
    return f"{stem}.py", f"{stem}/__init__.py"


def _found(pattern: re.Pattern[str], path: str) -> list[tuple[str, str]]:
    try:
        return _found_in_state(pattern, path, *file_state(os.stat(path)))
    except OSError:
        return []


@lru_cache(maxsize=8192)
def _found_in_state(pattern: re.Pattern[str], path: str, *_: int) -> list[tuple[str, str]]:
    return pattern.findall(text_or_nothing(path, _MOST_BYTES))
