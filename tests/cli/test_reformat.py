import io
import sys

import pytest

from benchsweep.cli.main import main
from tests.tables.gridlogs import header, row

HEADER = (
    ",stencil,precision,variant,unstructured,z-curves,comp,no-chase,size-x,size-y,size-z,"
    "blocks-x,blocks-y,blocks-z,threads-prod,threads-x,threads-y,threads-z,median,avg,min,max"
)
DAMAGED = header() + row() + row()[:80] + "\n\n" + row().rstrip() + ", (Error)\n" + header() + row()


@pytest.fixture
def reformat(monkeypatch, capsys):
    def run(text, *options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        status = main(["reformat", "-", *options])
        out, err = capsys.readouterr()
        return status, out.splitlines(), err

    return run


def test_the_established_layout(reformat):
    log = row("hdiff-regular-jloop", median=20.5) + row("laplap-unstr-idxvar-kloop-comp")
    assert reformat(log)[1] == [
        HEADER,
        "0,hdiff,double,,False,False,False,False,8,8,2,1,4,2,64,32,2,1,20.5,20.0,10.0,30.0",
        "1,laplap,double,idxvar-kloop,True,False,True,False,8,8,2,1,4,2,64,32,2,1,20.0,20.0,10.0,30.0",
    ]


def test_a_damaged_row_is_an_error_and_nothing_is_written(reformat, tmp_path):
    status, _, err = reformat(DAMAGED, "-o", str(tmp_path / "out"))
    assert status != 0
    assert "line 5" in err
    assert not (tmp_path / "out").exists()


def test_dirty_drops_rows_and_the_others_keep_their_numbers(reformat):
    status, lines, err = reformat(DAMAGED, "-d")
    assert (status, [line.split(",")[0] for line in lines]) == (0, ["", "0", "3"])
    assert "2 damaged rows" in err


def test_no_rows_is_an_error(reformat):
    assert reformat(header(), "-d")[0] != 0


def test_the_log_is_never_overwritten(tmp_path):
    (log := tmp_path / "log").write_text(row())
    assert main(["reformat", str(log), "-o", str(log)]) != 0
    assert log.read_text() == row()


@pytest.mark.parametrize("name", ["zs", "double-single"])
def test_real_logs_byte_for_byte(corpus, tmp_path, name):
    main(["reformat", str(corpus / f"gridbench/{name}.csv"), "-o", str(tmp_path / "out")])
    assert (tmp_path / "out").read_bytes() == (
        corpus / f"gridbench/{name}-reformat.csv"
    ).read_bytes()
