import shutil
from pathlib import Path

import pytest

COMMAND = {"command": "prog {n}", "params": {"n": 1}}
FUNCTION = {"function": "bench:make", "params": {"n": 1}}


def identity(sweep):
    (point,) = sweep.points
    return point.identity


@pytest.mark.parametrize(
    ("base", "edit"),
    [
        *[(COMMAND, {key: "echo x"}) for key in ("command", "build", "setup", "before", "after")],
        (COMMAND, {"shell": True}),
        (COMMAND, {"env": {"A": 1}}),
        (COMMAND, {"fingerprint": "echo 1"}),
        (COMMAND, {"machine": "other"}),
        (COMMAND, {"resources": {"nodes": 2}}),
        (FUNCTION, {"python": "python3"}),
        (FUNCTION, {"warmup": 4}),
        (FUNCTION, {"iterations": 4}),
        (FUNCTION, {"params": {"n": "1"}}),
    ],
)
def test_what_is_executed_changes_it(planned, base, edit):
    assert identity(planned(**base)) != identity(planned(**base | edit))


@pytest.mark.parametrize(
    "edit",
    [
        {"command": "prog   {size}", "params": {"size": 1}},
        {"launches": 3, "timeout": "1h", "recheck": True, "exclusive": False},
        {"format": "mlapse", "compare": {"among": "n"}, "verify": {"reference": {"n": 1}}},
        {"resources": {"runtime": 5, "slurm_account": "x"}},
    ],
)
def test_nothing_else_does(planned, edit):
    assert identity(planned(**COMMAND)) == identity(planned(**COMMAND | edit))


def test_a_fingerprint_counts_by_its_output(planned):
    one, same, other = (
        identity(planned(**COMMAND, fingerprint=it)) for it in ("echo 1", "echo  '1'", "echo 2")
    )
    assert one == same != other


@pytest.mark.parametrize(
    ("sweep", "file", "counts"),
    [
        ({"command": "python bench.py"}, "bench.py", True),
        ({"command": "python -m bench"}, "bench.py", True),
        ({"command": "./bench"}, "bench", True),
        ({"command": "taskset 1 ./bench >out", "shell": True}, "bench", True),
        ({"command": "{exe}", "build": "cc -o {exe} src/*.c"}, "src/a.c", True),
        ({"command": "prog", "sources": "data"}, "data/deep/input.txt", True),
        ({"command": "prog", "sources": "{n}.*", "params": {"n": 1}}, "1.txt", True),
        ({"function": "pkg.bench:make"}, "pkg/bench.py", True),
        ({"function": "bench:make", "env": {"PYTHONPATH": "lib"}}, "lib/bench.py", True),
        ({"command": "prog counter.txt"}, "counter.txt", False),
        ({"command": "generate -o made.c"}, "made.c", False),
        ({"command": "./bench", "build": "make"}, "bench", False),
    ],
)
def test_which_files_are_sources(planned, sweep, file, counts):
    path = Path(file)
    path.parent.mkdir(parents=True, exist_ok=True)
    start = "\x7fELF" if file == "bench" else ""
    path.write_text(f"{start}one")
    before = identity(planned(**sweep))
    path.write_text(f"{start}two")
    assert (identity(planned(**sweep)) != before) == counts


def test_the_projects_location_does_not_matter(planned, tmp_path, monkeypatch):
    Path("bench.py").write_text("one")
    before = identity(planned(**FUNCTION))
    (tmp_path / "elsewhere").mkdir()
    shutil.copy("bench.py", "elsewhere")
    monkeypatch.chdir("elsewhere")
    assert identity(planned(**FUNCTION)) == before
