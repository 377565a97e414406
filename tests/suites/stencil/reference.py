"""The stencils in NumPy, written from their definitions. Arrays are indexed z, y, x."""

import numpy as np

INPUT_COUNTS = {"laplap": 1, "hdiff": 2, "fastwaves": 9}
#: Cells that are not computed on each side, in z, y and x.
HALOS = {"laplap": (0, 2, 2), "hdiff": (0, 2, 2), "fastwaves": (1, 1, 1)}
DTYPES = {"single": np.float32, "double": np.float64}
DT, FY = 0.25, 0.75


def noise(field, shape):
    bits = np.arange(np.prod(shape), dtype=np.uint32) + np.uint32((field + 1) * 0x9E3779B9 % 2**32)
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        bits = (bits ^ (bits >> shift)) * np.uint32(factor)
    return bits.reshape(shape) / 2**32


def inputs(stencil, precision, shape):
    """The fields that the program starts from."""
    fields = [noise(field, shape) for field in range(INPUT_COUNTS[stencil])]
    if stencil == "fastwaves":
        fields[4] += 1
        fields[8] = np.arange(shape[0])[:, None, None] + fields[8] / 2
    return [field.astype(DTYPES[precision]) for field in fields]


def lap(f):
    """One cell smaller on each side in x and y."""
    return (
        4 * f[:, 1:-1, 1:-1] - f[:, 1:-1, :-2] - f[:, 1:-1, 2:] - f[:, :-2, 1:-1] - f[:, 2:, 1:-1]
    )


def laplap(f):
    return {"out": lap(lap(f))}


def hdiff(f, coeff):
    laplacian, core = lap(f), f[:, 1:-1, 1:-1]

    def flux(axis):
        unlimited = np.diff(laplacian, axis=axis)
        return np.where(unlimited * np.diff(core, axis=axis) > 0, 0, unlimited)

    divergence = np.diff(flux(2), axis=2)[:, 1:-1, :] + np.diff(flux(1), axis=1)[:, :, 1:-1]
    return {"out": f[:, 2:-2, 2:-2] - coeff[:, 2:-2, 2:-2] * divergence}


def fastwaves(u, v, u_tens, v_tens, rho, p, fx, wgtfac, h):
    # What a roll wraps around lands in the halo, which is cut off at the end.
    def following(f, axis):
        return np.roll(f, -1, axis)

    k = wgtfac * p + (1 - wgtfac) * np.roll(p, 1, axis=0)
    c = following(k, 0) - k
    middle, thickness = following(h, 0) + h, following(h, 0) - h
    sloped = (np.arange(len(p)) >= len(p) // 2)[:, None, None]

    def wind(old, tendency, factor, axis):
        slope = (middle - following(middle, axis)) / (thickness + following(thickness, axis))
        gradient = following(p, axis) - p + sloped * (following(c, axis) + c) / 2 * slope
        new = old + DT * (tendency - gradient * factor / ((following(rho, axis) + rho) / 2))
        return new[1:-1, 1:-1, 1:-1]

    return {"u_out": wind(u, u_tens, fx, axis=2), "v_out": wind(v, v_tens, FY, axis=1)}


STENCILS = {"laplap": laplap, "hdiff": hdiff, "fastwaves": fastwaves}


def answer(stencil, precision, shape):
    """Each output by name, computed in double precision, with zeros in its halo."""
    fields = [field.astype(np.float64) for field in inputs(stencil, precision, shape)]
    halo = [(width, width) for width in HALOS[stencil]]
    return {name: np.pad(inner, halo) for name, inner in STENCILS[stencil](*fields).items()}
