import os
import textwrap

import pytest

from benchsweep.measure.interleaving import Interleaver
from benchsweep.measure.launching import Launcher, install_timer
from benchsweep.measure.preparing.preparation import Prepared
from benchsweep.measure.processes.supervisor import Processes


class Lab:
    """Real launches of recipes in a scratch project, with no config and no store."""

    def __init__(self, folder, processes):
        self.folder, self.processes = folder, processes
        self.scratch = folder / "scratch"
        self.scratch.mkdir()
        self.interleaver = Interleaver(processes)
        install_timer(self.scratch)

    def write(self, name, text):
        (self.folder / name).write_text(textwrap.dedent(text).lstrip())
        (self.folder / name).chmod(0o755)

    def launcher(self, recipe, timeout=60):
        prepared = Prepared(dict(os.environ), "", groundwork=None)
        return Launcher(recipe, prepared, self.processes, self.scratch, timeout)

    def launch(self, keep_answer=True, **recipe):
        return self.launcher(recipe).launch(keep_answer)

    def call(self, function, warmup=1, iterations=3, **kwargs):
        """A recipe's `call`, of a function in bench.py."""
        counts = {"warmup": warmup, "iterations": iterations}
        return {"function": f"bench:{function}", "kwargs": kwargs, **counts}

    def group(self, calls, timeout=60, **recipe):
        launchers = {
            name: self.launcher({"call": call, "interleave": True, **recipe}, timeout)
            for name, call in calls.items()
        }
        return self.interleaver.launch(launchers, set(calls))


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Processes(os.getppid()) as processes:
        yield Lab(tmp_path, processes)
