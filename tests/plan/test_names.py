"""Mistakes and overspending that the config alone shows stop a run before its first launch."""

import pytest

SWEEP = {"command": "touch ran-{method}", "params": {"method": ["naive", "fast"]}, "figures": {}}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"compare": {"metric": "peak_memroy"}}, "Did you mean 'peak_memory'?"),
        ({"compare": {"baseline": {"method": "niave"}}}, "method is never niave. Did you mean"),
        ({"verify": {"reference": {"method": "niave"}}}, "sweeps.s.verify.reference.method: "),
    ],
)
def test_a_mistyped_metric_or_value(project, keys, message):
    project.configure({"sweeps": {"s": SWEEP | keys}})
    assert message in project.pipeline(succeeds=False).output
    assert not list(project.folder.glob("ran-*"))


def test_a_renamed_baseline_is_no_mistake(project):
    keys = {"rename": {"method": {"naive": "old"}}, "compare": {"baseline": {"method": "old"}}}
    project.configure({"sweeps": {"s": SWEEP | keys | {"launches": 1}}})
    project.pipeline()
    assert len(project.table("s", "changes")) == 2


@pytest.mark.snakemake
def test_plan_shows_what_a_run_would_take_and_a_cap_refuses_it(project):
    sweep = SWEEP | {"build": "echo {method} >{exe}", "resources": {"nodes": 3}}
    project.configure({"batches": {"max_builds": 1}, "sweeps": {"s": sweep}})
    plan = project.command("plan").output
    # Two minutes for 20 launches of a guessed 2 s, one to start, and three for the builds.
    assert "builds: up to 2\n  on a cluster: 1 job, asking for 0.300 node-hours" in plan
    assert "max_builds: this run may take 2 builds" in project.pipeline(succeeds=False).output
    project.configure({"batches": {"max_node_hours": 0.2}, "sweeps": {"s": sweep}})
    refused = project.run("-n", "--executor", "slurm", "--jobs", "2", succeeds=False)
    assert "batches.max_node_hours: this run would submit 1 job" in refused.output
    assert "measure/s" in project.run("-n", "--jobs", "2").jobs
    assert not list(project.folder.glob("ran-*"))
