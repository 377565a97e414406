"""Where everything lies under the results folder."""

from dataclasses import dataclass
from pathlib import Path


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

    def parsed(self, sweep: str) -> Path:
        return self.root / "parsed" / sweep

    def tables(self, sweep: str) -> Path:
        return self.root / "tables" / sweep

    def figures(self, sweep: str) -> Path:
        return self.root / "figures" / sweep

    def profile(self, name: str) -> Path:
        return self.root / "profiles" / f"{name}.json"

    def settled_races(self, sweep: str) -> Path:
        return self.work / "races" / sweep

    def spec(self, digest: str) -> Path:
        return self.work / "specs" / f"{digest}.json"

    def stamp(self, job: str) -> Path:
        """Written last by `job`, such as `select/SWEEP`, to say what it was made from."""
        return self.work / "done" / f"{job}.json"

    def stamps(self, jobs: str) -> Path:
        """The folder with the stamps of a family of jobs, such as `figure/SWEEP`."""
        return self.stamp(jobs).with_suffix("")

    def log(self, job: str) -> Path:
        return self.work / "logs" / f"{job}.log"

    def logs(self, jobs: str) -> Path:
        return self.log(jobs).with_suffix("")

    def error(self, job: str) -> Path:
        return self.work / "errors" / f"{job}.json"

    def existing(self, *paths: Path) -> list[str]:
        """For a stamp's `files`: products that no rule declares, and that must not go missing."""
        return [str(path.relative_to(self.root)) for path in paths if path.exists()]
