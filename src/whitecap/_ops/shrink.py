"""The elementwise steps of the local Wiener filter, each fused into one pass."""

from typing import NamedTuple

import numpy as np

from .._backends import run
from .._core.arrays import Array, DType, Shape
from .._core.primitive import Operands, Primitive
from .._core.tiling import Chunks, Tiling, whole_lines
from .._interop import library_of


class Windows(NamedTuple):
    samples: int  # in each window
    dtype: DType


def local_variance(sums: Array, squares: Array, count: int) -> Array:
    """From each window's sum and sum of squares. It may overwrite `squares`."""
    return _apply(_LOCAL_VARIANCE, (sums, squares), count, squares)


def shrink(x: Array, sums: Array, variance: Array, noise: Array, count: int) -> Array:
    """x drawn towards its local mean, and all the way where the noise exceeds the local variance.

    It may overwrite `sums`.
    """
    return _apply(_SHRINK, (x, sums, variance, noise), count, sums)


def _apply(primitive: Primitive[Windows], operands: Operands, count: int, spare: Array) -> Array:
    """The kernels serve float64 and one noise level."""
    params = Windows(count, library_of(operands[0]).dtype(operands[0]))
    if params.dtype == np.float64 and operands[0].ndim and all(noise.ndim == 0 for noise in operands[3:]):
        return run(primitive, operands, params, spare)
    with np.errstate(divide="ignore", invalid="ignore"):
        return primitive.unfused(operands, params)


class _Elementwise(Primitive[Windows]):
    is_elementwise = True

    def result(self, shape: Shape, params: Windows) -> tuple[Shape, DType]:
        return shape, params.dtype

    def reach(self, operands: Operands, chunks: Chunks, params: Windows) -> Tiling | None:
        alike = (index for index, operand in enumerate(operands) if index and operand.ndim)
        return whole_lines(chunks, (), (), params, follows=dict.fromkeys(alike, tuple(range(len(chunks)))))


class _LocalVariance(_Elementwise):
    name = "local_variance"

    def unfused(self, operands: Operands, params: Windows) -> Array:
        sums, squares = operands
        mean = sums / params.samples
        return squares / params.samples - mean * mean


class _Shrink(_Elementwise):
    name = "shrink"

    def unfused(self, operands: Operands, params: Windows) -> Array:
        x, sums, variance, noise = operands
        mean = sums / params.samples
        is_noise = variance.real < noise.real
        if params.dtype.kind == "c":  # NumPy's order, which torch lacks
            is_noise = is_noise | ((variance.real == noise.real) & (variance.imag < noise.imag))
        xp = library_of(x).xp
        # A zero variance in the branch not taken would put a NaN in the gradient.
        return xp.where(is_noise, mean, (x - mean) * (1 - noise / xp.where(is_noise, 1, variance)) + mean)


_LOCAL_VARIANCE = _LocalVariance()
_SHRINK = _Shrink()
