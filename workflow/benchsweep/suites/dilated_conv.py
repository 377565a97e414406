"""Five ways to compute a dilated 3×3 convolution and its two gradients, in NumPy.

The stride is 1, and zero padding keeps the size. Images are (batch, channels, height, width),
and weights are (channels_out, channels_in, 3, 3). `grads` is the gradient of the output.

It is one module, because a function's module is what counts as its source.
"""

import hashlib
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from types import EllipsisType
from typing import Protocol

import numpy as np

Array = np.ndarray
Window = tuple[EllipsisType, slice, slice]

KERNEL = 3


class Method(Protocol):
    """The three passes at one dilation."""

    def fprop(self, images: Array, weights: Array) -> Array: ...

    def bprop_inputs(self, grads: Array, weights: Array) -> Array: ...

    def bprop_weights(self, images: Array, grads: Array) -> Array: ...


def _taps(images: Array, dilation: int) -> Iterator[tuple[int, int, Array]]:
    """Each tap's row and column, with the padded images as that tap sees them."""
    *leading, height, width = images.shape
    padded = np.zeros((*leading, height + 2 * dilation, width + 2 * dilation), images.dtype)
    padded[..., dilation:-dilation, dilation:-dilation] = images
    for row, column in product(range(KERNEL), repeat=2):
        top, left = row * dilation, column * dilation
        yield row, column, padded[..., top : top + height, left : left + width]


def _adjoint(weights: Array) -> Array:
    """The filters whose convolution carries a gradient from the output back to the input."""
    return weights[:, :, ::-1, ::-1].swapaxes(0, 1)


def _flat(images: Array) -> Array:
    """(batch, channels, pixels)"""
    return images.reshape(*images.shape[:2], -1)


class Normal:
    """A sum over the nine taps, each a shifted slice."""

    def __init__(self, dilation: int) -> None:
        self.dilation = dilation

    def fprop(self, images: Array, weights: Array) -> Array:
        batch, _, height, width = images.shape
        by_tap = np.ascontiguousarray(weights.transpose(2, 3, 0, 1))
        result = np.zeros((batch, len(weights), height * width), images.dtype)
        for row, column, shifted in _taps(images, self.dilation):
            result += by_tap[row, column] @ _flat(shifted)
        return result.reshape(batch, -1, height, width)

    def bprop_inputs(self, grads: Array, weights: Array) -> Array:
        return self.fprop(grads, _adjoint(weights))

    def bprop_weights(self, images: Array, grads: Array) -> Array:
        result = np.empty((grads.shape[1], images.shape[1], KERNEL, KERNEL), images.dtype)
        for row, column, shifted in _taps(images, self.dilation):
            result[:, :, row, column] = (_flat(grads) @ _flat(shifted).swapaxes(1, 2)).sum(axis=0)
        return result


class Im2col:
    """The dilated patches gathered into one matrix, then one matrix product."""

    def __init__(self, dilation: int) -> None:
        self.dilation = dilation

    def _patches(self, images: Array) -> Array:
        """A row for each channel and tap, and a column for each pixel of the batch."""
        batch, channels, height, width = images.shape
        patches = np.empty((channels, KERNEL, KERNEL, batch, height, width), images.dtype)
        for row, column, shifted in _taps(images.swapaxes(0, 1), self.dilation):
            patches[:, row, column] = shifted
        return patches.reshape(channels * KERNEL**2, -1)

    def fprop(self, images: Array, weights: Array) -> Array:
        batch, _, height, width = images.shape
        result = weights.reshape(len(weights), -1) @ self._patches(images)
        # Every method pays for handing back the same memory layout.
        return np.ascontiguousarray(result.reshape(-1, batch, height, width).swapaxes(0, 1))

    def bprop_inputs(self, grads: Array, weights: Array) -> Array:
        return self.fprop(grads, _adjoint(weights))

    def bprop_weights(self, images: Array, grads: Array) -> Array:
        channels_out = grads.shape[1]
        result = grads.swapaxes(0, 1).reshape(channels_out, -1) @ self._patches(images).T
        return result.reshape(channels_out, -1, KERNEL, KERNEL)


# Pixels a multiple of the dilation apart form a sub-image, and no tap reaches from one sub-image
# to another. So the three methods below need only a convolution without dilation.
DENSE = Im2col(dilation=1)


def _sub_images(images: Array, dilation: int) -> list[Window]:
    """The index of each sub-image that has pixels."""
    rows, columns = (range(min(dilation, length)) for length in images.shape[2:])
    return [
        (..., slice(row, None, dilation), slice(column, None, dilation))
        for row, column in product(rows, columns)
    ]


