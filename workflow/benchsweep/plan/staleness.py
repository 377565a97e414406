"""Makes the files on disk say which jobs are stale, whatever their times and Snakemake's records.

Each job ends by writing a stamp with the digest of its spec. A stamp that does not match is
removed, with those of all later jobs, and Snakemake then runs exactly the jobs that lack one.
"""

import os
import shutil
from pathlib import Path

from benchsweep.config.project import Project
from benchsweep.files import read_cache, write_json
from benchsweep.plan.graph import Graph
from benchsweep.workspace import Workspace

_FIGURE_SUFFIXES = (".svg", ".png", ".pdf")


def write_specs(graph: Graph, workspace: Workspace) -> None:
    for job in graph.jobs.values():
        if not workspace.spec(job.digest).exists():
            write_json(workspace.spec(job.digest), {"job": job.name, **job.spec})


def remove_stale_stamps(graph: Graph, workspace: Workspace) -> None:
    stale: set[str] = set()
    for name, job in graph.jobs.items():
        stamp = read_cache(workspace.stamp(name)) or {}
        if (
            stamp.get("spec") != job.digest
            or stamp.get("launches") != graph.launches.get(name)
            or not stale.isdisjoint(job.needs)
            or not all((workspace.root / file).exists() for file in stamp.get("files", ()))
        ):
            stale.add(name)
            workspace.stamp(name).unlink(missing_ok=True)


def remove_leftovers(graph: Graph, workspace: Workspace, project: Project) -> None:
    """Removes what earlier runs made and this config no longer asks for. Never the store."""
    wanted = {workspace.spec(job.digest) for job in graph.jobs.values()}
    for spec in (workspace.work / "specs").glob("*.json"):
        if spec not in wanted:
            spec.unlink()
    for folder in ("errors", "plans"):
        shutil.rmtree(workspace.work / folder, ignore_errors=True)
    for scratch in (workspace.work / "scratch").glob("*"):
        if not (workspace.work / "claims" / f"{scratch.name}.json").exists():
            shutil.rmtree(scratch, ignore_errors=True)
    for name, sweep in project.config.sweeps.items():
        if any(job.startswith(f"measure/{name}/") for job in graph.jobs):
            for folder_of in (workspace.stamps, workspace.logs):
                shutil.rmtree(folder_of(f"measure/{name}"), ignore_errors=True)
        if sweep.figures is not None:
            workspace.stamp(f"default_figures/{name}").unlink(missing_ok=True)
            for file in workspace.figures(name).glob("*"):
                if file.suffix in _FIGURE_SUFFIXES and file.stem not in sweep.figures:
                    file.unlink()
        else:
            shutil.rmtree(workspace.stamps(f"figure/{name}"), ignore_errors=True)
    _remove_dropped_sweeps(graph, workspace, project)


def _remove_dropped_sweeps(graph: Graph, workspace: Workspace, project: Project) -> None:
    """Only those that this config file made, since several may share one results folder."""
    path = workspace.work / "sweeps.json"
    before: dict[str, str] = read_cache(path) or {}
    config = os.path.relpath(project.document.path)
    read = {
        Path(log["path"]).resolve()
        for job in graph.jobs.values()
        for log in job.spec.get("logs", ())
    }
    made_by = dict.fromkeys(project.config.sweeps, config)
    for name, maker in before.items():
        tables = workspace.tables(name).resolve()
        if maker != config or any(file.is_relative_to(tables) for file in read):
            made_by.setdefault(name, maker)
        elif name not in made_by:
            for folder in (workspace.parsed(name), tables, workspace.figures(name)):
                shutil.rmtree(folder, ignore_errors=True)
    if made_by != before:
        write_json(path, made_by)
