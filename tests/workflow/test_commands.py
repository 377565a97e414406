"""`plan`, `log` and `forget` beside real runs."""

import subprocess

import pytest

pytestmark = pytest.mark.snakemake

CONFIG = """
    sweeps:
      s:
        command: sh bench.sh {version} {size}
        env: {GREETING: two words}
        params:
          version: [1.10, 1.1]
          size: SIZES
        launches: 2
        compare: {among: version, baseline: {version: 1.10}}
        figures: {}
"""


def test_plan_log_and_forget(project):
    project.write("bench.sh", 'echo "$*" >>launches.txt\necho "$GREETING $*"\necho aside >&2\n')
    project.configure(CONFIG.replace("SIZES", "[1, 2, 3]"))
    fresh = project.command("plan").output
    assert "12 launches of 6 points: new" in fresh
    assert "time: unknown" in fresh
    assert not project.lines("launches.txt")
    project.command("run")
    baselines = {
        row["vs_baseline"] for row in project.table("s", "ranking") if row["version"] == "1.10"
    }
    assert baselines == {1.0}
    assert "stored: 12 launches\n  Nothing to measure." in project.command("plan").output

    log = project.command("log", "s", "version=1.10", "size=2").output
    assert log.count("two words 1.10 2\n### stderr\naside\n") == 2
    assert "1.1 2" not in log
    repeat = log.partition("\n")[2].partition("\n\n")[0]
    again = subprocess.run(["sh", "-c", repeat], cwd=project.folder, capture_output=True)
    assert again.stdout == b"two words 1.10 2\n"
    assert "Did you mean 'size'?" in project.command("log", "s", "sise=2", succeeds=False).output
    assert "no point has size=9" in project.command("forget", "s", "size=9", succeeds=False).output

    (sitting,) = (project.results / "raw").glob("*.jsonl")
    before = sitting.read_bytes()
    assert "4 launches of 2 points" in project.command("forget", "s", "size=3").output
    assert "4 launches of 2 points: forgotten" in project.command("plan").output
    project.command("run", "config/config.yaml", "--cores", "1")
    assert sorted(project.lines("launches.txt")[13:]) == ["1.1 3", "1.1 3", "1.10 3", "1.10 3"]
    assert sitting.read_bytes() == before
    assert len({row["sitting"] for row in project.table("s", "samples")}) == 2

    project.write("bench.sh", "echo changed\n")
    project.configure(CONFIG.replace("SIZES", "[1, 2, 3, 400]"))
    plan = project.command("plan").output
    assert "12 launches of 6 points: changed bench.sh" in plan
    assert "2 points extrapolated" in plan
