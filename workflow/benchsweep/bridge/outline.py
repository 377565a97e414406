"""What rules need to know, in a form that a cluster job can load hours later without the config."""

from dataclasses import dataclass
from typing import Any

#: The `--config` key that tells a cluster job where the frozen plan is.
PLAN_KEY = "benchsweep_plan"


@dataclass
class Outline:
    results: str
    resource_names: list[str]
    #: Sweeps whose files are parsed by a cluster job.
    cluster_imports: list[str]


@dataclass
class Node:
    spec: str
    needs: list[str]
    resources: dict[str, int | str]


def settings_as_typed(workflow: Any) -> dict[str, str]:
    """Snakemake's own reading would turn the label `1.10` into a number."""
    given = workflow.config_settings.config_args or ()
    return dict(setting.split("=", 1) for setting in given if "=" in setting)
