import sys
from pathlib import Path

# A checkout runs its own copy of the package, whatever else is installed.
package_parent = Path(str(workflow.current_basedir)).parent
if (package_parent / "benchsweep").is_dir():
    sys.path.insert(0, str(package_parent))

from benchsweep.bridge.run import Run

plan = Run(workflow, config)
paths = plan.paths


wildcard_constraints:
    sweep="[^/]+",
    name="[^/]+",


def all_outputs(wildcards):
    """Not only the report, so that any missing file is made again."""
    return [
        *plan.outputs("normalise/{sweep}", rules.normalise),
        *plan.outputs("parse/{sweep}", rules.parse),
        *plan.outputs("select/{sweep}", rules.select),
        *plan.outputs("figure/{sweep}/{name}", rules.figure),
        *plan.outputs("default_figures/{sweep}", rules.default_figures),
        *plan.outputs("report", rules.report),
        *plan.outputs("check", rules.check),
    ]
