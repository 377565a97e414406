"""Which arrays are right and which are wrong."""

import re

import numpy as np
import pytest

from benchsweep.verify import chunks
from benchsweep.verify.arrays import Tolerance, array_difference
from benchsweep.verify.judge import Doubt
from benchsweep.verify.pieces import array_piece, projection_of
from benchsweep.verify.statistics import DEFAULT, REAL
from tests.verify.answers import changed, difference, judged, noise, returned

SQUARES = {
    "normal": noise(70, 70),
    "small": noise(5, 5),
    "just too large to keep": noise(9, 9),
    "ramp": np.arange(4900.0).reshape(70, 70),
    "offset": 100 + noise(70, 70),
    "heavy tails": np.exp(2 * noise(70, 70)),
    "huge": noise(70, 70) * 1e307,
    "tiny": noise(70, 70) * 1e-300,
    "complex": noise(70, 70) + 1j * noise(70, 70, seed=1),
    "integers": (noise(70, 70) * 1e3).astype(np.int32),
    "booleans": noise(70, 70) > 0,
    "with infinities": np.where(noise(70, 70) > 2, np.inf, noise(70, 70)),
}
every_square = pytest.mark.parametrize("array", SQUARES.values(), ids=SQUARES)


def piece(array):
    return array_piece(chunks.array_chunks(array), array.dtype, array.shape)


@every_square
def test_the_same_values_in_another_memory_or_byte_order_are_right(array):
    swapped = array.astype(array.dtype.newbyteorder())
    for same in (np.asfortranarray(array), np.repeat(array, 2, axis=1)[:, ::2], swapped):
        assert difference(same, array, rtol=0) is None


@pytest.mark.parametrize("name", [name for name in SQUARES if name not in ("huge", "tiny")])
def test_rounding_to_float32_is_right(name):
    array = SQUARES[name]
    rounded = array.astype(np.complex64 if name == "complex" else np.float32)
    assert difference(rounded, array, statistics=REAL) is None
    assert difference(array, rounded, statistics=REAL) is None


@every_square
def test_a_transposed_shuffled_or_shifted_answer_is_wrong(array):
    shuffled = np.random.RandomState(1).permutation(array.ravel()).reshape(array.shape)
    for wrong in (array.T, shuffled, np.roll(array, 1), array[::-1]):
        assert difference(wrong, array)


def test_a_misplaced_answer_is_said_to_be_so():
    message = difference(noise(70, 70).T, noise(70, 70))
    assert re.match(r"its elements are off by about 1\.\d .*transposed or shuffled", message)


@pytest.mark.parametrize("name, error", [("normal", 1e-3), ("ramp", 1), ("offset", 0.01)])
def test_one_slightly_wrong_element_is_found_wherever_it_is(name, error):
    array = SQUARES[name].ravel()
    reference, tolerance = piece(array), Tolerance(1e-5, 0, ())
    for at in range(0, len(array), 29):
        wrong = changed(array, at, array[at] + error).astype(np.float32)
        message = array_difference(piece(wrong), reference, tolerance)
        found = re.match(r"at least one element is off by about ([^,]+),", message)
        assert float(found[1]) == pytest.approx(error, rel=0.3)


def test_any_two_swapped_elements_are_found():
    array = np.arange(1.0, 101)
    reference, tolerance = piece(array), Tolerance(1e-5, 0, DEFAULT)
    for first in range(0, 100, 5):
        for second in range(first + 1, 100):
            swapped = changed(array, [first, second], array[[second, first]])
            assert array_difference(piece(swapped), reference, tolerance), (first, second)


@pytest.mark.parametrize("rtol, atol", [(1e-5, 0), (0, 1e-3), (1e-2, 1e-2)])
def test_an_answer_at_the_very_edge_of_the_tolerance_is_never_wrong(rtol, atol):
    random = np.random.RandomState(2)
    for trial in range(300):
        length = random.choice([1, 7, 65, 300, 3000])
        array = [np.ones, random.standard_normal, random.standard_cauchy][trial % 3](length)
        signs = np.sign(array) if trial % 2 else random.choice([-1, 1], length)
        some = random.rand(length) < random.choice([0.002, 0.02, 0.2, 1])
        edge = array + 0.999 * some * signs * (atol + rtol * np.abs(array))
        assert np.allclose(edge, array, rtol, atol)
        assert array_difference(piece(edge), piece(array), Tolerance(rtol, atol, REAL)) is None


def test_rounding_noise_around_zero_is_judged_by_the_size_of_the_array():
    wave = np.sin(np.arange(4096) * 2 * np.pi / 64)
    single, double = (np.abs(np.fft.rfft(wave.astype(dtype))) for dtype in "fd")
    assert difference(single, double, statistics=REAL) is None


