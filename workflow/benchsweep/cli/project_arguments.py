"""The arguments with which `plan`, `log` and `forget` find a config, a sweep and its points."""

from __future__ import annotations

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from benchsweep import wording
from benchsweep.errors import UserError, suggest

if TYPE_CHECKING:
    from benchsweep.config.project import Project
    from benchsweep.measure.recipe import Point
    from benchsweep.store.index import LaunchRef
    from benchsweep.workspace import Workspace


def add_settings(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--configfile", type=Path, metavar="CONFIG", help="default: config/config.yaml"
    )
    parser.add_argument(
        "--config",
        nargs="+",
        action="extend",
        default=[],
        metavar="KEY=VALUE",
        help="results, machine or retry, as for a run",
    )


def add_point_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("sweep", metavar="SWEEP")
    parser.add_argument(
        "values",
        nargs="*",
        metavar="key=value",
        help="parameters, `machine` or `sitting`; none selects the whole sweep",
    )
    add_settings(parser)


def project_of(args: argparse.Namespace) -> Project:
    from benchsweep.config.project import load_project

    project = load_project(args.configfile, _pairs(args.config))
    os.chdir(project.workdir)
    return project


def select_launches(
    args: argparse.Namespace,
) -> tuple[Workspace, list[tuple[Point, list[LaunchRef]]]]:
    """The points that match, each with all its stored launches that do."""
    from benchsweep.plan.points import plan_points
    from benchsweep.store.index import Index

    project = project_of(args)
    sweeps = project.config.sweeps
    if args.sweep not in sweeps:
        cure = f"{suggest(args.sweep, sweeps)} For another config, add --configfile CONFIG."
        raise UserError(f"no sweep is called '{args.sweep}'. {cure}")
    if not sweeps[args.sweep].is_measured:
        raise UserError(f"the sweep {args.sweep} measures nothing, so it has no launches.")
    with project.blaming(args.sweep):
        planned = plan_points(args.sweep, project.config)
    workspace = project.workspace
    index = Index(workspace.store, workspace.index)
    points = planned.searches.tried(index) or planned.points if planned.searches else planned.points
    wanted = _pairs(args.values)
    sitting = wanted.pop("sitting", "")
    for key, text in wanted.items():
        revisions = planned.revisions.by_parameter.get(key)
        points = _having(points, key, (revisions and revisions.value_of(text)) or text)
    found = [
        (point, [it for it in index.launches(point.identity) if it.sitting.startswith(sitting)])
        for point in sorted(points, key=lambda point: wording.point(point.params))
    ]
    return workspace, found


def _having(points: list[Point], key: str, text: str) -> list[Point]:
    from benchsweep.config.loader import plain_value
    from benchsweep.config.values import written

    values = [{**point.params, "machine": point.recipe["machine"]} for point in points]
    if key not in values[0]:
        raise UserError(f"'{key}' is not a parameter of the config. {suggest(key, values[0])}")
    typed = plain_value(text)
    matching = [
        point
        for point, its in zip(points, values, strict=True)
        if written(its[key]) == text or its[key] == typed
    ]
    if not matching:
        raise UserError(
            f"no point has {key}={text}. {suggest(text, {written(its[key]) for its in values})}"
        )
    return matching


def _pairs(words: list[str]) -> dict[str, str]:
    for word in words:
        if "=" not in word:
            raise UserError(f"'{word}' is not of the form key=value.")
    return dict(word.split("=", 1) for word in words)
