"""Every mistake that the config alone shows is caught before a run, with its line and cure."""

import json
import textwrap

import jsonschema
import pytest

from benchsweep.config.loader import load_yaml
from benchsweep.config.project import load_project
from benchsweep.config.schema import schema_text
from benchsweep.engine.graph import Planner
from benchsweep.errors import UserError
from tests.support.project import REPOSITORY

# Each sweep's first line is line 3 of the file.
MISTAKES = [
    ("command: a\ncompare:\n  amongg: [x]", 5, "Did you mean 'among'?"),
    ("command: a\nfigures:\n  f:\n    kind: line", 6, "Did you mean 'lines'?"),
    ("command: a\nfigures:\n  f: {kind: bars, titel: x}", 5, "Did you mean 'title'?"),
    ("command: a\nfigures:\n  ../f: {kind: bars}", 5, "becomes a file's name"),
    ("command: a\nfiles: b", 4, "exactly one of"),
    ("params: {n: 1}", 2, "This one has none"),
    ("command: a\nwarmup: 3", 4, "no effect in a sweep with `command`"),
    ("function: bench.py:f", 3, "module:name"),
    ("command: a\ntimeout: soon", 4, "not a duration"),
    ("command: a\nlaunches: 0", 4, "whole number from 1"),
    ("command: a\nlaunches: {min: 9, max: 3}", 4, "min is above max"),
    ("command: a\ncompare: {margin: 5}", 4, "like 5%"),
    ("command: a {sise}\nparams: {size: 1}", 3, "Did you mean 'size'?"),
    ("command: a | b", 3, "`shell: true`"),
    ("command: X=1 a", 3, "`shell: true`"),
    ("command: a $HOME", 3, "`shell: true`"),
    ("command: a 'b", 3, "closing quotation"),
    ("command: '{exe}'", 3, "needs a `build`"),
    ("command: ./a\nbuild: make N={n}\nparams: {n: [1, 2]}", 4, "the last build would be timed"),
    ("command: a {n}\nparams:\n  n: [1, 2]\n  m: [1, 2]", 6, "'m' is unused"),
    ("command: a {value}\nparams:\n  value: 1", 5, "reserved name"),
    ("command: a {n}\nparams:\n  n: [1, 1]", 5, "listed twice"),
    ("command: a {n}\nparams:\n  n: []", 5, "no values"),
    ("command: a {n}\nparams:\n  n: {from: 1, to: 9, stepp: 2}", 5, "Did you mean 'step'?"),
    ("command: a {n}\nparams:\n  n: {from: 9, to: 1}", 5, "range is empty"),
    ("command: a {n}\nparams:\n  n: {from: 1, to: 1e15}", 5, "1,000,000"),
    ("command: a\nparams: {n: {from: 1, to: 1001}, m: {from: 1, to: 1000}}", 4, "1,001,000 points"),
    ("command: a {n} {m}\nparams: [{n: 1, m: 1}, {n: 2}]", 3, "{m} has no value at the point n=2"),
    ("command: a {n}\nparams: {n: 1}\nwhere: n > 1", 5, "keeps no point"),
    ("command: a {kind}\nparams: {kind: x}\nwhere: kind == x", 5, "Text needs quotes"),
    ("command: a\nwhere: __import__('os')", 4, "not a function"),
    ("command: a {size}\nparams: {size: 1}\ncompare: {among: sise}", 5, "Did you mean 'size'?"),
    ("command: a {size}\nparams: {size: 1}\nfigures:\n  f: {kind: lines, x: sise}", 6, "'size'?"),
    ("command: a {size}\nparams: {size: 1}\nrename:\n  sise: {1: 2}", 6, "Did you mean 'size'?"),
    ("command: a\nformat: gbnch", 4, "Did you mean 'gbench'?"),
    ("command: a\nsources: [gone.c]", 4, "no file matches"),
    ("command: a\nfingerprint: exit 4", 4, "exit status 4"),
    ("command: a\nresources:\n  nodes: many", 5, "not a whole number"),
    ("command: a\nresources:\n  nodes: {n}", 5, "Quote them"),
    ("command: a\nruns: 5", 4, "Did you mean 'launches'?"),
    ("command: a\nfail_if_slower: 5%", 4, "belongs under a sweep's `compare`"),
    ("command: a\nmetrics: [size]", 4, "name: wall"),
    ("command: a\ncompare: {metric: [time, size]}", 4, "`combine` this sweep"),
    ("command: [a, b]", 3, "{line:words}"),
    ("command: '{c}'\nparams: {c: [sh -c true]}", 3, "{name:words}"),
    ("function: 'm:{f}'\nparams: {f: [a, b]}", 3, "takes a parameter"),
    ("command: a\nformat: google-benchmark", 4, "Did you mean 'gbench'?"),
    ("combine: [s]", 3, "circle"),
    ("files: logs/*.txt", 3, "no file matches"),
]


@pytest.mark.parametrize(("sweep", "line", "message"), MISTAKES)
def test_a_mistake_names_its_line_and_cure(tmp_path, monkeypatch, sweep, line, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c.yaml").write_text("sweeps:\n  s:\n" + textwrap.indent(sweep, "    "))
    with pytest.raises(UserError) as caught:
        Planner(load_project(tmp_path / "c.yaml", {}))
    assert f"c.yaml:{line}: sweeps.s" in str(caught.value)
    assert message in str(caught.value)


@pytest.mark.parametrize("setting", [{"launches": "3"}, {"retry": "all"}])
def test_the_command_line_sets_only_its_three_keys(setting):
    with pytest.raises(UserError, match="--config"):
        load_project(REPOSITORY / "config/config.yaml", setting)


def test_the_committed_schema_is_the_generated_one():
    committed = (REPOSITORY / "workflow/schemas/config.schema.json").read_text()
    assert committed == schema_text(), "run: python -m benchsweep.config.schema"


BUNDLED = sorted(
    path
    for path in [
        *(REPOSITORY / "config").rglob("*.yaml"),
        REPOSITORY / "workflow/benchsweep/starter/config.yaml",
    ]
    if "sweeps" in load_yaml(path).data
)


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: str(path.relative_to(REPOSITORY)))
def test_bundled_configs_suit_both_the_models_and_the_schema(path):
    project = load_project(path, {})
    validator = jsonschema.Draft202012Validator(json.loads(schema_text()))
    assert not list(validator.iter_errors(project.document.data))
    assert list(validator.iter_errors(project.document.data | {"sweps": {}}))