def test_the_tolerances_decide():
    array = noise(3000)
    assert "l2norm" in difference(array * 1.001, array, statistics=["l2norm"])
    assert difference(array * 1.001, array, statistics=[])
    assert difference(array * 1.001, array, rtol=1e-2) is None
    assert difference(array + 1e-3, array, atol=1e-4)
    assert difference(array + 1e-3, array, atol=2e-3) is None
    assert "exact" in difference(changed(array, 5, np.nextafter(array[5], 9)), array, rtol=0)


@pytest.mark.parametrize("length", [5, 5000])
def test_nan_and_infinity_must_be_where_the_reference_has_them(length):
    array = changed(noise(length), [1, 2], 0)
    with_nan, with_inf = changed(array, 1, np.nan), changed(array, 1, np.inf)
    assert difference(with_nan, array) == "it has 1 NaN value, and the reference has 0"
    assert difference(array, with_inf) == "it has 0 +inf values, and the reference has 1"
    assert "other places" in difference(changed(array, 2, np.inf), with_inf)
    assert difference(changed(with_nan, 3, 7), with_nan)
    same = judged(returned(with_nan.astype("f")), returned(with_nan))
    assert same.difference is None and Doubt.NAN in same.doubts


def test_a_wrong_shape_is_named():
    assert difference(np.ones((2, 3)), np.ones((3, 2))) == "its shape is (2, 3), not (3, 2)"
    assert difference(np.ones((0, 2)), np.ones(0)) == "its shape is (0, 2), not (0,)"
    assert difference(np.ones(0, "i"), np.ones(0)) is None


def test_a_small_array_names_its_worst_element():
    assert difference([[1.0, 2.0], [3.5, 4.0]], [[1.0, 2.0], [3.0, 4.0]], statistics=[]) == (
        "its element [1, 0] is 3.5, not 3 (off by 0.5, where 4e-05 is allowed)"
    )


@pytest.mark.parametrize("length", [1, 5000])
def test_zeros_are_right_only_where_the_reference_has_zeros(length):
    zeros = np.zeros(length)
    assert difference(-zeros.astype("f"), zeros, rtol=0) is None
    assert difference(changed(zeros, 0, 1e-300), zeros, statistics=[])
    assert difference(zeros, zeros + 1e-300, statistics=[])
    assert difference(zeros + 1e300, zeros + 1e-300, statistics=[])
    assert difference(zeros + 1e-9, zeros, atol=1e-8) is None


@pytest.mark.parametrize("length", [1, 5000])
@pytest.mark.parametrize("start", [10**6, 2**62])
def test_whole_numbers_are_exact_until_the_tolerance_is_raised(length, start):
    array = start + np.arange(length)
    wrong = changed(array, 0, start + 1)
    assert difference(array.astype(np.uint64), array) is None
    assert "must be exact" in difference(wrong, array, atol=1e-8)
    assert difference(wrong, array, atol=1) is None
    assert difference(wrong, array, rtol=1e-3) is None


@pytest.mark.parametrize("length", [5, 5000])
def test_a_complex_answer_is_compared_in_both_components(length):
    real = noise(length)
    assert difference(real + 1e-9j, real) is None
    assert difference(real + 1j, real - 1j)
    assert difference(real * 1j, real)


def test_md5_asks_for_equal_bytes():
    array, md5 = noise(40, 40), {"statistics": ["md5"]}
    assert difference(np.asfortranarray(array), array, **md5) is None
    assert "its md5 is" in difference(array * (1 + 1e-15), array, **md5)
    assert "its type is float32, not float64" in difference(array.astype("f"), array, **md5)


def test_a_tolerance_that_hides_much_of_the_answer_is_a_doubt():
    with_sentinels = returned(np.where(noise(500) > 0, 1e30, noise(500)))
    assert Doubt.LOOSE in judged(with_sentinels, with_sentinels).doubts
    sparse = returned(np.maximum(noise(500) - 1, 0))
    assert not judged(sparse, sparse).doubts


def test_the_projection_is_the_documented_one_whatever_the_chunks(monkeypatch):
    """Stored projections are compared for ever, so this pins them, in plain integers."""
    array, expected = noise(300) * np.geomspace(1e-3, 1e3, 300), np.zeros(64)
    for position, value in enumerate(array):
        state = (position + 1) * 0x9E3779B97F4A7C15 % 2**64
        state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        state = (state ^ state >> 27) * 0x94D049BB133111EB % 2**64
        state ^= state >> 31
        fraction = (state >> 32) / 2**32
        expected[state % 64] += value * (fraction + 0.75 if fraction < 0.5 else fraction - 1.75)
    for chunk in (7, 1000):
        monkeypatch.setattr(chunks, "CHUNK", chunk)
        found = projection_of(piece(array))
        np.testing.assert_allclose(found.sums * 2.0**found.exponent, expected, rtol=1e-12)
