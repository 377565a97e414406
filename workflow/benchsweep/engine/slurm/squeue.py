"""The state of the user's jobs, and what the reasons for waiting mean."""

import os
import re
import subprocess
from collections.abc import Collection
from typing import NamedTuple

_ENDED = {"COMPLETED", "FAILED", "CANCELLED", "TIMEOUT", "DEADLINE", "OUT_OF_MEMORY"}
_ENDED |= {"PREEMPTED", "NODE_FAIL", "BOOT_FAIL", "GONE"}
# The job itself is over a limit, so no other job's end makes room for it.
_HOPELESS = re.compile(
    r"Partition(NodeLimit|TimeLimit|Config)|BadConstraints|MaxMemPerLimit|DependencyNeverSatisfied"
    r"|Invalid(Account|QOS)|(Account|QOS)NotAllowed|QOSMin\w+|(QOS|Assoc)Max\w*Per(Job|Node)(Limit)?"
)


class JobState(NamedTuple):
    name: str
    reason: str = ""

    @property
    def has_ended(self) -> bool:
        return self.name in _ENDED

    @property
    def can_never_start(self) -> bool:
        return self.name == "PENDING" and bool(_HOPELESS.fullmatch(self.reason))


#: SLURM forgets a job some minutes after its end.
GONE = JobState("GONE")


def job_states(clusters: Collection[str]) -> dict[str, JobState] | None:
    """By job id. None if the controller does not answer."""
    words = ["squeue", "--noheader", "--all", "--states=all", f"--user={os.getuid()}"]
    words += [f"--clusters={','.join(clusters)}"] if clusters else []
    # Settings such as SQUEUE_PARTITION would hide jobs, which would then count as ended.
    env = {name: value for name, value in os.environ.items() if not name.startswith("SQUEUE_")}
    try:
        done = subprocess.run(
            [*words, "--format=%i|%T|%r"], capture_output=True, timeout=60, check=True, env=env
        )
    except subprocess.SubprocessError:
        return None
    rows = (line.strip().split("|", 2) for line in done.stdout.decode(errors="replace").split("\n"))
    return {row[0]: JobState(*row[1:]) for row in rows if len(row) > 1}
