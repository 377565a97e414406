"""Measure this machine's compute, memory and disk rates, and write its profile.

Run it while the machine is idle. A sweep with `cost` and no `profile` does this by itself.
"""

import argparse
import sys
from pathlib import Path

EXAMPLE = "benchsweep calibrate -o machine.yaml"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        "--out",
        type=Path,
        metavar="FILE",
        help="write here, as YAML if it ends in .yaml or .yml (default: JSON to standard output)",
    )
    parser.add_argument(
        "--scratch",
        type=Path,
        default=Path(),
        metavar="DIR",
        help="a folder on the disk to measure (default: the working directory)",
    )
    parser.add_argument("--quick", action="store_true", help="take 4 seconds instead of 20")


def run(args: argparse.Namespace) -> int:
    from benchsweep.cost.calibrate import measure_profile
    from benchsweep.errors import UserError
    from benchsweep.machine_profile import profile_text, save_profile

    if args.output and args.output.is_dir():
        raise UserError(f"{args.output} is a folder. Give -o a file, such as machine.yaml")
    print("Measuring the cores, the memory and the disk...", file=sys.stderr)
    profile = measure_profile(args.scratch, args.quick)
    if args.output:
        save_profile(profile, args.output)
        print(f"{profile_text(profile, as_yaml=True)}Wrote {args.output}", file=sys.stderr)
    else:
        print(profile_text(profile), end="")
    if profile.disturbance:
        print(f"warning: {profile.disturbance} Repeat it on an idle machine.", file=sys.stderr)
    return 0
