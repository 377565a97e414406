"""When ./run installs. A stand-in for uv counts the installs, and downloads nothing."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.project import REPOSITORY

UV = """#!/bin/sh
if [ "$1" = venv ]; then
    mkdir -p .venv/bin && printf '#!/bin/sh\\n' >.venv/bin/python && chmod +x .venv/bin/python
else
    echo install >>"$INSTALLS" && eval "${THEN:-}"
fi
"""


class Clone:
    def __init__(self, scratch):
        self.folder, self._log, tools = scratch / "clone", scratch / "installs", scratch / "tools"
        self.folder.mkdir()
        for name in ("run", "requirements.txt", "pyproject.toml"):
            shutil.copy(REPOSITORY / name, self.folder)
        tools.mkdir()
        (tools / "uv").write_text(UV)
        (tools / "uv").chmod(0o755)
        self._log.touch()
        path = f"{tools}{os.pathsep}{os.environ['PATH']}"
        self._env = os.environ | {"PATH": path, "INSTALLS": self._log, "PYTHON": sys.executable}

    @property
    def installs(self):
        return len(self._log.read_text().splitlines())

    def start(self, script="command -v python", **env):
        words, pipe = [self.folder / "run", "sh", "-c", script], subprocess.PIPE
        return subprocess.Popen(words, env=self._env | env, stdout=pipe, stderr=pipe, text=True)

    def run(self, *script, **env):
        process = self.start(*script, **env)
        output, errors = process.communicate()
        return subprocess.CompletedProcess(script, process.returncode, output, errors)


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


def test_it_installs_once_and_then_is_the_command(clone):
    assert clone.run().stdout == f"{clone.folder}/.venv/bin/python\n"
    again = clone.run("echo out; exit 7")
    assert (again.returncode, again.stdout, again.stderr, clone.installs) == (7, "out\n", "", 1)


def test_it_installs_again_for_new_pins_and_in_a_new_place(clone):
    clone.run()
    with open(clone.folder / "requirements.txt", "a") as pins:
        pins.write("six==1.16.0\n")
    clone.run()
    assert clone.installs == 2
    clone.folder = shutil.copytree(clone.folder, clone.folder.with_name("études à part"))
    assert clone.run().stdout == f"{clone.folder}/.venv/bin/python\n"
    assert clone.installs == 3


@pytest.mark.parametrize("accident", ["exit 1", "kill -KILL $PPID"])
def test_an_unfinished_install_runs_nothing_and_is_done_again(clone, accident):
    broken = clone.run(THEN=accident)
    assert broken.returncode != 0
    assert not broken.stdout
    assert (clone.run().returncode, clone.installs) == (0, 2)


@pytest.mark.skipif(not shutil.which("flock"), reason="flock is not installed")
@pytest.mark.slow
def test_two_first_runs_share_one_install(clone):
    both = [clone.start(THEN="sleep 1") for _ in range(2)]
    assert all(process.communicate()[0].endswith(".venv/bin/python\n") for process in both)
    assert clone.installs == 1


def test_an_unfit_python_is_named(clone):
    refused = clone.run(PYTHON="false")
    assert (refused.returncode, clone.installs) == (1, 0)
    assert "PYTHON is false, which is not Python 3.11 or later" in refused.stderr
