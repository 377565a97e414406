"""The outcome of a comparison, in memory and in a sweep's folder."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

import pyarrow as pa

from benchsweep.decide.roles import Roles
from benchsweep.files import read_json, write_json
from benchsweep.tables.csvfile import write_csv
from benchsweep.tables.parquet import read_parquet, write_parquet

#: Only some sweeps have these.
_OPTIONAL_TABLES = ("changes", "trade_offs", "scaling")
_TABLES = ("ranking", "winners", "overall", *_OPTIONAL_TABLES)


@dataclass
class Gate:
    """What `fail_if_slower` found."""

    #: `passed` only where every rival of a baseline was shown to be under the limit.
    outcome: Literal["passed", "undecided", "failed"]
    #: The results that had a baseline, and those of them shown neither over nor under the limit.
    checked: int
    not_shown: int
    sentence: str

    @classmethod
    def failed(cls, checked: int = 0, not_shown: int = 0) -> Self:
        return cls("failed", checked, not_shown, "The fail_if_slower check fails.")


@dataclass
class Selection:
    ranking: pa.Table
    winners: pa.Table
    overall: pa.Table
    #: None where the sweep has no comparison; the tables are then empty.
    roles: Roles | None
    unit: str
    margin: float
    warnings: list[str]
    #: For each part, the `best_single` candidate, its geometric mean `ratio` to each problem's
    #: leader, the number of `problems` behind that, and its `reason` if it failed somewhere.
    gain: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: What to change to settle the verdicts that are open, if any are.
    advice: str = ""

    #: Each candidate against its baseline in every metric, worst first.
    changes: pa.Table | None = None
    #: For each `candidate` and `metric`, the geometric mean `change` over so many `results`.
    mean_changes: list[dict[str, Any]] = field(default_factory=list)
    #: Whether the sweep asks what changed, more than who wins.
    old_against_new: bool = False

    fail_if_slower: float | None = None
    gate: Gate | None = None
    #: Why the gate fails the run, if it does.
    regressions: list[str] = field(default_factory=list)

    #: Every series in both metrics, and the second one's `metric`, `unit` and `better`.
    trade_offs: pa.Table | None = None
    trade_off: dict[str, str] | None = None

    #: In a study of scaling: each speedup and efficiency, and the parameter that counts workers.
    scaling: pa.Table | None = None
    workers: str | None = None
    #: `strong` or `weak`, where the config says which.
    scaling_kind: str | None = None

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        facts = dict(vars(self))
        for name in _TABLES:
            parquet, csv = folder / f"{name}.parquet", folder / f"{name}.csv"
            if (table := facts.pop(name)) is None:
                parquet.unlink(missing_ok=True)
                csv.unlink(missing_ok=True)
                continue
            write_parquet(table, parquet)
            if name != "ranking":
                write_csv(table, csv)
        if self.roles:
            facts["roles"] = {k: v for k, v in vars(self.roles).items() if k != "warnings"}
        facts["gate"] = self.gate and asdict(self.gate)
        write_json(folder / "selection.json", facts)

    @classmethod
    def load(cls, folder: Path) -> Self:
        facts = read_json(folder / "selection.json")
        facts["roles"] = Roles(**facts["roles"]) if facts["roles"] else None
        facts["gate"] = Gate(**facts["gate"]) if facts.get("gate") else None
        for name in _TABLES:
            path = folder / f"{name}.parquet"
            if name not in _OPTIONAL_TABLES or path.exists():
                facts[name] = read_parquet(path)
        return cls(**facts)


def own_column(table: pa.Table, table_name: str, column: str) -> str:
    """What a table calls a column of its own: `changes_outcome` beside a parameter `outcome`."""
    prefixed = f"{table_name}_{column}"
    return prefixed if prefixed in table.column_names else column
