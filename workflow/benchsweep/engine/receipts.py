"""What a job wrote, and from what. It is stale once either is no longer so."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from benchsweep.engine.specs import Job
from benchsweep.files import digest, read_cache, write_json
from benchsweep.workspace import Workspace


@dataclass
class Receipt:
    #: The digests of the job's spec and code, of its `reads`, and of the files that it needed.
    spec: str
    reads: str | None
    needs: str
    #: The digest of each file written, by its path under the results folder.
    files: dict[str, str]
    #: The config file that asked for the job, since several may share a results folder.
    config: str
    #: The inputs that Snakemake was given, which it must be given again to leave the job alone.
    inputs: dict[str, list[str]]

    def save(self, workspace: Workspace, job: str) -> None:
        write_json(workspace.receipt(job), vars(self))

    @classmethod
    def load(cls, workspace: Workspace, job: str) -> Self | None:
        fields = read_cache(workspace.receipt(job))
        return cls(**fields) if fields else None


def load_receipts(workspace: Workspace) -> dict[str, Receipt]:
    paths = workspace.receipts.rglob("[!.]*.json")
    jobs = (str(path.relative_to(workspace.receipts).with_suffix("")) for path in paths)
    return {job: receipt for job in jobs if (receipt := Receipt.load(workspace, job))}


def needs_digest(job: Job, receipts: Mapping[str, Receipt | None]) -> str:
    return digest([receipt and receipt.files for receipt in map(receipts.get, job.needs)])
