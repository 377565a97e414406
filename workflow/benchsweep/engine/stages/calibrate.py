"""A machine label's profile. Like a launch, it is measured once and then kept."""

from benchsweep.cost.calibrate import calibrate
from benchsweep.engine.specs import CalibrateSpec
from benchsweep.workspace import Workspace


def run(spec: CalibrateSpec, workspace: Workspace) -> None:
    profile = workspace.profile(spec.profile)
    if not profile.exists():
        profile.parent.mkdir(parents=True, exist_ok=True)
        calibrate(profile, workspace.work, quick=True)
