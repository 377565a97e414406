"""Finds the config, and the settings after `--config`, in what Snakemake was given."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from benchsweep.bridge.outline import settings_as_typed
from benchsweep.config.loader import Document
from benchsweep.config.project import OVERRIDES, Project, load_project, project_from
from benchsweep.errors import UserError


def find_project(workflow: Any, config: Mapping[str, Any]) -> Project:
    if not workflow.modifier.is_main_snakefile():
        return _module_project(config)
    files = workflow.overwrite_configfiles or [None]
    if len(files) > 1:
        raise UserError("give one --configfile. Configs are not merged.")
    path = files[0] and Path(files[0])
    if path and path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return load_project(path, settings_as_typed(workflow))


def _module_project(config: Mapping[str, Any]) -> Project:
    """Under `module`, the config is a mapping with either `configfile` or `sweeps`."""
    overrides = {key: str(config[key]) for key in OVERRIDES if key in config}
    if "sweeps" not in config:
        path = config.get("configfile")
        return load_project(path and Path(path), overrides)
    own = {key: config[key] for key in ("sweeps", "batches") if key in config}
    return project_from(
        Document(Path("<the module's config>"), json.loads(json.dumps(own))), overrides
    )
