"""What a launch is given, in which order launches run, and how failures are kept."""

import base64
import sys

import pytest

from tests.support.project import is_running

PATTERN = {"name": "pattern", "result": r"took (?P<value>\S+) (?P<unit>ms)"}


def sweeps(**named):
    return {"sweeps": {name: sweep | {"figures": {}} for name, sweep in named.items()}}


def by(rows, key, column):
    return {row[key]: row[column] for row in rows}


def test_every_kind_of_failure_marks_its_point_and_the_sweep_goes_on(project):
    project.write(
        "bench.sh",
        r"""
        echo "$1" >>launches.txt
        case $1 in
        good) echo "took 5 ms" ;;
        crash) echo "took 1 ms"; echo "out of cheese" >&2; exit 3 ;;
        signal) echo "took 1 ms"; kill -SEGV $$ ;;
        hang) [ -e mended ] || { (trap '' TERM; exec sleep 600) & echo $! >child.txt; wait; }
              echo "took 9 ms" ;;
        nan) echo "took nan ms" ;;
        negative) echo "took -1 ms" ;;
        silent) ;;
        bytes) printf '\377\376\r\n\000\ntook 6 ms\n' ;;
        reads) cat; echo "took 7 ms" ;;
        daemon) setsid sleep 600 & echo $! >>child.txt; echo "took 8 ms" ;;
        flood) yes ;;
        flaky) [ "$(grep -c flaky launches.txt)" != 2 ] && echo "took 9 ms" ;;
        esac
        """,
    )
    expected = {"good": "ok", "crash": "failed", "signal": "failed", "hang": "timeout"}
    expected |= {"nan": "invalid", "negative": "invalid", "silent": "invalid", "bytes": "ok"}
    expected |= {"reads": "ok", "daemon": "ok", "flood": "failed", "flaky": "flaky"}
    sweep = {"command": "sh bench.sh {case}", "params": {"case": list(expected)}, "format": PATTERN}
    sweep |= {"launches": 4, "timeout": "3s"}
    project.configure(sweeps(s=sweep))
    output = project.pipeline().output
    summary = project.table("s", "summary")
    assert by(summary, "case", "status") == expected
    messages = by(summary, "case", "message")
    assert "exit status 3: out of cheese" in messages["crash"]
    assert "SIGSEGV" in messages["signal"]
    assert "limit of 64 MiB" in messages["flood"]
    assert project.table("s", "winners")[0]["case"] == "good"
    assert "8 failures" in output
    assert not any(is_running(int(pid)) for pid in project.lines("child.txt"))
    launches = project.lines("launches.txt")
    assert [launches.count(case) for case in ("hang", "crash", "silent")] == [1, 2, 4]
    raw = {
        base64.b64decode(it["stdout_base64"]) for it in project.stored() if "stdout_base64" in it
    }
    assert raw == {b"\xff\xfe\r\n\0\ntook 6 ms\n"}

    assert not project.pipeline().jobs
    project.write("mended", "")
    project.configure(sweeps(s=sweep | {"timeout": "4s"}))
    project.pipeline()
    assert project.lines("launches.txt")[len(launches) :] == ["hang"] * 4
    project.pipeline(retry="failed")
    retried = project.lines("launches.txt")[len(launches) + 4 :]
    assert sorted(retried) == ["crash", "crash", "flood", "flood", "signal", "signal"]


@pytest.mark.snakemake
def test_a_sweep_with_no_success_fails_the_run_and_is_tried_again(project):
    project.configure(sweeps(s={"command": "no-such-program {n}", "params": {"n": [1, 2]}}))
    last_line = project.run(succeeds=False).output.splitlines()[-1]
    assert "no point of the sweep s succeeded" in last_line
    assert "no-such-program: not found" in last_line
    assert (project.results / "report.html").exists()
    project.write("bin/no-such-program", "#!/bin/sh\n", executable=True)
    project.env["PATH"] += f":{project.folder / 'bin'}"
    project.pipeline()
    assert {row["status"] for row in project.table("s", "summary")} == {"ok"}


@pytest.mark.snakemake
def test_steps_run_in_order_around_shuffled_rounds_with_the_users_environment(project):
    project.write("prog.sh", '#!/bin/sh\necho "launch $1-FLAG $2" >>events.txt\nenv >"$3/env"\n')
    hostile = "a b; $(touch pwned) 'q' \"r\" *"
    sweep = {
        "setup": ["echo setup >>events.txt", "export FROM_SETUP=yes"],
        "build": [
            "echo build $FROM_SETUP >>events.txt; test {flag} != broken",
            "sed s/FLAG/{flag}/ prog.sh >{exe}; chmod +x {exe}",
        ],
        "before": "echo before >>events.txt",
        "command": "{exe} {n} {text} {out}",
        "after": 'cp {out}/env env.txt; echo "after {text}" >>events.txt',
        "env": {"VERSION": "v{n}"},
        "params": {"flag": ["x", "y", "z", "broken"], "n": 1, "text": hostile},
        "launches": 12,
    }
    project.configure(sweeps(s=sweep))
    project.env |= {"MKL_NUM_THREADS": "7"}
    project.env.pop("OMP_NUM_THREADS", None)
    project.run("--jobs", "2")
    events = project.lines("events.txt")
    assert events[:5] == ["setup", *["build yes"] * 4]
    assert set(events[5::3]) == {"before"}
    assert set(events[7::3]) == {f"after {hostile}"}
    rounds = [tuple(events[6::3][start : start + 3]) for start in range(0, 36, 3)]
    assert {frozenset(one) for one in rounds} == {
        frozenset(f"launch 1-{flag} {hostile}" for flag in "xyz")
    }
    assert len(set(rounds)) > 1
    assert not (project.folder / "pwned").exists()
    env = dict(line.split("=", 1) for line in project.lines("env.txt") if "=" in line)
    assert (env["FROM_SETUP"], env["VERSION"], env["MKL_NUM_THREADS"]) == ("yes", "v1", "7")
    assert "OMP_NUM_THREADS" not in env
    assert "`build` failed" in by(project.table("s", "summary"), "flag", "message")["broken"]
    (sitting,) = project.stored("sitting")
    assert sitting["host"] and sitting["cpu"] and sitting["versions"]["snakemake"]
    assert {"load", "gpus"} <= sitting.keys()
    assert len(list((project.results / "raw").iterdir())) == 2

    project.configure(sweeps(s=sweep | {"launches": 13}))
    project.pipeline()
    assert project.lines("events.txt").count("build yes") == 4


