import os
from pathlib import Path

import pytest

from tests.support.project import Project


@pytest.fixture(scope="session")
def corpus():
    folder = os.environ.get("BENCHSWEEP_CORPUS")
    if not folder:
        pytest.skip("set BENCHSWEEP_CORPUS to a folder of real logs to run this")
    return Path(folder)


@pytest.fixture
def project(tmp_path):
    (tmp_path / "project").mkdir()
    project = Project(tmp_path / "project")
    yield project
    project.close()
