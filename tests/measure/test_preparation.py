import os
from pathlib import Path

import pytest

from benchsweep.config.templates import late
from benchsweep.errors import UserError
from benchsweep.measure.preparing.preparation import Preparer
from benchsweep.measure.preparing.steps import StepFailed
from benchsweep.measure.preparing.workshops import Workshops
from benchsweep.measure.processes.supervisor import Processes
from benchsweep.measure.watching.witness import Witness
from benchsweep.store.index import Index
from benchsweep.workspace import Workspace


@pytest.fixture
def prepare(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workspace = Workspace(tmp_path / "results")
    work = workspace.work
    work.mkdir(parents=True)
    witness = Witness(workspace, Index(workspace.store, workspace.index), print, {}, work)
    with Processes(os.getppid()) as processes, witness.attending():
        places = work / "builds", work, Workshops(work, workspace.root, witness.mirror)
        yield Preparer(processes, witness, dict(os.environ), "cpu", *places).prepare


def test_a_setup_whose_last_chain_breaks_has_failed(prepare):
    with pytest.raises(StepFailed, match="`setup` failed: exit status 1"):
        prepare({"setup": "test -e compiler && export CC=compiler"})


def test_a_build_goes_without_the_variables_that_only_a_launch_can_fill(prepare):
    recipe = {"build": f"echo ${{OUT:-none}} >{late('exe')}", "env": {"OUT": late("out")}}
    assert Path(prepare(recipe).exe).read_text() == "none\n"


def test_a_thread_count_builds_again_only_where_the_build_names_it(prepare):
    def products(build):
        recipes = ({"build": f"{build} >{late('exe')}", "env": {"N_THREADS": n}} for n in "12")
        return {prepare(recipe).exe for recipe in recipes}

    assert (len(products("echo")), len(products("echo $N_THREADS"))) == (1, 2)


def test_a_build_may_not_replace_the_program_of_another(prepare):
    def recipe(size, program):
        return {"build": f"echo {size} >{program}; chmod +x {program}", "command": [program]}

    prepare(recipe(1, "./one"))
    prepare(recipe(2, "./two"))
    with pytest.raises(UserError, match=r"\./one"):
        prepare(recipe(3, "./one"))