def test_a_function_runs_in_a_bare_interpreter_and_a_wrong_one_never_wins(project):
    project.write(
        "kernels.py",
        """
        import time

        def make(method):
            def total():
                time.sleep({"slow": 0.02, "quick": 0.005, "wrong": 0}[method])
                return [1.0, 2.0, 3.0 + (method == "wrong")]

            return {"first": total, "second": total} if method != "raises" else 1 / 0
        """,
    )
    function = {"function": "kernels:make", "python": f"{sys.executable} -S", "launches": 3}
    function |= {"params": {"method": ["slow", "quick", "wrong", "raises"]}, "iterations": 4}
    function |= {"verify": {"reference": {"method": "slow"}}, "warmup": 2}
    logged = {"command": "printf 'WARMUP,9\\nSTEADY,4\\n' >{log}; echo noise", "shell": True}
    project.configure(sweeps(f=function, logged=logged | {"format": "mlapse", "launches": 1}))
    project.pipeline()
    summary = project.table("f", "summary")
    assert by(summary, "method", "status") == {
        "slow": "ok",
        "quick": "ok",
        "wrong": "wrong",
        "raises": "failed",
    }
    assert "ZeroDivisionError" in by(summary, "method", "message")["raises"]
    assert by(project.table("f", "winners"), "part", "method") == dict.fromkeys(
        ["first", "second", "total"], "quick"
    )
    series = next(row["series"] for row in summary if row["method"] == "slow")
    samples = [row for row in project.table("f", "samples") if row["series"] == series]
    assert [row["phase"] for row in samples] == (["warmup"] * 2 + ["steady"] * 4) * 3
    assert min(row["value"] for row in samples) >= 0.02
    assert project.table("logged", "summary")[0]["value"] == 0.004


def test_recheck_measures_the_whole_problem_again_in_one_sitting(project):
    sweep = {
        "command": "echo {kind} {n}",
        "launches": 2,
        "recheck": True,
        "compare": {"among": "kind"},
    }
    grid = {"kind": ["a", "b"], "n": [1, 2]}
    project.configure(sweeps(s=sweep | {"params": grid}))
    project.pipeline()
    project.configure(sweeps(s=sweep | {"params": [grid, {"kind": "c", "n": 2}]}))
    project.pipeline()
    assert sorted(it["stdout"] for it in project.stored()[8:]) == sorted(
        ["a 2\n", "b 2\n", "c 2\n"] * 2
    )
    rechecked = {row["series"] for row in project.table("s", "summary") if row["n"] == 2}
    assert (
        len({it["sitting"] for it in project.table("s", "samples") if it["series"] in rechecked})
        == 1
    )


@pytest.mark.snakemake
def test_a_regression_fails_every_run_after_the_report_is_written(project):
    sweep = {"command": "echo took {ms}.00 ms", "params": {"ms": [10, 12]}, "format": PATTERN}
    compare = {"among": "ms", "baseline": {"ms": 10}, "fail_if_slower": "5%"}
    project.configure(sweeps(s=sweep | {"compare": compare}))
    for _ in range(2):
        assert "fail_if_slower in s" in project.run(succeeds=False).output.splitlines()[-1]
        assert (project.results / "report.html").exists()
    project.configure(sweeps(s=sweep | {"compare": compare | {"fail_if_slower": "25%"}}))
    project.pipeline()


@pytest.mark.snakemake
def test_errors_name_the_line_before_and_after_planning(project):
    project.configure("sweeps:\n  s:\n    command: touch ran\n    lanches: 3\n")
    output = project.run(succeeds=False).output
    assert "config/config.yaml:4: sweeps.s.lanches: unknown key. Did you mean 'launches'?" in output
    assert "Traceback" not in output
    assert not project.results.exists()
    project.write("log.csv", "method,ms\na,1\nb,2\n")
    project.write(
        "other.yaml",
        """
        sweeps:
          old:
            files: log.csv
            format: {name: table, value: ms, unit: ms}
            compare:
              among: [metod]
        """,
    )
    output = project.run("--configfile", "other.yaml", succeeds=False).output
    assert "other.yaml:6: sweeps.old.compare.among: " in output.splitlines()[-1]
    assert "Did you mean 'method'?" in output
    assert "Traceback" not in output
