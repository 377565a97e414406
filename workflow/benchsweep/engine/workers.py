"""Runs jobs in other processes. A worker stays alive, as its imports cost more than a job."""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from pathlib import Path

from benchsweep.bundled import JOB_SCRIPT
from benchsweep.engine.execution import Failure, Order, attempt
from benchsweep.files import write_atomically, write_json

# About what a new worker's imports take.
_PATIENCE_SECONDS = 3


class Workers:
    """Starts another only for a job that has waited longer than that would take."""

    def __init__(self) -> None:
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        self._started: list[subprocess.Popen[bytes]] = []
        self._next_in_line = threading.Lock()

    def run(self, order: Order, python: str) -> Failure | None:
        worker = self._take(python)
        assert worker.stdin and worker.stdout
        try:
            pickle.dump(order, worker.stdin)
            worker.stdin.flush()
            failure = pickle.load(worker.stdout)
        except (EOFError, BrokenPipeError):
            self._started.remove(worker)
            status = worker.wait()
            how = "was interrupted" if status == 130 else f"ended with status {status}"
            return Failure(f"the job {order.job.name} {how}.")
        self._idle.put(worker)
        return failure

    def close(self) -> None:
        for worker in self._started:
            worker.communicate()

    def _take(self, python: str) -> subprocess.Popen[bytes]:
        with self._next_in_line:
            with contextlib.suppress(queue.Empty):
                return self._idle.get(timeout=_PATIENCE_SECONDS if self._started else 0)
            words = [python, "-P", str(JOB_SCRIPT)]
            self._started.append(
                subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            )
            return self._started[-1]


def serve() -> int:
    # A user's own reader may print, which must not end up among the answers.
    with open(os.dup(sys.stdout.fileno()), "wb", buffering=0) as answers:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        with contextlib.suppress(EOFError, BrokenPipeError):
            while True:
                pickle.dump(attempt(pickle.load(sys.stdin.buffer)), answers)
    return 0


def run_one(snakemake: int, order_file: Path, done: Path, log: Path) -> int:
    """For a job that runs alone, perhaps on another host. A failure is left beside its order."""
    if not order_file.exists():
        print("A later run has taken this job's work over.", file=sys.stderr)
        return 1
    failure = attempt(pickle.loads(order_file.read_bytes()), snakemake)
    failure_file = order_file.with_suffix(".failure")
    # The disk may be full, or a later run may have removed this one's folder.
    with contextlib.suppress(OSError):
        write_atomically(log, f"{failure.message if failure else 'done'}\n")
    try:
        if failure:
            write_json(failure_file, vars(failure))
        else:
            failure_file.unlink(missing_ok=True)
            # Even without its folder, or Snakemake would hold the node while it waits for the file.
            write_atomically(done, "")
    except OSError:
        print(failure.message if failure else f"cannot write {done}.", file=sys.stderr)
    return 1 if failure else 0
