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
