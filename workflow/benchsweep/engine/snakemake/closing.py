"""What a run prints: its progress, and then its results or errors."""

import contextlib
import logging
import sys
from collections.abc import Callable, Sequence
from typing import Any

from benchsweep.engine.execution import Failure
from benchsweep.engine.run import Run
from benchsweep.engine.snakemake import insides

# Each of these asks for something that Snakemake says, or says how much of it.
_OWN_LOG_OPTIONS = (
    *("dryrun", "touch", "verbose", "printshellcmds", "debug_dag", "report", "delete_all_output"),
    *("lint", "list_rules", "list_target_rules", "conda_create_envs_only", "unlock"),
)


def quieten(options: Any, failures: Callable[[], Sequence[Failure]]) -> None:
    """Snakemake's ten lines a job would bury the progress, and its tracebacks our messages."""
    if options.quiet is not None or any(getattr(options, name) for name in _OWN_LOG_OPTIONS):
        return

    def keeps(record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return record.getMessage().startswith(("Nothing to be done", "Creating conda"))
        return not failures()

    insides.filter_terminal(keeps)


def print_closing(run: Run, failures: Sequence[Failure], has_report: bool) -> None:
    for warning in run.graph.warnings:
        print(f"Warning: {warning}", file=sys.stderr, flush=True)
    if has_report and (text := run.workspace.closing_text).exists():
        # After `| head`, the errors below are still to be shown.
        with contextlib.suppress(BrokenPipeError):
            print(f"\n{text.read_text(encoding='utf-8').rstrip()}", flush=True)
    for message in dict.fromkeys(failure.describe(run.project) for failure in failures):
        print(f"\n{message}", file=sys.stderr)
