"""Measures a batch of problems."""

from typing import Any

from benchsweep.files import digest, write_json
from benchsweep.measure.recipe import Point
from benchsweep.measure.runner import Batch, open_sitting
from benchsweep.measure.sitting import Sitting
from benchsweep.store.ledger import Policy, race_key
from benchsweep.workspace import Workspace


def run(spec: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    batch = Batch(
        sweep=spec["sweep"],
        problems=[[Point(*row) for row in problem] for problem in spec["problems"]],
        references=[Point(*row) for row in spec["references"]],
        policy=Policy(**spec["policy"]),
        racing=bool(spec["race"]),
        source_sets=spec["source_sets"],
        runtime=spec["runtime"],
    )
    with open_sitting(batch, workspace, spec["snakemake"]) as sitting:
        if batch.racing:
            _race(batch, sitting, spec, workspace)
        else:
            for problem in batch.problems:
                sitting.measure(problem)
    return {}


def _race(batch: Batch, sitting: Sitting, spec: dict[str, Any], workspace: Workspace) -> None:
    # Only a race needs the tables and the statistics.
    from benchsweep.stages.racing import Referee

    rules, settled = spec["race"], []
    referee = Referee(rules, workspace, batch.references, sitting.ledger)
    for problem, whole in zip(batch.problems, spec["whole"], strict=True):
        if whole:
            sitting.race(problem, rules["bounds"], referee)
        else:
            sitting.measure(problem)
        ledger = {point.identity: sitting.ledger[point.identity] for point in problem}
        settled.append(race_key(digest(rules), ledger))
    write_json(workspace.settled_races(batch.sweep) / f"{digest(settled)}.json", settled)
