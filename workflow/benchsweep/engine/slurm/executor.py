"""The plugin's executor, with benchsweep's jobs taken out of its hands. A host's jobs stay there.

The plugin sends `tasks` as tasks per GPU, gives an array its first job's resources, gives up at a
submit limit, and waits for ever for a job that was preempted or can never start.
"""

import math
import shlex
import subprocess
import threading
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import snakemake_executor_plugin_slurm as plugin
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from benchsweep.engine.execution import Failure
from benchsweep.engine.run import Run
from benchsweep.engine.slurm.board import Board
from benchsweep.engine.slurm.follow_up import Attempts
from benchsweep.engine.slurm.sbatch import passes_by_waiting, resource_options
from benchsweep.engine.slurm.squeue import GONE, JobState, job_states
from benchsweep.engine.snakemake.outline import Outline
from benchsweep.engine.specs import Job
from benchsweep.files import read_cache, write_json
from benchsweep.plan.jobs.allocations import Allocation
from benchsweep.store.tally import Tally

_LONGEST_PAUSE_SECONDS = 60


def take_over(run: Run, outline: Outline) -> None:
    Executor.run, Executor.outline = run, outline
    ExecutorPluginRegistry().get_plugin("slurm").executor = Executor


@dataclass
class _Followed:
    job: Job
    allocation: Allocation | None
    attempts: Attempts = field(default_factory=Attempts)
    #: SLURM's id for the present attempt, and its state at the last look.
    id: str | None = None
    state: JobState | None = None


