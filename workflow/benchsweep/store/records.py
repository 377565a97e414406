"""What the store holds, as its readers see it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from benchsweep.columns import Value

Outcome = Literal["ok", "failed", "timeout"]


@dataclass(slots=True)
class Launch:
    """One process, as it was recorded. `outcome` is the process's own: no log is read for it."""

    sitting: str
    number: int
    outcome: Outcome
    #: Why it failed, with the end of its standard error. Empty for a success.
    message: str = ""
    #: Wall time; None where no process was started, as after a failed build.
    seconds: float | None = None
    #: The peak resident memory of its largest process, in bytes.
    max_rss: int | None = None
    stdout: bytes = b""
    stderr: bytes = b""
    #: The content of `{log}`; None if the command names none.
    log: bytes | None = None
    #: For a `function`: part to {"warmup": [...], "steady": [...], "calls": n}, in nanoseconds
    #: a call, where one iteration was `calls` calls.
    timings: dict[str, dict[str, Any]] | None = None
    #: The point's answer as `verify.answers.describe_folder` gave it; in its first success only.
    answer: dict[str, Any] | None = None
    #: Shared, within a sitting, by the launches that took turns in one shuffled pass.
    round: int | None = None
    #: User and system time, with that of the processes that it waited for.
    cpu_seconds: float | None = None
    #: The most that its processes were seen to hold at once, in bytes; None if it had only one.
    tree_rss: int | None = None
    #: Whether its processes may have held far more than `tree_rss`.
    tree_unsure: bool = False
    #: A program such as `srun` that had the work done by processes that are not the launch's.
    launcher: str | None = None
    #: Doubts about a launch that succeeded, as whole sentences with their cure.
    warnings: list[str] = field(default_factory=list)


@dataclass(slots=True)
class MeasuredPoint:
    """A point of a sweep, with the launches that the sweep reads, oldest first."""

    identity: str
    params: dict[str, Value]
    machine: str
    #: A shell line that repeats one launch.
    command: str
    launches: list[Launch] = field(default_factory=list)


@dataclass(slots=True)
class Sitting:
    """Where and when some launches were made. All but `id` may be unknown."""

    id: str
    started: str | None = None
    host: str | None = None
    cpu: str | None = None
    cores: int | None = None
    gpus: list[str] = field(default_factory=list)
    system: str | None = None
    #: The one-minute load average at the start.
    load: float | None = None
    #: How many cores other programs kept busy meanwhile, on average.
    busy_cores: float | None = None
    git_commit: str | None = None
    versions: dict[str, str] = field(default_factory=dict)
    #: All nodes of a cluster job that had several.
    hosts: list[str] = field(default_factory=list)
    #: The cores that the job could use, and those that `pin` held its launches to.
    allowed_cores: list[int] = field(default_factory=list)
    pinned_cores: list[int] = field(default_factory=list)
    #: Whether its functions took turns call by call; None for commands.
    interleaved: bool | None = None
    #: The frequency governors of the cores in use.
    governor: str | None = None
    turbo: bool | None = None
    #: Whether a physical core runs several hardware threads.
    smt: bool | None = None
    #: When its last launch ended, as `started` is written.
    ended: str | None = None
    #: What its launches used from outside the project, each with `kind` (`program`, `package` or
    #: `file`), `name`, `path`, `version` (empty where unknown) and `digest`.
    toolchain: list[dict[str, str]] = field(default_factory=list)
