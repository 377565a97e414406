"""Estimate a SystemDS program's time and memory from its plan.

The plan is what `systemds SCRIPT -exec singlenode -explain runtime` prints.
"""

import argparse
import json
import sys
from pathlib import Path

EXAMPLE = "benchsweep cost plan.txt --profile machine.yaml --returns split=Train,Test"


def _result_order(text: str) -> tuple[str, list[str]]:
    function, _, listed = text.rpartition("=")
    names = [name.strip() for name in listed.split(",")]
    if not function or not all(names):
        raise argparse.ArgumentTypeError(f"'{text}' is not like split=Train,Test")
    return function, names


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 up")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("plan", type=Path, metavar="PLAN", help="the text of -explain runtime")
    parser.add_argument(
        "--profile",
        type=Path,
        required=True,
        metavar="FILE",
        help="the machine's profile, from `benchsweep calibrate` or written by hand",
    )
    parser.add_argument(
        "--returns",
        type=_result_order,
        action="append",
        default=[],
        metavar="FUNCTION=A,B",
        help="a function's results in declared order, which a plan lacks; once for each function",
    )
    parser.add_argument(
        "--top", type=_positive, default=10, metavar="N", help="instructions to list (default: 10)"
    )
    parser.add_argument("--json", action="store_true", help="print every instruction, as JSON")


def run(args: argparse.Namespace) -> int:
    from benchsweep.machine_profile import PLAN_FIELDS, load_profile
    from benchsweep.systemds.show import as_json, as_text
    from benchsweep.systemds.walk import estimate_plan

    profile = load_profile(args.profile, PLAN_FIELDS)
    estimate = estimate_plan(args.plan, profile, dict(args.returns))
    print(json.dumps(as_json(estimate), indent=1) if args.json else as_text(estimate, args.top))
    for warning in estimate.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    return 0
