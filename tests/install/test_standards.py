"""What the Snakemake workflow catalog asks of a workflow."""

import subprocess
import sys

import pytest
import yaml

from tests.support.project import REPOSITORY

pytestmark = pytest.mark.snakemake


def test_the_linter_finds_nothing(project):
    project.configure({"sweeps": {"s": {"command": "true"}}})
    assert "good condition" in project.run("--lint").output


def test_the_rules_are_formatted():
    words = [sys.executable, "-m", "snakefmt", "--check", "--compact-diff"]
    done = subprocess.run(
        [*words, "Snakefile", "workflow/rules"], cwd=REPOSITORY, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_catalog_finds_its_files():
    readme = (REPOSITORY / "README.md").read_text().lower()
    assert "snakemake" in readme
    assert "workflow" in readme
    assert (REPOSITORY / "config/README.md").is_file()
    catalog = yaml.safe_load((REPOSITORY / ".snakemake-workflow-catalog.yml").read_text())
    assert any(catalog["usage"]["software-stack-deployment"].values())
