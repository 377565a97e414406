"""Where a sweep's numbers came from."""

import json
from collections.abc import Sequence
from typing import Any

from benchsweep.decide.quieter import quieter_advice
from benchsweep.report.phrases import joined
from benchsweep.wording import count

Facts = list[tuple[str, str]]

_SETUP = ("host", "cpu", "cores", "gpus", "system", "git_commit", "versions")
_SETUP += ("hosts", "pinned_cores", "governor", "turbo", "smt")


def describe_sittings(sittings: Sequence[dict[str, Any]]) -> list[Facts]:
    """The facts of each distinct set-up. Sittings that differ only in time are told as one."""
    alike: dict[str, list[dict[str, Any]]] = {}
    for sitting in sittings:
        setup = json.dumps([sitting.get(name) for name in _SETUP], sort_keys=True)
        alike.setdefault(setup, []).append(sitting)
    return [_facts(group) for group in alike.values()]


def _facts(sittings: list[dict[str, Any]]) -> Facts:
    first = sittings[0]

    def known(name: str) -> list[Any]:
        return sorted({sitting.get(name) for sitting in sittings} - {None})

    started = [time[:16].replace("T", " ") + _zone(time) for time in known("started")]
    cores = first.get("cores") and count(first["cores"], "core")
    load = [f"load average up to {load:.1f} at the start" for load in known("load")[-1:]]
    load += [f"other programs used up to {busy:.1f} cores" for busy in known("busy_cores")[-1:]]
    versions = sorted((first.get("versions") or {}).items())
    facts = {
        "Host": ", ".join(first.get("hosts") or ()) or first.get("host"),
        "CPU": ", ".join(filter(None, [first.get("cpu"), cores])),
        "Cores": _core_settings(first),
        "GPU": ", ".join(first.get("gpus") or []),
        "System": first.get("system"),
        "Started": " to ".join(dict.fromkeys(started[:1] + started[-1:])),
        "Load": "; ".join(load),
        "Noise": quieter_advice(sittings),
        "Git commit": first.get("git_commit"),
        "Versions": ", ".join(f"{name} {version}" for name, version in versions),
        "Sittings": joined([sitting["id"] for sitting in sittings], most=6),
    }
    return [(name, text) for name, text in facts.items() if text]


def _core_settings(sitting: dict[str, Any]) -> str:
    pinned, governor = (
        ", ".join(map(str, sitting.get("pinned_cores") or ())),
        sitting.get("governor"),
    )
    settings = [pinned and f"pinned to {pinned}", governor and f"governor {governor}"]
    for name, key in (("turbo", "turbo"), ("SMT", "smt")):
        if sitting.get(key) is not None:
            settings.append(f"{name} {'on' if sitting[key] else 'off'}")
    return "; ".join(filter(None, settings))


def _zone(time: str) -> str:
    if time.endswith(("Z", "+00:00")):
        return " UTC"
    return f" {time[-6:]}" if time[-6:-5] in ("+", "-") and len(time) > 16 else ""
