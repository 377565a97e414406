"""The wheel, unpacked outside the checkout. Its dependencies are the tests' own."""

import compileall
import shutil
import zipfile

import pytest

from tests.support.project import REPOSITORY

builders = pytest.importorskip("hatchling.builders.wheel", reason="hatchling is not installed")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    builder = builders.WheelBuilder(str(REPOSITORY))
    (wheel,) = builder.build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder)
    compileall.compile_dir(folder, quiet=1)
    return folder


def files_in(folder):
    paths = (path for path in folder.rglob("[!.]*") if path.is_file() and path.suffix != ".pyc")
    return {path.relative_to(folder) for path in paths}


def test_it_holds_the_package_and_the_workflow(site):
    assert files_in(REPOSITORY / "workflow/benchsweep") <= files_in(site / "benchsweep")
    for name in ("profiles", "workflow/captions", "workflow/rules"):
        assert files_in(REPOSITORY / name) == files_in(site / "benchsweep/_workflow" / name)


@pytest.mark.snakemake
def test_init_and_run_give_winners_and_reports_without_a_compiler(site, project, tmp_path):
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in ("bash", "sh", "which"):
        (tools / name).symlink_to(shutil.which(name))
    project.env |= {"PATH": str(tools), "PYTHONPATH": str(site)}

    project.command("init")
    config = project.folder / "config/config.yaml"
    config.write_text(config.read_text().replace("budget: 20s", "budget: 2s"))
    output = project.command("run").output
    assert str(site / "benchsweep/_workflow/profiles/default") in output
    winners = {row["size"]: row["method"] for row in project.table("unique", "winners")}
    assert winners.keys() == {4, 100, 1000}
    assert winners[1000] != "scan"
    assert "image/svg+xml" in (project.results / "report.html").read_text()

    project.command("run", "--report", "snakemake.zip")
    with zipfile.ZipFile(project.folder / "snakemake.zip") as archive:
        shown = {name.rpartition("/")[2] for name in archive.namelist()}
        page = archive.read("snakemake/report.html").decode()
    figures = {path.name for path in (project.results / "figures/unique").glob("*.svg")}
    assert figures
    assert figures | {"winners.csv", "overall.csv"} <= shown
    assert "A figure of the sweep" in page
