from itertools import product

import numpy as np
import pytest

from benchsweep.suites.dilated_conv import METHODS, passes

# Height, width and dilation: dividing, not dividing, not square, and wider than the image.
GEOMETRIES = [
    (4, 4, 2),
    (8, 8, 4),
    (5, 5, 2),
    (7, 6, 4),
    (5, 7, 3),
    (3, 3, 4),
    (1, 1, 2),
    (4, 4, 1),
]

every_method = pytest.mark.parametrize("method", METHODS)
every_geometry = pytest.mark.parametrize("height, width, dilation", GEOMETRIES)


def plain_convolution(images, weights, dilation):
    batch, channels_in, height, width = images.shape
    result = np.zeros((batch, len(weights), height, width))
    for n, k, y, x in np.ndindex(result.shape):
        for c, i, j in product(range(channels_in), range(3), range(3)):
            row, column = y + (i - 1) * dilation, x + (j - 1) * dilation
            if 0 <= row < height and 0 <= column < width:
                result[n, k, y, x] += images[n, c, row, column] * weights[k, c, i, j]
    return result


def numerical_gradient(loss, at, step=1e-4):
    gradient = np.zeros_like(at)
    for index in np.ndindex(at.shape):
        nudge = np.zeros_like(at)
        nudge[index] = step
        gradient[index] = (loss(at + nudge) - loss(at - nudge)) / (2 * step)
    return gradient


def operands(height, width):
    random = np.random.default_rng(height * width)
    shapes = (2, 2, height, width), (3, 2, 3, 3), (2, 3, height, width)
    return [random.normal(size=shape) for shape in shapes]


@every_method
@every_geometry
def test_fprop_equals_a_plain_loop(method, height, width, dilation):
    images, weights, _ = operands(height, width)
    np.testing.assert_allclose(
        METHODS[method](dilation).fprop(images, weights),
        plain_convolution(images, weights, dilation),
        atol=1e-12,
        strict=True,
    )


@every_geometry
def test_both_gradients_equal_numerical_ones(height, width, dilation):
    images, weights, grads = operands(height, width)
    convolve = METHODS["im2col"](dilation).fprop
    of_images = numerical_gradient(lambda x: np.vdot(convolve(x, weights), grads), images)
    of_weights = numerical_gradient(lambda w: np.vdot(convolve(images, w), grads), weights)
    for name, method in METHODS.items():
        kernels, options = method(dilation), {"atol": 1e-7, "strict": True, "err_msg": name}
        np.testing.assert_allclose(kernels.bprop_inputs(grads, weights), of_images, **options)
        np.testing.assert_allclose(kernels.bprop_weights(images, grads), of_weights, **options)


@every_method
def test_every_method_gets_the_same_inputs_and_returns_the_same_layout(method):
    point = {"size": 6, "channels_in": 3, "channels_out": 5, "dilation": 4, "batch": 2}
    timed, reference = passes(method, **point), passes("normal", **point)
    assert list(timed) == ["fprop", "bprop inputs", "bprop weights"]
    for part, call in timed.items():
        first, again = call(), call()
        assert first.dtype == np.float32 and first.flags.c_contiguous
        np.testing.assert_array_equal(first, again)
        np.testing.assert_allclose(first, reference[part](), atol=1e-5, strict=True)


def test_bad_parameters_are_named():
    with pytest.raises(ValueError, match=r"'fft' is not a method.*batchstack"):
        passes("fft", 4, 1, 1, 2, 1)
    with pytest.raises(ValueError, match="whole numbers"):
        passes("normal", 4, 1, 1, 0, 1)
