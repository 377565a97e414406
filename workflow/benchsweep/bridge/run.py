"""Answers the rules' questions: a job's spec, what it needs, and its resources."""

import contextlib
import gc
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from benchsweep.bridge.outline import PLAN_KEY, Node, Outline, settings_as_typed
from benchsweep.bundled import PACKAGE, is_checkout
from benchsweep.errors import UserError, describe_os_error
from benchsweep.files import read_json
from benchsweep.workspace import Workspace

_STAGES = PACKAGE / "stages" / "__main__.py"
#: How often a cluster job that stopped early is followed by another.
CLUSTER_RETRIES = 5


@contextlib.contextmanager
def _planning() -> Iterator[None]:
    """Ends the run with a plain message on bad input."""
    # A plan is millions of objects and no garbage, and looking for some took a third of its time.
    gc.disable()
    try:
        yield
    except (UserError, OSError) as error:
        message = describe_os_error(error) if isinstance(error, OSError) else error
        print(f"Error: {message}", file=sys.stderr, flush=True)
        # Snakemake would add a traceback to any exception, even SystemExit, from an input function.
        os._exit(1)
    finally:
        gc.freeze()
        gc.enable()


class Run:
    """A job is named by a pattern over its wildcards, such as `select/{sweep}`."""

    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._workflow = workflow
        self._make_nodes: Callable[[], dict[str, Node]]
        with _planning():
            if frozen := settings_as_typed(workflow).get(PLAN_KEY):
                self._thaw(Path(unquote(frozen)))
            else:
                # A cluster job starts sooner without the planner.
                from benchsweep.bridge.main_process import MainProcess

                main = MainProcess(workflow, config)
                self._outline, self._make_nodes = main.outline, main.nodes
        self.paths = Workspace(Path(self._outline.results))
        stage = [_python(workflow), "-P", str(_STAGES), self._outline.results]
        #: `exec` makes Snakemake the job's parent, so that the job notices its death.
        self.stage = f"exec {shlex.join(stage)} $PPID"
        self.cluster_imports = "|".join(map(re.escape, self._outline.cluster_imports)) or "(?!)"
        self.local_imports = rf"(?!(?:{self.cluster_imports})(?:/|\.json|\.log))[^/]+"
        # Inside a cluster job, a retry would only run into the same time limit.
        submits = workflow.resource_settings.nodes is not None and not frozen
        self.retries = CLUSTER_RETRIES if submits else 0

    def _thaw(self, path: Path) -> None:
        if not path.exists():
            raise UserError("a later run has taken this job's work over.")
        plan = read_json(path)
        self._outline = Outline(**plan["outline"])
        self._make_nodes = lambda: {name: Node(**node) for name, node in plan["nodes"].items()}

    @cached_property
    def _nodes(self) -> dict[str, Node]:
        with _planning():
            return self._make_nodes()

    def _node(self, job: str, wildcards: Any) -> Node:
        name = job.format(**wildcards)
        # An input that nothing makes tells Snakemake that this rule has no such job.
        return self._nodes.get(name) or Node(str(self.paths.work / "not-in-config" / name), [], {})

    def spec(self, job: str) -> Callable[[Any], str]:
        return lambda wildcards: self._node(job, wildcards).spec

    def needs(self, job: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: self._node(job, wildcards).needs

    def outputs(self, job: str, rule: Any) -> list[str]:
        """The outputs of all of a rule's jobs, so that any that is missing is made again."""
        pattern = re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>[^/]+)", job))
        matches = filter(None, map(pattern.fullmatch, self._nodes))
        return [_filled(file, match.groupdict()) for match in matches for file in rule.output]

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
            own = self._node(job, wildcards).resources.get(name)
            context = {"input": input, "attempt": attempt, "threads": threads}
            context |= {"rulename": job.partition("/")[0], "async_run": self._workflow.async_run}
            general = None if default is None else default.evaluate(wildcards, **context).value
            if name == "slurm_extra":
                return " ".join(str(part) for part in (general, own) if part) or None
            # A size cannot be None, and 0 asks for nothing.
            return next((it for it in (own, general) if it is not None), 0 if is_size else None)

        return value


def _python(workflow: Any) -> str:
    """Under `--sdm conda`, the rule's. An installed package keeps to its own environment."""
    methods = {method.name for method in workflow.deployment_settings.deployment_method}
    return "python" if "CONDA" in methods and is_checkout() else sys.executable


def _filled(file: str, wildcards: Mapping[str, str]) -> str:
    return re.sub(r"\{(\w+)(,[^{}]*)?\}", lambda slot: wildcards[slot[1]], str(file))
