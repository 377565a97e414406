"""One run at a time in a results folder."""

import sys

from benchsweep.errors import UserError
from benchsweep.leases import SILENT_SECONDS, Lease, Rival
from benchsweep.workspace import Workspace

# Two runs that start together both step back, and one of them should then get through.
_TRIES = 3


def lock_results(workspace: Workspace) -> Lease:
    seen: list[Rival] = []

    def refuse_if_alive(rival: Rival) -> None:
        seen.append(rival)
        if not rival.is_surely_alive and len(seen) == 1:
            wait = f"up to {SILENT_SECONDS} s"
            print(f"Waiting {wait} to see if the run on {rival.host} is alive.", file=sys.stderr)
        if rival.is_surely_alive and len(seen) >= _TRIES:
            raise UserError(
                f"another run is already using {workspace.root}: process {rival.pid} on "
                f"{rival.host}. Wait for it or stop it, or use --config results=FOLDER."
            )

    lease = Lease(workspace.work / "lock", ["run"])
    lease.acquire(refuse_if_alive)
    return lease
