"""After each kind of edit, what runs. The benchmark appends to a file, so launches are counted."""

import copy
import os
import re
import shutil

import pytest

from tests.support.project import REPOSITORY, Project

pytestmark = pytest.mark.snakemake

BENCH = """
    echo "$*" >>launches.txt
    echo "took $(($2 * ${#1})) ms"
"""
CONFIG = {
    "sweeps": {
        "s": {
            "command": "sh {kind}.sh {kind} {n}",
            "params": {"kind": ["ox", "horse"], "n": [1, 2]},
            "launches": 2,
            "format": {"name": "pattern", "result": r"took (?P<value>\d+)", "unit": "ms"},
            "compare": {"among": ["kind"]},
            "figures": {},
        }
    }
}
ENDING = {"report", "check"}
FROM_SELECT = {"select/s", *ENDING}
FROM_PARSE = {"parse/s", "normalise/s", *FROM_SELECT}
FROM_MEASURE = {"measure/s", *FROM_PARSE}


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("measured"))
    for kind in ("ox", "horse"):
        project.write(f"{kind}.sh", BENCH)
    project.configure(CONFIG)
    assert set(project.run().jobs) == FROM_MEASURE
    assert len(project.lines("launches.txt")) == 8
    (project.folder / "launches.txt").unlink()
    return project


@pytest.fixture
def project(project, measured):
    shutil.copytree(measured.folder, project.folder, dirs_exist_ok=True)
    return project


def edit(project, top=None, **keys):
    config = copy.deepcopy(CONFIG) | (top or {})
    config["sweeps"]["s"] |= keys
    project.configure(config)
    return config


def launched(project):
    """The launches since the last call."""
    lines = sorted(project.lines("launches.txt"))
    (project.folder / "launches.txt").unlink(missing_ok=True)
    return lines


def tables(project, sweep="s"):
    return {name: project.table(sweep, name) for name in ("samples", "summary", "winners")}


def test_a_second_run_does_nothing_but_repeat_the_answer(project):
    finished = project.run()
    assert not finished.jobs
    assert "Nothing to be done" in finished.output
    assert finished.output.rstrip().endswith("results/report.html")
    assert [(row["n"], row["kind"], row["value"]) for row in project.table("s", "winners")] == [
        (1, "ox", 0.002),
        (2, "ox", 0.004),
    ]


def test_a_new_value_and_more_launches_measure_only_the_difference(project):
    edit(project, params={"kind": ["ox", "horse"], "n": [3, 1, 2]})
    assert set(project.run("--dry-run").jobs) == FROM_MEASURE
    assert set(project.run().jobs) == FROM_MEASURE
    assert launched(project) == ["horse 3", "horse 3", "ox 3", "ox 3"]
    edit(project, launches=3)
    assert set(project.run().jobs) == FROM_MEASURE
    assert launched(project) == ["horse 1", "horse 2", "ox 1", "ox 2"]
    assert [row["n_launches"] for row in project.table("s", "summary")] == [3] * 4


def test_a_new_sweep_leaves_the_others_alone(project):
    config = copy.deepcopy(CONFIG)
    config["sweeps"]["t"] = {"command": "sh ox.sh other 5", "launches": 1, "figures": {}}
    project.configure(config)
    stages = ("measure", "parse", "normalise", "select")
    assert set(project.pipeline().jobs) == {f"{stage}/t" for stage in stages} | ENDING
    assert launched(project) == ["other 5"]


def test_a_title_redraws_one_figure(project):
    figures = {"a": {"kind": "lines", "x": "n"}, "b": {"kind": "bars", "x": "n"}}
    edit(project, figures=figures)
    assert set(project.run().jobs) == {"figure/s/a", "figure/s/b", *ENDING}
    figures["a"]["title"] = "Another title"
    edit(project, figures=figures)
    assert set(project.run("results/figures/s/a.svg").jobs) == {"figure/s/a"}
    assert set(project.run().jobs) == ENDING
    del figures["b"]
    edit(project, figures=figures)
    assert set(project.run().jobs) == ENDING
    assert {path.stem for path in (project.results / "figures/s").iterdir()} == {"a"}


def test_compare_and_format_start_at_their_own_stage(project):
    compare = {"among": ["kind"], "better": "higher"}
    edit(project, compare=compare)
    assert set(project.pipeline().jobs) == FROM_SELECT
    assert project.table("s", "winners")[0]["kind"] == "horse"
    edit(project, compare=compare, format=CONFIG["sweeps"]["s"]["format"] | {"unit": "s"})
    assert set(project.pipeline().jobs) == FROM_PARSE
    assert project.table("s", "winners")[0]["value"] == 5
    assert not launched(project)


def test_a_source_env_and_machine_measure_what_they_touch_and_putting_back_nothing(project):
    before = tables(project)
    project.write("ox.sh", BENCH.replace("took ", "took 1"))
    project.pipeline()
    assert launched(project) == ["ox 1", "ox 1", "ox 2", "ox 2"]
    assert project.table("s", "winners")[0]["kind"] == "horse"
    edit(project, env={"MODE": "fast"})
    project.pipeline()
    assert len(launched(project)) == 8
    edit(project)
    project.pipeline(machine="1.10")
    assert len(launched(project)) == 8
    assert project.table("s", "summary")[0]["machine"] == "1.10"
    project.write("ox.sh", BENCH)
    assert set(project.pipeline().jobs) == FROM_PARSE
    assert not launched(project)
    assert tables(project) == before


