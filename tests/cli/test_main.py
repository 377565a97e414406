import pytest

from benchsweep.cli.main import main


@pytest.fixture(autouse=True)
def config(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c.yaml").write_text("sweeps: {s: {command: 'echo {n}', params: {n: 1}}}")


def test_values_may_follow_an_option(capsys):
    assert main(["log", "s", "--configfile", "c.yaml", "n=9"]) == 1
    assert "no point has n=9" in capsys.readouterr().err


def test_an_unknown_option_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["log", "s", "--configfile", "c.yaml", "--colour"])
    assert "unrecognized arguments: --colour" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "to get a verdict"),
        ("comapre a b", "Did you mean 'compare'?"),
        ("compare a b --budgt 3s", "Did you mean '--budget'?"),
        ("diff old.txt new-1.txt new-2.txt", "goes in quotes"),
    ],
)
def test_a_mistyped_command_line_gets_a_cure(words, message, capsys):
    with pytest.raises(SystemExit, match=r"^2$"):
        main(words.split())
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("folder", "words", "message"),
    [
        (".", "plan", "Did you mean --configfile c.yaml?"),
        (".", "plan", "cd mine"),
        (".", "run d.yaml", "d.yaml does not exist. Did you mean --configfile c.yaml?"),
        (".", "run mine", "cd mine"),
        (".", "run notes.yaml", "notes.yaml:1: a config is a mapping"),
        ("mine", "run s", "Name none to use config/config.yaml"),
        ("mine/config", "plan", "folder. There is a project in ../. Go there first: cd ..\n"),
    ],
)
def test_a_config_that_is_elsewhere_is_pointed_to(
    folder, words, message, tmp_path, monkeypatch, capsys
):
    (tmp_path / "mine/config").mkdir(parents=True)
    (tmp_path / "mine/config/config.yaml").write_text("sweeps: {s: {command: a}}")
    (tmp_path / "notes.yaml").write_text("- no sweeps")
    monkeypatch.chdir(folder)
    assert main(words.split()) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("sweeps", ["{command: a, params: {n: 1}}", "[{command: a}]"])
def test_a_sweep_without_a_name_is_one_mistake(sweeps, tmp_path, capsys):
    (tmp_path / "c.yaml").write_text(f"sweeps: {sweeps}")
    assert main(["plan", "c.yaml"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "c.yaml:1: sweeps: each sweep goes under a name" in line
