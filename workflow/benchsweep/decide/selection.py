"""The outcome of a comparison, in memory and in a sweep's folder."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import pyarrow as pa
import pyarrow.parquet as pq

from benchsweep.files import read_json, write_json
from benchsweep.tables.csvfile import write_csv
from benchsweep.tables.model import read_parquet
from benchsweep.tables.roles import Roles

_TABLES = ("ranking", "winners", "overall")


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
    #: For each part, the best single candidate, its geometric mean `ratio` to each problem's
    #: leader, and the number of `problems` behind that.
    gain: dict[str, dict[str, Any]] = field(default_factory=dict)
    #: Why `fail_if_slower` fails the run, if it does.
    regressions: list[str] = field(default_factory=list)
    fail_if_slower: float | None = None

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        facts = dict(vars(self))
        for name in _TABLES:
            pq.write_table(facts.pop(name), folder / f"{name}.parquet")
        write_csv(self.winners, folder / "winners.csv")
        write_csv(self.overall, folder / "overall.csv")
        if self.roles:
            facts["roles"] = {k: v for k, v in vars(self.roles).items() if k != "warnings"}
        write_json(folder / "selection.json", facts)

    @classmethod
    def load(cls, folder: Path) -> Self:
        facts = read_json(folder / "selection.json")
        facts["roles"] = Roles(**facts["roles"]) if facts["roles"] else None
        return cls(**{name: read_parquet(folder / f"{name}.parquet") for name in _TABLES}, **facts)
