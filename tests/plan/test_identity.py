import shutil
from pathlib import Path

import pytest

from benchsweep.errors import UserError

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
        ({"command": "python -m pkg"}, "pkg/__main__.py", True),
        ({"command": "sh script"}, "script", True),
        ({"command": "sh -c 'python bench.py 1'"}, "bench.py", True),
        ({"command": "cd sub && python bench.py", "shell": True}, "sub/bench.py", True),
        ({"command": "{exe}", "build": ["cp a.c b.c tmp", "cc -o {exe} tmp/*.c"]}, "b.c", True),
        ({"function": "bench:make", "setup": 'export PYTHONPATH="$PWD/s:$X"'}, "s/bench.py", True),
        ({"command": "{exe}", "build": "gen >made.c; cc -o {exe} ./made.c"}, "made.c", False),
        ({"command": "sh made.sh", "build": ["cp a.in made.sh", "true"]}, "made.sh", False),
        ({"command": "python made.py", "before": "gen >made.py"}, "made.py", False),
        ({"command": "python made.py", "before": "cp model.py made.py"}, "model.py", True),
        ({"command": "python made.py", "before": "python cool_down.py"}, "cool_down.py", False),
        ({"command": "sleep $((2 * 3))", "shell": True}, "other.py", False),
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


def test_nor_does_it_for_a_source_beside_the_project(planned, tmp_path, monkeypatch):
    identities = set()
    for place in (tmp_path / "here", tmp_path / "there"):
        (place / "project").mkdir(parents=True)
        (place / "lib.h").write_text("one")
        monkeypatch.chdir(place / "project")
        identities.add(identity(planned(**COMMAND, sources="../lib.h")))
    assert len(identities) == 1


@pytest.mark.parametrize(
    "sweep",
    [
        {"command": "./prog {n}", "build": "cc -DN={n} -o prog a.c"},
        {"command": "./prog", "build": "make", "env": {"CFLAGS": "-O{n}"}},
        {"command": "{exe} table", "build": "gen {n} >table; cc -o {exe} a.c"},
        {"function": "bench:make", "build": "cc -DN={n} -shared -o lib.so a.c"},
    ],
)
def test_builds_that_overwrite_each_other_are_refused(planned, sweep):
    with pytest.raises(UserError, match="last build would be timed"):
        planned(**sweep, params={"n": [1, 2]})


@pytest.mark.parametrize(
    "sweep",
    [
        {"command": "./prog{n}", "build": "cc -DN={n} -c -o a.o a.c; cc -o prog{n} a.o >log"},
        {"command": "./prog {n}", "build": "cc -o prog a.c"},
        {"command": "{exe}", "build": "gen {n} >made.c; cc -o {exe} made.c"},
        {"command": "echo {n} >>log 2>/dev/null", "shell": True, "build": "echo {n} >>log"},
    ],
)
def test_builds_that_stay_apart_are_not(planned, sweep):
    assert len(planned(**sweep, params={"n": [1, 2]}).points) == 2


def test_a_script_whose_name_is_a_number_is_the_source_of_its_own_point(planned):
    def identities():
        return {
            it.params["n"]: it.identity
            for it in planned(command="sh {n}", params={"n": [1, 2, 3]}).points
        }

    Path("2").write_text("one")
    before = identities()
    Path("2").write_text("two")
    assert [n for n, identity in identities().items() if identity != before[n]] == [2]
