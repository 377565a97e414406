import os
import shutil
import signal
import subprocess
import sys
import threading

import psutil
import pytest

from benchsweep.measure.processes.spawning import DirectSpawner, Program, make_spawner
from benchsweep.measure.processes.supervisor import Interrupted, Processes
from tests.support.project import is_running, wait_until


@pytest.fixture(params=[make_spawner, DirectSpawner])
def processes(request):
    with Processes(os.getppid(), spawner=request.param) as processes:
        yield processes


def run(processes, script, timeout=60, env=os.environ):
    return processes.run(["sh", "-c", script], dict(env), timeout)


def test_output_of_any_size_is_whole_and_stays_with_its_launch(processes):
    first = run(processes, "head -c 300000 /dev/zero; echo warning >&2; exit 3")
    assert (first.code, first.stdout, first.stderr) == (3, bytes(300000), b"warning\n")
    assert run(processes, "echo next >/dev/stdout").stdout == b"next\n"


def test_discarded_output_has_no_limit_and_errors_are_still_kept(processes):
    words = ["sh", "-c", "head -c 70000000 /dev/zero && echo warning >&2"]
    result = processes.finish(processes.start(Program(words, dict(os.environ), (), True), 60))
    assert (result.code, result.stdout, result.stderr) == (0, b"", b"warning\n")


def test_words_and_variables_arrive_unchanged(processes):
    words = ["", "a b", "it's", "$HOME", "line\nbreak", "é\\"]
    assert processes.run(
        ["printf", "%s|", *words], dict(os.environ), 60
    ).stdout.decode() == "|".join([*words, ""])
    env = {"PATH": os.environ["PATH"], "odd.name": "kept"}
    assert b"odd.name=kept" in processes.run(["env"], env, 60).stdout


@pytest.mark.parametrize("name", ["QUIT", "PIPE", "SEGV"])
def test_a_launch_ignores_no_signal(processes, name):
    if name == "QUIT" and signal.getsignal(signal.SIGQUIT) == signal.SIG_IGN:
        pytest.skip("the tests run in the background, where SIGQUIT is ignored already")
    assert run(processes, f"ulimit -c 0; kill -{name} $$").code == -signal.Signals[f"SIG{name}"]


def test_a_timeout_ends_children_that_ignore_sigterm(processes):
    result = run(processes, "trap '' TERM; sleep 600 & echo $!; wait", timeout=1)
    assert result.cutoff == "timeout"
    wait_until(lambda: not is_running(int(result.stdout)), seconds=10)


def test_launches_go_on_after_a_scheduler_has_suspended_and_resumed_the_job(processes):
    for number in range(12):
        assert run(processes, f"echo {number}", timeout=10).stdout == f"{number}\n".encode()
        for child in psutil.Process().children():
            child.resume()


def test_a_missing_program_is_a_failed_launch(processes):
    result = processes.run(["no-such-program"], dict(os.environ), 60)
    assert result.code == 127
    assert b"no-such-program" in result.stderr


def test_a_launch_that_dies_just_before_its_job_is_signalled_is_no_failure(processes):
    later = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGTERM))
    later.start()
    try:
        with pytest.raises(Interrupted, match="SIGTERM"):
            run(processes, "kill -TERM $$")
    finally:
        later.join()


@pytest.mark.skipif(not shutil.which("time"), reason="GNU time is not installed")
@pytest.mark.parametrize("words", [["sleep", "0"], [sys.executable, "-Sc", "b'x' * 50_000_000"]])
def test_peak_memory_is_the_programs_own(words):
    gnu = int(subprocess.run([shutil.which("time"), "-f%M", *words], capture_output=True).stderr)
    with Processes(os.getppid()) as processes:
        ours = processes.run(words, dict(os.environ), 60).max_rss
    # Small programs vary by some pages from run to run. This process has tens of megabytes.
    assert ours == pytest.approx(gnu * 1024, abs=1e6)
