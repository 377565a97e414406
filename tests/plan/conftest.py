from pathlib import Path

import pytest

from benchsweep.config.loader import Document
from benchsweep.config.project import project_from
from benchsweep.plan.points import plan_points


@pytest.fixture
def planned(tmp_path, monkeypatch):
    """Plans a sweep, given by its keys, in an empty project."""
    monkeypatch.chdir(tmp_path)

    def plan(**sweep):
        project = project_from(Document(Path("c.yaml"), {"sweeps": {"s": sweep}}), {})
        return plan_points("s", project.config)

    return plan
