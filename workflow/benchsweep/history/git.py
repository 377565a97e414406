"""Asks git about a repository, and changes nothing in it."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from benchsweep.errors import UserError

# In a hook, these name the repository that called it, whatever folder git is run in.
_REPOSITORY_VARIABLES = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    "GIT_OBJECT_DIRECTORY",
)


class GitFailed(UserError):
    pass


def run_git(folder: Path, *arguments: str, feed: str = "", **variables: str) -> str:
    env = {name: it for name, it in os.environ.items() if name not in _REPOSITORY_VARIABLES}
    try:
        done = subprocess.run(
            ["git", "--no-optional-locks", "-C", str(folder), *arguments],
            input=feed.encode(),
            capture_output=True,
            env=env | variables,
        )
    except FileNotFoundError:
        raise UserError("revisions need git, which is not on the PATH. Install it.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise GitFailed(f"git, in {folder}, says: {said.rstrip('.')}.")
    return os.fsdecode(done.stdout).removesuffix("\n")


@dataclass(frozen=True)
class Repository:
    git_dir: Path
    #: The top of its work tree; None for a bare repository.
    root: Path | None

    @classmethod
    def around(cls, folder: Path) -> Self:
        asked = ("rev-parse", "--is-inside-work-tree", "--absolute-git-dir")
        has_files, _, git_dir = run_git(folder, *asked).partition("\n")
        if has_files != "true":
            return cls(Path(git_dir), None)
        return cls(Path(git_dir), Path(run_git(folder, "rev-parse", "--show-toplevel")))

    @property
    def folder(self) -> str:
        """From the working directory."""
        return os.path.relpath(self.root or self.git_dir)

    def run(self, *arguments: str, feed: str = "") -> str:
        # A submodule's git folder names a work tree, which may be gone.
        place = self.root or self.git_dir
        where = (f"--git-dir={self.git_dir}", f"--work-tree={place}")
        return run_git(place, *where, *arguments, feed=feed)

    def run_or_empty(self, *arguments: str) -> str:
        """For commands whose failure means "none"."""
        try:
            return self.run(*arguments)
        except GitFailed:
            return ""

    def commit_of(self, ref: str) -> str:
        """The full hash, or nothing if `ref` names no commit."""
        found = self.run_or_empty("rev-parse", "--verify", "--quiet", "--end-of-options", ref)
        return found and self.run_or_empty(
            "rev-parse", "--verify", "--quiet", f"{found}^{{commit}}"
        )

    def file(self, name: str) -> Path:
        """One of git's own, which a linked work tree may share with the main one."""
        return (self.root or self.git_dir) / self.run("rev-parse", "--git-path", name)

    def cut_at(self) -> list[str]:
        """The commits whose parents a shallow clone lacks."""
        shallow = self.file("shallow")
        return shallow.read_text().split() if shallow.exists() else []

    def paths(self, *options: str) -> list[str]:
        return self.run("ls-files", "-z", *options).split("\0")[:-1]
