"""Removes what earlier runs wrote and nothing needs now. Never the store, nor a user's file."""

import contextlib
import shutil
from collections.abc import Mapping
from pathlib import Path

from benchsweep.engine.graph import Graph
from benchsweep.engine.receipts import Receipt
from benchsweep.workspace import Workspace


def remove_files(workspace: Workspace, job: str, receipt: Receipt) -> None:
    for file in receipt.files:
        (workspace.root / file).unlink(missing_ok=True)
    workspace.receipt(job).unlink(missing_ok=True)


def remove_dropped_jobs(
    graph: Graph, receipts: Mapping[str, Receipt], workspace: Workspace, config: str
) -> None:
    """Only those of this config file, and no tables that a sweep now reads as its logs."""
    sweeps = {job.sweep for job in graph.jobs.values()}
    sources = [Path(file).resolve() for job in graph.jobs.values() for file in job.sources]
    for job, receipt in receipts.items():
        if job in graph.jobs:
            continue
        sweep = job.split("/")[1]
        if sweep not in sweeps:
            tables = workspace.tables(sweep).resolve()
            if receipt.config != config or any(file.is_relative_to(tables) for file in sources):
                continue
            for cache in (workspace.parsed(sweep) / "cache", workspace.gallery(sweep)):
                shutil.rmtree(cache, ignore_errors=True)
        remove_files(workspace, job, receipt)
        for folder in {(workspace.root / file).parent for file in receipt.files}:
            with contextlib.suppress(OSError):
                folder.rmdir()


def remove_old_runs(receipts: Mapping[str, Receipt], workspace: Workspace) -> None:
    """A job that a killed run left in a queue then finds no plan, and ends at once."""
    named = {file for it in receipts.values() for files in it.inputs.values() for file in files}
    for run in workspace.runs.glob("*"):
        files = [path for path in run.rglob("*") if path.is_file()]
        if named.isdisjoint(map(str, files)):
            shutil.rmtree(run, ignore_errors=True)
        else:
            shutil.rmtree(run / "jobs", ignore_errors=True)
    for scratch in (workspace.work / "scratch").glob("*"):
        if not (workspace.work / "claims" / f"{scratch.name}.json").exists():
            shutil.rmtree(scratch, ignore_errors=True)
