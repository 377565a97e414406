import sys
from pathlib import Path

# A checkout runs its own copy of the package, whatever else is installed.
package_parent = Path(str(workflow.current_basedir)).parent
if (package_parent / "benchsweep").is_dir():
    sys.path.insert(0, str(package_parent))

from benchsweep.engine.snakemake.rules import Plan

plan = Plan(workflow, config)
paths = plan.paths


wildcard_constraints:
    sweep=plan.sweeps,
    name="[^/]+",


def records_or_combined_tables(wildcards):
    if sweeps := plan.combined(wildcards.sweep):
        return expand(rules.normalise.output, sweep=sweeps)
    return expand(rules.parse.output, sweep=wildcards.sweep)


def tables_and_figures(wildcards):
    return [
        *plan.each("normalise/{sweep}", *rules.normalise.output),
        *plan.each("select/{sweep}", *rules.select.output),
        *plan.each("figure/{sweep}/{name}", *rules.figure.output),
        *plan.each("default_figures/{sweep}", *rules.default_figures.output),
    ]


def faults(wildcards):
    return plan.each("select/{sweep}", rules.select.output.faults)


def selectors(wildcards):
    return plan.each("dispatch/{sweep}/{name}", *rules.dispatch.output)
