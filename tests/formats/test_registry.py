import subprocess
import sys

import pytest

from benchsweep.config.sections import Format
from benchsweep.errors import UserError
from benchsweep.formats import registry
from tests.tables.sweeps import read, rows

OWN_READER = """
from benchsweep.formats.results import Entry

def read(log, results):
    for number, line in log.lines():
        if line:
            name, time = line.split()
            results.add(Entry({"name": name}, [float(time)], log.options["unit"], number))
"""


@pytest.fixture
def own_reader(tmp_path, monkeypatch):
    (tmp_path / "own_reader.py").write_text(OWN_READER)
    (tmp_path / "log").write_text("a 2\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    registry._installed.cache_clear()
    yield tmp_path / "own_reader.py"
    sys.modules.pop("own_reader", None)
    registry._installed.cache_clear()
    registry.find_reader.cache_clear()


def test_a_reader_in_the_working_directory(own_reader):
    fmt = {"name": "own_reader:read", "unit": "ms"}
    assert rows(read("log", fmt), "name", "value") == [("a", 0.002)]
    assert registry.reader_source(Format(**fmt)) == own_reader


def test_a_reader_from_an_entry_point(own_reader):
    package = own_reader.parent / "own-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: own\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[benchsweep.formats]\nown = own_reader:read\n")
    sys.path.append(str(own_reader.parent))
    assert rows(read("log", {"name": "own", "unit": "s"}), "value") == [(2,)]


def test_a_reader_that_raises_names_the_log_and_its_own_line(own_reader):
    (own_reader.parent / "log").write_text("a b c\n")
    with pytest.raises(UserError, match=r"log: .*own_reader.py:7.*ValueError"):
        read("log", {"name": "own_reader:read", "unit": "s"})


@pytest.mark.parametrize(
    ("name", "words"),
    [("gridbnech", "Did you mean 'gridbench'"), ("no.such:x", "cannot be loaded")],
)
def test_unknown_formats(name, words):
    with pytest.raises(UserError, match=words):
        registry.check_format(Format(name=name))


def test_checking_formats_and_finding_logs_import_nothing_heavy():
    code = (
        "import sys, benchsweep.tables.inputs, benchsweep.formats.registry as r;"
        "[r.find_reader(name) for name in r._MODULES];"
        "assert not {'numpy', 'pyarrow', 'pandas'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
