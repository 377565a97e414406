"""Finds the config, and the settings after `--config`, in what Snakemake was given."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchsweep.config.loader import Document
from benchsweep.config.project import OVERRIDES, Project, load_project, project_from
from benchsweep.engine.snakemake import insides
from benchsweep.errors import UserError


def find_project(workflow: Any, config: Mapping[str, Any]) -> Project:
    if not insides.is_root(workflow):
        insides.refuse_prefix(workflow)
        return _module_project(config)
    files = workflow.overwrite_configfiles or [None]
    if len(files) > 1:
        raise UserError("give one --configfile. Configs are not merged.")
    path = files[0] and Path(files[0])
    if path and path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return load_project(path, insides.settings_as_typed(workflow))


def _module_project(config: Mapping[str, Any]) -> Project:
    """Under `module`, the config has `configfile` or `sweeps`, perhaps among the host's keys."""
    overrides = {key: str(config[key]) for key in OVERRIDES if key in config}
    if "configfile" in config and "sweeps" in config:
        raise UserError("the module's config has both `configfile` and `sweeps`. Keep one.")
    if "configfile" in config:
        return load_project(Path(config["configfile"]), overrides)
    if "sweeps" in config:
        own = {key: config[key] for key in ("sweeps", "batches") if key in config}
        # A Snakefile's mapping may hold tuples and Paths, where YAML has lists and text.
        data = json.loads(json.dumps(own, default=str))
        return project_from(Document(Path("<the module's config>"), data), overrides)
    if others := sorted(config.keys() - overrides.keys()):
        raise UserError(f"the module's config has `{others[0]}`, but no `configfile` or `sweeps`.")
    return load_project(None, overrides)
