"""Several builds at a time, as one step. No launch runs until all have ended."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchsweep.measure.preparing.steps import STEP_TIMEOUT_SECONDS
from benchsweep.measure.processes.shell_pieces import WatchedScript
from benchsweep.measure.processes.supervisor import Processes
from benchsweep.measure.recipe import SHELL


@dataclass(frozen=True)
class BuildOrder:
    script: str
    #: What the point's `env` adds.
    variables: Mapping[str, str]
    #: An empty folder for its notes.
    folder: Path


def build_side_by_side(
    processes: Processes, orders: Sequence[BuildOrder], env: Mapping[str, str]
) -> list[bool]:
    """Whether each succeeded. What they print is dropped, since a failed one is repeated alone."""
    scripts = [WatchedScript(order.script, order.folder, is_timed=False) for order in orders]
    lines = []
    for order, script in zip(orders, scripts, strict=True):
        settings = [f"{name}={value}" for name, value in order.variables.items()]
        command = shlex.join(["/usr/bin/env", *settings, SHELL, "-ec", script.text])
        lines.append(f"({command} && : >{shlex.quote(str(order.folder / 'done'))}) &")
    processes.run(
        [SHELL, "-c", "\n".join(["exec >/dev/null 2>&1", *lines, "wait"])],
        env,
        STEP_TIMEOUT_SECONDS,
    )
    return [
        (order.folder / "done").exists() and not script.findings().failure
        for order, script in zip(orders, scripts, strict=True)
    ]
