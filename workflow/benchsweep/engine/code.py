"""A digest of the code behind each stage, since Snakemake does not see an imported package."""

import re
from functools import cache
from pathlib import Path

from benchsweep.bundled import PACKAGE
from benchsweep.files import digest, file_digest

_IMPORT = re.compile(r"^ *from benchsweep([\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
# What a stage loads by name or reads as data, where no import shows it.
_FOLDERS = {
    "measure": ("formats", "measure/strategies"),
    "parse": ("formats",),
    "select": ("dispatch",),
    "dispatch": ("dispatch",),
    "figure": ("figures",),
    "report": ("report",),
}
# It lists every stage's spec, and so leads to code that this stage never runs.
_SHARED = PACKAGE / "engine" / "specs.py"


@cache
def code_digest(stage: str) -> str:
    pending = [PACKAGE / "engine" / "stages" / f"{stage}.py"]
    for folder in _FOLDERS.get(stage, ()):
        inside = (PACKAGE / folder).rglob("[!.]*.*")
        pending += [path for path in inside if path.suffix != ".pyc"]
    files: set[Path] = set()
    while pending:
        path = pending.pop()
        if path not in files:
            files.add(path)
            pending += _imports(path)
    return digest({str(path.relative_to(PACKAGE)): _content(path) for path in files})


_content = cache(file_digest)


@cache
def _imports(path: Path) -> list[Path]:
    if path.suffix != ".py" or path == _SHARED:
        return []
    found = []
    for module, names in _IMPORT.findall(path.read_text(encoding="utf-8")):
        base = PACKAGE.joinpath(*module.split("."))
        if base.is_dir():
            found += [base / f"{name}.py" for name in re.findall(r"\w+", names)]
        else:
            found.append(base.with_suffix(".py"))
    return [candidate for candidate in found if candidate.is_file()]
