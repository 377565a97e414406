"""`benchsweep compare`, as a user starts it."""

import os
import signal
import subprocess
import sys

import pytest

from benchsweep.cli.compare_config import sweep_for
from benchsweep.cli.main import build_parser
from benchsweep.errors import UserError
from tests.support.project import Project, wait_until


def sweep(*words):
    return sweep_for(build_parser().parse_args(["compare", *words]))


def test_a_failing_command_cannot_win_and_nothing_is_left(project):
    commands = ["sleep 0.2", "head -c 100000000 /dev/zero >/dev/null; nope | cat", "true"]
    words = ["-n", "slow", commands[0], "-n", "broken", *commands[1:], "-r", "4"]
    output = project.command("compare", *words).output
    assert "true is clearly fastest" in output
    assert "not found" in output
    assert not os.listdir(project.folder)


@pytest.mark.snakemake
def test_it_leaves_a_project_that_measures_nothing_until_a_script_changes(project):
    project.write("nap.sh", 'echo "$1" >>launches.txt; sleep "$1"')
    words = ["sh nap.sh {s}", "-L", "s", "0,0.10", "-w", "1", "-p", "echo . >>prepared.txt"]
    assert "s=0.0 is clearly fastest" in project.command("compare", *words, "-o", "grown").output
    grown = Project(project.folder / "grown")
    launches = len(grown.stored())
    assert len(project.lines("launches.txt")) == len(project.lines("prepared.txt")) == launches + 2
    assert "0.10" in project.lines("launches.txt")
    assert grown.table("compare", "winners")[0]["verdict"] == "clear"
    assert "measure/compare" not in grown.run().jobs
    assert (grown.results / "report.html").exists()
    project.write("nap.sh", "echo edited")
    assert "nap.sh" in grown.command("plan").output
    grown.write("config/config.yaml", "# mine")
    refused = project.command("compare", *words, "-o", "grown", succeeds=False)
    assert "has been edited" in refused.output


def test_each_value_runs_after_its_own_setup_and_is_cleaned_up(project):
    steps = ["-s", "echo {n} >../state", "-c", "echo {n} >>cleaned"]
    project.command("compare", "-L", "n", "1,2", *steps, "-r", "2", "echo {n} $(<../state) >>seen")
    assert sorted(project.lines("seen")) == ["1 1", "1 1", "2 2", "2 2"]
    assert project.lines("cleaned") == ["1", "2"]


def test_ctrl_c_prints_the_result_so_far(project):
    counted = "echo . >>launches.txt; sleep "
    process = subprocess.Popen(
        [
            sys.executable,
            "-m",
            "benchsweep",
            "compare",
            f"{counted}0",
            f"{counted}0.1",
            "-r",
            "999",
        ],
        cwd=project.folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: len(project.lines("launches.txt")) > 12)
    process.send_signal(signal.SIGINT)
    output = process.communicate()[0]
    assert process.returncode == 130
    assert "result so far" in output
    assert "sleep 0 is clearly fastest" in output


@pytest.mark.parametrize(
    ("command", "needs"),
    [
        ("gzip -1 'a b' \"c;\" --level=3", False),
        *[(it, True) for it in ("a <b", "a *.c", 'a "$B"', "A=1 a", "cd x", "a ~/b", "a {1,2}")],
    ],
)
def test_a_shell_is_used_only_for_shell_syntax(command, needs):
    assert sweep(command, "true").get("shell", False) == needs


def test_with_several_commands_each_value_is_a_problem():
    made = sweep("a {n}", "b {n}", "-P", "n", "1", "3", "-D", "2")
    assert [row["command"] for row in made["params"]] == ["a 1", "a 3", "b 1", "b 3"]
    assert made["compare"] == {"among": ["name"], "per": ["n"]}


def test_one_command_may_run_against_itself():
    assert [row["name"] for row in sweep("a", "a")["params"]] == ["a (1)", "a (2)"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["a", "-L", "n", "1,2"], "no command has {n}"),
        (["a", "b", "c", "-p", "x", "-p", "y"], "once for each of the 3"),
        (["a 'b"], "No closing quotation"),
        (["gzip", "-1", "data"], "in quotes"),
        (["a", "-r", "3", "--budget", "1s"], "only one of"),
    ],
)
def test_doubtful_options_are_refused(words, message):
    with pytest.raises(UserError) as error:
        sweep(*words)
    assert message in str(error.value)
