"""A machine label's profile. Like a launch, it is measured once and then kept."""

from typing import Any

from benchsweep.cost.calibrate import calibrate
from benchsweep.workspace import Workspace


def run(spec: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    profile = workspace.profile(spec["profile"])
    if not profile.exists():
        profile.parent.mkdir(parents=True, exist_ok=True)
        calibrate(profile, workspace.work, quick=True)
    return {"files": workspace.existing(profile)}
