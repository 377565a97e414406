"""Which of the stored launches a sweep reads, and how many it still lacks."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from benchsweep.files import digest
from benchsweep.store.index import Index, LaunchRef

Ledger = dict[str, list[LaunchRef]]


@dataclass(frozen=True)
class Policy:
    launches: int
    timeout: float
    recheck: bool


def read_sweep(
    index: Index,
    problems: Iterable[Sequence[str]],
    policy: Policy,
    without: Container[LaunchRef] = (),
) -> Ledger:
    """The launches that count for each point, as if those in `without` had been set aside."""
    ledger: Ledger = {}
    for problem in problems:
        for identity in problem:
            ledger[identity] = [
                entry
                for entry in index.launches(identity)
                if entry not in without and counts_under(entry, policy.timeout)
            ]
        if policy.recheck:
            running = [identity for identity in problem if not has_stopped(ledger[identity])]
            shared = set.intersection(*[set(index.sittings_of(one)) for one in running] or [set()])
            for identity in running:
                ledger[identity] = [entry for entry in ledger[identity] if entry.sitting in shared]
    return {identity: entries[: policy.launches] for identity, entries in ledger.items()}


def counts_under(entry: LaunchRef, timeout: float) -> bool:
    """A launch that ran into a shorter limit says nothing of how it would end under this one."""
    return entry.outcome != "timeout" or entry.seconds >= timeout


def has_stopped(entries: Sequence[LaunchRef]) -> bool:
    """After a timeout, a failed build, or two failures with no success, a point is not tried."""
    outcomes = {entry.outcome for entry in entries}
    if outcomes == {"failed"}:
        return len(entries) >= 2
    return "timeout" in outcomes or "unprepared" in outcomes


def missing(entries: Sequence[LaunchRef], wanted: int) -> int:
    return 0 if len(entries) >= wanted or has_stopped(entries) else wanted - len(entries)


def is_worth_retrying(entries: Sequence[LaunchRef]) -> bool:
    """A flaky point is not: dropping its failures would pass it off as sound."""
    failures = sum(entry.outcome != "ok" for entry in entries)
    return failures > 0 and (has_stopped(entries) or 2 * failures >= len(entries))


def ledger_digest(ledger: Ledger) -> str:
    return digest({key: [entry[:2] for entry in entries] for key, entries in ledger.items()})
