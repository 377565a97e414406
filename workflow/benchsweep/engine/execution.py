"""What every job does around its stage."""

import contextlib
import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from benchsweep.config.project import Project
from benchsweep.engine.leftovers import remove_files
from benchsweep.engine.receipts import Receipt, needs_digest
from benchsweep.engine.specs import CalibrateSpec, CheckSpec, Job, MeasureSpec, Product
from benchsweep.errors import Key, Stopped, UserError, describe_error
from benchsweep.files import file_digest
from benchsweep.workspace import Workspace


@dataclass
class Order:
    """All that another process needs to run a job."""

    job: Job
    workspace: Workspace
    workdir: Path
    #: For its receipt.
    config: str
    inputs: dict[str, list[str]]


@dataclass
class Failure:
    message: str
    sweep: str | None = None
    #: The config key at fault, within the sweep.
    key: Key = ()
    #: After a `verdict` the job did its work, and the sweep's results are what fails the run.
    kind: Literal["error", "interruption", "verdict"] = "error"

    def describe(self, project: Project) -> str:
        if self.kind == "verdict":
            return f"Failed: {self.message}"
        if self.sweep and self.key:
            key = ("sweeps", self.sweep, *self.key)
            return f"Error: {project.document.describe(key, self.message)}"
        return f"Error: {f'sweep {self.sweep}: ' if self.sweep else ''}{self.message}"


def attempt(order: Order, snakemake: int | None = None) -> Failure | None:
    """`snakemake` is the process that a measuring job lives under."""
    try:
        with contextlib.chdir(order.workdir):
            _execute(order, snakemake)
    except (UserError, OSError) as error:
        failure = Failure(describe_error(error), order.job.sweep, getattr(error, "key", ()))
        if isinstance(error, Stopped):
            failure.kind = "interruption"
        elif isinstance(error, UserError) and isinstance(order.job.spec, CheckSpec):
            failure.kind = "verdict"
        return failure
    return None


def _execute(order: Order, snakemake: int | None) -> None:
    job, workspace = order.job, order.workspace
    stage = importlib.import_module(f"benchsweep.engine.stages.{job.spec.stage}")
    # What these two add is kept for ever, and their jobs exist only while it is lacking.
    if isinstance(job.spec, MeasureSpec):
        return stage.run(job.spec, workspace, snakemake)
    if isinstance(job.spec, CalibrateSpec):
        return stage.run(job.spec, workspace)
    if earlier := Receipt.load(workspace, job.name):
        remove_files(workspace, job.name, earlier)
    needs = needs_digest(job, {name: Receipt.load(workspace, name) for name in job.needs})
    product: Product = stage.run(job.spec, workspace)
    files = {str(path.relative_to(workspace.root)): file_digest(path) for path in product.files}
    receipt = Receipt(job.digest, product.reads, needs, files, order.config, order.inputs)
    return receipt.save(workspace, job.name)
