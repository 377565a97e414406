"""The bundled default config, cut down to two small problems and a short budget."""

import runpy

import pytest
import yaml

from tests.support.project import REPOSITORY

pytestmark = pytest.mark.snakemake
PARTS = {"fprop", "bprop inputs", "bprop weights", "total"}


def test_it_names_a_checked_winner_for_every_part_and_draws_the_report(project):
    config = yaml.safe_load((REPOSITORY / "config/config.yaml").read_text())
    ((name, sweep),) = config["sweeps"].items()
    sweep["params"] |= {"size": [4, 6], "channels_in": 2}
    sweep["budget"] = "3s"
    project.configure(config)
    finished = project.run(own_log=False)
    winners, summary = project.table(name, "winners"), project.table(name, "summary")
    times = [row for row in summary if row["metric"] == "time"]
    assert len(winners) == 2 * len(PARTS)
    assert {row["part"] for row in winners} == PARTS
    assert {row["method"] for row in winners} <= set(sweep["params"]["method"])
    assert {(row["status"], row["verified"]) for row in summary} == {("ok", True)}
    assert all(row["predicted"] > 0 for row in times)
    assert len(project.lines(f"results/tables/{name}/statistic.csv")) == 1 + len(times)
    for figure in sweep["figures"]:
        assert (project.results / f"figures/{name}/{figure}.png").read_bytes()[:4] == b"\x89PNG"
    pick = runpy.run_path(project.results / f"dispatch/{name}/pick.py")["pick"]
    problem = {"size": 6, "channels_in": 2, "channels_out": 2, "dilation": 4, "batch": 1}
    assert pick(**problem)["method"] in sweep["params"]["method"]
    assert finished.output.rstrip().endswith("Report: results/report.html")
    assert len(finished.output.splitlines()) <= 60
    assert "localrule" not in finished.output
    assert not project.run().jobs
