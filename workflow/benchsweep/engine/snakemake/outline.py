"""What rules need to know, in a form that a cluster job can load hours later without the config."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from benchsweep.errors import UserError
from benchsweep.files import read_json, write_json
from benchsweep.workspace import Workspace

#: The `--config` key that tells a cluster job where the outline is.
PLAN_KEY = "benchsweep_plan"


@dataclass
class Node:
    #: The job's inputs that its rule cannot spell out: `plan`, `waits_for` and `sources`.
    inputs: dict[str, list[str]]
    resources: dict[str, int | str]


@dataclass
class Outline:
    results: str
    #: A name that no job which an earlier run left on a cluster shares.
    run: str
    resource_names: list[str]
    #: Sweeps whose files are parsed by a cluster job.
    cluster_imports: list[str]
    #: For each sweep, those that it combines.
    combined: dict[str, list[str]] = field(default_factory=dict)
    #: Whether Snakemake must submit a job again that stopped early. On SLURM it need not.
    retries: bool = False
    nodes: dict[str, Node] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return Workspace(Path(self.results)).runs / self.run

    @property
    def path(self) -> Path:
        return self.folder / "plan.json"

    def order(self, job: str) -> Path:
        return self.folder / "jobs" / f"{job}.order"

    def failure(self, job: str) -> Path:
        return self.order(job).with_suffix(".failure")

    def done(self, job: str) -> Path:
        """The output of a job whose real product Snakemake must never delete."""
        return self.folder / f"{job}.done"

    def save(self) -> None:
        write_json(self.path, asdict(self))

    @classmethod
    def load(cls, path: Path) -> Self:
        if not path.exists():
            raise UserError("a later run has taken this job's work over.")
        fields = read_json(path)
        nodes = {name: Node(**node) for name, node in fields["nodes"].items()}
        return cls(**fields | {"nodes": nodes})
