"""A file that was looked for in vain counts too."""

import shutil

import pytest

from tests.support.watching import C_MAIN, configure, git, measure, shell, times

needs_tools = pytest.mark.skipif(
    not (shutil.which("cc") and shutil.which("make")), reason="needs a C compiler and make"
)


@pytest.mark.slow
def test_a_failure_ends_when_the_file_that_it_missed_arrives(project):
    lines = {
        "a_fine": "echo took 1 ms",
        "b_spaces": "cat 'my data/b.txt'",
        "c_glob": "cat inputs/*.txt",
        "d_script": "sh later.sh",
        "e_module": "python -S -c 'import later'",
        "f_folder": "cd sub; cat f.txt",
        "g_other": "cat never.txt",
    }
    project.write("sub/.keep", "")
    sweep = shell("eval {line}", params={"line": [f": {it}; {lines[it]}" for it in lines]})
    configure(project, {"s": sweep})
    measure(project)
    project.write("unrelated.txt", "")
    assert not measure(project)
    for name in ("my data/b.txt", "inputs/c.txt", "sub/f.txt"):
        project.write(name, "took 2 ms\n")
    project.write("later.sh", "echo took 2 ms\n")
    project.write("later.py", "print('took 2 ms')\n")
    assert len(measure(project)) == 5
    assert times(project, "s") == [1, 2, 2, 2, 2, 2, None]


@pytest.mark.slow
def test_a_file_that_other_points_write_is_not_waited_for(project):
    command = "test {n} = 1 && echo >out.txt && echo took 1 ms"
    sweep = shell(command, before="rm -f out.txt", after="cat out.txt", params={"n": [1, 2]})
    configure(project, {"s": sweep})
    measure(project)
    assert not measure(project)
    assert times(project, "s") == [1, None]


@needs_tools
@pytest.mark.slow
def test_a_header_that_was_missing_or_comes_earlier_on_the_path(project):
    project.write("src/main.c", "#include HEADER\n#include <common.h>\n" + C_MAIN)
    project.write("src/plain.c", '#include "common.h"\n' + C_MAIN)
    project.write("src/a.h", "")
    project.write("late/common.h", "#define TIME 1\n")
    project.write("Makefile", "prog: src/plain.c\n\tcc -Iearly -Ilate src/plain.c -o prog\n")
    git(project, "init")
    git(project, "commit", "--allow-empty", "-m", "start")
    build = """cc -Iearly -Ilate -DHEADER='"{header}"' src/main.c -o {exe}"""
    copied = "cc -I{at:tree}/early -I{at:tree}/late {at:tree}/src/plain.c -o {exe}"
    sweeps = {
        "cc": {"build": build, "command": "{exe}", "params": {"header": ["a.h", "b.h"]}},
        "make": {"build": "make", "command": "./prog"},
        "copy": {"build": copied, "command": "{exe}", "params": {"at": {"git": ["WORKTREE"]}}},
    }
    configure(project, sweeps)
    measure(project)
    project.write("early/unused.h", "")
    project.write("src/b.h", "")
    assert measure(project) == {"cc b.h": 2}
    project.write("early/common.h", "#define TIME 2\n")
    measure(project)
    assert [times(project, name) for name in sweeps] == [[2, 2], [2], [2]]


@needs_tools
@pytest.mark.slow
def test_a_source_that_a_pattern_rule_lacked(project):
    project.write("sub/Makefile", "%: %.c\n\tcc -DTIME=1 $< -o $@\n")
    project.write("sub/a.c", C_MAIN)
    sweep = {"build": "make -C sub {k}", "command": "sub/{k}", "params": {"k": ["a", "b"]}}
    configure(project, {"s": sweep})
    measure(project)
    project.write("sub/b.c", C_MAIN)
    assert measure(project) == {"s b": 2}
    assert times(project, "s") == [1, 1]


@pytest.mark.slow
def test_a_module_that_appears_beside_a_script(project):
    project.write("bench/run.py", "import helper\nprint('took', helper.TIME, 'ms')\n")
    project.write("lib/helper.py", "TIME = 1\n")
    configure(project, {"s": {"command": "python -S bench/run.py", "env": {"PYTHONPATH": "lib"}}})
    measure(project)
    project.write("bench/other.py", "")
    assert not measure(project)
    shadow = project.write("bench/helper.py", "TIME = 2\n")
    assert measure(project) and times(project, "s") == [2]
    shadow.unlink()
    assert not measure(project) and times(project, "s") == [1]
