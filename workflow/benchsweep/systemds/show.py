"""A plan's estimate, for people and for programs."""

from collections import defaultdict
from typing import Any

from benchsweep import wording
from benchsweep.machine_profile import MIB
from benchsweep.systemds.estimate import Charge, PlanEstimate, PricedStep, total
from benchsweep.texttable import Column, aligned

_HEADINGS = ("line", "opcode", "visits", "time", "share", "compute", "memory", "I/O")


def as_json(estimate: PlanEstimate) -> dict[str, Any]:
    return {
        **_split(estimate.total),
        "peak_memory_bytes": estimate.peak_bytes,
        "warnings": estimate.warnings,
        "instructions": [
            {
                "line": step.line,
                "opcode": step.opcode,
                **_split(step.visit),
                "flops": step.visit.flops,
                "visits": step.visits,
                "total_seconds": step.overall.seconds,
            }
            for step in estimate.steps
        ],
    }


def _split(charge: Charge) -> dict[str, float]:
    return {
        "seconds": charge.seconds,
        "compute_seconds": charge.compute,
        "memory_seconds": charge.memory,
        "io_seconds": charge.io,
    }


def as_text(estimate: PlanEstimate, top: int) -> str:
    whole = estimate.total
    by_line: defaultdict[int, list[PricedStep]] = defaultdict(list)
    for step in estimate.steps:
        by_line[step.line].append(step)
    costliest = sorted(by_line.values(), key=lambda steps: -_overall(steps).seconds)[:top]
    return "\n".join(
        [
            f"Total time: {_time(whole.seconds)} (compute {_time(whole.compute)}, "
            f"memory {_time(whole.memory)}, I/O {_time(whole.io)})",
            f"Peak memory: {wording.significant(estimate.peak_bytes / MIB)} MiB, "
            f"of a budget of {wording.significant(estimate.budget_bytes / MIB)} MiB",
            "",
            f"The costliest {len(costliest)} of {wording.count(len(by_line), 'instruction')}:",
            *_table([_row(steps, whole) for steps in costliest]),
            "",
            "The model leaves out the JVM's start, warm-up and allocation. Real runs take longer.",
        ]
    )


def _overall(steps: list[PricedStep]) -> Charge:
    return total([step.overall for step in steps])


def _time(seconds: float) -> str:
    return wording.quantity(seconds, "s") if seconds else "0"


def _row(steps: list[PricedStep], whole: Charge) -> tuple[str, ...]:
    charge = _overall(steps)
    return (
        str(steps[0].line),
        steps[0].opcode,
        f"{sum(step.visits for step in steps):,.10g}",
        _time(charge.seconds),
        f"{charge.seconds / (whole.seconds or 1):.0%}",
        *map(_time, (charge.compute, charge.memory, charge.io)),
    )


def _table(rows: list[tuple[str, ...]]) -> list[str]:
    return aligned(
        [
            Column(heading, [row[place] for row in rows], numeric=heading != "opcode")
            for place, heading in enumerate(_HEADINGS)
        ]
    )
