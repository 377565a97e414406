"""Measures a batch of problems."""

from typing import Any

from benchsweep.files import digest, write_json
from benchsweep.measure.recipe import Point
from benchsweep.measure.runner import Batch, open_sitting
from benchsweep.store.ledger import Policy, race_key
from benchsweep.workspace import Workspace


def run(spec: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    problems = [[Point(*row) for row in problem] for problem in spec["problems"]]
    rules = spec["race"]
    batch = Batch(
        spec["sweep"],
        problems,
        Policy(**spec["policy"]),
        bool(rules),
        spec["source_sets"],
        spec["runtime"],
    )
    settled = []
    with open_sitting(batch, workspace, spec["snakemake"]) as sitting:
        for problem, whole in zip(problems, spec["whole"], strict=True):
            if rules and whole:
                # Only a race needs the tables and the statistics.
                from benchsweep.stages.racing import make_referee

                sitting.race(problem, rules["bounds"], make_referee(rules, workspace))
                ledger = {point.identity: sitting.ledger[point.identity] for point in problem}
                settled.append(race_key(digest(rules), ledger))
            else:
                sitting.measure(problem)
    if settled:
        write_json(workspace.settled_races(batch.sweep) / f"{digest(settled)}.json", settled)
    return {}
