import pytest

from benchsweep.config.grid import expand
from benchsweep.config.loader import load_yaml
from benchsweep.config.project import project_from
from benchsweep.config.values import written
from benchsweep.errors import UserError


def load(tmp_path, content):
    path = tmp_path / "c.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_yaml(path)


def test_values_stay_as_a_person_meant_them(tmp_path):
    values = load(
        tmp_path, "[on, no, 010, 1:30, 1e-5, 1.10, true, '3', 0x10, 2024-01-02, -4, .inf]"
    ).data
    assert values == [
        "on",
        "no",
        "010",
        "1:30",
        1e-5,
        1.1,
        True,
        "3",
        "0x10",
        "2024-01-02",
        -4,
        ".inf",
    ]
    assert [written(value) for value in values[4:7]] == ["1e-5", "1.10", "true"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_from_windows_read_like_clean_ones(tmp_path, encoding):
    document = load(tmp_path, "a:\r\n  b: é\r\n".encode(encoding))
    assert (document.data, document.line(("a", "b"))) == ({"a": {"b": "é"}}, 2)


def test_a_merged_key_may_be_overridden(tmp_path):
    document = load(tmp_path, "a: &a {x: 1, y: 2}\nb:\n  <<: *a\n  y: 3\n")
    assert document.data["b"] == {"x": 1, "y": 3}


BOMB = "k0: &k0 [1]\n" + "".join(f"k{i + 1}: &k{i + 1} [{f'*k{i}, ' * 9}]\n" for i in range(12))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a: 1\nb: 2\na: 3\n", r"c.yaml:3: a: .*duplicate of the one on line 1"),
        ("a:\n\tb: 1\n", r"c.yaml:2: .*spaces, not tabs"),
        ('a: 1\nb: "\\d+"\n', r"c.yaml:2: .*single quotes"),
        ("a: {exe} run\n", r"c.yaml:1: .*quote text"),
        ("a: &a [*a]\n", "never end"),
        pytest.param("[" * 40 + "]" * 40, "nested more than", id="deep"),
        pytest.param(BOMB, "too many values", id="aliases"),
    ],
)
@pytest.mark.slow
def test_errors(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        load(tmp_path, content)


def test_a_capitalised_boolean_is_one_and_reaches_a_template_as_written(tmp_path):
    text = "sweeps:\n  s: {command: a, shell: True, env: {A: TRUE}, params: {fast: [False]}}"
    project = project_from(load(tmp_path, text), {})
    sweep = project.config.sweeps["s"]
    assert (sweep.shell, sweep.env) == (True, {"A": "TRUE"})
    assert list(expand(sweep.params)) == [({"fast": False}, {"fast": "False"})]
    assert "{A: TRUE}" in project.sweep_text("s")


def test_a_sweep_may_be_named_like_a_section(tmp_path):
    with pytest.raises(UserError, match="Did you mean 'command'"):
        project_from(load(tmp_path, "sweeps: {compare: {comand: a}}"), {})
