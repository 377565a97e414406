"""A selector as a Python module, a C header and JSON. Users' text appears only in literals."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import jinja2

from benchsweep.dispatch import terms
from benchsweep.dispatch.selector import Selector, Tree
from benchsweep.dispatch.terms import Language, c_literal, identifiers, python_literal
from benchsweep.files import write_atomically
from benchsweep.wording import scalar

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    undefined=jinja2.StrictUndefined,
)
_TEMPLATES.filters |= {"python": python_literal, "c": c_literal}
_C_TYPES = {str: "const char *", float: "double ", int: "long long ", bool: "int "}


def export(selector: Selector, folder: Path) -> list[Path]:
    texts = {"py": python_module(selector), "h": c_header(selector)}
    texts["json"] = json.dumps(asdict(selector), indent=1) + "\n"
    paths = [folder / f"{selector.name}.{suffix}" for suffix in texts]
    for path, text in zip(paths, texts.values(), strict=True):
        write_atomically(path, text)
    return paths


def picker(selector: Selector) -> Callable[[dict[str, Any]], int]:
    """From a problem to a position in `candidates`, by the very code that is exported."""
    module: dict[str, Any] = {}
    exec(python_module(selector), module)
    return module["_position"]


def python_module(selector: Selector) -> str:
    language = Language(python_literal, terms.PYTHON, _variables(selector))
    body = _statements(selector.tree, language, "if {}:", "return {}", None)
    return _render("selector.py.jinja", selector, language, body)


def c_header(selector: Selector) -> str:
    language = Language(c_literal, terms.c_spellings(selector.name), _variables(selector))
    body = _statements(selector.tree, language, "if ({}) {{", "return {};", "}")
    fields = []
    for name, spelt in identifiers(list(selector.candidates[0])).items():
        values = [candidate[name] for candidate in selector.candidates]
        kind, *others = {type(value) for value in values if value is not None} or {int}
        if others:
            # As in [auto, 16]. C has one type for a field.
            kind, values = str, [None if it is None else scalar(it) for it in values]
        fields.append({"name": spelt, "type": _C_TYPES[kind], "each": values})
    return _render("selector.h.jinja", selector, language, body, fields=fields)


def _variables(selector: Selector) -> dict[str, str]:
    """With a prefix, since a parameter may be called `class`, or `N` beside a macro."""
    return {name: f"p_{it}" for name, it in identifiers(list(selector.parameters)).items()}


def _render(
    template: str, selector: Selector, language: Language, body: Iterator[str], **more: Any
) -> str:
    lines = "\n".join(f"    {line}" for line in body)
    values = vars(selector) | {"variables": language.variables, "body": lines} | more
    return _TEMPLATES.get_template(template).render(values)


def _statements(
    tree: Tree, language: Language, opening: str, result: str, closing: str | None
) -> Iterator[str]:
    while isinstance(tree, dict):
        yield opening.format(language.write(tree["if"]))
        inner = _statements(tree["then"], language, opening, result, closing)
        yield from (f"    {line}" for line in inner)
        yield from filter(None, [closing])
        tree = tree["else"]
    yield result.format(tree)
