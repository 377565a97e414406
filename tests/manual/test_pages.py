"""The manual's links, fragments and code against the product. test_examples.py runs its configs."""

import os
import re
import shlex
from collections import Counter

import pytest
import yaml
from pydantic import BaseModel

from benchsweep.cli.main import build_parser
from benchsweep.config import models, sections
from benchsweep.config.checks import expressions
from benchsweep.config.grid import git_parameters
from benchsweep.config.loader import load_yaml
from benchsweep.config.project import load_project
from benchsweep.engine.graph import Planner
from benchsweep.formats.registry import check_format
from benchsweep.machine_profile import load_profile
from benchsweep.plan.points import plan_points
from tests.manual.pages import EXAMPLES, FENCE, PAGES, blocks, name_of, whole_configs
from tests.support.project import REPOSITORY

SECTIONS = {
    kind
    for module in (models, sections)
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, BaseModel)
}


def prose(page):
    return FENCE.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    slugs = Counter(re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings)
    return {f"{slug}-{n}" if n else slug for slug, times in slugs.items() for n in range(times)}


def links(page):
    """Each relative link's file and anchor."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    for path, _, anchor in (target.partition("#") for target in targets if ":" not in target):
        yield (page.parent / path).resolve() if path else page, anchor


@pytest.fixture
def written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(block):
        (tmp_path / "block.yaml").write_text(block.text)
        return tmp_path / "block.yaml"

    return write


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_resolve(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert not broken


def test_the_readme_leads_to_every_page():
    linked = {file / "README.md" if file.is_dir() else file for file, _ in links(PAGES[0])}
    assert set(PAGES[1:]) <= linked


def test_every_example_is_listed():
    assert set(EXAMPLES.glob("*.yaml")) <= {file for file, _ in links(EXAMPLES / "README.md")}


@pytest.mark.parametrize("page", [*PAGES, *sorted(EXAMPLES.glob("*.yaml"))], ids=name_of)
def test_the_files_that_it_names_exist(page):
    pattern = r"(?<![\w/.-])(?:config/examples|config/machines|tests/\w+|workflow)/[\w./-]*\.\w+"
    named = {path for path in re.findall(pattern, page.read_text()) if "NAME" not in path}
    assert not [path for path in named if not (REPOSITORY / path).exists()]


def test_every_config_key_is_described():
    code = " ".join(span for page in PAGES for span in re.findall(r"`([^`\n]+)`", prose(page)))
    keys = {field.alias or name for kind in SECTIONS for name, field in kind.model_fields.items()}
    assert len(keys) > 60
    assert not keys - set(re.findall(r"\w+", code))


def test_the_config_reference_has_every_key_of_a_sweep():
    reference = prose(REPOSITORY / "config/README.md")
    keys = [
        *models.Config.model_fields,
        *models.SweepConfig.model_fields,
        *sections.Compare.model_fields,
    ]
    assert not [key for key in keys if f"`{key}`" not in reference]


@pytest.mark.parametrize("block", whole_configs(), ids=str)
def test_whole_configs_are_valid(block, written):
    config = load_project(written(block), {}).config
    for name, sweep in config.sweeps.items():
        if sweep.log_format:
            check_format(sweep.log_format)
        # Revisions need a repository, which test_guide.py gives them.
        if sweep.is_measured and not git_parameters(sweep.params):
            assert plan_points(name, config).points


@pytest.mark.parametrize("block", [it for it in blocks("yaml") if "sweeps" not in it.data], ids=str)
def test_fragments_are_valid(block, written):
    data = load_yaml(written(block)).data
    if "gflops" in data:
        assert load_profile(written(block)).gflops == data["gflops"]
    elif "batches" in data:
        assert models.Config.model_validate(data | {"sweeps": {"any": {}}}).batches
    else:
        are_figures = all(isinstance(value, dict) and "kind" in value for value in data.values())
        sweep = models.SweepConfig.model_validate({"figures": data} if are_figures else data)
        if sweep.format:
            check_format(sweep.format)
        assert all(expression.key for expression in expressions(sweep))


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.yaml")), ids=name_of)
def test_examples_can_be_planned(path, tmp_path, monkeypatch):
    monkeypatch.chdir(REPOSITORY)
    planner = Planner(load_project(path, {"results": str(tmp_path)}))
    assert list(planner.sweeps) == list(yaml.safe_load(path.read_text())["sweeps"])


def test_command_lines_are_understood():
    lines = [line for block in blocks("", "sh", "console") for line in block.text.splitlines()]
    commands = [re.match(r"(?:\$ |\./run )?benchsweep (?!run|--)([^|>&]+)", line) for line in lines]
    assert any(commands)
    for command in filter(None, commands):
        assert build_parser().parse_args(shlex.split(command[1], comments=True)).handler


def python_block(marker):
    (block,) = (block for block in blocks("python") if marker in block.text)
    namespace = {}
    exec(compile(block.text, str(block), "exec"), namespace)
    return namespace


@pytest.mark.parametrize(
    "block", [it for it in blocks("python") if not re.search(r"(?m)^module ", it.text)], ids=str
)
def test_python_blocks_other_than_snakefiles_compile(block):
    assert compile(block.text, str(block), "exec")


def test_the_example_of_a_function():
    parts = python_block("def product(")["product"](size=2)
    assert [part().tolist() for part in parts.values()] == [[[2, 2], [2, 2]]] * 2


def test_the_example_of_the_python_api(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    os.mkdir("logs")
    rows = [
        f"{method},{size},{size * factor + launch}"
        for method, factor in (("quick", 1), ("slow", 3))
        for size in (512, 1024)
        for launch in range(5)
    ]
    (tmp_path / "logs/a100.csv").write_text("\n".join(["method,size,time", *rows, ""]))
    namespace = python_block("benchsweep.read_logs(")
    winners = namespace["comparison"].winners
    assert winners[["size", "method", "verdict"]].values.tolist() == [
        [512, "quick", "clear"],
        [1024, "quick", "clear"],
    ]
    assert set(namespace["small"]["size"]) == {512}
