"""Which final digits of a name are GOMAXPROCS: Go appends `-8`, but nothing where it is 1."""

import re
from collections import Counter

from benchsweep.formats.readers.go.lines import ResultLine
from benchsweep.formats.results import Results

_SUFFIX = re.compile(r"(.+)-([2-9]|[1-9][0-9]{1,8})")
# Beyond these, a sub-benchmark's suffix is rather a size: on all names, or as one of several.
_MOST, _MOST_IN_A_LIST = 768, 256
_DOUBTFUL = (
    "Names end in different numbers after a dash, which are read as GOMAXPROCS. If they are the "
    "benchmarks' own, add `gomaxprocs: 1` to the format."
)


def _split(name: str) -> tuple[str, int]:
    found = _SUFFIX.fullmatch(name)
    return (found[1], int(found[2])) if found else (name, 1)


def set_procs(runs: list[ResultLine], given: set[int], is_launch: bool, results: Results) -> None:
    """Gives each run its `stem` and `procs`. `given` are the values that the user states."""
    launches: dict[int, list[ResultLine]] = {}
    for run in runs:
        launches.setdefault(run.launch, []).append(run)
    known: set[int] = set()
    for together in launches.values():
        measured = [run for run in together if run.measurements]
        suffixes = given or _suffixes([run.name for run in measured], results)
        _split_names(measured, suffixes)
        known |= {run.procs for run in measured}
    printed = {run.name for run in runs}
    for run in (run for run in runs if not run.measurements):
        stem, procs = _split(run.name)
        is_suffix = procs in known or not known or "/" not in run.name
        run.stem, run.procs = (stem, procs) if is_suffix else (run.name, 1)
        # A failure's name may lack the `-8` that its successes and its rivals have.
        if len(known) == 1 and run.procs not in known and run.procs == 1:
            (run.procs,) = known
            if is_launch or f"{run.name}-{run.procs}" in printed:
                run.name += f"-{run.procs}"


def _suffixes(names: list[str], results: Results) -> set[int]:
    """Go runs every benchmark with each value of -cpu, so all of them show a true suffix."""
    split = {name: _split(name) for name in names}
    stems = {stem for stem, procs in split.values() if procs > 1}
    longest = {procs for name, (_, procs) in split.items() if name not in stems}
    # A function's own name cannot hold a dash.
    certain = {procs for name, (_, procs) in split.items() if "/" not in name}
    is_paired = not stems.isdisjoint(split)
    is_list = is_paired or len(longest) > 1
    if 1 in longest or max(longest, default=1) > (_MOST_IN_A_LIST if is_list else _MOST):
        return certain
    if is_list and not is_paired and _are_sizes(list(split.values())):
        return certain
    if is_list and not is_paired and longest - certain:
        results.warn(_DOUBTFUL)
    return longest


def _are_sizes(split: list[tuple[str, int]]) -> bool:
    """No benchmark has all the suffixes, or they are round in decimal, as no core count is."""
    suffixes = {procs for _, procs in split}
    most = max(Counter(stem for stem, _ in split).values())
    return most < len(suffixes) or any(procs % 50 == 0 for procs in suffixes)


def _split_names(runs: list[ResultLine], suffixes: set[int]) -> None:
    lines = Counter(run.name for run in runs)
    first = {run.name: run.line for run in reversed(runs)}
    seen: Counter[str] = Counter()
    for run in runs:
        stem, procs = _split(run.name)
        is_suffix = procs > 1 and procs in suffixes
        if is_suffix and (longer := f"{run.name}-{procs}") in lines:
            # `keys-2` is `keys-2` on one core, and may also be `keys` on two. Then it is printed
            # twice as often, each half beside its own benchmark's other lines.
            is_first_half = 2 * seen[run.name] < lines[run.name]
            is_suffix = stem in lines and is_first_half == (first[stem] < first[longer])
        seen[run.name] += 1
        run.stem, run.procs = (stem, procs) if is_suffix else (run.name, 1)
