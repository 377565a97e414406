"""Answers the rules' questions. All is planned while the Snakefile is read; these only look up."""

import gc
import logging
import re
import shlex
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from snakemake.io import ancient

from benchsweep.bundled import JOB_SCRIPT, is_checkout
from benchsweep.engine.snakemake import insides
from benchsweep.engine.snakemake.outline import PLAN_KEY, Outline
from benchsweep.errors import UserError, describe_error
from benchsweep.workspace import Workspace

#: How often a cluster job that stopped early is followed by another.
CLUSTER_RETRIES = 5

Function = Callable[[Any], Any]


class Plan:
    """A job is named by a pattern over its wildcards, such as `select/{sweep}`."""

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._workflow = workflow
        frozen = insides.settings_as_typed(workflow).get(PLAN_KEY)
        self._is_frozen = bool(frozen)
        # A plan is millions of objects and no garbage, and collecting took a third of its time.
        gc.disable()
        try:
            if frozen:
                self._outline = Outline.load(Path(unquote(frozen)))
            else:
                # A cluster job starts sooner without the planner.
                from benchsweep.engine.snakemake.main_process import MainProcess

                self._main = MainProcess(workflow, config)
                self._outline = self._main.outline
        except (UserError, OSError) as error:
            sys.exit(f"Error: {describe_error(error)}")
        finally:
            gc.freeze()
            gc.enable()
        if insides.is_root(workflow):
            insides.keep_names_as_text(workflow)
            insides.hide_resources(_asks_for_nothing)
            if frozen and not getattr(insides.command_line(), "verbose", True):
                # A job's log is for what the job says, not for two of Snakemake's preambles.
                insides.filter_terminal(lambda record: record.levelno >= logging.WARNING)
        outline = self._outline
        self.paths = Workspace(Path(outline.results))
        self.file, self.done = outline.path, outline.done
        self.sweeps = _any_of(outline.combined)
        self.cluster_imports = _any_of(outline.cluster_imports)
        self.local_imports = _any_of(outline.combined.keys() - outline.cluster_imports)
        # Inside a cluster job, a retry would only run into the same time limit.
        self.retries = CLUSTER_RETRIES if outline.retries and not frozen else 0

    def inputs(self, job: str) -> Function:
        """This run's plan if the job is stale, the jobs that measure for it, and its logs."""

        def named(wildcards: Any) -> dict[str, list[str]]:
            if not self._is_frozen:
                insides.insist_on(self._workflow, str(self.file))
            name = job.format(**wildcards)
            if name not in self._outline.nodes:
                # An input that nothing makes tells Snakemake that this rule has no such job.
                return {"plan": [str(self.paths.work / "not-in-config" / name)]}
            this_run = str(self._outline.folder)
            # The planner goes by the content of the others, and Snakemake would go by their times.
            return {
                key: [file if file.startswith(this_run) else ancient(file) for file in files]
                for key, files in self._outline.nodes[name].inputs.items()
            }

        return named

    def combined(self, sweep: str) -> list[str]:
        return self._outline.combined[sweep]

    def each(self, job: str, *files: Any) -> list[str]:
        """`files` with the wildcards of each job that matches."""
        pattern = re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", job))
        matches = filter(None, map(pattern.fullmatch, self._outline.nodes))
        return [_filled(file, match.groupdict()) for match in matches for file in files]

    def write(self, log: Any) -> None:
        self._main.write_plan(log[0])

    def run(self, job: str, log: Any, conda_env: str | None) -> None:
        """In a worker that has the libraries loaded."""
        is_own = conda_env and is_checkout()
        self._main.execute(job, log[0], f"{conda_env}/bin/python" if is_own else sys.executable)

    def command(self, job: str) -> Function:
        """For a job in a process of its own. With `exec`, it notices Snakemake's death."""
        methods = {method.name for method in self._workflow.deployment_settings.deployment_method}
        python = "python" if "CONDA" in methods and is_checkout() else sys.executable
        program = shlex.join([python, "-P", str(JOB_SCRIPT)])

        def words(wildcards: Any) -> str:
            name = job.format(**wildcards)
            files = (self._outline.order(name), self._outline.done(name))
            return f"exec {program} $PPID {shlex.join(map(str, files))}"

        return words

    def all_cores(self, _wildcards: Any) -> int:
        """On this machine, a job that takes every core runs alone."""
        return self._workflow.cores if self._workflow.local_exec else 1

    def resources(self, job: str) -> dict[str, Callable[..., Any]]:
        return {name: self._resource(job, name) for name in self._outline.resource_names}

    def _resource(self, job: str, name: str) -> Callable[..., Any]:
        """A rule's own resource hides the user's `default-resources`, so they are joined here."""
        default = (self._workflow.resource_settings.default_resources or {}).get(name)
        is_size = name.endswith("_mb")
        # Snakemake's stock formula, the one without a text, would hold a benchmark to 1 GB.
        if default is not None and is_size and default.raw is None:
            default = None

        def value(wildcards: Any, input: Any, attempt: int, threads: int) -> Any:
            node = self._outline.nodes.get(job.format(**wildcards))
            own = node.resources.get(name) if node else None
            context = {"input": input, "attempt": attempt, "threads": threads}
            context |= {"rulename": job.partition("/")[0], "async_run": self._workflow.async_run}
            general = None if default is None else default.evaluate(wildcards, **context).value
            if name == "slurm_extra":
                return " ".join(str(part) for part in (general, own) if part) or None
            # A size cannot be None, and 0 asks for nothing.
            return next((it for it in (own, general) if it is not None), 0 if is_size else None)

        return value


def _asks_for_nothing(name: str, value: Any) -> bool:
    """Such values only keep Snakemake's and its plugin's defaults away."""
    return name == "mpi" or value in (0, -1, "0 bytes")


def _any_of(names: Any) -> str:
    return "|".join(map(re.escape, sorted(names))) or "(?!)"


def _filled(file: Any, wildcards: Mapping[str, str]) -> str:
    return re.sub(r"\{(\w+)(,[^{}]*)?\}", lambda slot: wildcards[slot[1]], str(file))
