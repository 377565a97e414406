"""The plugin's executor, with benchsweep's jobs taken out of its hands. A host's jobs stay there.

The plugin sends `tasks` as tasks per GPU, gives an array its first job's resources, gives up at a
submit limit, and waits for ever for a job that was preempted or can never start.
"""

import contextlib
import math
import re
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

import snakemake_executor_plugin_slurm as plugin
from snakemake_interface_common.exceptions import WorkflowError
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from benchsweep.engine.execution import Failure
from benchsweep.engine.run import Run
from benchsweep.engine.slurm import sbatch
from benchsweep.engine.slurm.board import Board
from benchsweep.engine.slurm.follow_up import MORE_MEMORY, Attempts
from benchsweep.engine.slurm.squeue import GONE, JobState, NoAnswer, job_states
from benchsweep.engine.snakemake.outline import Outline
from benchsweep.engine.specs import Job
from benchsweep.errors import Stopped, UserError, suggest
from benchsweep.files import read_cache, write_json
from benchsweep.plan.jobs.allocations import Allocation
from benchsweep.plan.jobs.resources import snakemake_name
from benchsweep.store.tally import Tally
from benchsweep.wording import count

_LONGEST_PAUSE_SECONDS = 60
_UNANSWERED_LOOKS = 3


def take_over(run: Run, outline: Outline) -> None:
    Executor.run, Executor.outline = run, outline
    ExecutorPluginRegistry().get_plugin("slurm").executor = Executor
    # At once, while the user can still stop jobs that would get the wrong nodes.
    for name, sweep in run.project.config.sweeps.items():
        for key in sweep.resources:
            if snakemake_name(key) not in sbatch.KNOWN_RESOURCES:
                close = suggest(key, sbatch.KNOWN_RESOURCES | {"partition", "account", "mem"})
                cause = f"SLURM is not told of this. Options of sbatch go in `slurm_extra`. {close}"
                warning = run.project.document.describe(("sweeps", name, "resources", key), cause)
                print(f"Warning: {warning}", file=sys.stderr)


