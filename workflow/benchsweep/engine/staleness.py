"""Which jobs are stale, from content alone. Times and Snakemake's records play no part."""

import os
from collections.abc import Callable, Mapping

from benchsweep.engine.graph import Graph
from benchsweep.engine.receipts import Receipt, needs_digest
from benchsweep.workspace import Workspace


def stale_jobs(
    graph: Graph,
    receipts: Mapping[str, Receipt],
    workspace: Workspace,
    content: Callable[[str], str],
) -> list[str]:
    """In the order in which they can run."""

    def is_intact(file: str, expected: str) -> bool:
        path = str(workspace.root / file)
        return os.path.isfile(path) and content(path) == expected

    stale: dict[str, None] = {}
    for name, job in graph.jobs.items():
        receipt = receipts.get(name)
        if (
            receipt is None
            or job.waits_for
            or any(need in stale for need in job.needs)
            or (receipt.spec, receipt.reads) != (job.digest, job.reads)
            or receipt.needs != needs_digest(job, receipts)
            or not all(is_intact(*file) for file in receipt.files.items())
        ):
            stale[name] = None
    return list(stale)
