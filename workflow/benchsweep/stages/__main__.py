"""Runs one job: `__main__.py RESULTS SNAKEMAKE_PID SPEC LOG`."""

import gc
import sys
from pathlib import Path

# A job must run the same copy of the package as the Snakefile that planned it.
_PACKAGE_PARENT = str(Path(__file__).parents[2])
if _PACKAGE_PARENT not in sys.path:
    sys.path.insert(0, _PACKAGE_PARENT)

from benchsweep.stages.job import main  # noqa: E402

# Most of a short job is imports, which make many objects and no garbage. Looking for some, on the
# way and again at exit, took a quarter of a figure job's time.
gc.set_threshold(200_000)
status = main(*sys.argv[1:])
gc.freeze()
raise SystemExit(status)
