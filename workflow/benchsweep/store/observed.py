"""What the sittings observed, as the planner and the report ask for it."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from benchsweep.dependencies.present import Present, contents_in, outlook_in
from benchsweep.dependencies.records import Dependencies, Notes, in_words
from benchsweep.files import digest, read_cache, write_json
from benchsweep.store.index import Index, store_files
from benchsweep.store.ledger import Ledger
from benchsweep.workspace import Workspace

_CURE = "If that matters, `benchsweep forget` the sweep, to measure it again."


def stored_notes(workspace: Workspace) -> dict[str, Notes]:
    """From a cache of their own, so that no launch is listed for them."""
    if not (files := store_files(workspace.store)):
        return {}
    path, state = workspace.work / "observed.json", digest(files)
    cached = read_cache(path)
    if not cached or cached["state"] != state:
        cached = {"state": state, "notes": Index(workspace.store, workspace.index).notes}
        with contextlib.suppress(OSError):
            write_json(path, cached)
    return cached["notes"]


def store_state(workspace: Workspace) -> str:
    """While this stays the same, so do the launches that count, and the warnings about them."""
    sittings = stored_notes(workspace)
    work = workspace.work
    present = Present(contents_in(work), outlook_in(work), sittings.values())
    changes = [
        [name, key, bool(present.changes(it, notes)), present.changes_elsewhere(it, notes)]
        for name, notes in sittings.items()
        for key, it in notes["sets"].items()
    ]
    present.contents.save()
    return digest([store_files(workspace.store), changes])


def sets_behind(ledger: Ledger) -> list[tuple[str, str]]:
    """The sitting and key of each `dependencies` record that these launches have."""
    joined = {(it.sitting, it.dependencies) for launches in ledger.values() for it in launches}
    return sorted({(sitting, key) for sitting, keys in joined for key in keys.split()})


def late_changes(
    workspace: Workspace, sets: Mapping[str, Iterable[tuple[str, str]]]
) -> dict[str, str]:
    """A warning for each sweep whose `sets_behind` have changed since it was planned or read."""
    sittings, work = stored_notes(workspace), workspace.work
    present = Present(contents_in(work), outlook_in(work), sittings.values())
    warnings = {}
    for sweep, behind in sets.items():
        known = ((sittings[name], key) for name, key in behind if name in sittings)
        changes = (
            it for notes, key in known for it in present.changes(notes["sets"].get(key, {}), notes)
        )
        if changed := next(changes, None):
            warnings[sweep] = (
                f"These results are out of date: {in_words(changed)} changed during this run, "
                "perhaps through another sweep. Run the same command again."
            )
    return warnings


def toolchain(index: Index, sitting: str) -> list[dict[str, str]]:
    """Of the sitting's launches that still count."""
    notes = index.notes.get(sitting)
    found: dict[tuple[str, ...], dict[str, str]] = {}
    for dependencies in notes["sets"].values() if notes else ():
        if notes and not index.present.changes(dependencies, notes):
            for key, it in dependencies.items():
                if tool := _described(key, it):
                    # `cc` and `$CC` may be one program.
                    alike = tool["kind"], tool["digest"], os.path.realpath(tool["path"] or "/")
                    found[alike] = max(found.get(alike, tool), tool, key=lambda it: it["name"])
    return sorted(found.values(), key=lambda tool: list(tool.values()))


def _described(key: str, found: str | dict[str, str]) -> dict[str, str] | None:
    kind, _, name = key.partition(":")
    if isinstance(found, str):
        facts = {"path": os.path.abspath(name), "version": "", "digest": found}
        return (
            {"kind": "file", "name": os.path.basename(name), **facts} if kind == "outside" else None
        )
    facts = {fact: found[fact] for fact in ("path", "version", "digest")}
    if kind == "modules":
        return {"kind": "package", "name": "modules", **facts}
    return {"kind": kind, "name": name or "python", **facts} if found["path"] else None


def toolchain_warnings(index: Index, ledger: Ledger, machines: Mapping[str, str]) -> list[str]:
    """Changes that the planner could not see. `machines` has each point's label."""
    variants: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for machine, _, dependencies in _used(index, ledger, machines):
        for key, tool in dependencies.items():
            if isinstance(tool, dict) and tool["path"]:
                asked = digest([machine, tool["setup"], tool["env"]])
                variants[key, asked][tool["digest"]] = _label(tool)
    return [
        f"Launches differ in {in_words(key)}: {' and '.join(labels.values())}. {_CURE}"
        for (key, _), labels in variants.items()
        if len(labels) > 1
    ]


def warnings_of_elsewhere(index: Index, ledger: Ledger) -> list[str]:
    """Another host may have other tools for good reason, so its launches go on counting."""
    found = {
        key: f"Launches on {notes['host']} used {in_words(key)} at {_label(dependencies[key])}. "
        f"Here it is another by now. {_CURE}"
        for _, notes, dependencies in _used(index, ledger, {})
        for key in index.present.changes_elsewhere(dependencies, notes)
    }
    return list(found.values())


def _used(
    index: Index, ledger: Ledger, machines: Mapping[str, str]
) -> Iterator[tuple[str, Notes, Dependencies]]:
    joined = {
        (machines.get(identity, ""), launch.sitting, launch.dependencies)
        for identity, launches in (ledger.items() if index.notes else ())
        for launch in launches
    }
    for machine, sitting, key in sorted({(*it[:2], key) for it in joined for key in it[2].split()}):
        yield machine, index.notes[sitting], index.notes[sitting]["sets"][key]


def _label(tool: dict[str, str]) -> str:
    return ", ".join(filter(None, [tool["path"], tool["version"], f"digest {tool['digest'][:8]}"]))
