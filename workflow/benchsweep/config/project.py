"""Loads a config file into its models, with errors that name file, line and key."""

import contextlib
import typing
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from benchsweep.config.checks import check_name, check_sweep
from benchsweep.config.cures import ONLY_ONE, check_sweeps_have_names, cure_for_key
from benchsweep.config.loader import Document
from benchsweep.config.location import DEFAULT_CONFIG, load_config
from benchsweep.config.models import Config
from benchsweep.config.writer import as_yaml
from benchsweep.errors import Key, UserError, suggest
from benchsweep.workspace import Workspace

OVERRIDES = ("results", "machine", "retry")
_MAX_ERRORS_SHOWN = 5
_EXPECTED = {
    "dict_type": "expected a mapping of `key: value`",
    "model_type": "expected a mapping of `key: value`",
    "list_type": "expected a list",
    "string_type": "expected text. Put it in quotes",
    "int_type": "expected a whole number",
    "bool_parsing": "expected true or false",
    "bool_type": "expected true or false",
    "missing": "this key is required, and missing",
    "too_short": "this is empty",
}


@dataclass(frozen=True)
class Project:
    document: Document
    config: Config
    retry_failed: bool
    workspace: Workspace
    #: Where paths and launches start. Planning and jobs run there.
    workdir: Path
    #: The `results` and `machine` that were given after `--config`.
    settings: Mapping[str, str]

    @property
    def configfile(self) -> str | None:
        """As a command names it. None where it need not, or where the config has no file."""
        path = self.document.path
        if self.workdir == Path() and path.is_relative_to(Path.cwd()):
            path = path.relative_to(Path.cwd())
        return str(path) if path != DEFAULT_CONFIG and path.suffix else None

    @contextlib.contextmanager
    def blaming(self, sweep: str) -> Iterator[None]:
        """Gives an error from within the file and line of the sweep's key that it names."""
        try:
            yield
        except UserError as error:
            raise self.document.error(("sweeps", sweep, *error.key), str(error)) from None

    def sweep_text(self, sweep: str) -> str:
        """The sweep as YAML, without the comments and spacing that should redo nothing."""
        return as_yaml({sweep: self.document.data["sweeps"][sweep]})


def load_project(path: Path | None, overrides: Mapping[str, str]) -> Project:
    """`overrides` are the `key=value` pairs after `--config`."""
    return project_from(load_config(path), overrides)


def project_from(document: Document, overrides: Mapping[str, str]) -> Project:
    for key in overrides.keys() - set(OVERRIDES):
        raise UserError(f"--config cannot set '{key}'. {suggest(key, OVERRIDES)}")
    if overrides.get("retry", "failed") != "failed":
        raise UserError(f"--config retry={overrides['retry']} means nothing. Use retry=failed.")
    check_sweeps_have_names(document)
    settings = {key: value for key, value in overrides.items() if key != "retry"}
    try:
        config = Config.model_validate(document.data | settings)
    except ValidationError as invalid:
        # A misspelt key also shows as a missing one, and the spelling is the better message.
        errors = sorted(invalid.errors(), key=lambda error: error["type"] != "extra_forbidden")
        lines = [_describe(document, error) for error in errors[:_MAX_ERRORS_SHOWN]]
        raise UserError("\n".join(lines)) from None
    if any(character in config.results for character in "{}"):
        raise document.error(("results",), "this folder's name cannot have braces.")
    results, workdir = Path(config.results).expanduser(), Path(config.workdir).expanduser()
    if not workdir.is_dir():
        raise document.error(("workdir",), f"there is no folder {workdir.absolute()}.")
    if workdir != Path():
        results, workdir = results.absolute(), workdir.resolve()
        config = config.model_copy(update={"results": str(results)})
    project = Project(document, config, "retry" in overrides, Workspace(results), workdir, settings)
    for name in config.sweeps:
        with project.blaming(name):
            check_name(name, ())
            check_sweep(name, config)
    return project


def _describe(document: Document, error: Any) -> str:
    location: Key = tuple(error["loc"])
    # A lone value stands for a list of one, whose index the file does not have.
    key: Key = ()
    for part in location:
        if isinstance(part, str) or (*key, part) in document.lines:
            key = (*key, part)
    if error["type"] == "extra_forbidden":
        name, allowed = str(key[-1]), _keys_at(location[:-1])
        message = f"unknown key. {cure_for_key(name, allowed) or suggest(name, allowed)}"
    elif isinstance(error["input"], list) and location[2:] in ONLY_ONE:
        message = f"expected one, not a list. {ONLY_ONE[location[2:]]}"
    elif error["type"] == "literal_error" and isinstance(error["input"], str):
        choices = error["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        message = f"unknown value '{error['input']}'. {suggest(error['input'], choices)}"
    else:
        message = _EXPECTED.get(error["type"], error["msg"].removeprefix("Value error, "))
        message += "" if message.endswith((".", "?")) else "."
    return document.describe(key, message)


def _keys_at(location: Key) -> list[str]:
    """The keys that the section at `location` takes."""
    model: type[BaseModel] = Config
    parts = iter(location)
    for part in parts:
        if field := model.model_fields.get(str(part)):
            options = (field.annotation, *typing.get_args(field.annotation))
            model = next(filter(None, map(_section_in, options)), model)
            if dict in map(typing.get_origin, options):
                # The user's name for a sweep or a figure, even if it is `compare`.
                next(parts, None)
    return [field.alias or name for name, field in model.model_fields.items()]


def _section_in(annotation: Any) -> type[BaseModel] | None:
    candidates = (annotation, *typing.get_args(annotation))
    sections = (kind for kind in candidates if isinstance(kind, type))
    return next((kind for kind in sections if issubclass(kind, BaseModel)), None)
