"""What a sitting writes down about the things that its launches read and wrote."""

from collections.abc import Mapping
from typing import Any, TypedDict

from benchsweep.files import digest

#: From `KIND:NAME` to what was found under it. docs/store.md lists the kinds.
Dependencies = dict[str, Any]

#: In place of a file's digest: the sweep made it, so it is whatever a sweep left there. If it was
#: made from an edit of itself, as by `sed -i`, `/` and that edit's digest follow, here and after
#: each digest that it was left with.
MADE = "made"
#: In place of a digest: the file changed while it was read, so no content is the right one.
CHANGING = "changing"
#: Said of an output that launches write again and again. Its content does not matter.
REWRITTEN = "rewritten"

#: The key that has changed where a launch's `dependencies` record cannot be read.
DAMAGED = "damaged:"

RECORD_TYPES = ("dependencies", "outputs", "sources", "products")


class Notes(TypedDict):
    """A sitting's records of those types."""

    host: str
    sets: dict[str, Dependencies]
    #: For each output that is also read, the digests that the sitting left it with.
    left: dict[str, list[str]]
    rewritten: dict[str, bool]
    #: The path and digest of each file behind a recipe's `sources`.
    sources: dict[str, dict[str, str]]
    products: list[dict[str, Any]]


def no_notes(host: str = "") -> Notes:
    return Notes(host=host, sets={}, left={}, rewritten={}, sources={}, products=[])


def take_note(notes: Notes, record: Mapping[str, Any]) -> None:
    if record["type"] == "dependencies":
        notes["sets"][record["key"]] = record["on"]
    elif record["type"] == "sources":
        notes["sources"][record["key"]] = record["files"]
    elif record["type"] == "products":
        notes["products"].append(dict(record))
    else:
        for path, content in record["files"].items():
            if content == REWRITTEN:
                notes["rewritten"][path] = True
            elif content == CHANGING:
                notes["rewritten"].pop(path, None)
            else:
                notes["left"].setdefault(path, []).append(content)


def is_made(found: str) -> bool:
    return found.startswith(MADE)


def files_among(dependencies: Dependencies) -> dict[str, str]:
    return {key[5:]: it for key, it in dependencies.items() if key.startswith("file:")}


def executed_key(recipe: Mapping[str, Any]) -> str:
    """Like an identity, but the same whichever files are taken for the recipe's sources."""
    parts = ("command", "shell", "call", "setup", "build", "before", "after", "env")
    return digest([recipe.get(part) for part in parts])


def in_words(key: str) -> str:
    kind, _, name = key.partition(":")
    if kind == "ref":
        return f"the git ref {name.partition(':')[0]}"
    forms = {
        "absent": f"{name} (new)",
        "listing": f"the list of files {name}",
        "program": f"the program {name}" if name else "the Python interpreter",
        "package": f"the package {name}",
        "modules": "the loaded modules",
        "unwatched": "`unwatched`",
        "damaged": "the record of what was read, which is damaged",
    }
    return forms.get(kind, name)
