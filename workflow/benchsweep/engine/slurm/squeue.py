"""The state of the user's jobs, and what the reasons for waiting mean."""

import os
import re
import subprocess
from typing import NamedTuple

_ENDED = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "DEADLINE", "OUT_OF_MEMORY"}
_ENDED |= {"PREEMPTED", "NODE_FAIL", "BOOT_FAIL", "GONE"}
_WAITING = {"PENDING", "SUSPENDED", "STOPPED", "SPECIAL_EXIT", "RESV_DEL_HOLD"}
# The job itself is over a limit, so no other job's end makes room for it.
_HOPELESS = re.compile(
    r"Partition(NodeLimit|TimeLimit|Config)|BadConstraints|MaxMemPerLimit|DependencyNeverSatisfied"
    r"|Invalid(Account|QOS)|(Account|QOS)NotAllowed|QOSMin\w+|(QOS|Assoc)Max\w*Per(Job|Node)(Limit)?"
)


class JobState(NamedTuple):
    name: str
    reason: str = ""
    partitions: str = ""

    @property
    def is_waiting(self) -> bool:
        return self.name in _WAITING or self.name.startswith("REQUEUE")

    @property
    def has_ended(self) -> bool:
        return self.name in _ENDED

    @property
    def can_never_start(self) -> bool:
        """Of a job that may run in several partitions, the reason speaks for only one."""
        is_whole = "," not in self.partitions
        return self.name == "PENDING" and is_whole and bool(_HOPELESS.fullmatch(self.reason))


#: SLURM forgets a job some minutes after its end.
GONE = JobState("GONE")


class NoAnswer(Exception):
    """Its text is squeue's own."""


def job_states(cluster: str) -> dict[str, JobState]:
    """By job number."""
    words = ["squeue", "--noheader", "--all", "--states=all", f"--user={os.getuid()}"]
    words += [f"--clusters={cluster}"] if cluster else []
    # Settings such as SQUEUE_PARTITION would hide jobs, which would then count as ended.
    env = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
    try:
        done = subprocess.run(
            [*words, "--format=%i|%T|%r|%P"],
            capture_output=True,
            errors="replace",
            timeout=60,
            env=env,
        )
    except subprocess.TimeoutExpired:
        raise NoAnswer("nothing, for a minute") from None
    except OSError as error:
        raise NoAnswer(error) from None
    rows = [line.strip().split("|", 3) for line in done.stdout.splitlines() if "|" in line]
    if done.returncode or (not rows and "error" in done.stderr):
        raise NoAnswer(" ".join(done.stderr.split()) or "nothing")
    return {row[0]: JobState(*row[1:]) for row in rows}