@dataclass
class _Followed:
    job: Job
    allocation: Allocation | None
    attempts: Attempts = field(default_factory=Attempts)
    #: SLURM's id for the present attempt, and its state at the last look.
    id: sbatch.JobId | None = None
    state: JobState | None = None
    is_done: bool = False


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
        self._board = Board()
        self._tally = Tally(workspace.store)
        cap = self.run.project.config.batches.max_node_hours or math.inf
        self._spare_node_hours = cap - sum(it.node_hours for it in shares)
        self._is_ending = threading.Event()
        self._pause, self._unanswered = 0.0, 0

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
            accepted = self._submit(job, followed, log)
        # This runs in a thread of its own, and Snakemake would wait for ever for a lost job.
        except Exception as error:
            failure = Failure(f"{error}", followed.job.sweep, ("resources",))
            if isinstance(error, Stopped):
                failure = Failure(f"{error}", kind="interruption")
            message = self._give_up(followed, failure)
            self._report_job_error_threadsafe(SubmittedJobInfo(job), message)
            return
        followed.attempts.numbers.append(accepted.number)
        followed.id, followed.state = accepted, None
        self._submitted_job_clusters |= {accepted.cluster} - {""}
        aux = {"slurm_logfile": log / f"{accepted.number}.log"}
        self._report_job_submission_threadsafe(SubmittedJobInfo(job, accepted.number, aux))

    def _submit(self, job: Any, followed: _Followed, log: Path) -> sbatch.JobId:
        options, script = self._sbatch_line(job, followed, log), ""
        if self.workflow.executor_settings.pass_command_as_script:
            call, script = f"{options} /dev/stdin", f"#!/bin/sh\n{self.format_job_exec(job)}\n"
        else:
            call = f"{options} --wrap={shlex.quote(self.format_job_exec(job))}"
        pause = 1.0
        while not self._is_ending.is_set():
            done = subprocess.run(
                call, shell=True, input=script, capture_output=True, errors="replace"
            )
            if not done.returncode and (accepted := sbatch.accepted_job(options, done.stdout)):
                # Such as that the job gets fewer nodes than it asked for.
                for line in re.findall(r".*\bwarning\b.*", done.stderr, re.IGNORECASE):
                    self._board.say(f"{followed.job.sweep or job.name}: {line}")
                return accepted
            if done.returncode == -signal.SIGINT:
                break
            said = " ".join(f"{done.stderr} {done.stdout}".split())
            if not sbatch.passes_by_waiting(said, any(it.id for it in self._own.values())):
                what = "SLURM refused its job" if done.returncode else "sbatch named no job"
                if (
                    "account" in said.lower().replace("accounting", "")
                    and "--account" not in options
                ):
                    said = f"{said.rstrip('.')}. Set `account` under `resources`."
                raise UserError(f"{what}: {said}")
            self._board.say(f"waiting until SLURM takes more jobs. It said: {said}")
            self._is_ending.wait(pause)
            pause = min(1.5 * pause, _LONGEST_PAUSE_SECONDS)
        raise Stopped("the run was ended before all jobs were submitted.")

    def _sbatch_line(self, job: Any, followed: _Followed, log: Path) -> str:
        settings, planned = self.workflow.executor_settings, followed.job
        resources = dict(job.resources.items())
        extra = str(resources.get("slurm_extra") or "")
        if option := sbatch.reserved_option(extra):
            cure = "Remove it; the keys `nodes` and `runtime` set a job's size."
            raise UserError(f"`slurm_extra` may not have {option}. {cure}")
        resources["qos"] = settings.qos or resources.get("qos")
        # The plugin takes a list, and uses the first.
        accounts = re.findall(r"[^,\s]+", str(resources.pop("slurm_account", None) or ""))
        if accounts and not settings.no_account:
            resources["slurm_account"] = accounts[0]
        share = followed.allocation
        # Unless the user's own --set-resources has replaced the planned limit.
        if share and followed.attempts.numbers and resources["runtime"] == share.minutes:
            resources["runtime"] = share.later_minutes
        name = "-".join(filter(None, [settings.jobname_prefix, planned.sweep or job.name]))
        # The plugin's report finds the run's jobs by this name.
        name = self.run_uuid if settings.efficiency_report else name
        words = ["sbatch", "--parsable", "--export=ALL", f"--job-name={name}"]
        words += [f"--comment=benchsweep {planned.name}", f"--chdir={self.workflow.workdir_init}"]
        words.append(f"--output={str(log).replace('%', '%%')}/%j.log")
        words += sbatch.resource_options(resources)
        words += [f"--reservation={settings.reservation}"] if settings.reservation else []
        words += [f"--exclude={','.join(self._failed_nodes)}"] if self._failed_nodes else []
        if settings.requeue or settings.no_requeue:
            words.append("--requeue" if settings.requeue else "--no-requeue")
        return f"{shlex.join(words)}{self.get_partition_arg(job)} {extra}"

    async def check_active_jobs(self, active_jobs: list[Any]) -> AsyncIterator[Any]:
        own = [(it, followed) for it in active_jobs if (followed := self._followed(it.job))]
        if others := [it for it in active_jobs if not self._followed(it.job)]:
            async for info in super().check_active_jobs(others):
                yield info
        before = [followed.state for _, followed in own]
        states = self._look([followed.id for _, followed in own if followed.id])
        for info, followed in own:
            state = states.get(followed.id) if followed.id else None
            if not state or self._goes_on(info, followed, state):
                yield info
        if states:
            self._show_progress()
        # Ever more seldom while nothing changes, to spare the controller.
        shortest = self.workflow.executor_settings.init_seconds_before_status_checks
        is_calm = own and before == [followed.state for _, followed in own]
        self._pause = min(1.1 * self._pause, _LONGEST_PAUSE_SECONDS) if is_calm else shortest
        self.next_seconds_between_status_checks = self._pause

    def _look(self, ids: list[sbatch.JobId]) -> dict[sbatch.JobId, JobState]:
        """Empty if squeue does not answer."""
        try:
            states = {cluster: job_states(cluster) for cluster in {it.cluster for it in ids}}
        except NoAnswer as words:
            self._unanswered += 1
            if self._unanswered == _UNANSWERED_LOOKS:
                self._board.say(f"waiting until squeue answers. It said: {words}")
            return {}
        self._unanswered = 0
        return {it: states[it.cluster].get(it.number, GONE) for it in ids}

    def _show_progress(self) -> None:
        stored, to_do, is_bound = self._tally.by_job(), 0, False
        for it in self._own.values():
            if it.allocation and not it.is_done:
                own = sum(stored[number] for number in it.attempts.numbers)
                to_do += max(0, it.allocation.launches - own)
                is_bound |= it.allocation.is_bound
        live = [it.state for it in self._own.values() if it.id and it.state]
        self._board.show(stored.total(), to_do, is_bound, live)

    def _goes_on(self, info: Any, followed: _Followed, state: JobState) -> bool:
        earlier, followed.state = followed.state, state
        is_done = self.outline.done(followed.job.name).exists()
        # A job may be preempted and then queued again, or be held by a limit only for a moment.
        is_lasting = state == earlier
        if state.can_never_start and is_lasting:
            self._withdraw(info)
            cure = (
                "Set a `runtime` that" if re.search("Time|Wall", state.reason) else "Ask for what"
            )
            cause = f"its job can never start, says SLURM: {state.reason}. {cure} it allows."
            self._fail(info, followed, cause, ("resources",))
        elif state.name == "COMPLETED" or (state.has_ended and is_done):
            followed.id, followed.is_done = None, True
            if state.name == "OUT_OF_MEMORY":
                # The kernel kills the largest process, which is mostly the launch and not the job.
                self.run.graph.warnings.append(
                    f"{followed.job.sweep or followed.job.name}: job {info.external_jobid} ran out "
                    f"of memory, which may be why launches failed. {MORE_MEMORY} Then run with "
                    "`--config retry=failed`."
                )
            elif not self.workflow.executor_settings.keep_successful_logs:
                info.aux["slurm_logfile"].unlink(missing_ok=True)
            self.report_job_success(info)
        elif state.has_ended and is_lasting:
            self._follow_up(info, followed, state)
        else:
            return True
        return False

    def _follow_up(self, info: Any, followed: _Followed, state: JobState) -> None:
        if state == GONE:
            # In case squeue was wrong: a job that nobody follows would outlive Ctrl-C.
            self._withdraw(info)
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
        endings = {"FAILED": "stopped early", GONE.name: "is no longer known to SLURM"}
        ending = endings.get(state.name, f"ended as {state.name}")
        self._board.say(f"job {info.external_jobid} {ending}, and another goes on with its work")
        self._job_submission_executor.submit(self.run_job, info.job)

    def _fail(self, info: Any, followed: _Followed, cause: str, key: Any) -> None:
        failure = Failure(cause, followed.job.sweep, key)
        self.report_job_error(info, msg=self._give_up(followed, failure))

    def _give_up(self, followed: _Followed, failure: Failure) -> str:
        followed.id = None
        write_json(self.outline.failure(followed.job.name), vars(failure))
        return failure.message

    def _withdraw(self, info: Any) -> None:
        with contextlib.suppress(WorkflowError):
            super().cancel_jobs([info])

    def cancel_jobs(self, active_jobs: list[Any]) -> None:
        self._is_ending.set()
        self._job_submission_executor.shutdown()
        # Snakemake's list is empty while the states are being looked at.
        own = [SubmittedJobInfo(None, it.id.number) for it in self._own.values() if it.id]
        super().cancel_jobs([*own, *(it for it in active_jobs if not self._followed(it.job))])
        if own:
            self._board.say(f"cancelled {count(len(own), 'job')}. The finished launches are kept.")

    def shutdown(self) -> None:
        self._is_ending.set()
        super().shutdown()
