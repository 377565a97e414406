"""The order of the texts that logs give to a history's parameter."""

import re
from pathlib import Path

from packaging.version import InvalidVersion, Version

from benchsweep.errors import UserError
from benchsweep.history.git import Repository
from benchsweep.history.revisions import by_ancestry

_HASH = re.compile(r"[0-9a-f]{7,64}")
# An ISO date, perhaps with a time, sorts as text.
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T _].*)?")


def order_of(texts: list[str], has_row_order: bool) -> list[str]:
    """`texts` come as they first appear, which means something only within one log."""
    if all(map(_HASH.fullmatch, texts)):
        if commits := _as_commits(texts):
            return commits
        # No history is in the order of its hashes, but a listing of files is.
        has_row_order &= len(texts) < 8 or texts != sorted(texts)
    elif all(map(_DATE.fullmatch, texts)):
        return sorted(texts)
    elif versions := _as_versions(texts):
        return versions
    elif len({re.sub(r"\d+$", "", text) for text in texts}) == 1:
        return sorted(texts, key=lambda text: (len(text), text))
    if not has_row_order:
        raise UserError(
            f"nothing tells the order of values such as '{texts[0]}'. Use numbers, versions, ISO "
            "dates or commits of this folder's repository, or one log with the oldest rows first.",
            ("history", "over"),
        )
    return texts


def _as_versions(texts: list[str]) -> list[str]:
    try:
        return sorted(texts, key=Version)
    except InvalidVersion:
        return []


def _as_commits(texts: list[str]) -> list[str]:
    try:
        repository = Repository.around(Path.cwd())
        asked = "".join(f"{text}^{{commit}}\n" for text in texts)
        commits = repository.run("cat-file", "--batch-check=%(objectname)", feed=asked).split("\n")
    except UserError:
        return []
    if not all(map(_HASH.fullmatch, commits)):
        return []
    places = {commit: place for place, commit in enumerate(by_ancestry(repository, commits))}
    return [text for _, text in sorted(zip(map(places.get, commits), texts, strict=True))]
