"""Say what became slower or faster between two sets of logs.

Each side is a log, a folder or a glob, in any format that benchsweep reads. Files of one name on
both sides are compared with each other. For repeated runs, write 'old/run-{launch}.txt'.
"""

from __future__ import annotations

import argparse
import glob
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from benchsweep.cli.format_arguments import add_format_arguments, format_options
from benchsweep.cli.option_words import with_options
from benchsweep.errors import UserError

if TYPE_CHECKING:
    from benchsweep.tables.inputs import LogFile
    from benchsweep.tables.model import Tables

EXAMPLE = "benchsweep diff old.txt new.txt --fail-if-slower 5%"

_SIDE = "side"
_COMPARE_KEYS = (
    *("fail_if_slower", "allow_missing", "fail_if_undecided"),
    *("metric", "margin", "drift", "ignore"),
)
# Such a name says that its file repeats the others. `size-2.csv` does not.
_REPEAT = re.compile(
    r"(run|rep|repeat|launch|trial|try|round|sample)[-_. ]?\d+\.\w+", re.IGNORECASE
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("old", metavar="OLD")
    parser.add_argument("new", metavar="NEW")
    parser.add_argument(
        "--fail-if-slower",
        metavar="PERCENT",
        help="exit with 1 on a slowdown above this, such as 5%%",
    )
    parser.add_argument("--allow-missing", action="store_true", help="pass a removed benchmark")
    parser.add_argument(
        "--fail-if-undecided",
        action="store_true",
        help="fail what is not shown to be under the limit",
    )
    parser.add_argument("--metric", metavar="NAME", help="what the limit is on (time)")
    parser.add_argument("--margin", metavar="PERCENT", help="a change too small to matter (2%%)")
    parser.add_argument(
        "--drift", metavar="PERCENT", help="what the machine may have changed by in between (5%%)"
    )
    parser.add_argument(
        "--ignore",
        action="append",
        default=[],
        metavar="NAME",
        help="pair benchmarks that differ in this parameter",
    )
    parser.add_argument("--markdown", action="store_true", help="print it for a pull request")
    add_format_arguments(parser)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        metavar="DIR",
        help="write changes.parquet and the other tables",
    )


def run(args: argparse.Namespace) -> int:
    from benchsweep.config.sections import Compare, Format, section_from
    from benchsweep.decide.advice.splits import NO_RIVAL
    from benchsweep.decide.select import select
    from benchsweep.report.account import account_of
    from benchsweep.report.markdown import markdown_report
    from benchsweep.report.results import SweepResults
    from benchsweep.report.terminal import closing_text
    from benchsweep.tables.reading import read_files

    given = {key: getattr(args, key) for key in _COMPARE_KEYS if getattr(args, key)}
    roles = {"among": [_SIDE], "tune": [], "baseline": {_SIDE: "old"}}
    compare = section_from(Compare, roles | given)
    logs, remarks = _paired({"old": _logs(args.old), "new": _logs(args.new)})
    tables = read_files(logs, section_from(Format, {"name": args.format, **format_options(args)}))
    tables.info.warnings += remarks
    per = _benchmark_parameters(tables, args.ignore)
    selection = select(tables, compare.model_copy(update={"per": per}))
    if selection.changes is None:
        first = next(filter(None, tables.summary["message"].to_pylist()), "it is empty")
        raise UserError(f"no benchmark has a usable number. The first: {first}")
    # The table says as much with `new` and `missing`, and the cures of these need a config.
    of_a_config = (f"The baseline {_SIDE}=old has no usable", NO_RIVAL)
    kept = [warning for warning in selection.warnings if not warning.startswith(of_a_config)]
    selection.warnings = _unpaired(tables, per) + kept
    if args.output:
        tables.save(args.output)
        selection.save(args.output)
    results = [account_of(SweepResults("diff", tables, selection))]
    print(with_options((markdown_report if args.markdown else closing_text)(results)), end="")
    return int(bool(selection.regressions))


def _benchmark_parameters(tables: Tables, ignore: list[str]) -> list[str]:
    """All but the side, whatever competes in the format. A label only where it adds something."""
    names = [name for name in tables.info.parameters if name not in (_SIDE, *ignore)]
    fewer = [name for name in names if name not in tables.info.cut_from]
    series = tables.summary.group_by([*fewer, _SIDE, "part", "metric"]).aggregate([])
    return fewer if fewer and len(series) == len(tables.summary) else names


def _unpaired(tables: Tables, per: list[str]) -> list[str]:
    """A warning if no benchmark is on both sides, with the parameters that keep them apart."""

    def is_shared(names: list[str]) -> bool:
        kinds = tables.summary.group_by(names).aggregate([(_SIDE, "count_distinct")])
        return 2 in kinds[f"{_SIDE}_count_distinct"].to_pylist()

    if is_shared(per):
        return []
    apart = [name for name in per if not is_shared([name])]
    rest = [name for name in per if name not in apart]
    options = " ".join(f"--ignore {name}" for name in apart)
    cure = f" To pair them whatever their {', '.join(apart)}, add `{options}`."
    helps = apart and rest and is_shared(rest)
    return [f"No benchmark is on both sides, so nothing was compared.{cure if helps else ''}"]


def _logs(side: str) -> list[LogFile]:
    """Each with `file`, its name within the side."""
    from benchsweep.tables.inputs import find_logs

    is_folder = os.path.isdir(side) and not os.path.exists(os.path.join(side, "summary.parquet"))
    logs = find_logs([os.path.join(glob.escape(side), "**", "*") if is_folder else side])
    if is_folder and len(logs) == 1:
        logs[0].params["file"] = os.path.relpath(logs[0].path, side)
    return logs


def _paired(sides: dict[str, list[LogFile]]) -> tuple[list[LogFile], list[str]]:
    old, new = ({log.params.get("file") for log in logs} - {None} for logs in sides.values())
    are_repeats = all(_REPEAT.fullmatch(str(name)) for name in old | new)
    remarks = []
    for side, logs in sides.items():
        if (are_repeats or old.isdisjoint(new)) and "file" in logs[0].params:
            for number, log in enumerate(logs, 1):
                del log.params["file"]
                log.launch, log.pooled_path = str(number), side
            if len(logs) > 1 and not are_repeats:
                remarks.append(
                    f"No file has the same name on both sides, so a benchmark that is in several "
                    f"{side} files counts as launched several times. If they hold different "
                    f"problems, name what differs, as in '{side}/size-{{size}}.txt'."
                )
        for log in logs:
            log.params[_SIDE] = side
    return [log for logs in sides.values() for log in logs], remarks
