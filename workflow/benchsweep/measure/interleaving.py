"""Launches of functions that are alive together, and take turns iteration by iteration."""

import contextlib
import os
import random
import re
import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from benchsweep.measure.launching import Launcher, Record, failed_step, warn
from benchsweep.measure.machine.free_memory import free_bytes
from benchsweep.measure.preparing.steps import StepFailed
from benchsweep.measure.processes.process_tree import descendants, peak_bytes
from benchsweep.measure.processes.running import Exit, Running
from benchsweep.measure.processes.supervisor import Processes
from benchsweep.measure.timing.timer import DONE, GO

LARGEST_GROUP = 64
_SHARE_OF_FREE_MEMORY = 0.8
# Python's, a GPU library's, and C++'s.
_OUT_OF_MEMORY = re.compile(rb"MemoryError|out of memory|RESOURCE_EXHAUSTED|bad_alloc", re.I)

_NO_ROOM = (
    "The candidates do not all fit in memory together, so they took turns in smaller groups, "
    "which cancels less noise. Give the job more memory, or compare fewer."
)
_REPEATED = (
    "A launch was killed or ran out of memory beside its rivals, and was repeated in a smaller "
    "group. If memory was not short, it crashes now and then."
)
_SHARED_STEPS = (
    "Under `interleave`, every candidate's `before` runs ahead of the turns that they share. If "
    "it writes a file that the calls read, all read the last one's. Write it into {out}."
)


@dataclass
class _Member:
    launcher: Launcher
    go: int
    done: int
    state: Running | Exit

    def turn(self, processes: Processes) -> None:
        if isinstance(self.state, Running):
            if self.state.seconds:
                os.write(self.go, b".")
            self.state = processes.turn(self.state, self.done) or self.state


@dataclass
class Interleaver:
    """Learns from group to group how much memory each point needs."""

    processes: Processes
    _bytes: dict[str, int] = field(default_factory=dict)
    #: For a point that ran out of memory in a group, the size of the next.
    _largest: dict[str, int] = field(default_factory=dict)

    def launch(self, waiting: Mapping[str, Launcher], unanswered: set[str]) -> dict[str, Record]:
        """One group, of as many of the points as fit. Those without a record are still waiting."""
        records: dict[str, Record] = {}
        members: dict[str, _Member] = {}
        room, crowded = _SHARE_OF_FREE_MEMORY * free_bytes(), False
        with contextlib.ExitStack() as pipes:
            for identity, launcher in waiting.items():
                if members and not self._fits(identity, list(members), room):
                    crowded = True
                    continue
                try:
                    members[identity] = self._start(launcher, identity in unanswered, pipes)
                except StepFailed as failure:
                    records[identity] = failed_step(failure)
                    continue
                # Its first turn ends after the set-up and one iteration.
                if isinstance(state := members[identity].state, Running):
                    held = sum(peak_bytes(process.pid) for process in descendants([state.pid]))
                    self._bytes[identity] = max(held, self._bytes.get(identity, 0))
            while alive := [it for it in members.values() if isinstance(it.state, Running)]:
                random.shuffle(alive)
                for member in alive:
                    member.turn(self.processes)
        steps = {member.launcher.shared_before for member in members.values()} - {None}
        for identity, member in members.items():
            assert isinstance(member.state, Exit)
            record = member.launcher.end(member.state)
            if len(members) > 1 and _lacked_memory(member.state):
                self._largest[identity] = len(members) // 2
                continue
            needed = (record.get(key) or 0 for key in ("max_rss", "tree_rss"))
            self._bytes[identity] = max(self._bytes.get(identity, 0), *needed)
            doubts = {_NO_ROOM: crowded, _REPEATED: identity in self._largest}
            doubts[_SHARED_STEPS] = len(steps) > 1
            warn(record, *(text for text, applies in doubts.items() if applies))
            records[identity] = record
        return records

    def _fits(self, identity: str, group: Sequence[str], room: float) -> bool:
        sizes = [self._bytes.get(member, 0) for member in group]
        largest = min(self._largest.get(it, LARGEST_GROUP) for it in (identity, *group))
        return len(group) < largest and sum(sizes) + self._bytes.get(identity, max(sizes)) <= room

    def _start(self, launcher: Launcher, keep_answer: bool, pipes: contextlib.ExitStack) -> _Member:
        launcher.folder.mkdir(exist_ok=True)
        turns, ends = str(launcher.folder / "turns"), []
        for suffix in (GO, DONE):
            with contextlib.suppress(FileExistsError):
                os.mkfifo(turns + suffix)
            # Open at both ends, a pipe neither blocks nor is ever seen as closed.
            ends.append(os.open(turns + suffix, os.O_RDWR | os.O_NONBLOCK))
            pipes.callback(os.close, ends[-1])
        member = _Member(launcher, ends[0], ends[1], launcher.begin(keep_answer, turns))
        member.turn(self.processes)
        return member


def group_size(waiting: int) -> int:
    """As even as can be, so that no point is left over without a rival."""
    groups = -(-waiting // LARGEST_GROUP)
    return -(-waiting // groups)


def _lacked_memory(result: Exit) -> bool:
    if result.cutoff or not result.code:
        return False
    killed = result.code in (-signal.SIGKILL, 128 + signal.SIGKILL)
    return killed or bool(_OUT_OF_MEMORY.search(result.stderr[-20000:]))
