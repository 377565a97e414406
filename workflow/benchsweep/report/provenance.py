"""Where a sweep's numbers came from: when, on which machines, and with which tools."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from benchsweep.decide.advice.quieter import quieter_advice
from benchsweep.wording import count, joined

Sitting = dict[str, Any]
Facts = list[tuple[str, str]]

_SETUP = (
    *("host", "hosts", "cpu", "cores", "gpus", "system", "git_commit", "versions"),
    *("pinned_cores", "governor", "turbo", "smt"),
)


def measured_when(sittings: Sequence[Sitting]) -> str:
    """`2025-03-01 09:30 to 09:42 UTC`. Empty for imported logs, which do not say."""
    known = (it.get(end) for it in sittings for end in ("started", "ended"))
    times = [datetime.fromisoformat(time).astimezone(UTC) for time in known if time]
    if not times:
        return ""
    first, last = (f"{time:%Y-%m-%d %H:%M}" for time in (min(times), max(times)))
    return f"{first}{'' if first == last else ' to ' + last.removeprefix(first[:11])} UTC"


def toolchain(sittings: Sequence[Sitting], *kinds: str) -> list[dict[str, str]]:
    """Each distinct tool once. Two versions under one name stand next to each other."""
    tools = [tool for it in sittings for tool in it.get("toolchain") or [] if tool["kind"] in kinds]
    distinct = {(tool["name"], tool["version"], tool["digest"]): tool for tool in tools}
    return [distinct[key] for key in sorted(distinct)]


def tool_name(tool: dict[str, str]) -> str:
    """A compiler's version line begins with its name."""
    name, version = tool["name"], tool["version"]
    return version if version.lower().startswith(name.lower()) else f"{name} {version}".strip()


def describe_sittings(sittings: Sequence[Sitting]) -> list[Facts]:
    """The facts of each distinct set-up. Sittings that differ only in time are told as one."""
    alike: dict[str, list[Sitting]] = {}
    for sitting in sittings:
        setup = json.dumps([sitting.get(name) for name in _SETUP], sort_keys=True)
        alike.setdefault(setup, []).append(sitting)
    return [_facts(group) for group in alike.values()]


def _facts(sittings: list[Sitting]) -> Facts:
    first = sittings[0]

    def most(name: str) -> list[Any]:
        return sorted(it[name] for it in sittings if it.get(name) is not None)[-1:]

    cores = first.get("cores") and count(first["cores"], "core")
    load = [f"load average up to {load:.1f} at the start" for load in most("load")]
    load += [f"other programs used up to {busy:.1f} cores" for busy in most("busy_cores")]
    versions = sorted((first.get("versions") or {}).items())
    facts = {
        "Host": joined(first.get("hosts") or [], most=12) or first.get("host"),
        "CPU": ", ".join(filter(None, [first.get("cpu"), cores])),
        "Cores": _cpu_state(first),
        "GPU": ", ".join(first.get("gpus") or []),
        "System": first.get("system"),
        "Measured": measured_when(sittings),
        "Load": "; ".join(load),
        "Noise": quieter_advice(sittings),
        "Git commit": first.get("git_commit"),
        "Versions": ", ".join(f"{name} {version}" for name, version in versions),
        "Sittings": joined([sitting["id"] for sitting in sittings], most=6),
    }
    return [(name, text) for name, text in facts.items() if text]


def _cpu_state(sitting: Sitting) -> str:
    pinned, governor = sitting.get("pinned_cores"), sitting.get("governor")
    state = [f"pinned to {', '.join(map(str, pinned))}"] if pinned else []
    state += [f"governor {governor}"] if governor else []
    switches = {"turbo": sitting.get("turbo"), "SMT": sitting.get("smt")}
    state += [f"{name} {'on' if on else 'off'}" for name, on in switches.items() if on is not None]
    return "; ".join(state)
