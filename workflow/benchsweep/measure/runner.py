"""Sets a measuring job up, so that it shares no point with another job, and runs it."""

import contextlib
import math
import os
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchsweep.errors import Stopped
from benchsweep.leases import Lease, Rival
from benchsweep.measure.launching import install_timer
from benchsweep.measure.machine.environment import job_deadline, launch_environment
from benchsweep.measure.machine.host import LoadMeter, describe_host
from benchsweep.measure.preparing.preparation import Preparer
from benchsweep.measure.preparing.workshops import Workshops
from benchsweep.measure.processes.supervisor import Interrupted, Processes
from benchsweep.measure.progress import Progress
from benchsweep.measure.recipe import Point
from benchsweep.measure.sitting import OpenSitting
from benchsweep.measure.sources import SourceSet
from benchsweep.measure.watching.witness import Witness
from benchsweep.store.index import Index
from benchsweep.store.ledger import Policy
from benchsweep.store.writer import SittingWriter
from benchsweep.workspace import Workspace


@dataclass(frozen=True)
class Batch:
    sweep: str
    problems: Sequence[Sequence[Point]]
    policy: Policy
    #: The name of a module in `strategies`.
    strategy: str
    source_sets: Mapping[str, SourceSet]
    #: The time limit in minutes that a cluster was asked for; None for a local job.
    runtime: int | None
    parallel_builds: int = 1

    @property
    def points(self) -> list[Point]:
        return [point for problem in self.problems for point in problem]


@contextlib.contextmanager
def open_sitting(
    batch: Batch, workspace: Workspace, snakemake: int | None, restless: Collection[str] = ()
) -> Iterator[OpenSitting]:
    """`snakemake` is the process that this job lives under, if it is a rule's."""
    env = launch_environment(snakemake) if snakemake else dict(os.environ)
    deadline = job_deadline(env, batch.runtime) if batch.runtime else math.inf
    host = describe_host(env, batch.points[0].recipe)
    progress = Progress(batch.sweep, open_ended=batch.strategy != "fixed")
    keys = [point.identity for point in batch.points]
    if batch.runtime is None:
        # No scheduler keeps local jobs apart if --max-threads or a killed run gets in the way.
        keys.append(host["host"])
    claim = Lease(workspace.work / "claims", keys)
    try:
        with contextlib.ExitStack() as stack:
            stack.callback(claim.release)
            processes = stack.enter_context(Processes(snakemake or os.getppid(), deadline))
            claim.acquire(_waiting(processes, progress))
            # Read only now, since the job that was waited for has added to the store.
            index = Index(workspace.store, workspace.index)
            writer = stack.enter_context(
                SittingWriter(workspace.store, {"sweep": batch.sweep} | host)
            )
            scratch = stack.enter_context(_scratch(workspace, claim))
            witness = Witness(workspace, index, writer.append, batch.source_sets, scratch, restless)
            # What a history measures side by side must come from one toolchain.
            builds = (
                scratch if batch.strategy == "bisect" else workspace.work.absolute()
            ) / "builds"
            workshops = Workshops(scratch, workspace.root, witness.mirror)
            preparer = Preparer(processes, witness, env, host["cpu"], builds, scratch, workshops)
            sitting = OpenSitting(
                writer,
                index,
                batch.problems,
                batch.policy,
                processes,
                preparer,
                witness,
                progress,
                scratch,
                batch.parallel_builds,
            )
            load = LoadMeter(on_slurm="SLURM_JOB_ID" in env)
            try:
                with witness.attending():
                    yield sitting
            finally:
                if not writer.is_empty:
                    # With the host again, so that one damaged line cannot lose it.
                    versions = host["versions"] | sitting.versions
                    busy = load.busy_cores(sitting.has_delegated)
                    writer.append(
                        {"type": "end"} | host | {"busy_cores": busy, "versions": versions}
                    )
            progress.finish()
    except Interrupted as interruption:
        raise Stopped(
            f"measuring stopped, because {interruption}. The finished launches are kept, and the "
            "next job or run continues from them."
        ) from None


def _waiting(processes: Processes, progress: Progress) -> Callable[[Rival], None]:
    announced = set()

    def wait(rival: Rival) -> None:
        processes.check()
        if (rival.host, rival.pid) not in announced:
            announced.add((rival.host, rival.pid))
            progress.say(
                f"waiting for process {rival.pid} on {rival.host}, which is still measuring"
            )

    return wait


@contextlib.contextmanager
def _scratch(workspace: Workspace, claim: Lease) -> Iterator[Path]:
    """On the shared file system, so that tasks on other nodes see `{out}` and `{log}`."""
    folder = workspace.work.absolute() / "scratch" / claim.path.stem
    folder.mkdir(parents=True)
    try:
        install_timer(folder)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
