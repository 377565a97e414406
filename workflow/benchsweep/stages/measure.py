"""Measures a batch of problems."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from benchsweep.config.models import SweepConfig
from benchsweep.config.sections import Compare, Reading, Verify
from benchsweep.files import digest, write_json
from benchsweep.measure.recipe import Point
from benchsweep.measure.runner import Batch, open_sitting
from benchsweep.measure.strategies.base import Observations, Task
from benchsweep.measure.strategies.driver import follow
from benchsweep.store.ledger import Ledger, Policy, race_key
from benchsweep.store.records import Sitting
from benchsweep.workspace import Workspace

if TYPE_CHECKING:
    from benchsweep.tables.model import Tables


def run(spec: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    rules, policy = spec["race"], Policy(**spec["policy"])
    batch = Batch(
        sweep=spec["sweep"],
        problems=[[Point(*row) for row in problem] for problem in spec["problems"]],
        policy=policy,
        strategy="race" if rules and all(spec["whole"]) else "fixed",
        source_sets=spec["source_sets"],
        runtime=spec["runtime"],
    )
    fewest, most = rules["bounds"] if rules else [policy.launches] * 2
    sweep = SweepConfig.model_validate({"launches": {"min": fewest, "max": most}})
    compare = rules and rules["compare"] and Compare.model_validate(rules["compare"])
    strategy = importlib.import_module(f"benchsweep.measure.strategies.{batch.strategy}")
    with open_sitting(batch, workspace, spec["snakemake"]) as sitting:
        seen = Observations(sitting.counting, partial(_tabulate, rules, workspace))
        follow(strategy.steps(Task(sweep, batch.problems, compare), seen), seen, sitting)
        if rules:
            settled = [
                race_key(digest(rules), {it.identity: sitting.counting(it)[:most] for it in points})
                for points in batch.problems
            ]
            write_json(workspace.settled_races(batch.sweep) / f"{digest(settled)}.json", settled)
    return {}


def _tabulate(
    rules: dict[str, Any], workspace: Workspace, points: Sequence[Point], ledger: Ledger
) -> Tables:
    from benchsweep.stages.stored import parse_stored
    from benchsweep.tables.normalise import normalise
    from benchsweep.verify.check import verify_tables

    sittings = {it.sitting: Sitting(it.sitting) for each in ledger.values() for it in each}
    records = parse_stored(points, ledger, sittings, rules, workspace)
    tables = normalise(records, Reading.model_validate(rules["reading"]), "", rules["parameters"])
    if not rules["verify"]:
        return tables
    compare = rules["compare"] and Compare.model_validate(rules["compare"])
    return verify_tables(tables, Verify.model_validate(rules["verify"]), compare)
