"""The workflow inside another Snakefile: the one in docs/install.md."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchsweep.engine.snakemake.arguments import find_project
from benchsweep.errors import UserError
from tests.support.project import REPOSITORY

pytestmark = pytest.mark.snakemake

# What find_project sees of Snakemake's workflow, under `module`.
AS_MODULE = SimpleNamespace(
    modifier=SimpleNamespace(is_main_snakefile=lambda: False, path_modifier=None)
)

MANUAL = (REPOSITORY / "docs/install.md").read_text()
(SNAKEFILE,) = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)

CONFIG = """
    sweeps:
      s:
        command: sh bench.sh {ms}
        format: {name: pattern, result: 'took (?P<value>\\d+)', unit: ms}
        params: {ms: VALUES}
        launches: 2
        figures: {}
"""


def test_a_host_uses_the_winners_and_redoes_only_what_is_stale(project):
    project.workflow = project.folder
    project.write("Snakefile", SNAKEFILE)
    project.write("bench.sh", "echo $1 >>launches.txt; echo took $1")
    project.write("bench.yaml", CONFIG.replace("VALUES", "[20, 30]"))
    assert "rule bench_measure:" in project.run("--cores", "1").output
    assert project.lines("winners.csv")[1].startswith("20,")
    assert (project.folder / "bench/report.html").exists()

    assert "Nothing to be done" in project.run("--cores", "1").output

    project.write("bench.yaml", CONFIG.replace("VALUES", "[10, 20, 30]"))
    project.run("--cores", "1")
    assert project.lines("winners.csv")[1].startswith("10,")
    assert sorted(project.lines("launches.txt")) == ["10", "10", "20", "20", "30", "30"]


def test_a_prefix_is_refused(project):
    project.workflow = project.folder
    project.write("Snakefile", SNAKEFILE.replace("config:", 'prefix: "sub"\n    config:'))
    assert '"results": "sub/results"' in project.run("-n", succeeds=False).output


def test_sweeps_may_stand_among_the_hosts_keys():
    sweep = {"command": "sleep {s}", "params": {"s": (1, 2)}}
    config = {"samples": "samples.tsv", "results": Path("bench"), "sweeps": {"nap": sweep}}
    found = find_project(AS_MODULE, config)
    assert (list(found.config.sweeps), found.workspace.root) == (["nap"], Path("bench"))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"config_file": "a.yaml"}, "has `config_file`, but no `configfile`"),
        ({"configfile": "a.yaml", "sweeps": {}}, "Keep one"),
    ],
)
def test_a_doubtful_config_is_refused(config, message):
    with pytest.raises(UserError, match=message):
        find_project(AS_MODULE, config)
