"""From refs and ranges to revisions, oldest first."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from benchsweep.config.git_axis import WORKTREE, GitAxis
from benchsweep.errors import UserError, suggest
from benchsweep.history.git import GitFailed, Repository

_DEEPEN = (
    "Run `git fetch --unshallow --tags`; in GitHub Actions, give actions/checkout `fetch-depth: 0`."
)


@dataclass(frozen=True)
class Revision:
    #: The parameter's value: the short hash, or WORKTREE.
    value: str
    #: The full hash, or WORKTREE.
    commit: str
    #: The name that the config gave it, or else a tag of it.
    ref: str = ""
    date: str = ""
    subject: str = ""


@dataclass
class Revisions:
    repository: Repository
    ordered: list[Revision]
    warnings: list[str] = field(default_factory=list)

    @cached_property
    def by_value(self) -> dict[str, Revision]:
        return {revision.value: revision for revision in self.ordered}

    def value_of(self, ref: str) -> str | None:
        """The value of the revision that a ref, or a hash of any length, names."""
        commit = ref if ref == WORKTREE else self.repository.commit_of(ref)
        return next((it.value for it in self.ordered if it.commit == commit), None)


def resolve(axis: GitAxis) -> Revisions:
    repository = _open(axis.repo)
    commits: list[str] = []
    named: dict[str, str] = {}
    warnings = []
    for text in axis.refs:
        if ".." in text:
            commits += _range(repository, text)
        elif text != WORKTREE:
            commits.append(commit := _commit(repository, text))
            if named.setdefault(commit, text) != text:
                warnings.append(f"{named[commit]} and {text} are one commit, so it counts once.")
    if len(axis.refs) > 1:
        commits = by_ancestry(repository, commits)
    ordered = _describe(repository, commits, named)
    if WORKTREE in axis.refs:
        if repository.root is None:
            raise UserError(f"{axis.repo} is a bare repository, so it has no {WORKTREE}.")
        ordered.append(Revision(WORKTREE, WORKTREE))
    elif _has_uncommitted(repository, commits):
        warnings.append(
            f"Uncommitted changes are not measured. To include them, list {WORKTREE} under `git`."
        )
    return Revisions(repository, ordered, warnings)


def _open(repo: str) -> Repository:
    folder = Path(repo)
    if not folder.is_dir():
        raise UserError(f"`repo` must be a folder, and {repo} is none. Clone the repository first.")
    try:
        return Repository.around(folder.absolute())
    except GitFailed as failure:
        raise UserError(f"{failure} Name the repository's folder with `repo:`.") from None


def _commit(repository: Repository, ref: str) -> str:
    if commit := repository.commit_of(ref):
        return commit
    names = repository.run("for-each-ref", "--format=%(refname:short)").split()
    if remote := [name for name in names if name.endswith(f"/{ref}")]:
        cure = f"Did you mean '{remote[0]}'?"
    elif repository.cut_at():
        cure = f"This clone is shallow. {_DEEPEN}"
    else:
        cure = suggest(ref, [*names, "HEAD", WORKTREE])
        if len(cure) > 200 or not cure.endswith("?"):
            cure = "Check it with `git log`, or get it with `git fetch --tags`."
    raise UserError(f"'{ref}' names no commit in {os.path.abspath(repository.folder)}. {cure}")


def _range(repository: Repository, text: str) -> list[str]:
    old, _, new = text.partition("..")
    if new.startswith("."):
        raise UserError(f"a range has two dots, as in {old}.{new}.")
    if WORKTREE in (old, new):
        raise UserError(f"a range holds commits only. Write [{old}..HEAD, {WORKTREE}].")
    ends = [_commit(repository, new or "HEAD"), *([f"^{_commit(repository, old)}"] if old else [])]
    commits = repository.run("rev-list", "--first-parent", "--reverse", *ends, "--").split()
    if not commits:
        cause = f"{text} has no commits, since {old} already holds all of {new or 'HEAD'}."
        raise UserError(f"{cause} The older end comes first, and is left out.")
    if commits[0] in repository.cut_at():
        raise UserError(f"this clone is shallow, and lacks the start of {text}. {_DEEPEN}")
    return commits


def by_ancestry(repository: Repository, commits: list[str]) -> list[str]:
    """Where neither of two commits descends from the other, their dates decide."""
    wanted = set(commits)
    tips = "".join(f"{commit}\n" for commit in sorted(wanted))
    walk = repository.run("rev-list", "--date-order", "--reverse", "--stdin", feed=tips)
    return [commit for commit in walk.split() if commit in wanted]


def _describe(repository: Repository, commits: list[str], named: dict[str, str]) -> list[Revision]:
    if not commits:
        return []
    listing = repository.run(
        *("log", "--no-walk=unsorted", "--stdin", "--no-show-signature", "--encoding=UTF-8"),
        *("--decorate=short", "--decorate-refs=refs/tags/", "--format=%H%x00%h%x00%D%x00%cI%x00%s"),
        feed="".join(f"{commit}\n" for commit in commits),
    )
    revisions = []
    for line in os.fsencode(listing).decode(errors="replace").split("\n"):
        commit, short, decorations, date, subject = line.split("\0")
        tags = [it[5:] for it in decorations.split(", ") if it.startswith("tag: ")]
        ref = named.get(commit, "")
        if commit.startswith(ref):
            ref = tags[0] if tags else ""
        revisions.append(Revision(short, commit, ref, date, subject))
    return revisions


def _has_uncommitted(repository: Repository, commits: list[str]) -> bool:
    if repository.root is None or repository.commit_of("HEAD") not in commits:
        return False
    return bool(repository.run("status", "--porcelain", "--untracked-files=no"))
