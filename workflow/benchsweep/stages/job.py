"""What every job does around its stage: read the spec, report an error, write the stamp."""

import contextlib
import importlib
import sys
from pathlib import Path

from benchsweep.errors import UserError, describe_os_error
from benchsweep.files import read_json, write_atomically, write_json
from benchsweep.workspace import Workspace


def main(results: str, snakemake: str, spec_path: str, log: str) -> int:
    workspace = Workspace(Path(results))
    spec = read_json(Path(spec_path)) | {"snakemake": int(snakemake)}
    job = spec["job"]
    try:
        stage = importlib.import_module(f"benchsweep.stages.{spec['stage']}")
        stamp = stage.run(spec, workspace)
        workspace.error(job).unlink(missing_ok=True)
        write_atomically(Path(log), f"{job}: done\n")
        write_json(workspace.stamp(job), {"spec": Path(spec_path).stem, **stamp})
    except KeyboardInterrupt:
        return 130
    except (UserError, OSError) as error:
        message = describe_os_error(error) if isinstance(error, OSError) else str(error)
        # The disk may be full, or the terminal gone.
        with contextlib.suppress(OSError):
            print(f"{job}: {message}", file=sys.stderr)
            record = {"sweep": spec.get("sweep"), "key": getattr(error, "key", ())}
            write_json(workspace.error(job), record | {"message": message})
            write_atomically(Path(log), f"{message}\n")
        return 1
    return 0
