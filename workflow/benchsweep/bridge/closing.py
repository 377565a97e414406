"""The last lines of a run, which come after Snakemake's own."""

import sys
from collections.abc import Sequence

from benchsweep.config.project import Project
from benchsweep.files import read_cache
from benchsweep.workspace import Workspace


def print_closing(workspace: Workspace, project: Project, warnings: Sequence[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr, flush=True)
    if workspace.stamp("report").exists() and workspace.closing_text.exists():
        print(f"\n{workspace.closing_text.read_text(encoding='utf-8').rstrip()}", flush=True)
    errors = (read_cache(path) for path in sorted((workspace.work / "errors").rglob("*.json")))
    for message in dict.fromkeys(_located(error, project) for error in errors if error):
        print(f"\nError: {message}", file=sys.stderr)


def _located(error: dict[str, str], project: Project) -> str:
    if not error["sweep"]:
        return error["message"]
    if not error["key"]:
        return f"sweep {error['sweep']}: {error['message']}"
    return project.document.describe(("sweeps", error["sweep"], *error["key"]), error["message"])
