"""What lies outside the project: programs, the interpreter and its packages."""

import json
import socket
import sys
import venv

import pytest

from tests.support.project import Project
from tests.support.watching import PATTERN, configure, edit_unnoticeably, measure, times

BENCH = "import {}\n\ndef make(**_):\n    return dict\n"
FUNCTION = {"function": "bench:make", "warmup": 1, "iterations": 1}


@pytest.fixture
def outside(tmp_path):
    outside = Project(tmp_path / "outside")
    for version in "12":
        outside.write(f"{version}/tool", f"#!/bin/sh\necho took {version} ms\n", executable=True)
    outside.write("default", "1")
    return outside


def info(project, sweep="s"):
    return json.loads((project.results / "tables" / sweep / "sweep.json").read_text())


def test_another_program_on_the_path_measures_again(project, outside):
    project.write("run.sh", "tool")
    supplied = {"setup": f"export PATH={outside.folder}/1:$PATH", "command": "sh run.sh"}
    configure(
        project,
        {
            "plain": {"command": "tool"},
            "wrapped": {"command": "env A=1 tool"},
            "supplied": supplied,
        },
    )
    path = project.env["PATH"]
    for version, expected in (("1", 3), ("2", 2), ("1", 0)):
        project.env["PATH"] = f"{outside.folder / version}:{path}"
        assert len(measure(project)) == expected
        assert times(project, "plain") == times(project, "wrapped") == [int(version)]
    outside.write("1/tool", "#!/bin/sh\necho took 3 ms\n")
    assert len(measure(project)) == 3
    (sitting,) = info(project, "plain")["sittings"]
    assert str(outside.folder / "1/tool") in [tool["path"] for tool in sitting["toolchain"]]
    assert sitting["started"] <= sitting["ended"]


def test_a_swap_behind_a_setup_that_does_more_is_named_at_the_next_launch(project, outside):
    setup = ["echo >>../setups", f"PATH={outside.folder}/$(cat {outside.folder}/default):$PATH"]
    configure(project, {"s": {"setup": setup, "command": "tool"}})
    measure(project)
    outside.write("default", "2")
    configure(project, {"s": {"setup": setup, "command": "tool", "launches": 3}})
    measure(project)
    assert any("Launches differ in the program tool" in it for it in info(project)["warnings"])
    assert len(project.lines("../setups")) == 2, "the planner does not run it"


def test_another_hosts_launches_count_and_its_changed_tool_is_named(project, outside, monkeypatch):
    configure(project, {"s": {"command": f"{outside.folder}/1/tool"}})
    with monkeypatch.context() as patch:
        patch.setattr(socket, "gethostname", lambda: "node7")
        measure(project)
    outside.write("1/tool", "#!/bin/sh\necho took 3 ms\n")
    finished = project.pipeline(skip=["figure", "report"])
    assert "measure/s" not in finished.jobs
    assert f"Launches on node7 used the program {outside.folder}/1/tool" in finished.output


def test_a_function_depends_on_its_packages_and_editable_installs(project, outside):
    project.env["PYTHONDONTWRITEBYTECODE"] = ""
    venv.create(outside.folder / "env", symlinks=True)
    site = f"env/lib/python3.{sys.version_info.minor}/site-packages"

    def install(name, content):
        outside.write(f"{site}/{name}.py", content)
        outside.write(f"{site}/{name}-1.0.dist-info/RECORD", f"{name}.py,sha256={len(content)},1\n")

    install("used", "")
    install("unused", "")
    outside.write(f"{site}/editable.pth", str(outside.folder / "checkout"))
    library = outside.write("checkout/library.py", "print(1)")
    project.write("bench.py", BENCH.format("used, library"))
    configure(project, {"s": FUNCTION | {"python": f"{outside.folder}/env/bin/python"}})
    measure(project)
    toolchain = {it["name"]: it["version"] for it in info(project)["sittings"][0]["toolchain"]}
    assert (toolchain["used"], toolchain["library.py"]) == ("1.0", "")
    assert sys.version.split()[0] in toolchain.values()
    install("unused", "pass")
    assert not measure(project)
    install("used", "pass")
    assert "changed the package used" in project.command("plan").output
    assert measure(project) == {"s": 2}
    edit_unnoticeably(library, "1", "2")
    assert measure(project) == {"s": 2}
    assert project.stored()[-1]["stdout"] == "2\n"


@pytest.mark.parametrize("launch", [FUNCTION, {"command": "python -S bench.py"}])
@pytest.mark.parametrize(
    ("trees", "is_same"), [(["old", "."], True), (["old", "mistyped"], True), (["a", "b"], False)]
)
def test_rivals_that_load_the_same_module_fail_the_gate(project, launch, trees, is_same):
    for folder in (".", "old") if is_same else trees:
        project.write(f"{folder}/kernel.py", f"print('took 1 ms') # {folder}")
    project.write("bench.py", BENCH.format("kernel"))
    compare = {"among": "tree", "baseline": {"tree": trees[0]}, "fail_if_slower": "100000%"}
    sweep = {"env": {"PYTHONPATH": "{tree}"}, "params": {"tree": trees}, "compare": compare}
    configure(project, {"s": launch | sweep})
    output = project.pipeline(succeeds=not is_same, skip=["figure", "report"]).output
    assert ("differ in PYTHONPATH, but loaded the same" in output) == is_same
    assert ("kernel.py" in output) == is_same


@pytest.mark.slow
@pytest.mark.parametrize("layout", ["two sweeps", "one sweep", "apart"])
def test_a_combined_gate_knows_of_the_same_module(project, layout):
    for folder in ("old", "new" if layout == "apart" else "."):
        project.write(f"{folder}/kernel.py", "print('took 1 ms')")
    project.write("bench.py", "import kernel")
    run = {"command": "python -S bench.py", "format": PATTERN, "launches": 2}
    sweeps = {"old": run | {"env": {"PYTHONPATH": "old"}}, "new": run}
    baseline = {"sweep": "old"}
    if layout == "apart":
        sweeps["new"] = run | {"env": {"PYTHONPATH": "new"}}
    elif layout == "one sweep":
        sweeps = {"both": run | {"env": {"PYTHONPATH": "{t}"}, "params": {"t": ["old", "."]}}}
        baseline = {"t": "old"}
    gate = {"combine": list(sweeps), "compare": {"baseline": baseline, "fail_if_slower": "500%"}}
    project.configure({"sweeps": sweeps | {"gate": gate}})
    output = project.pipeline(succeeds=layout == "apart", skip=["figure", "report"]).output
    assert ("loaded the same kernel.py" in output) == (layout != "apart")
