import os
from pathlib import Path

import pytest

from tests.support.project import Project

# The workers already fill the cores, and a search's small matrices only make threads wait.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

TESTS = Path(__file__).parent
# Started first, so that no worker is left with a long file at the end.
FIRST = (
    *("workflow/test_cluster.py", "workflow/test_staleness.py"),
    *("workflow", "manual", "install", "suites"),
)
# All their tests are marked `slow`.
SLOW = (
    *("cli/test_compare.py", "decide/test_error_rates.py", "dependencies"),
    *("figures/test_any_input.py", "figures/test_files.py", "formats/test_robustness.py"),
    *("history/test_bisect.py", "history/test_examples.py", "history/test_functions.py"),
    *("history/test_sweeps.py", "measure/test_interleaving.py", "measure/test_processes.py"),
    *("measure/test_sweeps.py", "measure/test_tree_watch.py", "report/test_any_input.py"),
    *("report/test_page.py", "search", "suites/stencil", "workflow"),
)


def pytest_xdist_auto_num_workers(config):
    """No workers for a quick selection, else one more than cores: cluster tests mostly sleep."""
    if not any((TESTS / "workflow").is_relative_to(Path(arg).resolve()) for arg in config.args):
        return 0
    return min(os.cpu_count() or 1, 7) + 1


def pytest_itemcollected(item):
    if "corpus" in item.fixturenames or any(item.path.is_relative_to(TESTS / it) for it in SLOW):
        item.add_marker("slow")


def pytest_collection_modifyitems(items):
    def place(item):
        inside = [item.path.is_relative_to(TESTS / name) for name in FIRST]
        return [*inside, True].index(True)

    items.sort(key=place)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    Project.may_start_snakemake = item.get_closest_marker("snakemake") is not None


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
