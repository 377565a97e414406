"""docs/formats.md against the product."""

import re
from pathlib import Path

import yaml

from benchsweep.config.sections import Format
from benchsweep.formats import registry
from tests.formats.support import by, read_text

MANUAL = (Path(__file__).parents[2] / "docs/formats.md").read_text()


def examples(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


def test_every_format_and_option_is_described():
    sections = dict(re.findall(r"^## (\S+)\n(.*?)(?=^## )", MANUAL, re.DOTALL | re.MULTILINE))
    for name in registry._MODULES:
        for option in registry.find_reader(name).options:
            assert f"`{option}" in sections[name], (name, option)
        assert name in sections


def test_the_example_of_a_pattern(tmp_path):
    (example,) = (text for text in examples("yaml") if "name: pattern" in text)
    fmt = Format.model_validate(yaml.safe_load(example)["format"])
    tables = read_text(tmp_path, "size 8\nnaive took 3 ms\n", fmt)
    assert by(tables, "method", "size")["naive", 8]["value"] == 0.003


def test_the_example_of_a_reader(tmp_path, monkeypatch):
    (example,) = examples("python")
    (tmp_path / "manual_reader.py").write_text(example)
    monkeypatch.syspath_prepend(tmp_path)
    tables = read_text(tmp_path, "sort 1000 12.5\nsort 2000\n", "manual_reader:read")
    assert by(tables, "method", "size")["sort", 1000]["value"] == 0.0125
    assert tables.rejects["line"].to_pylist() == [2]
