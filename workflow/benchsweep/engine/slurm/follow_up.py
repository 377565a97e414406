"""Whether a job that ended before its work did is followed by another."""

from dataclasses import dataclass, field

from benchsweep.engine.execution import Failure
from benchsweep.engine.slurm.squeue import JobState

#: Jobs in a row that may store nothing. One that stores a launch is always followed.
MOST_FRUITLESS = 5
MORE_MEMORY = "Raise `mem` under `resources`, or set `mem: 0`."


@dataclass
class Attempts:
    #: SLURM's number for each.
    numbers: list[str] = field(default_factory=list)
    fruitless: int = 0

    def why_to_give_up(self, state: JobState, own: Failure | None, stored: int) -> str | None:
        """`own` is the failure that the job itself reported, and `stored` its launches."""
        self.fruitless = 0 if stored else self.fruitless + 1
        if own and own.kind != "interruption":
            return own.message
        if state.name == "OUT_OF_MEMORY" and not stored:
            return f"its job ran out of memory. {MORE_MEMORY}"
        if state.name == "FAILED" and not own and self.fruitless > 1:
            return "its job failed twice before it measured anything."
        if self.fruitless > MOST_FRUITLESS:
            last = own.message if own else f"The last ended as {state.name}."
            return f"{self.fruitless} jobs in a row measured nothing. {last}"
        return None
