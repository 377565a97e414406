"""The bundled default config, cut down to one size and two launches."""

import yaml

from tests.support.project import REPOSITORY

PARTS = {"fprop", "bprop inputs", "bprop weights", "total"}


def test_it_names_a_checked_winner_for_every_part_and_draws_the_report(project):
    config = yaml.safe_load((REPOSITORY / "config/config.yaml").read_text())
    ((name, sweep),) = config["sweeps"].items()
    sweep["params"] |= {"size": 6, "channels_in": [1, 2], "channels_out": 2}
    sweep["launches"] = 2
    project.configure(config)
    finished = project.run()
    winners, summary = project.table(name, "winners"), project.table(name, "summary")
    assert len(winners) == 2 * 2 * len(PARTS)
    assert {row["part"] for row in winners} == PARTS
    assert {row["method"] for row in winners} <= set(sweep["params"]["method"])
    assert {(row["status"], row["verified"]) for row in summary} == {("ok", True)}
    assert all(row["predicted"] > 0 for row in summary)
    assert len(project.lines(f"results/tables/{name}/statistic.csv")) == 1 + len(summary)
    for figure in sweep["figures"]:
        assert (project.results / f"figures/{name}/{figure}.png").read_bytes()[:4] == b"\x89PNG"
    assert finished.output.rstrip().endswith("Report: results/report.html")
    assert not project.run().jobs
