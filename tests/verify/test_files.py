"""What a command may write into {out}."""

import io

import numpy as np
import pytest

from benchsweep.verify.answers import describe_folder
from benchsweep.verify.judge import Doubt
from tests.verify.answers import HEADER, judged, noise, returned, written

ARRAY = noise(30, 30)


def npy_bytes(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def statistics_file(columns, cells, name="op", shape="(30,30)"):
    text = f'{HEADER},{columns}\nConv,{name},0,0,1,output,0,7200,float64,"{shape}",{cells},\n'
    return written({"statistic.csv": text.encode()})


def printed(array, digits=6, name="op"):
    cells = (f"{value:.{digits}g}" for value in (array.max(), array.min(), np.linalg.norm(array)))
    return statistics_file("Max Value,Min Value,L2Norm Value", ",".join(cells), name)


def test_a_folder_without_an_answer(tmp_path):
    (tmp_path / "notes.txt").touch()
    assert describe_folder(tmp_path) is None
    assert describe_folder(tmp_path / "missing") is None


def test_files_are_paired_by_name_unless_there_is_only_one():
    both = written({"u.npy": ARRAY, "v.npy": -ARRAY})
    assert not judged(written({"v.npy": -ARRAY, "u.npy": ARRAY.copy("F")}), both).difference
    assert "in u.npy" in judged(written({"u.npy": -ARRAY, "v.npy": ARRAY}), both).difference
    assert judged(written({"u.npy": ARRAY}), both).difference == "it lacks v.npy"
    assert not judged(written({"fast.npy": ARRAY}), written({"slow.npy": ARRAY})).difference
    assert not judged(written({"fast.npy": ARRAY}), returned(ARRAY)).difference


@pytest.mark.parametrize(
    "content, cause",
    [
        (npy_bytes(ARRAY)[:-8], "cut short"),
        (npy_bytes(ARRAY)[:40], "not a .npy file"),
        (npy_bytes(ARRAY).replace(b"(30, 30)", b"(30, 30 "), "not a .npy file"),
        (npy_bytes(ARRAY).replace(b"(30, 30)", b"(-3, 30)"), "not a .npy file"),
        (npy_bytes(ARRAY).replace(b"<f8", b"<x8"), "not a .npy file"),
        (npy_bytes(np.array([{}])), "never loaded"),
        (b"", "not a .npy file"),
        (b"1.0 2.0 3.0 4.0\n", "not a .npy file"),
    ],
    ids=range(8),
)
def test_a_damaged_file_is_a_wrong_answer(content, cause):
    message = judged(written({"a.npy": content}), written({"a.npy": ARRAY})).difference
    assert message.startswith("in a.npy, ") and cause in message


def test_a_folder_named_like_an_answer_is_recorded(tmp_path):
    (tmp_path / "a.npy").mkdir()
    (tmp_path / "statistic.csv").mkdir()
    assert [piece["reason"] for piece in describe_folder(tmp_path)["files"]] == [
        "it is not a file"
    ] * 2


def test_printed_statistics_are_compared_as_finely_as_they_were_printed():
    reference = written({"a.npy": ARRAY})
    assert not judged(printed(ARRAY), reference, rtol=0).difference
    assert not judged(reference, printed(ARRAY), rtol=0).difference
    assert not judged(printed(ARRAY * (1 + 1e-7)), reference, rtol=1e-9).difference
    assert judged(printed(ARRAY * (1 + 1e-7), digits=15), reference, rtol=1e-9).difference
    assert "its max is" in judged(printed(ARRAY * 1.001, name="fast"), printed(ARRAY)).difference
    assert "its max is nan" in judged(printed(ARRAY * np.nan), printed(ARRAY)).difference


def test_statistics_alone_leave_a_doubt():
    judgement = judged(printed(ARRAY.T), printed(ARRAY))
    assert judgement.complete and list(judgement.doubts) == [Doubt.STATISTICS_ONLY]


def test_statistics_that_are_not_there_check_nothing():
    judgement = judged(statistics_file("Count", "900"), printed(ARRAY))
    assert not judgement.complete and Doubt.NO_STATISTICS in judgement.doubts


def test_a_description_from_a_later_version_is_not_guessed_at():
    judgement = judged({"version": 99}, returned(ARRAY))
    assert "newer version" in judgement.difference
