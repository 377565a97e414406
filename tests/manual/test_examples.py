"""Runs the examples that need no cluster, and the manual's self-contained configs.

They share one run, with one launch a point outside races, so nothing here rests on a small lead.
"""

import bz2
import lzma
import re
import shutil
import subprocess

import pytest
import yaml

from tests.manual.pages import EXAMPLES, whole_configs
from tests.support.project import REPOSITORY, Project

pytestmark = pytest.mark.snakemake

#: What each example needs, as a shell line that fails without it.
NEEDS = {
    "compression": "which gzip bzip2 xz",
    "google-benchmark": "echo '#include <benchmark/benchmark.h>' | g++ -E -x c++ -",
    "python-functions": "true",
    "logs": "true",
    "regression": "which cc",
    "machines": "sort --version-sort /dev/null",
}
COPIED = ("config", "docs", "workflow/schemas")


def is_self_contained(block):
    def can_run(sweep):
        program = sweep.get("command", "").partition(" ")[0]
        return "combine" in sweep or (program.isidentifier() and shutil.which(program))

    return all(map(can_run, block.data["sweeps"].values()))


RUNNABLE = list(filter(is_self_contained, whole_configs()))


def sweeps_of(block):
    """Under names that no other block has."""
    prefix = re.sub(r"\W", "-", f"{block}-")
    sweeps = {prefix + name: sweep for name, sweep in block.data["sweeps"].items()}
    for sweep in sweeps.values():
        if "combine" in sweep:
            sweep["combine"] = [prefix + name for name in sweep["combine"]]
    return sweeps


def shortened(sweep):
    is_measured = "command" in sweep or "function" in sweep
    is_raced = isinstance(sweep.get("launches"), dict | str)
    return {"figures": {}} | sweep | ({"launches": 1} if is_measured and not is_raced else {})


def own_files(project):
    paths = (path.relative_to(project.folder) for path in project.folder.rglob("*"))
    generated = {"results", ".snakemake", "__pycache__"}
    return {str(path) for path in paths if generated.isdisjoint(path.parts)}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("examples"))
    for folder in COPIED:
        shutil.copytree(REPOSITORY / folder, project.folder / folder)
    project.lacking = [
        name
        for name, line in NEEDS.items()
        if subprocess.run(line, shell=True, capture_output=True).returncode
    ]
    sweeps = {name: sweep for block in RUNNABLE for name, sweep in sweeps_of(block).items()}
    for name in NEEDS.keys() - project.lacking:
        sweeps |= yaml.safe_load((EXAMPLES / f"{name}.yaml").read_text())["sweeps"]
    if gate := sweeps.get("gate"):
        backwards = gate["compare"] | {"baseline": {"version": "new"}}
        sweeps["backwards"] = gate | {"compare": backwards}
    project.configure({"sweeps": {name: shortened(sweep) for name, sweep in sweeps.items()}})
    project.files_before = own_files(project)
    project.output = project.run(succeeds=not gate).output
    yield project
    project.close()


def require(project, example):
    if example in project.lacking:
        pytest.skip(f"{example}.yaml needs this to succeed: {NEEDS[example]}")


def test_nothing_fails_but_the_gate_that_should(project):
    errors = re.findall(r"^(?:Error|Failed): (.*)", project.output, re.MULTILINE)
    assert all(error.startswith("fail_if_slower in backwards") for error in errors), errors
    assert (project.results / "report.html").exists()


@pytest.mark.parametrize("block", RUNNABLE, ids=str)
def test_a_config_of_the_manual_gives_winners(project, block):
    for name, sweep in sweeps_of(block).items():
        assert {row["status"] for row in project.table(name, "summary")} == {"ok"}
        assert project.table(name, "winners") or "compare" not in sweep
        for figure in sweep.get("figures", {}):
            assert (project.results / "figures" / name / f"{figure}.svg").exists()


def test_the_first_config_of_each_main_page_is_run():
    assert {"README.md", "config/README.md"} <= {str(it).partition(":")[0] for it in RUNNABLE}


def test_compression_gives_time_memory_and_size(project):
    require(project, "compression")
    values = {
        (row["file"], row["tool"], row["level"], row["metric"]): row["value"]
        for row in project.table("fastest", "summary")
    }
    assert len(values) == 3 * 3 * 3 * 3
    assert all(value > 0 for value in values.values())
    text = (project.folder / "docs/formats.md").read_bytes()
    assert values["docs/formats.md", "bzip2", 9, "size"] == len(bz2.compress(text, 9))
    xz_size = values["docs/formats.md", "xz", 6, "size"]
    assert xz_size == pytest.approx(len(lzma.compress(text, preset=6)), abs=32)
    assert values["/bin/bash", "xz", 9, "peak_memory"] > values["/bin/bash", "xz", 1, "peak_memory"]
    smallest = {row["file"]: row for row in project.table("smallest", "winners")}
    assert smallest["/bin/bash"]["tool"] == "xz"
    assert re.search(r"leader .* peak_memory +size", project.output)
    assert (project.results / "figures/fastest/trade-off.png").exists()


def test_each_google_benchmark_has_a_winner(project):
    require(project, "google-benchmark")
    winners = project.table("levels", "winners")
    assert {(row["benchmark"], row["size"]) for row in winners} == {
        (name, size) for name in ("SumVector", "SumList", "Search") for size in (256, 16384)
    }
    assert all({row["level"], row["runner_up"]} == {"O1", "O3"} for row in winners)


def test_the_wrong_function_cannot_win_where_it_is_wrong(project):
    summary = project.table("variance", "summary")
    wrong = {(row["method"], row["centre"]) for row in summary if not row["verified"]}
    assert wrong == {("shortcut", 10**8)}
    (far,) = (row for row in project.table("variance", "winners") if row["centre"])
    assert (far["method"], far["verdict"]) == ("two_pass", "unopposed")
    assert "shortcut gave a wrong answer." in project.output
    assert "Always using shortcut" not in project.output
    assert re.search(r"Repeat it with: .*variance:prepare.*shortcut", project.output)


def test_the_gate_passes_a_faster_build_and_fails_a_slower_one(project):
    require(project, "regression")
    assert re.search(r"^gate: The fail_if_slower check passes", project.output, re.M)
    assert re.search("Failed: fail_if_slower in backwards.* version=old is", project.output)
    assert "check fails" in (project.results / "report.md").read_text()


def test_logs_give_a_winner_for_each_host_and_size(project):
    winners = {
        (it["host"], it["bytes"]): it["parser"] for it in project.table("parsers", "winners")
    }
    assert winners == {
        (host, size): parser
        for host in ("laptop", "server")
        for size, parser in ((1000, "streaming"), (100000, "indexed"))
    }


def test_a_colleagues_machine_is_a_candidate(project):
    require(project, "machines")
    winners = project.table("machines", "winners")
    assert [{row["machine"], row["runner_up"]} for row in winners] == [{"mine", "theirs"}] * 4
    assert "theirs: There are no winners" not in project.output
    assert "compared as one problem" not in project.output


def test_the_examples_write_only_results(project):
    added = own_files(project) - project.files_before
    # The manual's own configs are for a folder of the user's, where they leave their data.
    manual = "".join(block.text for block in RUNNABLE)
    suffixes = {"".join(re.findall(r"\.\w+", path)[:1]) or path for path in added}
    assert all(suffix in manual for suffix in suffixes), added
    assert not [path for path in added if "/" in path]