class Executor(plugin.Executor):
    run: ClassVar[Run]
    outline: ClassVar[Outline]

    def __post_init__(self) -> None:
        super().__post_init__()
        graph, workspace = self.run.graph, self.run.workspace
        self._own = {
            str(workspace.log(name)): _Followed(job, graph.allocations.get(name))
            for name, job in graph.jobs.items()
            if job.resources
        }
        shares = graph.allocations.values()
        self._board = Board(sum(it.launches for it in shares), any(it.is_bound for it in shares))
        self._tally = Tally(workspace.store)
        cap = self.run.project.config.batches.max_node_hours or math.inf
        self._spare_node_hours = cap - sum(it.node_hours for it in shares)
        self._is_ending = threading.Event()
        self._pause = 0.0

    def _followed(self, job: Any) -> _Followed | None:
        return self._own.get(str(job.log[0])) if job.log else None

    def run_jobs(self, jobs: list[Any]) -> None:
        super().run_jobs([job for job in jobs if not self._followed(job)])
        for job in filter(self._followed, jobs):
            if self.array_jobs:
                self._board.say("jobs differ in their resources, so none is sent in an array")
            self._submit_job(job)

    def run_job(self, job: Any) -> None:
        if not (followed := self._followed(job)):
            super().run_job(job)
            return
        try:
            log = self.slurm_logdir / f"rule_{job.name}" / (followed.job.sweep or "")
            log.mkdir(parents=True, exist_ok=True)
            accepted, said = self._submit(job, followed, log)
        # This runs in a thread of its own, and Snakemake would wait for ever for a lost job.
        except Exception as error:
            accepted, said = False, f"{error}"
        if not accepted:
            message = self._give_up(followed, f"SLURM refused its job: {said}", ("resources",))
            self._report_job_error_threadsafe(SubmittedJobInfo(job), message)
            return
        followed.attempts.count += 1
        followed.id, followed.state = said.splitlines()[-1].partition(";")[0], None
        self._submitted_job_clusters |= {it for it in [said.partition(";")[2]] if it}
        aux = {"slurm_logfile": log / f"{followed.id}.log"}
        self._report_job_submission_threadsafe(SubmittedJobInfo(job, followed.id, aux))

    def _submit(self, job: Any, followed: _Followed, log: Path) -> tuple[bool, str]:
        """Whether sbatch took the job in the end, and what it said."""
        call, script = self._sbatch_line(job, followed, log), None
        if self.workflow.executor_settings.pass_command_as_script:
            call, script = f"{call} /dev/stdin", f"#!/bin/sh\n{self.format_job_exec(job)}\n"
        else:
            call += f" --wrap={shlex.quote(self.format_job_exec(job))}"
        pause = 1.0
        while not self._is_ending.is_set():
            done = subprocess.run(
                call, shell=True, input=script or "", capture_output=True, text=True
            )
            if done.returncode == 0:
                return True, done.stdout.strip()
            refusal = " ".join(done.stderr.split())
            if not passes_by_waiting(refusal, any(it.id for it in self._own.values())):
                return False, refusal
            self._board.say(f"waiting until SLURM takes more jobs. It said: {refusal}")
            self._is_ending.wait(pause)
            pause = min(1.5 * pause, _LONGEST_PAUSE_SECONDS)
        return False, "the run was ended first."

    def _sbatch_line(self, job: Any, followed: _Followed, log: Path) -> str:
        settings, planned = self.workflow.executor_settings, followed.job
        resources = dict(job.resources.items())
        resources["qos"] = resources.get("qos") or settings.qos
        if settings.no_account:
            resources.pop("slurm_account", None)
        share = followed.allocation
        # Unless the user's own --set-resources has replaced the planned limit.
        if share and not followed.attempts.count and resources["runtime"] == share.later_minutes:
            resources["runtime"] = share.minutes
        name = "-".join(filter(None, [settings.jobname_prefix, planned.sweep or job.name]))
        words = ["sbatch", "--parsable", "--export=ALL", f"--job-name={name}"]
        words += [f"--comment=benchsweep {planned.name}", f"--chdir={self.workflow.workdir_init}"]
        words.append(f"--output={str(log).replace('%', '%%')}/%j.log")
        words += resource_options(resources, all_memory=planned.resources.get("mem_mb") == 0)
        words += [f"--reservation={settings.reservation}"] if settings.reservation else []
        words += [f"--exclude={','.join(self._failed_nodes)}"] if self._failed_nodes else []
        words += ["--requeue"] * bool(settings.requeue) + ["--no-requeue"] * bool(
            settings.no_requeue
        )
        return (
            f"{shlex.join(words)}{self.get_partition_arg(job)} {resources.get('slurm_extra') or ''}"
        )

    async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
        own = [(it, followed) for it in active_jobs if (followed := self._followed(it.job))]
        if others := [it for it in active_jobs if not self._followed(it.job)]:
            async for info in super().check_active_jobs(others):
                yield info
        states = job_states(self._submitted_job_clusters) if own else None
        before = [followed.state for _, followed in own]
        for info, followed in own:
            if states is None or self._goes_on(
                info, followed, states.get(info.external_jobid, GONE)
            ):
                yield info
        if states is not None:
            live = [it.state for it in self._own.values() if it.id and it.state]
            self._board.show(self._tally.by_job().total(), live)
        # Ever more seldom while nothing changes, to spare the controller.
        shortest = self.workflow.executor_settings.init_seconds_before_status_checks
        is_calm = own and before == [followed.state for _, followed in own]
        self._pause = min(1.1 * self._pause, _LONGEST_PAUSE_SECONDS) if is_calm else shortest
        self.next_seconds_between_status_checks = self._pause

    def _goes_on(self, info: Any, followed: _Followed, state: JobState) -> bool:
        earlier, followed.state = followed.state, state
        is_done = self.outline.done(followed.job.name).exists()
        # A job may be preempted and then queued again, or be held by a limit only for a moment.
        is_lasting = state == earlier
        if state.can_never_start and is_lasting:
            self.cancel_jobs([info], ending=False)
            cause = f"its job can never start, says SLURM: {state.reason}. Ask for what it allows."
            self._fail(info, followed, cause, ("resources",))
        elif state.name == "COMPLETED" or (state.has_ended and is_done):
            followed.id = None
            if not self.workflow.executor_settings.keep_successful_logs:
                info.aux["slurm_logfile"].unlink(missing_ok=True)
            self.report_job_success(info)
        elif state.has_ended and is_lasting:
            self._follow_up(info, followed, state)
        else:
            return True
        return False

    def _follow_up(self, info: Any, followed: _Followed, state: JobState) -> None:
        planned = followed.job
        fields = read_cache(self.outline.failure(planned.name))
        own = Failure(**fields) if fields else None
        cause = followed.attempts.why_to_give_up(
            state, own, self._tally.by_job()[info.external_jobid]
        )
        if not cause and followed.allocation:
            self._spare_node_hours -= (
                followed.allocation.nodes * followed.allocation.later_minutes / 60
            )
            if self._spare_node_hours < 0:
                cause = "another job would pass batches.max_node_hours. Run it again to go on."
        if cause:
            log = "" if own else f" Its log is {info.aux['slurm_logfile']}"
            self._fail(info, followed, cause + log, own.key if own else ())
            return
        followed.id = None
        self.outline.failure(planned.name).unlink(missing_ok=True)
        ending = "stopped early" if state.name == "FAILED" else f"ended as {state.name}"
        self._board.say(f"job {info.external_jobid} {ending}, and another goes on with its work")
        self._job_submission_executor.submit(self.run_job, info.job)

    def _fail(self, info: Any, followed: _Followed, cause: str, key: Any) -> None:
        self.report_job_error(info, msg=self._give_up(followed, cause, key))

    def _give_up(self, followed: _Followed, cause: str, key: Any) -> str:
        followed.id = None
        failure = Failure(cause, followed.job.sweep, key)
        write_json(self.outline.failure(followed.job.name), vars(failure))
        return cause

    def cancel_jobs(self, active_jobs: list[Any], ending: bool = True) -> None:
        if ending:
            self._is_ending.set()
            self._job_submission_executor.shutdown()
            # Snakemake's list is empty while the states are being looked at.
            own = [SubmittedJobInfo(None, it.id) for it in self._own.values() if it.id]
            active_jobs = [*own, *(it for it in active_jobs if not self._followed(it.job))]
        super().cancel_jobs(active_jobs)

    def shutdown(self) -> None:
        self._is_ending.set()
        super().shutdown()
