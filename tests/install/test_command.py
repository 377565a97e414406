"""`benchsweep --help`, `init`, and what `run` hands to Snakemake."""

import contextlib
import json
import shlex
import subprocess
import sys

import jsonschema
import pytest
import yaml

from benchsweep.cli.main import COMMANDS, main
from benchsweep.cli.run import arguments_for
from benchsweep.errors import UserError
from tests.support.project import REPOSITORY

SLURM = str(REPOSITORY / "profiles/slurm")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_help_needs_only_the_standard_library():
    # -S leaves every installed package out of reach.
    words = [sys.executable, "-S", "-m", "benchsweep", "--help"]
    done = subprocess.run(words, cwd=REPOSITORY / "workflow", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    examples = done.stdout.partition("examples:\n")[2].splitlines()
    assert {shlex.split(line)[1] for line in examples} == set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_each_commands_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit, match=r"^0$"):
        main([command, "--help"])
    assert f"example:\n  benchsweep {command}" in capsys.readouterr().out


def test_the_starter_config_meets_the_schema_that_it_names(tmp_path):
    assert main(["init"]) == 0
    text = (tmp_path / "config/config.yaml").read_text()
    schema = tmp_path / "config" / text.splitlines()[0].partition("$schema=")[2]
    validator = jsonschema.Draft202012Validator(json.loads(schema.read_text()))
    assert not list(validator.iter_errors(yaml.safe_load(text)))


def test_init_overwrites_nothing(tmp_path, capsys):
    (tmp_path / "bench.py").write_text("mine")
    assert main(["init"]) == 1
    assert "bench.py exists" in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"bench.py": "mine"}


@pytest.mark.parametrize(
    ("given", "passed"),
    [
        ("--workflow-profile slurm", ["--workflow-profile", SLURM]),
        ("--workflow-profile profiles/slurm", ["--workflow-profile", SLURM]),
        ("--workflow-profile=profiles/slurm", [f"--workflow-profile={SLURM}"]),
        ("--workflow-profile none", ["--workflow-profile", "none"]),
        ("--profile profiles/slurm", ["--profile", SLURM]),
        ("--profile my-site", ["--profile", "my-site"]),
        ("--configfile a.yaml", ["--configfile", "a.yaml"]),
    ],
)
def test_run_finds_the_bundled_profiles(given, passed):
    assert arguments_for(given.split()) == [f"--snakefile={REPOSITORY / 'Snakefile'}", *passed]


def test_a_projects_own_profile_comes_first(tmp_path):
    (tmp_path / "profiles/slurm").mkdir(parents=True)
    assert arguments_for(["--workflow-profile", "slurm"])[-1] == "profiles/slurm"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("--workflow-profile profiles/slrum", "Did you mean 'slurm'"),
        ("-n bench.yaml", "the config goes first"),
        ("missing.yaml", "missing.yaml"),
    ],
)
def test_run_refuses_what_snakemake_would_pass_over(given, message):
    with pytest.raises(UserError, match=message):
        arguments_for(given.split())


@pytest.mark.parametrize(
    ("own", "is_added"), [("default-resources: {slurm_account: x}", True), ("executor: x", False)]
)
def test_an_own_profile_without_an_executor_adds_to_the_bundled_one(own, is_added, project):
    with contextlib.chdir(project.write("profiles/slurm/config.yaml", own).parents[2]):
        assert (f"--profile={SLURM}" in arguments_for(["--workflow-profile=slurm"])) == is_added


@pytest.mark.snakemake
def test_a_mistyped_option_of_run_gets_one_line(project):
    (line,) = project.command("run", "--dryrn", succeeds=False).output.splitlines()
    assert line.endswith("--dryrn. Did you mean '--dry-run'?")
