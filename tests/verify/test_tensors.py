import hashlib
import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp

from benchsweep.errors import UserError
from benchsweep.verify import chunks
from benchsweep.verify.statistics import COLUMNS, DEFAULT, canonical_names
from benchsweep.verify.tensors import chunk_statistics
from tests.verify.answers import noise

ALL = list(COLUMNS)
INF, NAN = math.inf, math.nan


def tensor_statistics(array, names=DEFAULT):
    return chunk_statistics(chunks.array_chunks(np.asarray(array)), names)


def by_definition(array):
    values = np.abs(array.astype(complex)) if array.dtype.kind == "c" else array.astype(float)
    return {
        "max": values.max(),
        "min": values.min(),
        "avg": values.mean(),
        "count": values.size,
        "negative zero count": (values < 0).sum(),
        "positive zero count": (values > 0).sum(),
        "nan count": np.isnan(values).sum(),
        "negative inf count": (values == -INF).sum(),
        "positive inf count": (values == INF).sum(),
        "zero count": (values == 0).sum(),
        "md5": hashlib.md5(array.tobytes()).hexdigest(),
        "l2norm": math.hypot(*values.ravel()) if not np.isnan(values).any() else NAN,
    }


@pytest.mark.parametrize("dtype", [*"?bBhHiIlLefdFD", ">f4", ">i2"])
@pytest.mark.parametrize(
    "view",
    [np.s_[:], np.s_[::-2, :, 1::3], np.s_[3, 2, 1, ...]],
    ids=["transposed", "strided", "scalar"],
)
def test_every_type_and_layout_gives_the_statistics_by_definition(dtype, view, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK", 17)
    array = (noise(5, 6, 7) * 40).astype(int).astype(dtype).T[view]
    found, expected = tensor_statistics(array, ALL), by_definition(array)
    assert found.pop("md5") == expected.pop("md5")
    assert found == pytest.approx(expected, rel=1e-12)


def test_long_doubles_are_summarised_in_float64():
    assert tensor_statistics(np.array([3, -4], np.longdouble)) == {"max": 3, "min": -4, "l2norm": 5}


@pytest.mark.parametrize("specials", [[NAN], [INF], [-INF], [INF, -INF], [NAN, INF, -0.0, 0.0]])
@pytest.mark.parametrize("at", [0, 20, 40])
def test_a_special_value_counts_in_whichever_chunk_it_is(specials, at, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK", 8)
    array = np.insert(noise(40), at, specials)
    with np.errstate(invalid="ignore"):
        assert tensor_statistics(array, ALL) == pytest.approx(by_definition(array), nan_ok=True)


def test_the_zero_counts_count_signs_and_not_signed_zeros():
    names = ["negative zero count", "positive zero count", "zero count"]
    found = tensor_statistics(np.array([-0.0, 0.0, -0.0, -1, -INF, 2, NAN]), names)
    assert list(found.values()) == [2, 1, 3]


@pytest.mark.parametrize("size", [1e308, 1e200, 1e-200, 1e-320])
def test_extreme_magnitudes_neither_overflow_nor_vanish(size):
    found = tensor_statistics(np.array([size, size]), ["avg", "l2norm"])
    assert found == pytest.approx({"avg": size, "l2norm": size * math.sqrt(2)}, rel=1e-3, abs=0)


def test_an_empty_tensor_has_counts_but_no_extremes():
    found = tensor_statistics(np.zeros((3, 0)), ["max", "avg", "count", "l2norm", "md5"])
    assert list(found.values()) == [None, None, 0, 0, hashlib.md5().hexdigest()]


def test_a_strided_array_is_not_copied():
    array = np.broadcast_to(np.arange(2000, dtype=np.float32), (2000, 2000)).T
    tracemalloc.start()
    found = tensor_statistics(array, ALL)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found["avg"] == pytest.approx(999.5) and peak < array.nbytes / 8


def test_names_keep_their_order_and_an_unknown_one_lists_the_twelve():
    assert canonical_names(["L2Norm", " nan_count", "max", "max"]) == ["l2norm", "nan count", "max"]
    with pytest.raises(UserError, match="'mean' is not a statistic") as raised:
        canonical_names(["mean"])
    assert len(ALL) == 12 and all(name in str(raised.value) for name in ALL)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(hnp.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=7), st.sampled_from("CF"))
def test_a_file_is_read_in_row_major_order_however_it_is_stored(tmp_path_factory, shape, order):
    path = tmp_path_factory.getbasetemp() / "order.npy"
    np.save(path, np.arange(math.prod(shape)).reshape(shape).copy(order))
    with pytest.MonkeyPatch.context() as patch:
        for name, size in {"CHUNK": 5, "_SLAB_BYTES": 160, "_WINDOW_BYTES": 200}.items():
            patch.setattr(chunks, name, size)
        read = list(chunks.NpyFile(path).chunks())
    assert [value for chunk in read for value in chunk] == list(range(math.prod(shape)))
