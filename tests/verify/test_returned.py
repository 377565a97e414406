"""What a callable may return."""

import array
import ast
import collections
import dataclasses
import os
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from benchsweep.measure.timing import timer_answer
from benchsweep.verify.judge import Doubt
from tests.verify.answers import changed, difference, judged, noise, returned, stored

MATRIX = noise(10, 12)
TALL = noise(100, 3)
COUNTS = {f"word{n}": n for n in range(1000)}
RECORDS = [{"name": f"n{n}", "score": n / 7} for n in range(100)]


@dataclasses.dataclass
class Fit:
    slope: float
    label: str


@pytest.mark.parametrize(
    "value, reference",
    [
        (MATRIX.tolist(), MATRIX),
        (list(MATRIX), MATRIX),
        (tuple(map(tuple, MATRIX)), MATRIX.tolist()),
        (list(TALL), TALL),
        (tuple(TALL.tolist()), TALL),
        ((MATRIX[0].tolist(), MATRIX[1].tolist()), [MATRIX[0], MATRIX[1]]),
        (np.float32(0.1), 0.1),
        (np.array(3), 3.0),
        ((np.float64(1.5), np.int8(2)), [1.5, 2]),
        ([Fraction(1, 3), Decimal("0.25")], [1 / 3, 0.25]),
        ([1j, 2], np.array([1j, 2])),
        ([True, False], np.array([True, False])),
        ([2**63, 1], np.array([2**63, 1], np.uint64)),
        (range(5), collections.deque(array.array("i", range(5)))),
        ({3, 1, 2}, frozenset([2, 3, 1])),
        ({"b": MATRIX, "a": (1, "x")}, {"a": [1, "x"], "b": MATRIX.astype("f")}),
        ({np.str_("a"): 1, np.int64(2): 2}, {"a": 1, 2.0: 2}),
        (collections.Counter(dict(reversed(COUNTS.items()))), COUNTS),
        ([{**record, "score": record["score"] + 1e-9} for record in RECORDS], RECORDS),
        (Fit(0.5, "a"), {"slope": 0.5, "label": "a"}),
        (bytearray(b"\xff\0"), b"\xff\0"),
        (np.array(["a", "bc"]), ["a", "bc"]),
        (np.array([(1, 0.5)], "i,f"), np.array([(1, 0.5)], "l,d")),
        (np.ma.array([1, 2], mask=[0, 1]), np.ma.array([1, 9], mask=[0, 1])),
        ([], np.zeros(0)),
        ("\udcff", "\udcff"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_equal_values_in_other_containers_are_right(value, reference):
    assert difference(value, reference) is None


@pytest.mark.parametrize(
    "value, reference, message",
    [
        (664580, 664579, "it is 664580, not 664579 (off by 1, where it must be exact)"),
        (2**70 + 1, 2**70, "it is '1180591620717411303425', not '1180591620717411303424'"),
        (7**9000 + 1, 7**9000, "it differs somewhere after"),
        (False, True, "it is False, not True"),
        ((1e9, 0.6), (1e9, 0.5), "its element [1] is 0.6, not 0.5"),
        ((MATRIX * 1e9, MATRIX[::-1]), (MATRIX * 1e9, MATRIX), "in [1], its elements are off"),
        (list(MATRIX[::-1]), MATRIX, "its elements are off"),
        ({"a": {"b": 1}}, {"a": {"b": 2}}, "in ['a']['b'], it is 1, not 2"),
        ({"a": 1}, {"b": 1}, "it has ['a'] where the reference has ['b']"),
        ({"a": 1}, {"a": 1, "b": 2}, "it lacks ['b']"),
        ({"a": 1, "b": 2}, {"a": 1}, "it also has ['b']"),
        ({}, {"a": 1}, "it has a single piece where the reference has ['a']"),
        ({**COUNTS, "word500": 501}, COUNTS, "in (its numbers), at least one element is off"),
        ([*RECORDS[:-1], {**RECORDS[-1], "name": "x"}], RECORDS, "its keys, shapes and texts"),
        ("abd", "abc", "it is 'abd', not 'abc'"),
        ("1", 1, "it is text ('1'), not numbers"),
        (b"a", "a", "it is bytes ('a'), not text"),
        ({"a", "b"}, {"a", "c"}, "it is 'b', not 'c'"),
        (("a", None), ("a", 2), "in [1], it is text ('None'), not numbers"),
        (map(abs, [1]), [1], "it is a lazy map, whose work is not timed"),
        (None, 1, "it gave no answer"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_difference_is_named(value, reference, message):
    assert message in difference(value, reference)


def series(*index):
    return pd.Series(np.arange(len(index)) / 2, list(index))


DAYS = pd.date_range("2020-01-01", periods=2)
Span, Place = collections.namedtuple("Span", "low high"), collections.namedtuple("Place", "x y")


@pytest.mark.parametrize(
    "value, reference, message",
    [
        (series("x", "y"), series("a", "b"), "in the index, it is \"'x', 'y'\", not \"'a', 'b'\""),
        (series(0, 1), series("a", "b"), "in the index"),
        (series(5, 6), series(5, 7), "in the index, its element [1] is 6, not 7"),
        (series(*DAYS), series(*DAYS.shift(1)), "2020-01-01"),
        (series(("a", 1), ("a", 2)), series(("a", 1), ("b", 2)), "in the index"),
        (pd.DataFrame({"a": [1]}), pd.DataFrame({"b": [1]}), "in the column names"),
        (pd.DataFrame({"a": ["x"]}), pd.DataFrame({"b": ["x"]}), "in the column names"),
        (pa.table({"a": [1]}), pd.DataFrame({"b": [1]}), "in the column names"),
        ({"k": series("x")}, {"k": series("a")}, "in the index of ['k']"),
        ([series("a")] * 99 + [series("x")], [series("a")] * 100, "of labels"),
        (Span(1, 2), Place(1, 2), "in the field names, it is 'low, high', not 'x, y'"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_labels_are_part_of_an_answer(value, reference, message):
    assert message in difference(value, reference)


@pytest.mark.parametrize(
    "value, reference",
    [
        (
            series("a", "b"),
            series("a", "b").rename("sum").set_axis(pd.CategoricalIndex(["a", "b"])),
        ),
        (series(0.1, 0.3), series(0.1, 0.1 + 0.2)),
        (series(5, 6), series(5, 6).set_axis(pd.Index([5, 6.0], dtype=object))),
        (series(*DAYS).set_axis(DAYS.as_unit("s")), series(*DAYS).set_axis(DAYS.as_unit("ns"))),
        (series(0, 1), np.array([0, 0.5])),
        (pa.table({"index": [1], "unit": [2]}), pd.DataFrame({"index": [1], "unit": [2]})),
        (Span(1, 2), (1, 2)),
    ],
    ids=lambda value: type(value).__name__,
)
def test_equal_labels_in_other_forms_are_right(value, reference):
    judgement = judged(returned(value), returned(reference))
    assert (judgement.difference, judgement.doubts) == (None, {})


def test_an_answer_without_labels_is_compared_by_its_values_with_a_warning():
    # Answers were once stored so, whatever was returned.
    for values, is_right in (([0, 0.5], True), ([0, 0.6], False)):
        judgement = judged(returned(series("a", "b")), returned(np.array(values)))
        assert (judgement.difference is None) == is_right
        assert (Doubt.LABELS in judgement.doubts) == is_right


def test_an_array_that_is_computed_only_when_it_is_read_is_no_answer():
    class Lazy:
        def __dask_graph__(self):
            return {}

        def __array__(self, *_, **__):
            return MATRIX

    assert "it is a lazy Lazy" in difference(Lazy(), MATRIX)


def test_none_is_no_answer():
    assert returned(None) is None


def test_what_cannot_be_saved_passes_only_where_the_reference_cannot_be_saved_either():
    endless = []
    endless.append(endless)
    for value in (object(), endless, {object(): 1}, (MATRIX, object())):
        assert "cannot be compared" in judged(returned(value), returned((MATRIX, 1))).difference
        judgement = judged(returned(value), returned(value))
        assert not judgement.complete and not judgement.difference
        assert Doubt.UNCHECKABLE in judgement.doubts
    assert judged(returned((-MATRIX, object())), returned((MATRIX, object()))).difference


def test_a_description_stays_small():
    assert len(str(returned(noise(300, 300)))) < 1500
    assert len(str(returned({str(n): [n, "text"] for n in range(3000)}))) < 2000


def test_it_works_without_numpy_and_whatever_the_hash_seed(tmp_path):
    value = "{'m': [[1.5, 2], [3, 4]], 's': {'x', 'y', frozenset('abc')}, 'n': 5, 'z': [1j]}"
    for seed in "12":
        script = (
            "import sys, timer_answer\n"
            f"timer_answer.save_answer({value}, {str(tmp_path / seed)!r}, 'total')\n"
            "assert 'numpy' not in sys.modules"
        )
        env = {**os.environ, "PYTHONHASHSEED": seed}
        (tmp_path / "timer_answer.py").write_bytes(Path(timer_answer.__file__).read_bytes())
        subprocess.run([sys.executable, "-S", "-c", script], cwd=tmp_path, env=env, check=True)
        reference = {"m": np.array([[1.5, 2], [3, 4]]), "n": np.int32(5), "z": np.array([1j])}
        reference["s"] = {"y", "x", frozenset("cba")}
        judgement = judged(stored(tmp_path / seed), returned(reference))
        assert judgement.complete and judgement.difference is None


def test_it_is_written_in_the_syntax_of_python_3_8():
    assert ast.parse(Path(timer_answer.__file__).read_text(), feature_version=(3, 8)).body


def test_a_cupy_array_is_fetched_from_its_device(monkeypatch):
    class DeviceArray:
        def get(self):
            return MATRIX

        def __array__(self, *args, **options):
            raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(ndarray=DeviceArray))
    assert difference({"x": DeviceArray()}, {"x": MATRIX}) is None


def test_pytorch_tensors():
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    tensor = torch.tensor(MATRIX, requires_grad=True)
    assert difference((tensor * 1, {"t": tensor.T}), (MATRIX, {"t": MATRIX.T})) is None
    assert difference((tensor.sum(), tensor.max()), (MATRIX.sum(), MATRIX.max())) is None
    assert difference(tensor.detach().to_sparse(), MATRIX) is None
    assert difference((tensor * 1j).conj(), MATRIX * -1j) is None
    assert difference(tensor > 0, MATRIX > 0) is None
    assert difference(tensor.bfloat16(), MATRIX, rtol=1e-2) is None
    assert difference(tensor.bfloat16(), MATRIX)
    assert difference(tensor, changed(MATRIX, (3, 3), 0))
    assert not judged(returned(tensor.to("meta")), returned(MATRIX)).complete


def test_jax_arrays():
    jnp = pytest.importorskip("jax.numpy", reason="JAX is not installed")
    value = jnp.asarray(MATRIX)
    assert difference({"a": (value, value.max())}, {"a": (MATRIX, MATRIX.max())}) is None
    assert difference(value.astype(jnp.bfloat16), MATRIX, rtol=1e-2) is None
    assert difference(value[::-1], MATRIX)