class Subpixel:
    """Each strided sub-image convolved densely in turn, and the results interleaved."""

    def __init__(self, dilation: int) -> None:
        self.dilation = dilation

    def fprop(self, images: Array, weights: Array) -> Array:
        result = np.empty((len(images), len(weights), *images.shape[2:]), images.dtype)
        for window in _sub_images(images, self.dilation):
            result[window] = DENSE.fprop(images[window], weights)
        return result

    def bprop_inputs(self, grads: Array, weights: Array) -> Array:
        return self.fprop(grads, np.ascontiguousarray(_adjoint(weights)))

    def bprop_weights(self, images: Array, grads: Array) -> Array:
        result = np.zeros((grads.shape[1], images.shape[1], KERNEL, KERNEL), images.dtype)
        for window in _sub_images(images, self.dilation):
            result += DENSE.bprop_weights(images[window], grads[window])
        return result


class _ThroughBatch(ABC):
    """One dense convolution of a batch that holds all the sub-images."""

    def __init__(self, dilation: int) -> None:
        self.dilation = dilation

    @abstractmethod
    def _to_batch(self, images: Array) -> Array: ...

    @abstractmethod
    def _from_batch(self, sub_images: Array) -> Array: ...

    def _split(self, images: Array) -> Array:
        """Sub-images must be of one size, so zeros first fill up what the dilation leaves over."""
        below, right = (-length % self.dilation for length in images.shape[2:])
        if below or right:
            images = np.pad(images, ((0, 0), (0, 0), (0, below), (0, right)))
        return self._to_batch(images)

    def fprop(self, images: Array, weights: Array) -> Array:
        height, width = images.shape[2:]
        result = self._from_batch(DENSE.fprop(self._split(images), weights))
        return np.ascontiguousarray(result[..., :height, :width])

    def bprop_inputs(self, grads: Array, weights: Array) -> Array:
        return self.fprop(grads, _adjoint(weights))

    def bprop_weights(self, images: Array, grads: Array) -> Array:
        return DENSE.bprop_weights(self._split(images), self._split(grads))


class Batchroll(_ThroughBatch):
    """The sub-images moved into the batch axis by reshaping and transposing."""

    def _to_batch(self, images: Array) -> Array:
        batch, channels, height, width = images.shape
        step = self.dilation
        tiles = images.reshape(batch, channels, height // step, step, width // step, step)
        rolled = tiles.transpose(3, 5, 0, 1, 2, 4)
        return rolled.reshape(-1, *rolled.shape[3:])

    def _from_batch(self, sub_images: Array) -> Array:
        _, channels, height, width = sub_images.shape
        step = self.dilation
        rolled = sub_images.reshape(step, step, -1, channels, height, width)
        return rolled.transpose(2, 3, 4, 0, 5, 1).reshape(-1, channels, height * step, width * step)


class Batchstack(_ThroughBatch):
    """The sub-images sliced out and concatenated along the batch axis."""

    def _to_batch(self, images: Array) -> Array:
        return np.concatenate([images[window] for window in _sub_images(images, self.dilation)])

    def _from_batch(self, sub_images: Array) -> Array:
        step = self.dilation
        pieces = sub_images.reshape(step**2, -1, *sub_images.shape[1:])
        _, batch, channels, height, width = pieces.shape
        result = np.empty((batch, channels, height * step, width * step), sub_images.dtype)
        for window, piece in zip(_sub_images(result, step), pieces, strict=True):
            result[window] = piece
        return result


METHODS: dict[str, Callable[[int], Method]] = {
    "normal": Normal,
    "im2col": Im2col,
    "subpixel": Subpixel,
    "batchroll": Batchroll,
    "batchstack": Batchstack,
}


def passes(
    method: str, size: int, channels_in: int, channels_out: int, dilation: int, batch: int
) -> dict[str, Callable[[], Array]]:
    """The three passes of one method, on inputs that are the same for every method."""
    if method not in METHODS:
        raise ValueError(f"'{method}' is not a method. Choose from: {', '.join(METHODS)}.")
    lengths = (size, channels_in, channels_out, dilation, batch)
    if not all(isinstance(length, int) and length >= 1 for length in lengths):
        raise ValueError(
            "size, channels_in, channels_out, dilation and batch must be whole numbers from 1 up, "
            f"and they are {', '.join(map(str, lengths))}."
        )
    images = _noise("images", batch, channels_in, size, size)
    weights = _noise("weights", channels_out, channels_in, KERNEL, KERNEL)
    grads = _noise("grads", batch, channels_out, size, size)
    kernels = METHODS[method](dilation)
    return {
        "fprop": partial(kernels.fprop, images, weights),
        "bprop inputs": partial(kernels.bprop_inputs, grads, weights),
        "bprop weights": partial(kernels.bprop_weights, images, grads),
    }


def _noise(seed: str, *shape: int) -> np.ndarray:
    """Values from -1 to 1, the same everywhere. numpy.random is slow to import."""
    stream = hashlib.shake_128(seed.encode()).digest(2 * math.prod(shape))
    return np.frombuffer(stream, "<i2").reshape(shape) / np.float32(2**15)
