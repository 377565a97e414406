"""Which files count as read, beyond those that are simply opened."""

import os
import shutil

from benchsweep.dependencies import contents
from benchsweep.store import lines
from tests.support.project import Project
from tests.support.watching import configure, edit_unnoticeably, git, measure, shell, times


def test_links_new_files_and_deleted_ones(project, tmp_path):
    outside = Project(tmp_path / "outside")
    for name in ("v1.txt", "v2.txt", "inputs/a.txt", "gone.txt"):
        project.write(name, f"took {1 + ('2' in name)} ms\n")
    for name in ("file", "folder/file"):
        outside.write(name, "took 1 ms\n")
    links = {
        "current": "v1.txt",
        "far": outside.folder / "file",
        "mount": outside.folder / "folder",
    }
    for link, target in (links | {"loop": "."}).items():
        (project.folder / link).symlink_to(target)
    commands = {
        "link": "cat current",
        "far": "cat far",
        "mount": "cat mount/file",
        "glob": "cat inputs/*.txt | tail -1",
        "gone": "cat gone.txt || echo took 2 ms",
    }
    configure(project, {name: shell(line) for name, line in commands.items()})
    measure(project)
    project.write("inputs/notes.md", "")
    project.write("v3.txt", "")
    assert not measure(project)
    (project.folder / "current").unlink()
    (project.folder / "current").symlink_to("v2.txt")
    for name in ("file", "folder/file"):
        outside.write(name, "took 2 ms\n")
    project.write("inputs/b.txt", "took 2 ms\n")
    (project.folder / "gone.txt").unlink()
    assert measure(project) == dict.fromkeys(commands, 2)
    assert [times(project, name) for name in commands] == [[2]] * len(commands)


def test_the_whole_work_tree_counts_and_may_move(project, tmp_path):
    git(project, "init")
    project.write("lib/time.txt", "took 1 ms\n")
    project.write(".venv/pyvenv.cfg", "")
    project.write(".venv/word", "")
    inner = Project(project.folder / "bench")
    configure(inner, {"s": {"command": "cat ../lib/time.txt ../.venv/word"}})
    measure(inner)
    project.write(".venv/word", "edited")
    shutil.copytree(project.folder, tmp_path / "moved")
    moved = Project(tmp_path / "moved/bench")
    project.write("lib/time.txt", "took 2 ms\n")
    assert not measure(moved)
    assert measure(inner) == {"s": 2}


def test_a_source_behind_bytecode_or_another_cache_counts_for_every_launch(project, tmp_path):
    project.env["PYTHONDONTWRITEBYTECODE"] = ""
    project.write("main.py", "import helper\n")
    helper = project.write("helper.py", "print('took 1 ms')\n")
    project.write("kernel.txt", "took 1 ms\n")
    cache = tmp_path / "cache"
    cached = shell(f"[ {cache} -nt kernel.txt ] || cp kernel.txt {cache}; cat {cache}")
    for launches in (1, 3):
        sweeps = {"python": {"command": "python -S main.py"}, "cached": cached}
        configure(project, {name: it | {"launches": launches} for name, it in sweeps.items()})
        measure(project)
    edit_unnoticeably(helper, "1", "2")
    project.write("kernel.txt", "took 2 ms\n")
    assert measure(project) == {"python": 3, "cached": 3}
    assert times(project, "python") == times(project, "cached") == [2]


def test_bytecode_in_a_folder_of_its_own(project, tmp_path):
    project.env["PYTHONDONTWRITEBYTECODE"] = ""
    project.write("main.py", "import helper\n")
    helper = project.write("helper.py", "print('took 1 ms')\n")
    env = {"PYTHONPYCACHEPREFIX": str(tmp_path / "bytecode")}
    for n in (1, 2):
        configure(project, {"s": {"command": f"python -S main.py {n}", "env": env}})
        measure(project)
    edit_unnoticeably(helper, "1", "2")
    assert measure(project) == {"s": 2}
    assert times(project, "s") == [2]


def test_an_exempt_file_measures_nothing_while_it_is_exempt(project):
    sweeps = {"s": {"command": "cat time.txt notes/today"}}
    project.write("time.txt", "took 1 ms\n")
    project.write("notes/today", "")
    configure(project, sweeps)
    measure(project)
    project.write("notes/today", "edited")
    configure(project, sweeps, unwatched=["notes/"])
    assert not measure(project)
    project.write("time.txt", "took 2 ms\n")
    assert measure(project) == {"s": 2}
    configure(project, sweeps)
    assert measure(project) == {"s": 2}


def test_a_large_input_is_hashed_once(project, monkeypatch):
    for name in ("read.bin", "listed.bin"):
        os.utime(project.write(name, "took 1 ms\n"), (1, 1))
    hashed, file_digest = [], contents.file_digest
    monkeypatch.setattr(contents, "file_digest", lambda it: hashed.append(it) or file_digest(it))
    monkeypatch.setattr(contents, "CLOCK_TICK_NS", 0)
    for launches in (3, 3, 5):
        sweep = {"command": "cat read.bin", "sources": "listed.bin", "launches": launches}
        configure(project, {"s": sweep})
        measure(project)
    assert sorted(it for it in hashed if it.endswith(".bin")) == ["listed.bin", "read.bin"]


def test_recheck_measures_the_rivals_of_an_edited_point_too(project):
    for name in "ab":
        project.write(name, "took 1 ms\n")
    configure(project, {"s": {"command": "cat {f}", "params": {"f": ["a", "b"]}, "recheck": True}})
    measure(project)
    project.write("a", "took 2 ms\n")
    assert measure(project) == {"s a": 2, "s b": 2}


def test_a_launch_whose_dependencies_are_damaged_is_measured_again(project):
    project.write("time.txt", "took 1 ms\n")
    configure(project, {"s": {"command": "cat time.txt"}})
    measure(project)
    (sitting,) = (project.results / "raw").glob("*.jsonl")
    sitting.write_text(sitting.read_text().replace("file:time", "file:tame"))
    assert measure(project) == {"s": 2}


def test_launches_without_a_record_count_until_their_point_is_seen_to_have_changed(project):
    project.write("time.txt", "took 1 ms\n")
    configure(project, {"s": {"command": "cat time.txt"}})
    measure(project)
    (sitting,) = (project.results / "raw").glob("*.jsonl")
    released = [it for it in project.records() if it["type"] != "dependencies"]
    for record in released:
        record.pop("crc"), record.pop("dependencies", None)
    sitting.write_bytes(b"".join(map(lines.encode, released)))
    project.write("time.txt", "took 1 ms, and a remark\n")
    configure(project, {"s": {"command": "cat time.txt", "launches": 3}})
    assert measure(project) == {"s": 1}
    project.write("time.txt", "took 2 ms\n")
    assert measure(project) == {"s": 3}
