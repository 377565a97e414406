"""A process that runs jobs for the rules.

`__main__.py SNAKEMAKE_PID ORDER DONE LOG` runs the one in a file. With no arguments it runs those
that come on its standard input, and answers each on its standard output.
"""

import gc
import sys
from pathlib import Path

# A job must run the same copy of the package as the Snakefile that planned it.
_PACKAGE_PARENT = str(Path(__file__).parents[2])
if _PACKAGE_PARENT not in sys.path:
    sys.path.insert(0, _PACKAGE_PARENT)

from benchsweep.engine.workers import run_one, serve  # noqa: E402

# Most of a short job is imports, which make many objects and no garbage. Looking for some, on the
# way and again at exit, took a quarter of a figure job's time.
gc.set_threshold(200_000)
try:
    status = run_one(int(sys.argv[1]), *map(Path, sys.argv[2:])) if sys.argv[1:] else serve()
except KeyboardInterrupt:
    status = 130
gc.freeze()
raise SystemExit(status)
