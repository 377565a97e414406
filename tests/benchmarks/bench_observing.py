"""What watching a shell's pieces and a launch's processes adds to the time that is measured."""

import os
import random
import statistics
import sys
import tempfile
from pathlib import Path

from harness import show

from benchsweep.measure.processes.shell_pieces import WatchedScript
from benchsweep.measure.processes.spawning import Program
from benchsweep.measure.processes.supervisor import Processes
from benchsweep.measure.processes.tree_watch import TreeWatch

WORK = f"{sys.executable} -Sc 'data = bytes(50 << 20); sum(range(5_000_000))'"
#: Each script, with how often it is run.
SCRIPTS = {
    "a pipeline that does nothing": ("/bin/true | /bin/true", 300),
    "a pipeline that packs a megabyte": ("gzip -1 </bin/bash | wc -c", 100),
    "100 command substitutions": ("for n in {1..100}; do x=$(/bin/true); done", 20),
    "a loop of 50,000 builtins": ("for n in {1..50000}; do x=$n; done", 40),
    "one process of 0.1 s": (WORK, 40),
    "four of them at once": (" | ".join([WORK] * 4), 20),
}


def main():
    with tempfile.TemporaryDirectory() as scratch, Processes(os.getppid()) as processes:

        def seconds(text, watch):
            program = Program(["bash", "-c", text], dict(os.environ))
            return processes.finish(processes.start(program, 60, watch)).seconds

        for name, (script, repeats) in SCRIPTS.items():
            watched, pairs = WatchedScript(script, Path(scratch)).text, []
            for _ in range(repeats):
                ways = random.sample([(0, script, None), (1, watched, TreeWatch(0))], 2)
                times = {way: seconds(text, watch) for way, text, watch in ways}
                pairs.append((times[1] / times[0], times[1] - times[0]))
            ratio, added = map(statistics.median, zip(*pairs, strict=True))
            show(f"watched over unwatched: {name}", ratio, detail=f"{added * 1e3:+.2f} ms")


if __name__ == "__main__":
    main()
