"""Sweeps whose programs print a time that comes from a file, so a stale answer shows."""

import os
import subprocess
from collections import Counter

PATTERN = {"name": "pattern", "result": r"took (?P<value>\S+) (?P<unit>ms)"}
C_MAIN = '#include <stdio.h>\nint main(void) { printf("took %d ms\\n", TIME); }\n'


def shell(line, **keys):
    return {"command": line, "shell": True, **keys}


def configure(project, sweeps, **top):
    common = {"launches": 2, "figures": {}}
    timed = {name: {} if "function" in it else {"format": PATTERN} for name, it in sweeps.items()}
    project.configure(
        top | {"sweeps": {name: common | timed[name] | sweeps[name] for name in sweeps}}
    )


def measure(project, succeeds=True):
    """The launches that a run in this process makes."""
    return launches_of(project, lambda: project.pipeline(succeeds, skip=["figure", "report"]))


def launches_of(project, run):
    """Counted by `SWEEP` or `SWEEP VALUE...`."""
    before = _stored(project)
    run()
    return dict(_stored(project) - before)


def _stored(project):
    names, counts = {}, Counter()
    for record in project.records():
        if record["type"] == "sitting":
            sweep = record.get("sweep")
        elif record["type"] == "point":
            names[record["id"]] = " ".join([sweep, *map(str, record["params"].values())])
        elif record["type"] == "launch":
            counts[names[record["id"]]] += 1
    return counts


def times(project, sweep):
    """In milliseconds, in the order of the parameters' values."""
    rows = [row for row in project.table(sweep, "summary") if row["metric"] == "time"]
    return [row["value"] and round(row["value"] * 1000) for row in rows]


def edit_unnoticeably(path, old, new):
    """Keeps the size and the time, as make and Python's bytecode cache look at no more."""
    status = path.stat()
    assert len(old) == len(new) and old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def git(project, *words):
    settings = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *settings, *words], cwd=project.folder, check=True, capture_output=True)
