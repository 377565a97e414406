"""Plans a run in Snakemake's main process. No other process reads the config."""

import atexit
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from benchsweep.bridge.arguments import find_project
from benchsweep.bridge.closing import print_closing
from benchsweep.bridge.outline import PLAN_KEY, Node, Outline
from benchsweep.files import digest, write_json
from benchsweep.plan.graph import Graph, Planner
from benchsweep.plan.lock import lock_results
from benchsweep.plan.resources import ADDED_RESOURCES, snakemake_name
from benchsweep.plan.staleness import remove_leftovers, remove_stale_stamps, write_specs
from benchsweep.store.lines import check_version
from benchsweep.store.writer import set_aside


class MainProcess:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        self._workflow = workflow
        self._is_root = workflow.modifier.is_main_snakefile()
        self._planner = Planner(find_project(workflow, config))
        self._workspace = self._planner.workspace
        check_version(self._workspace.store)
        sweeps = self._planner.project.config.sweeps
        own = {snakemake_name(name) for sweep in sweeps.values() for name in sweep.resources}
        self.outline = Outline(
            results=str(self._workspace.root),
            resource_names=sorted(own.union(ADDED_RESOURCES)),
            cluster_imports=[name for name, it in sweeps.items() if it.files and it.resources],
        )

    def nodes(self) -> dict[str, Node]:
        """Only while it builds the DAG does Snakemake know whether, and where, it will run it."""
        workflow, workspace, project = self._workflow, self._workspace, self._planner.project
        runs = workflow.executor_plugin is not None and not (workflow.dryrun or workflow.touch)
        # A dry run hides the executor, but only a cluster's has a number of jobs.
        on_cluster = (
            workflow.non_local_exec if runs else workflow.resource_settings.nodes is not None
        )
        if runs:
            atexit.register(lock_results(workspace).release)
        graph = self._planner.graph(on_cluster)
        write_specs(graph, workspace)
        self._planner.contents.save()
        if runs:
            if graph.retried:
                set_aside(workspace.store, set(graph.retried), "retry")
            remove_stale_stamps(graph, workspace)
            remove_leftovers(graph, workspace, project)
            atexit.register(print_closing, workspace, project, graph.warnings)
        nodes = {name: self._node(name, graph) for name in graph.jobs}
        if runs and on_cluster:
            self._freeze(nodes)
        return nodes

    def _node(self, name: str, graph: Graph) -> Node:
        job, workspace = graph.jobs[name], self._workspace
        needs = [workspace.stamp(need) for need in job.needs]
        if name in graph.launches and not needs:
            # The last batches stay inputs, or Snakemake's `input` trigger would parse once more.
            batches = workspace.stamps(f"measure/{job.spec['sweep']}")
            needs = sorted(batches.glob("[!.]*.json"))
        return Node(str(workspace.spec(job.digest)), list(map(str, needs)), job.resources)

    def _freeze(self, nodes: Mapping[str, Node]) -> None:
        submitted = {name: vars(node) for name, node in nodes.items() if node.resources}
        plan = {"outline": vars(self.outline), "nodes": submitted}
        path = self._workspace.work / "plans" / f"{digest(plan)}.json"
        write_json(path, plan)
        settings = self._workflow.config_settings
        # Quoted for a URL, which passes unchanged through every shell on the way to the job.
        frozen = f"{PLAN_KEY}={quote(str(path))}"
        if self._is_root:
            # Snakemake would load the config in each job, and fail on a half-edited one.
            settings.configfiles, settings.config_args = [], [frozen]
        else:
            settings.config_args = [*(settings.config_args or ()), frozen]
