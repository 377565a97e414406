import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def corpus():
    folder = os.environ.get("BENCHSWEEP_CORPUS")
    if not folder:
        pytest.skip("set BENCHSWEEP_CORPUS to a folder of real logs to run this")
    return Path(folder)