def test_a_stages_code_reruns_it_and_the_later_ones(project, tmp_path):
    project.workflow = tmp_path / "checkout"
    for folder in ("workflow", "profiles"):
        shutil.copytree(REPOSITORY / folder, project.workflow / folder)
    for file in ("Snakefile", "environment.yml"):
        shutil.copy(REPOSITORY / file, project.workflow)

    def jobs_after_editing(*modules):
        for module in modules:
            with open(project.workflow / "workflow/benchsweep" / module, "a") as file:
                file.write("EDITED = True\n")
        return set(project.run().jobs)

    assert jobs_after_editing("measure/launching.py", "report/markdown.py") == ENDING
    assert jobs_after_editing("decide/inference/statistics.py") == FROM_SELECT
    assert jobs_after_editing("formats/readers/pattern.py") == FROM_PARSE
    assert not launched(project)


def test_reordering_and_touching_redo_no_table(project):
    sweep = dict(reversed(CONFIG["sweeps"]["s"].items()))
    sweep["params"] = {"n": [2, 1], "kind": ["horse", "ox"]}
    project.configure({"sweeps": {"s": sweep}})
    for path in [*project.folder.glob("*.sh"), *(project.results / "raw").iterdir()]:
        path.touch()
    assert set(project.pipeline().jobs) == ENDING, "the report quotes the config"


def test_a_renamed_sweep_keeps_its_launches_and_leaves_no_old_tables(project):
    before = project.table("s", "winners")
    project.configure({"sweeps": {"renamed": CONFIG["sweeps"]["s"]}})
    project.pipeline()
    assert not launched(project)
    assert project.table("renamed", "winners") == before
    assert os.listdir(project.results / "tables") == ["renamed"]


def test_a_copy_without_snakemakes_records_and_with_misleading_times_is_not_stale(
    project, tmp_path
):
    copied = Project(tmp_path / "mon dépôt (copie)")
    shutil.copytree(project.folder, copied.folder, ignore=shutil.ignore_patterns(".snakemake"))
    edit(copied, compare={"among": ["kind"], "better": "higher"})
    copied.run("--dry-run")
    for path in copied.folder.rglob("*"):
        os.utime(path, (1e9, 1e9))
    assert set(copied.run().jobs) == FROM_SELECT
    assert copied.table("s", "winners")[0]["kind"] == "horse"
    assert not launched(copied)


def test_forcing_and_deleting_rebuild_equal_tables_from_the_store(project):
    before = tables(project)
    assert set(project.run("--forceall").jobs) == FROM_PARSE
    project.run("--delete-all-output")
    assert not (project.results / "tables/s/summary.parquet").exists()
    assert set(project.run().jobs) == FROM_PARSE
    (project.results / "tables/s/ranking.parquet").unlink()
    assert "select/s" in project.run().jobs
    assert tables(project) == before
    assert not launched(project)


def test_a_dry_run_and_the_summary_see_a_merged_store_file(project, tmp_path):
    edit(project, launches=3)
    elsewhere = Project(shutil.copytree(project.folder, tmp_path / "elsewhere"))
    elsewhere.pipeline()
    project.pipeline(skip=["measure"])
    newest = max((elsewhere.results / "raw").glob("*.jsonl"))
    shutil.copy(newest, project.results / "raw")
    told = project.run("--dry-run")
    assert set(told.jobs) == FROM_PARSE
    assert newest.name in told.output
    assert re.search(r"winners.csv\t.*update pending", project.run("--summary").output)
    assert project.run().jobs == told.jobs
    assert not launched(project)
    assert [row["n_launches"] for row in project.table("s", "summary")] == [3] * 4


@pytest.mark.parametrize(
    ("file", "jobs"),
    [
        ("report.html", ENDING),
        ("tables/s/winners.csv", FROM_SELECT),
        ("tables/s/overall.parquet", FROM_SELECT),
        ("tables/s/samples.parquet", FROM_PARSE - {"parse/s"}),
    ],
)
def test_a_truncated_result_is_made_again(project, file, jobs):
    path = project.results / file
    size = path.stat().st_size
    os.truncate(path, size // 2)
    assert set(project.pipeline().jobs) == jobs
    assert path.stat().st_size > size // 2


def test_only_what_benchsweep_wrote_is_deleted(project):
    mine = [f"{folder}/s/mine.png" for folder in ("figures", "tables", "parsed")]
    for name in mine:
        project.write(name, "mine")
    config = edit(project, top={"results": "."}, figures=None)
    project.run()
    assert len(list((project.folder / "figures/s").glob("*.svg"))) > 0
    edit(project, top={"results": "."})
    project.pipeline()
    assert os.listdir(project.folder / "figures/s") == ["mine.png"]
    project.configure(config | {"sweeps": {"t": CONFIG["sweeps"]["s"]}})
    project.pipeline()
    assert sorted(map(str, project.folder.glob("*/s/*"))) == sorted(
        str(project.folder / name) for name in mine
    )
