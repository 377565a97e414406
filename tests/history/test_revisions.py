import pytest

from benchsweep.config.git_axis import GitAxis
from benchsweep.errors import UserError
from benchsweep.history.checkouts import check_out, copy_work_tree
from benchsweep.history.git import Repository
from benchsweep.history.revisions import resolve
from tests.support.repository import Repo


@pytest.fixture
def repo(tmp_path):
    repo = Repo(tmp_path / "my repo")
    repo.hashes = repo.grow({"n": str(number)} for number in range(5))
    repo.git("tag", "-a", "-m", "One", "v1.0", "HEAD~3")
    return repo


def resolved(folder, refs):
    return resolve(GitAxis({"git": refs, "repo": str(folder)}))


def values(folder, refs):
    return [revision.value for revision in resolved(folder, refs).ordered]


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def checked_out(folder):
    return {name: it for name, it in files_in(folder).items() if ".git/" not in name}


def test_ranges_and_lists_come_oldest_first(repo):
    assert values(repo.folder, "v1.0..HEAD") == repo.hashes[2:]
    assert values(repo.folder, "..HEAD") == repo.hashes
    listed = resolved(repo.folder, ["WORKTREE", "main", repo.hashes[1], "HEAD~2..HEAD"]).ordered
    assert [(it.value, it.ref, it.subject) for it in listed] == [
        (repo.hashes[1], "v1.0", "Change 1"),
        (repo.hashes[3], "", "Change 3"),
        (repo.hashes[4], "main", "Change 4"),
        ("WORKTREE", "", ""),
    ]


def test_a_merge_stands_for_its_branch(repo):
    repo.git("switch", "-c", "side", "HEAD~2")
    side = repo.commit({"side": "1"})
    repo.git("switch", "main")
    repo.git("merge", "--no-edit", "side")
    merge = repo.git("rev-parse", "--short", "HEAD")
    assert values(repo.folder, "v1.0..") == [*repo.hashes[2:], merge]
    assert values(repo.folder, ["main", "side"]) == [side, merge]


def test_uncommitted_changes_and_two_names_of_one_commit_are_told(repo):
    assert resolved(repo.folder, ["v1.0", "HEAD"]).warnings == []
    repo.write({"n": "edited"})
    same, dirty = resolved(repo.folder, ["main", "HEAD"]).warnings
    assert "one commit" in same and "WORKTREE" in dirty
    assert resolved(repo.folder, ["HEAD", "WORKTREE"]).warnings == []


@pytest.mark.parametrize(
    ("refs", "cure"),
    [
        ("mian", "Did you mean 'main'"),
        ("--all", "names no commit"),
        ("HEAD..v1.0", "older end comes first"),
        ("v1.0...HEAD", r"as in v1\.0\.\.HEAD"),
        ("v1.0..WORKTREE", r"\[v1\.0\.\.HEAD, WORKTREE\]"),
    ],
)
def test_bad_refs_get_their_cure(repo, refs, cure):
    with pytest.raises(UserError, match=cure):
        resolved(repo.folder, refs)


def test_a_shallow_clone_serves_what_it_has_and_says_what_it_lacks(repo, tmp_path):
    clone = tmp_path / "clone"
    repo.git("clone", "--depth=2", repo.folder.as_uri(), clone)
    for refs in ("v1.0..HEAD", "..HEAD", ["HEAD~3", "HEAD"]):
        with pytest.raises(UserError, match="--unshallow"):
            resolved(clone, refs)
    found = resolved(clone, ["HEAD~1", "HEAD"])
    check_out(found.repository, found.ordered[0].commit, tmp_path / "tree")
    assert checked_out(tmp_path / "tree") == {"n": b"3"}


def test_a_checkout_changes_nothing_and_knows_its_own_revision(repo, tmp_path, monkeypatch):
    repo.write({"n": "staged"})
    repo.git("add", "n")
    before = files_in(repo.folder)
    with monkeypatch.context() as as_in_a_hook:
        as_in_a_hook.setenv("GIT_INDEX_FILE", str(repo.folder / ".git/index"))
        found = resolved(repo.folder, ["v1.0", "HEAD"])
        check_out(found.repository, found.ordered[0].commit, tmp_path / "tree")
    assert files_in(repo.folder) == before
    assert checked_out(tmp_path / "tree") == {"n": b"1"}
    assert Repo(tmp_path / "tree").git("describe", "--dirty") == "v1.0"


def test_submodules_are_at_the_commit_that_each_revision_records(repo, tmp_path):
    outer = Repo(tmp_path / "outer")
    outer.git("submodule", "add", repo.folder, "vendor/lib")
    for pinned in ("v1.0", "main"):
        outer.git("-C", "vendor/lib", "checkout", pinned)
        outer.git("add", "vendor/lib")
        outer.commit()
    outer.git("rm", "-f", "vendor/lib")
    outer.commit()
    found = resolved(outer.folder, "..HEAD~1")
    for revision, expected in zip(found.ordered, "14", strict=True):
        check_out(found.repository, revision.commit, tmp_path / expected)
        assert (tmp_path / expected / "vendor/lib/n").read_text() == expected

    outer.git("clone", outer.folder, tmp_path / "clone")
    with pytest.raises(UserError, match="git submodule update --init"):
        check_out(Repository.around(tmp_path / "clone"), found.ordered[0].commit, tmp_path / "x")


def test_the_work_tree_is_copied_without_what_git_ignores(repo, tmp_path):
    repo.commit({"gone": "", ".gitignore": "*.o"})
    (repo.folder / "gone").unlink()
    repo.write({"n": "edited", "new/a.c": "new", "a.o": "", "results/x": "", "env/pyvenv.cfg": ""})
    copy_work_tree(Repository.around(repo.folder), tmp_path / "tree", [repo.folder / "results"])
    assert checked_out(tmp_path / "tree") == {
        "n": b"edited",
        "new/a.c": b"new",
        ".gitignore": b"*.o",
    }
