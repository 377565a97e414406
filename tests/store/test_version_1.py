"""A project that was measured with version 1 of the store opens whole, and measures nothing."""

import shutil
import statistics
from pathlib import Path

import pytest

STORED = Path(__file__).with_name("version_1")


def files_of(project):
    return {path.name: path.read_bytes() for path in (project.results / "raw").iterdir()}


@pytest.mark.snakemake
def test_every_launch_is_found_under_its_identity_and_gives_the_same_tables(project):
    shutil.copytree(STORED, project.folder, dirs_exist_ok=True)
    before = files_of(project)
    project.run()
    assert files_of(project) == before

    def facts(sweep, key):
        rows = [row for row in project.table(sweep, "summary") if row["metric"] == "time"]
        return {row[key]: (row["status"], row["n_launches"], row["value"]) for row in rows}

    assert facts("logs", "kind") == {
        "quick": ("ok", 3, 0.0025),
        "slow": ("ok", 3, 0.004),
        "crash": ("failed", 2, None),
        "hang": ("timeout", 1, None),
    }
    sittings = {row["sitting"] for row in project.table("logs", "samples")}
    assert len(sittings) == 2, "the forgotten launches give way to those measured again"
    assert facts("built", "machine") == {"node-1": ("ok", 1, 0.001), "node-2": ("failed", 1, None)}
    function = facts("function", "method")
    assert [function[method][0] for method in ("right", "same", "wrong")] == ["ok", "ok", "wrong"]
    (right,) = (it["id"] for it in project.stored("point") if it["params"] == {"method": "right"})
    steady = [it["timings"]["squares"]["steady"] for it in project.stored() if it["id"] == right]
    assert function["right"][2] == pytest.approx(
        statistics.median(map(statistics.median, steady)) * 1e-9
    )
