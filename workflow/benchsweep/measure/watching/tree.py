"""Which folders of a project are watched, and by which names their files are known."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from pathlib import Path

from benchsweep.bundled import PACKAGE
from benchsweep.workspace import Workspace

_SKIPPED_NAMES = frozenset(
    {".git", ".hg", ".svn", ".snakemake", ".work", ".cache", ".ccache", ".hypothesis", ".tox"}
)
#: A virtual and a conda environment, and a cache, each by a name that it holds.
ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
_MARKERS = frozenset({*ENVIRONMENT_MARKERS, "CACHEDIR.TAG"})
_BENCHMARKS = tuple(os.path.join(PACKAGE, name, "") for name in ("suites", "starter"))


def is_skipped_name(name: str) -> bool:
    return name in _SKIPPED_NAMES or (name.startswith(".") and name.endswith("_cache"))


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def joined(folder: str, name: str) -> str:
    return name if folder == "." else f"{folder}/{name}"


def project_root() -> str:
    """The git work tree around the working directory, or else that folder."""
    here = Path.cwd()
    return str(next((it for it in (here, *here.parents) if (it / ".git").exists()), here))


class Tree:
    """Paths start at the working directory."""

    def __init__(self, workspace: Workspace, is_exempt: Callable[[str], bool]) -> None:
        here = Path.cwd()
        self.root, self.is_exempt = project_root(), is_exempt
        results = workspace.root.resolve()
        own = [workspace.store, workspace.work, workspace.parsed(""), workspace.tables("")]
        self._results = [str(it.resolve()) for it in own]
        if not here.is_relative_to(results):
            self._results.append(str(results))
        #: For a path, the symbolic links that lead to it.
        self._links: dict[str, set[str]] = defaultdict(set)
        #: What lies outside and is reached through a link, with the first such link.
        self._outside: dict[str, str] = {}

    def walk(self, start: str | None = None) -> Iterator[tuple[str, list[os.DirEntry[str]]]]:
        """Each folder with its entries, the project's own first. A linked outside file has none."""
        first = [start] if start else [".", os.path.relpath(self.root)]
        for top in dict.fromkeys(first):
            pending = deque([top])
            while pending:
                folder = pending.popleft()
                entries = self._entries(folder, is_new=top == start)
                if entries is None:
                    continue
                if os.path.abspath(folder) != str(PACKAGE):
                    yield folder, entries
                for entry in entries:
                    if entry.is_symlink():
                        if self._follow(path := joined(folder, entry.name)):
                            pending.append(path)
                    elif entry.is_dir():
                        path = joined(folder, entry.name)
                        path = os.path.relpath(path) if folder.endswith("..") else path
                        if path != ".":
                            pending.append(path)

    def links_to(self, path: str) -> list[str]:
        """A file is opened under its own name, through whichever link it was asked for."""
        if not self._links:
            return []
        names, folder = [], path
        while folder:
            names += [link + path[len(folder) :] for link in self._links.get(folder, ())]
            folder = os.path.dirname(folder)
        return names

    def forget_links(self, replaced: set[str]) -> None:
        for links in self._links.values() if replaced else ():
            if not links.isdisjoint(replaced):
                links -= replaced

    def holds(self, path: str) -> bool:
        """Whether a path lies where a project keeps its own files."""
        whole = os.path.abspath(path)
        return is_within(whole, self.root) and not self.is_harness(whole)

    def is_harness(self, whole: str) -> bool:
        """Results, and benchsweep's own code."""
        if is_within(whole, str(PACKAGE)):
            return not f"{whole}/".startswith(_BENCHMARKS)
        return any(is_within(whole, folder) for folder in self._results)

    def _entries(self, folder: str, is_new: bool) -> list[os.DirEntry[str]] | None:
        if is_skipped_name(os.path.basename(folder)) or self.is_exempt(folder):
            return None
        whole = os.path.abspath(folder)
        if self.is_harness(whole) and whole != str(PACKAGE):
            return None
        try:
            with os.scandir(folder) as listing:
                entries = list(listing)
        except NotADirectoryError:
            return None if is_new else []
        except OSError:
            return None
        is_marked = not _MARKERS.isdisjoint(entry.name for entry in entries)
        return None if is_marked and folder != "." else entries

    def _follow(self, link: str) -> bool:
        """Whether the link leads out of the tree, to something that is not yet watched."""
        target = os.path.realpath(link)
        if self.is_harness(target) or is_within(self.root, target):
            return False
        if is_within(target, self.root):
            self._links[os.path.relpath(target)].add(link)
            return False
        for known in (target, *map(str, Path(target).parents)):
            if self._outside.get(known, link) != link:
                self._links[self._outside[known] + target[len(known) :]].add(link)
                return False
        self._outside[target] = link
        return os.path.isdir(target) or os.path.isfile(target)
