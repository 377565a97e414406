"""Each kind of dependency, edited under real Snakemake. All sweeps share a few runs."""

import shutil
import subprocess
import sys

import pytest

from tests.support.project import Project
from tests.support.watching import (
    C_MAIN,
    configure,
    edit_unnoticeably,
    git,
    launches_of,
    times,
)

pytestmark = [
    pytest.mark.snakemake,
    pytest.mark.skipif(
        not all(map(shutil.which, ("cc", "make", "git"))), reason="needs cc, make and git"
    ),
]

FILES = {
    "src/gemm.c": f'#include "tile.h"\n{C_MAIN}',
    "src/tile.h": "#define TIME 1\n",
    "bench.py": "import kernel\n\ndef make():\n    print(kernel.TIME)\n    return kernel.work\n",
    "kernel.py": "TIME = 1\nwork = dict\n",
    "raising.py": "import fragile\n\ndef make(n):\n    return dict\n",
    "fragile.py": "assert 1 == 4 - 3\n",
    "numbers.sh": 'echo "took $1 ms" >numbers.txt\n',
    "k.c": f"#define TIME 1\n{C_MAIN}",
    "env.sh": "export TIME=1\n",
    "made/Makefile": "all: a b\na: a.o\nb: b.o\n",
    "made/a.c": f"#define TIME 1\n{C_MAIN}",
    "made/b.c": f"#define TIME 1\n{C_MAIN}",
    "main.c": f"int given(void);\n#define TIME given()\n{C_MAIN}",
    "prog": "#!/bin/sh\necho took 1 ms\n",
    "gen.py": "open('generated.txt', 'w').write('took 1 ms')\n",
    "test_b.py": "def test_x():\n    print('took 1 ms')\n",
    "bin/found": "#!/bin/sh\necho took 1 ms\n",
    "reader.sh": "cat data/$1.txt\n",
    "data/x.txt": "took 1 ms\n",
    "data/y.txt": "took 1 ms\n",
    "conf/app.ini": "",
    "conf/.env": "TIME=1\n",
    "minify.sh": '#!/bin/sh\necho "$3 $$" >"$2"; cat "$1"\n',
    "in.js": "took 1 ms\n",
    "notes.txt": "",
}
PYTEST = f"{sys.executable} -m pytest -qs -p no:cacheprovider test_b.py::test_x"
SWEEPS = {
    "header": {"build": "cc src/gemm.c -o {exe}", "command": "{exe}"},
    "module": {"function": "bench:make", "warmup": 1, "iterations": 1},
    "raises": {"function": "raising:make", "params": {"n": 1}, "warmup": 1, "iterations": 1},
    "setups": {"setup": "sh numbers.sh {n}", "command": "cat numbers.txt", "params": {"n": [1, 2]}},
    "refs": {
        "build": "git show {ref}:k.c | cc -x c - -o {exe}",
        "command": "{exe}",
        "params": {"ref": ["main", "HEAD"]},
        "compare": {"among": "ref", "baseline": {"ref": "main"}, "fail_if_slower": "5%"},
    },
    "sourced": {"setup": ". ./env.sh", "command": "echo took $TIME ms", "shell": True},
    "make": {"build": "make -C made {p}", "command": "made/{p}", "params": {"p": ["a", "b"]}},
    "object": {"build": "cc main.c kernel.o -o {exe}", "command": "{exe}"},
    "copied": {"build": "cp prog {exe}", "command": "{exe}"},
    "before": {"before": f"{sys.executable} -S gen.py", "command": "cat generated.txt"},
    "pytest": {"command": PYTEST, "env": {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": 1}},
    "path": {"command": "found"},
    "data": {"command": "sh reader.sh {name}", "params": {"name": ["x", "y"]}},
    "hidden": {"command": "echo took 1 ms", "sources": ["conf"]},
    "minify": {"command": "./minify.sh in.js out.js {n}", "params": {"n": [1, 2]}},
    "compiler": {
        "setup": "module load compiler",
        "build": "cc -DTIME=TOOL_TIME plain.c -o {exe}",
        "command": "{exe}",
    },
}
EDITED = {
    "src/tile.h": "header",
    "kernel.py": "module",
    "fragile.py": "raises 1",
    "env.sh": "sourced",
    "made/a.c": "make a",
    "prog": "copied",
    "gen.py": "before",
    "test_b.py": "pytest",
    "bin/found": "path",
    "data/x.txt": "data x",
    "conf/.env": "hidden",
}


def compile_object(project, time):
    source = f"int given(void) {{ return {time}; }}"
    words = ["cc", "-c", "-x", "c", "-", "-o", "kernel.o"]
    subprocess.run(words, input=source, text=True, cwd=project.folder, check=True)


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """Measures, edits everything, and undoes that. Returns what was seen on the way."""
    project = Project(tmp_path_factory.mktemp("project"))
    outside = Project(tmp_path_factory.mktemp("modules"))
    for version in (1, 2):
        wrapper = f'#!/bin/sh\nexec {shutil.which("cc")} -DTOOL_TIME={version} "$@"\n'
        outside.write(f"{version}/cc", wrapper, executable=True)
    outside.write(
        "init/bash", 'module() { PATH=$MODULESHOME/$(cat "$MODULESHOME/default"):$PATH; }'
    )
    outside.write("default", "1")
    project.env["MODULESHOME"] = str(outside.folder)
    project.env["PATH"] += f":{project.folder / 'bin'}"
    for name in ("BASH_FUNC_module%%", "PYTHONDONTWRITEBYTECODE"):
        project.env.pop(name, None)
    for name, text in (FILES | {"plain.c": C_MAIN}).items():
        project.write(name, text, executable=text.startswith("#!"))
    compile_object(project, 1)
    subprocess.run(["make", "-sC", "made"], cwd=project.folder, check=True)
    for line in ("init -b main", "add k.c", "commit -m first", "checkout -b feature", "gc"):
        git(project, *line.split())
    configure(project, SWEEPS)
    seen = {}

    def run(name, succeeds=True):
        launches = launches_of(project, lambda: seen.update(output=project.run(succeeds=succeeds)))
        seen[name] = launches, {it: times(project, it) for it in SWEEPS}, seen["output"]

    run("first")
    for name in FILES:
        (project.folder / name).touch()
    project.write("notes.txt", "edited")
    project.write("unrelated.py", "")
    for line in ("checkout -b other", "commit --allow-empty -m other", "checkout feature", "gc"):
        git(project, *line.split())
    run("idle")

    for name in EDITED:
        edit_unnoticeably(project.folder / name, "1", "2")
    compile_object(project, 2)
    outside.write("default", "2")
    project.write("k.c", "a syntax error")
    git(project, "commit", "-am", "broken")
    seen["plan"] = project.command("plan").output
    run("edited", succeeds=False)
    seen["module output"] = [
        it["stdout"] for it in project.stored() if it.get("timings") and it["stdout"]
    ]
    seen["report"] = (project.results / "report.html").read_text()

    for name in EDITED:
        edit_unnoticeably(project.folder / name, "2", "1")
    compile_object(project, 1)
    outside.write("default", "1")
    git(project, "reset", "--hard", "main")
    run("undone")
    yield seen
    project.close()


def test_touching_other_edits_another_branch_and_gc_run_nothing(story):
    launches, _, finished = story["idle"]
    assert not launches
    assert set(finished.jobs) <= {"check"}


def test_an_edit_measures_exactly_the_points_that_read_the_file(story):
    expected = dict.fromkeys([*EDITED.values(), "object", "compiler"], 2)
    assert story["edited"][0] == expected | {"refs HEAD": 1}


def test_the_new_launches_run_the_new_code(story):
    now = story["edited"][1]
    for sweep in ("header", "sourced", "object", "copied", "before", "pytest", "path", "compiler"):
        assert (sweep, story["first"][1][sweep], now[sweep]) == (sweep, [1], [2])
    assert now["make"] == now["data"] == [2, 1]
    assert story["module output"] == ["1\n", "1\n", "2\n", "2\n"]


def test_a_module_that_now_raises_fails_its_point(story):
    assert story["edited"][1]["raises"] == [None]


def test_each_point_reads_the_file_of_its_own_setup(story):
    assert story["first"][1]["setups"] == [1, 2]


def test_the_report_lists_the_toolchain(story):
    assert "/2/cc" in story["report"]


def test_a_committed_syntax_error_fails_the_gate(story):
    assert "fail_if_slower in refs" in story["edited"][2].output


def test_plan_names_what_has_changed(story):
    for name in (*EDITED.keys() - {"bin/found"}, "kernel.o", "the git ref HEAD", "the program cc"):
        assert f"changed {name}" in story["plan"]
    assert "the program found" in story["plan"]


def test_undoing_the_edits_finds_the_old_launches(story):
    launches, undone, _ = story["undone"]
    assert not launches
    assert undone == story["first"][1]
