import csv
import hashlib
import json
import math

import numpy as np
import pytest

from benchsweep.cli.main import main
from benchsweep.errors import UserError
from benchsweep.verify.statistic_csv import format_statistics, read_statistics
from tests.verify.answers import HEADER

START = 'Add,Default/Add-op1,0,7,1733905446819790,output,0,24,float32,"(2,3)"'
FIXED = (
    "Max Value,Min Value,Avg Value,Count,Negative Zero Count,Positive Zero Count,NaN Count,"
    "Negative Inf Count,Positive Inf Count,Zero Count"
)


def read(tmp_path, text):
    (tmp_path / "statistic.csv").write_text(text, newline="")
    return read_statistics(tmp_path / "statistic.csv")


@pytest.mark.parametrize(
    "columns, cells, expected",
    [
        (FIXED, "4,-1,1.5,6,1,4,0,0,0,1", {"avg": 1.5, "positive zero count": 4, "zero count": 1}),
        (f"{FIXED},MD5", "null,null,null,6,0,0,6,0,0,0,AB12", {"max": None, "md5": "ab12"}),
        (
            f"{FIXED},L2 Value,MD5",
            "4,-1,1.5,6,1,4,0,0,0,1,5.5,1e10",
            {"l2norm": 5.5, "md5": "1e10"},
        ),
        ("Max Value,Min Value,Avg Value,L2Norm Value,Count", "4,-1,1,5.5,6", {"count": 6}),
        ("L2Norm Value,SHA1,Min Value", "inf,abc,-inf,", {"l2norm": math.inf, "min": -math.inf}),
        ("Max Value,Min Value,", "True,False,", {"max": 1, "min": 0}),
    ],
)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_every_header_variant_is_read(tmp_path, columns, cells, expected, ending):
    lines = [f"{HEADER},{columns}", f"{START},{cells}", ""]
    first, second = read(tmp_path, "\ufeff" + ending.join(lines * 2)).rows
    assert first == second and (first.op_name, first.shape) == ("Default/Add-op1", (2, 3))
    assert {name: first.statistics[name] for name in expected} == expected


def test_fillers_are_not_data(tmp_path):
    row = 'Add,op,0,0,1,input,0,0,unsupported(47),"()",-1.79769e+308,1.79769e+308,0,'
    table = read(tmp_path, f"{HEADER},Max Value,Min Value,Count\n{row}\n")
    assert table.rows[0].statistics == {"max": None, "min": None, "count": None}


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "line 1: the header must start with Op Type"),
        (f"{HEADER},Max Value\n{START},big,\n", "line 2: 'big' in the column Max Value"),
        (f"{HEADER},Max Value,Count\n{START},1,6,\n{START},1\n", "line 3: it has 11 cells"),
        (f"{HEADER},Max Value\n{START.replace(chr(34), '')},1,\n", "A shape needs quotes"),
        (f"{HEADER},Max Value\n{START[:-2]}", "line 2: unexpected end"),
    ],
)
def test_damage_is_named_with_its_line(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, text)


def test_the_real_file_gives_the_expected_values_and_is_written_back_as_it_was(corpus):
    path = corpus / "logs/mindspore/statistic.csv"
    listing = json.loads((corpus / "logs/expected.json").read_text())
    expected = listing.get("files", listing)["mindspore/statistic.csv"]
    table = read_statistics(path)
    assert len(table.rows) == expected["rows"]
    by_id = {f"{row.op_name} {row.io} slot {row.slot}": row for row in table.rows}
    for spot in expected["spot"]:
        assert by_id[spot["id"]].statistics["max"] == spot["Max Value"]
    assert format_statistics(table.rows, table.names) == path.read_text()


@pytest.fixture
def tensor_stats(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    np.save("a.npy", np.asfortranarray([[3, 0], [-4, 0]], np.float32))

    def run(*arguments):
        return main(["tensor-stats", *arguments]), *capsys.readouterr()

    return run


def test_the_command_writes_the_current_form(tensor_stats):
    np.save("empty.npy", np.zeros((0, 2), np.int8))
    np.save("scalar.npy", np.float64(0.1))
    assert tensor_stats("a.npy", "empty.npy", "scalar.npy")[:2] == (
        0,
        f"{HEADER},Max Value,Min Value,L2Norm Value\n"
        'npy,a.npy,0,0,0,output,0,16,float32,"(2,2)",3,-4,5,\n'
        'npy,empty.npy,0,0,0,output,0,0,int8,"(0,2)",null,null,0,\n'
        'npy,scalar.npy,0,0,0,output,0,8,float64,"()",0.1,0.1,0.1,\n',
    )


def test_the_command_keeps_the_order_asked_for_and_reads_its_own_output(tensor_stats, tmp_path):
    assert tensor_stats("a.npy", "--statistics", "md5,zero count,avg", "-o", ".")[0] == 0
    digest = hashlib.md5(np.array([3, 0, -4, 0], np.float32).tobytes()).hexdigest()
    header, row = csv.reader((tmp_path / "statistic.csv").read_text().splitlines())
    assert (header[10:], row[10:]) == (
        ["MD5", "Zero Count", "Avg Value"],
        [digest, "2", "-0.25", ""],
    )
    assert tensor_stats("statistic.csv", "--statistics", "avg")[1].endswith('"(2,2)",-0.25,\n')
    assert "no column for max" in tensor_stats("statistic.csv")[2]


def test_a_file_name_stays_one_cell_of_text(tensor_stats):
    np.save('=1,"x".npy', 1)
    assert list(csv.reader(tensor_stats('=1,"x".npy')[1].splitlines()))[1][1] == '\'=1,"x".npy'


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["a.npy", "--statistics", "max,mean"], "'mean' is not a statistic. Choose from: max,"),
        (["a.npy", "b.npy"], "b.npy: there is no such file"),
        (["words.npy"], "words.npy: its type, <U1, is not a number type"),
        (["a.npy", "-o", "a.npy"], "would overwrite a.npy"),
    ],
)
def test_bad_input_gives_a_message_and_no_output(tensor_stats, arguments, message):
    np.save("words.npy", ["a"])
    status, out, error = tensor_stats(*arguments)
    assert (status, out) == (1, "") and message in error
