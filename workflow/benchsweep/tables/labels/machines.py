"""Machine labels, and the warning when one label covers different hardware."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from benchsweep.config.templates import Template
from benchsweep.errors import UserError, suggest
from benchsweep.tables.info import SweepInfo
from benchsweep.tables.labels.cells import Columns, evaluate, filled
from benchsweep.tables.remarks import Remarks
from benchsweep.wording import scalar


def label_machines(
    own: pd.Categorical, machine: str, params: Columns, remarks: Remarks
) -> pd.Categorical:
    """Labels the series that have none."""
    template = Template(machine, ("machine",))
    for name in sorted(template.names - params.keys()):
        raise UserError(f"'{name}' is not a parameter. {suggest(name, params)}", ("machine",))

    def label(row: Mapping[str, Any]) -> str:
        return template.text_of({name: scalar(value) for name, value in row.items()})

    labels = evaluate(label, {name: params[name] for name in template.names}, len(own))
    if template.names:
        remarks.derived["machine"] = sorted(template.names)
    return filled(own, labels)


def add_sittings(
    info: SweepInfo,
    machine: pa.ChunkedArray,
    sitting: pa.ChunkedArray,
    sittings: Iterable[dict[str, Any]],
) -> None:
    """Keeps those of `sittings` that are in use. The two columns have a row for each launch."""
    launches = pa.table({"machine": machine, "sitting": sitting})
    pairs = launches.group_by(["machine", "sitting"]).aggregate([]).to_pylist()
    used = {pair["sitting"] for pair in pairs}
    by_id = {each["id"]: each for each in sittings if each["id"] in used}
    info.sittings = list(by_id.values())
    seen: dict[tuple[str, str], set[str]] = {}
    for pair in pairs:
        known = by_id.get(pair["sitting"], {})
        gpus = " + ".join(sorted(set(known.get("gpus") or [])))
        for kind, model in (("CPU", known.get("cpu")), ("GPU", gpus)):
            if model:
                seen.setdefault((pair["machine"], kind), set()).add(model)
    for (label, kind), models in sorted(seen.items()):
        if len(models) > 1:
            info.warnings.append(
                f"The machine '{label}' covers different {kind} models ({'; '.join(sorted(models))}"
                "), and their times are pooled or compared. Give each its own `machine` label."
            )
