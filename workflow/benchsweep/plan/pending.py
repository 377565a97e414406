"""What a sweep still has to measure, given the store."""

from dataclasses import dataclass

from benchsweep.files import read_cache
from benchsweep.plan.points import MeasuredSweep, Problem
from benchsweep.store.index import Index, LaunchRef
from benchsweep.store.ledger import Ledger, is_worth_retrying, missing, race_key, read_sweep
from benchsweep.workspace import Workspace


@dataclass
class Pending:
    #: The stored launches that count, less those in `retried`.
    ledger: Ledger
    #: Failed launches to set aside, so that their points are tried again.
    retried: list[LaunchRef]
    problems: list[Problem]
    #: For each point of those problems, how many more launches it may need.
    launches: dict[str, int]


def find_pending(
    planned: MeasuredSweep, index: Index, workspace: Workspace, rules: str | None, retry: bool
) -> Pending:
    """`rules` is the digest of all that decides a race, and None in a sweep without one."""
    policy = planned.policy
    problems = [problem.identities for problem in planned.problems]
    ledger = read_sweep(index, problems, policy)
    retried: list[LaunchRef] = []
    # Where nothing at all works, the fault is seldom the points': a missing program, say.
    if retry or not any(entry.outcome == "ok" for entries in ledger.values() for entry in entries):
        for identity, entries in ledger.items():
            if is_worth_retrying(entries):
                # Also those beyond a lowered `launches`, which would take the others' place.
                retried += [it for it in index.launches(identity) if it.outcome != "ok"]
        if retried:
            ledger = read_sweep(index, problems, policy, without=set(retried))
    settled = {
        key
        for path in workspace.settled_races(planned.name).glob("*.json")
        for key in read_cache(path) or ()
    }
    pending = Pending(ledger, retried, [], {})
    for problem, identities in zip(planned.problems, problems, strict=True):
        own = {identity: ledger[identity] for identity in identities}
        lacking = {identity: missing(entries, policy.launches) for identity, entries in own.items()}
        if any(lacking.values()) and not (rules and race_key(rules, own) in settled):
            pending.problems.append(problem)
            pending.launches |= lacking
    if rules:
        # A race can check an answer only once its reference has been measured.
        references = {point.identity for point in planned.references}
        pending.problems.sort(key=lambda problem: references.isdisjoint(problem.identities))
    return pending
