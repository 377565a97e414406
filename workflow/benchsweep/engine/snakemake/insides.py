"""All that is taken from Snakemake beyond its documented interface, as it is in 9.27."""

import builtins
import inspect
import logging
from collections.abc import Callable
from typing import Any

from benchsweep.errors import UserError


def run_command(around_parsing: Callable[[Callable[[], Any]], Any]) -> None:
    """The `snakemake` command. `around_parsing` is given the step that reads the options."""
    from snakemake import cli

    parse = cli.parse_args
    cli.parse_args = lambda words: around_parsing(lambda: parse(words))
    cli.main()


def is_root(workflow: Any) -> bool:
    """False under `module`."""
    return bool(workflow.modifier.is_main_snakefile())


def refuse_prefix(workflow: Any) -> None:
    """A prefix would move the rules' files away from where the planner and the stages put them."""
    modifier = workflow.modifier.path_modifier
    while modifier is not None:
        if modifier.prefix:
            cure = f'Put "results": "{modifier.prefix}results" in the module\'s config instead.'
            raise UserError(f"the benchsweep module takes no `prefix`. {cure}")
        modifier = modifier.inner_modifier


def settings_as_typed(workflow: Any) -> dict[str, str]:
    """What follows `--config`. Snakemake's reading would turn the label `1.10` into a number."""
    given = workflow.config_settings.config_args or ()
    return dict(setting.split("=", 1) for setting in given if "=" in setting)


def tell_cluster_jobs(workflow: Any, setting: str, root: bool) -> None:
    settings = workflow.config_settings
    if root:
        # Snakemake would load the config in each job, and fail on a half-edited one.
        settings.configfiles, settings.config_args = [], [setting]
    else:
        settings.config_args = [*(settings.config_args or ()), setting]


def command_line() -> Any:
    """Snakemake's parsed options, profiles included; None under its Python API.

    A Snakefile is read before the workflow learns its executor, but its jobs depend on that.
    """
    frame = inspect.currentframe()
    while frame and frame.f_code.co_name != "args_to_api":
        frame = frame.f_back
    return frame and frame.f_locals["args"]


def remote_executor(workflow: Any) -> str | None:
    """The name of the executor that sends jobs away, or would in a real run."""
    if options := command_line():
        return None if options.executor in ("local", "dryrun", "touch") else options.executor
    return None if workflow.resource_settings.nodes is None else "unknown"


def executes(workflow: Any) -> bool:
    """Known only once the DAG is being built."""
    return workflow.executor_plugin is not None and not (workflow.dryrun or workflow.touch)


def insist_on(workflow: Any, plan: str) -> None:
    """Call it while the DAG is being built."""
    # Snakemake makes no missing file while those that follow from it are there.
    workflow.dag.forcefiles.add(plan)
    # As on every cluster. Otherwise each `run:` would start Snakemake, and plan, once more.
    if workflow.execution_settings is not None:
        workflow.execution_settings.use_threads = True


def keep_names_as_text(workflow: Any) -> None:
    """Snakemake evaluates `default-resources`, so a partition `all` would be Python's function."""
    settings = workflow.resource_settings
    for defaults in (settings.default_resources or {}, settings._parsed_default_resources):
        for name, resource in list(defaults.items()):
            if callable(getattr(builtins, str(resource.raw), None)):
                defaults[name] = resource.raw


def hide_resources(is_hidden: Callable[[str, Any], bool]) -> None:
    """From the lines that Snakemake logs for each job."""

    def tidy(record: logging.LogRecord) -> bool:
        if resources := getattr(record, "resources", None):
            record.resources = {
                name: value for name, value in resources.items() if not is_hidden(name, value)
            }
        return True

    logging.getLogger("snakemake.logging").addFilter(tidy)


def filter_terminal(keeps: Callable[[logging.LogRecord], bool]) -> None:
    """The file in .snakemake/log still gets every line."""
    for handler in logging.getLogger("snakemake.logging").handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(keeps)
