"""A user's project in a scratch folder, run through real Snakemake."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import textwrap
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import psutil
import pyarrow.parquet as pq
import yaml

from benchsweep import pipeline
from benchsweep.config.project import load_project
from benchsweep.errors import UserError

REPOSITORY = Path(__file__).parents[2]


class Finished:
    def __init__(self, returncode, output):
        self.returncode, self.output = returncode, output

    @property
    def jobs(self):
        """What ran, such as `parse/SWEEP`. A sweep's batches count under `measure/SWEEP`."""
        names = re.findall(r"^ +log: .*/logs/(.+)\.log$", self.output, re.MULTILINE)
        return _counted(name for name in names if name != "plan")


def _counted(jobs):
    return Counter(re.sub(r"^(measure/[^/]+)/.*", r"\1", name) for name in jobs)


class Project:
    #: Whether the running test is marked `snakemake`, which is how a quick run leaves it out.
    may_start_snakemake = True

    def __init__(self, folder, workflow=REPOSITORY):
        self.folder, self.workflow = folder, workflow
        self.results = folder / "results"
        # The test's own interpreter comes first, as it does under ./run.
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.env = os.environ | {"PATH": path}
        self.started = []

    def write(self, name, text, executable=False):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        if executable:
            path.chmod(0o755)
        return path

    def configure(self, config):
        """`config` is YAML text, or the mapping itself."""
        text = config if isinstance(config, str) else yaml.safe_dump(config, sort_keys=False)
        self.write("config/config.yaml", text)

    def pipeline(self, succeeds=True, skip=(), configfile=None, **settings):
        """The same jobs as `run`, in this process and many times sooner.

        `settings` are those after `--config`. The output is what a run prints last.
        """
        with contextlib.chdir(self.folder), mock.patch.dict(os.environ, self.env):
            try:
                project = load_project(configfile and Path(configfile), settings)
                done = pipeline.run(project, skip)
                failures = [failure.describe(project) for failure in done.failures]
            except UserError as error:
                done, failures = pipeline.Finished(), [f"Error: {error}"]
        output = "\n".join([*done.warnings, done.text, *failures])
        assert succeeds is None or succeeds == (not failures), output
        return SimpleNamespace(jobs=_counted(done.jobs), output=output, returncode=len(failures))

    def start(self, *arguments, own_log=True):
        """Snakemake in the background, in a process group of its own as at a terminal."""
        assert self.may_start_snakemake, "mark this test with pytest.mark.snakemake"
        arguments = (*arguments, "--printshellcmds") if own_log else arguments
        log = self.folder.parent / f"{self.folder.name}-run-{len(self.started)}.txt"
        with open(log, "wb") as file:
            process = subprocess.Popen(
                [sys.executable, "-m", "snakemake", "-s", self.workflow / "Snakefile", *arguments],
                cwd=self.folder,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                # A shell's background job ignores Ctrl-C, and its children would inherit that.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        process.log = log
        self.started.append(process)
        return process

    def finish(self, process, succeeds=True):
        finished = Finished(process.wait(timeout=300), process.log.read_text(errors="replace"))
        if succeeds is not None:
            assert (finished.returncode == 0) == succeeds, finished.output
        return finished

    def run(self, *arguments, succeeds=True, own_log=True):
        return self.finish(self.start(*arguments, own_log=own_log), succeeds)

    def command(self, *arguments, succeeds=True):
        """The `benchsweep` command."""
        words = [sys.executable, "-m", "benchsweep", *arguments]
        done = subprocess.run(words, cwd=self.folder, env=self.env, capture_output=True)
        output = (done.stdout + done.stderr).decode(errors="replace")
        assert (done.returncode == 0) == succeeds, output
        return Finished(done.returncode, output)

    def table(self, sweep, name):
        """The rows of a Parquet table, as dictionaries."""
        return (
            pq.ParquetFile(self.results / "tables" / sweep / f"{name}.parquet").read().to_pylist()
        )

    def lines(self, name):
        """Of a file that a benchmark appends to."""
        path = self.folder / name
        return path.read_text().splitlines() if path.exists() else []

    def stored(self, kind="launch"):
        return [record for record in self.records() if record["type"] == kind]

    def records(self):
        """The store's whole records, read as any JSON tool would."""
        files = sorted((self.results / "raw").glob("*.jsonl"))
        lines = (line for file in files for line in file.read_text().split("\n")[:-1])
        return list(map(json.loads, lines))

    def close(self):
        for process in self.started:
            if process.poll() is None:
                for member in [*psutil.Process(process.pid).children(recursive=True), process]:
                    member.kill()
                process.wait()


def wait_until(condition, seconds=180):
    give_up = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < give_up, "the condition never came true"
        time.sleep(0.02)
    return value


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
