"""Private copies of a revision's files, which leave the work tree, index and refs as they are.

Each copy is a repository of its own that borrows the objects, so that a build which runs
`git describe` or `git clean` finds this revision, and not the user's files further up.
"""

import os
import shutil
from collections.abc import Collection
from pathlib import Path

from benchsweep.errors import UserError
from benchsweep.history.git import Repository, run_git

_PLAIN_CHECKOUT = (
    *("core.sparseCheckout=false", "core.splitIndex=false", "core.fsmonitor=false"),
    *("submodule.recurse=false", f"core.hooksPath={os.devnull}"),
)
_SUBMODULE_MODE = "160000"


def check_out(repository: Repository, commit: str, folder: Path) -> None:
    """With the submodules, each at the commit that `commit` records."""
    _borrow(repository, commit, folder)
    # Through the user's repository, whose filters (LFS) and remote (a partial clone) may be needed.
    run_git(
        folder,
        *[word for setting in _PLAIN_CHECKOUT for word in ("-c", setting)],
        *(f"--git-dir={repository.git_dir}", f"--work-tree={folder}"),
        *("read-tree", "--reset", "-u", commit),
        GIT_INDEX_FILE=str(folder / ".git/index"),
    )
    if not (folder / ".gitmodules").exists():
        return
    copy = Repository(folder / ".git", folder)
    names = _submodule_names(copy)
    for entry in copy.paths("--stage"):
        facts, _, path = entry.partition("\t")
        mode, pinned, _ = facts.split()
        if mode == _SUBMODULE_MODE and path in names:
            check_out(_submodule(repository, names[path], path, pinned), pinned, folder / path)


def copy_work_tree(repository: Repository, folder: Path, leave_out: Collection[Path]) -> None:
    """What `git add --all` would commit, so that ignored build products stay behind."""
    assert repository.root is not None
    _borrow(repository, repository.commit_of("HEAD"), folder)
    untracked = repository.paths("--others", "--exclude-standard", "--exclude=__pycache__")
    environments = [Path(path).parent for path in untracked if path.endswith("/pyvenv.cfg")]
    skipped = tuple(f"{repository.root / it}/" for it in (*leave_out, *environments))
    for path in {*repository.paths("--cached"), *untracked}:
        original, copy = repository.root / path, folder / path
        if f"{original}/".startswith(skipped):
            continue
        if original.is_symlink() or original.is_file():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(original, copy, follow_symlinks=False)
        elif (original / ".git").exists():
            copy_work_tree(Repository.around(original), copy, leave_out)


def _borrow(repository: Repository, commit: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    hashes = "sha256" if len(commit) == 64 else "sha1"
    run_git(folder, "init", "--quiet", "--template=", f"--object-format={hashes}")
    contents = {
        "objects/info/alternates": str(repository.file("objects")),
        "shallow": "\n".join(repository.cut_at()),
        "packed-refs": repository.run_or_empty("show-ref", "--tags"),
        "HEAD": commit,
    }
    for name, content in contents.items():
        if content:
            (folder / ".git" / name).write_bytes(os.fsencode(f"{content}\n"))


def _submodule_names(copy: Repository) -> dict[str, str]:
    """By their paths."""
    listing = copy.run_or_empty("config", "-z", "-f", ".gitmodules", "--get-regexp", r"\.path$")
    settings = (setting.partition("\n") for setting in listing.split("\0")[:-1])
    return {path: key.removeprefix("submodule.").removesuffix(".path") for key, _, path in settings}


def _submodule(parent: Repository, name: str, path: str, commit: str) -> Repository:
    places = []
    if parent.root and (parent.root / path / ".git").exists():
        places.append(Repository.around(parent.root / path))
    if (kept := parent.file(f"modules/{name}")).is_dir():
        places.append(Repository(kept, None))
    for place in places:
        if place.commit_of(commit):
            return place
    if places:
        cure = f"Run `git --git-dir={places[0].git_dir} fetch origin {commit}`."
    else:
        cure = (
            "Run `git submodule update --init --recursive`, or if it has since been removed, "
            f"`git clone --bare URL {kept}`."
        )
    raise UserError(f"the submodule {path} is needed at {commit[:7]}, which is not here. {cure}")
