"""The normalise stage: records to a sweep's samples and summary."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from benchsweep import wording
from benchsweep.columns import Value
from benchsweep.errors import UserError
from benchsweep.formats.arrays import Mask
from benchsweep.formats.arrow import from_list
from benchsweep.tables.arrange import Arranged, arrange
from benchsweep.tables.cleaning import clean
from benchsweep.tables.crosscheck import crosscheck
from benchsweep.tables.gaps import fill_gaps
from benchsweep.tables.info import SweepInfo
from benchsweep.tables.machines import mixed_hardware
from benchsweep.tables.model import REJECTS_SCHEMA, SAMPLES_SCHEMA, Tables, round_column
from benchsweep.tables.records import Records, Remarks, place
from benchsweep.tables.samples import Samples
from benchsweep.tables.summary import summarise

if TYPE_CHECKING:
    from benchsweep.config.sections import Reading


@dataclass
class CompactTables:
    """`Tables` whose samples are still compact, for callers that only write or skip them."""

    rest: Tables
    samples: Samples

    def expand(self) -> Tables:
        return replace(self.rest, samples=self.samples.table())

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(1) as pool:
            rest = pool.submit(self.rest.save_without_samples, folder)
            self.samples.write(folder / "samples.parquet", round_column(self.rest.info.parameters))
            rest.result()


def normalise(
    records: Records, reading: Reading, machine: str, params: Sequence[str] = ()
) -> Tables:
    """`machine` labels imported logs. `params` are the config's, which all get a column."""
    return normalise_compactly(records, reading, machine, params).expand()


def normalise_compactly(
    records: Records, reading: Reading | None, machine: str, params: Sequence[str] = ()
) -> CompactTables:
    records, silent = fill_gaps(replace(records, remarks=deepcopy(records.remarks)))
    if not len(records.entries):
        raise UserError("there are no launches to read. Run the sweep again to measure them")
    remarks = records.remarks
    records.entries = clean(records)
    rejects = _rejects(remarks, strict=bool(reading and reading.strict))

    rows = arrange(records, reading, machine, params, silent)
    # Nothing now holds the unsorted entries, which for a large log are most of the memory.
    records = rows.records
    warnings = remarks.sentences() + ([] if records.earlier else crosscheck(rows))
    summary, samples, reported, status = summarise(rows)
    sitting = records.logs.sitting.take(records.log)
    warnings += mixed_hardware(rows.machine, sitting, records.sittings)
    used = set(sitting.sorted().values)
    info = SweepInfo(
        parameters=list(rows.params),
        cut_from=[name for name in remarks.cut_from if name in rows.params],
        derived=_derived(remarks, rows),
        default_compare=remarks.compare,
        warnings=warnings,
        sittings=[each for each in records.sittings if each["id"] in used],
        commands=_of_series(rows, samples.ids, records.sources.commands, ~status.equals("ok"))
        | remarks.commands,
        profiles=remarks.profiles,
    )
    part_names = reading.rename.get("part", {}) if reading else {}
    described = [_with_parts_renamed(answer, part_names) for answer in records.sources.answers]
    answers = _of_series(rows, samples.ids, described, np.ones(len(status), bool))
    empty = pa.Table.from_batches([], SAMPLES_SCHEMA)
    return CompactTables(Tables(summary, empty, rejects, answers, info, reported), samples)


def _derived(remarks: Remarks, rows: Arranged) -> dict[str, list[str]]:
    known = {*rows.params, "machine"}
    inputs = {name: [n for n in names if n in known] for name, names in remarks.derived.items()}
    return {name: inputs[name] for name in sorted(inputs) if name in known}


def _with_parts_renamed(answer: dict | None, names: Mapping[str, Value]) -> dict | None:
    """A function's answer is kept by part, and must stay with its series."""
    if not names or not answer or "parts" not in answer:
        return answer
    parts = {wording.scalar(names.get(part, part)): each for part, each in answer["parts"].items()}
    return answer | {"parts": parts}


def _of_series(rows: Arranged, ids: pa.Array, of_source: list, wanted: Mask) -> dict:
    """For each wanted series, its source's item, if that has one."""
    if not any(of_source):
        return {}
    source = rows.records.logs.source[rows.records.log[rows.series_start]]
    pairs = zip(ids.to_pylist(), source.tolist(), wanted.tolist(), strict=True)
    return {name: of_source[row] for name, row, keep in pairs if keep and of_source[row]}


def _rejects(remarks: Remarks, strict: bool) -> pa.Table:
    rejects = sorted({(file, line, text, why) for file, line, text, why in remarks.rejects})
    if rejects:
        file, line, _, reason = rejects[0]
        lines = wording.count(len(rejects), "line")
        first = f"{place(file, line)}: {reason.rstrip('.')}"
        if strict:
            raise UserError(
                f"{first}. In all, {lines} cannot be read. Mend the log, or leave out `strict` to "
                "go on without them",
                ("strict",),
            )
        remarks.warn(f"Left out {lines} that could not be read; rejects.csv has each. At {first}.")
    kinds = (str, int, str, str)
    columns = [from_list([row[at] for row in rejects], kind) for at, kind in enumerate(kinds)]
    return pa.Table.from_arrays(columns, schema=REJECTS_SCHEMA)
