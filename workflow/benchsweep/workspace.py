"""Where everything lies under the results folder."""

from dataclasses import dataclass
from pathlib import Path

#: The folders that hold a folder for each sweep. No glob under `files` reads those by accident.
BY_SWEEP = ("parsed", "tables", "figures", "paper", "dispatch")


@dataclass(frozen=True)
class Workspace:
    root: Path

    @property
    def store(self) -> Path:
        return self.root / "raw"

    @property
    def work(self) -> Path:
        """The workflow's own files. All can be made again."""
        return self.root / ".work"

    @property
    def index(self) -> Path:
        return self.work / "index.json"

    @property
    def closing_text(self) -> Path:
        return self.work / "closing.txt"

    @property
    def passed(self) -> Path:
        """There while no sweep fails the run."""
        return self.work / "passed"

    def parsed(self, sweep: str) -> Path:
        return self.root / "parsed" / sweep

    def tables(self, sweep: str) -> Path:
        return self.root / "tables" / sweep

    def figures(self, sweep: str) -> Path:
        return self.root / "figures" / sweep

    def dispatch(self, sweep: str) -> Path:
        return self.root / "dispatch" / sweep

    def profile(self, name: str) -> Path:
        return self.root / "profiles" / f"{name}.json"

    def courses(self, sweep: str) -> Path:
        return self.work / "courses" / sweep

    def faults(self, sweep: str) -> Path:
        """Why the sweep should fail the run, once the report is written."""
        return self.work / "faults" / f"{sweep}.json"

    def captions(self, sweep: str, figure: str | None = None) -> Path:
        """The title, caption and warnings of a figure, or of all the default ones."""
        return self.work / "captions" / (f"{sweep}/{figure}.json" if figure else f"{sweep}.list")

    def gallery(self, sweep: str) -> Path:
        """Copies of the default figures, for Snakemake's own report."""
        return self.work / "gallery" / sweep

    @property
    def runs(self) -> Path:
        """A folder for each run, with its frozen plan and its jobs' errors."""
        return self.work / "runs"

    @property
    def receipts(self) -> Path:
        return self.work / "receipts"

    def receipt(self, job: str) -> Path:
        """Written last by `job`, such as `select/SWEEP`: what it wrote, and from what."""
        return self.receipts / f"{job}.json"

    def log(self, job: str) -> Path:
        return self.work / "logs" / f"{job}.log"
