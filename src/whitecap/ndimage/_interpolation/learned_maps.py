"""Affine maps whose numbers require a gradient. They become points on the device, which autograd follows.

The `Map` that goes with one only shows which axes move and mix, so it is the same on every step.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from ..._core.arrays import Array, resized
from ..._core.precision import DOUBLE
from ..._core.splines import Coordinate, Sampling
from ..._interop import library_of
from .._learned import as_tensor


class LearnedMap(NamedTuple):
    matrix: Array  # both in double precision
    offset: Array

    def points(self, one_pass: Sampling, first_axis: int) -> tuple[Array, Sampling]:
        """The operands of `sample` for a pass over some of the axes. Sums are rounded as the kernels' are."""
        low, rank, shape = one_pass.first_axis - first_axis, len(one_pass.coordinates), one_pass.shape
        xp, column = library_of(self.matrix).xp, (rank, *(1,) * len(shape))
        total = self.offset[low : low + rank].reshape(column)
        for axis, length in enumerate(shape):
            indices = xp.arange(length, dtype=total.dtype, device=total.device)
            slopes = self.matrix[low : low + rank, low + axis].reshape(column)
            total = total + indices.reshape(resized((1,) * len(shape), axis, length)) * slopes
        return total, one_pass._replace(coordinates=(Coordinate(),) * rank)


def doubles(value: Any, name: str, x: Array) -> Array:
    tensor = as_tensor(value, name, x)
    if library_of(x).dtype(tensor).kind == "c":
        raise TypeError(f"{name} must be real, but its dtype is {tensor.dtype}")
    return library_of(x).astype(tensor, DOUBLE)


def for_each_axis(value: Any, name: str, x: Array) -> Array:
    numbers = doubles(value, name, x)
    if tuple(numbers.shape) not in ((), (x.ndim,)):
        raise RuntimeError(
            f"{name} must be a number or have {x.ndim}, but its shape is {tuple(numbers.shape)}"
        )
    return numbers.expand(x.ndim)


def outline(mixes: Any, moves: Any) -> tuple[Coordinate, ...]:
    """Coordinates with a slope wherever `mixes` is true, and a start for each axis that `moves`."""
    pairs = zip(np.asarray(mixes, DOUBLE).tolist(), moves, strict=True)
    return tuple(Coordinate(tuple(row), 0.5 * each) for row, each in pairs)


def learned_turn(angle: Array, old: tuple[int, ...], new: tuple[int, ...]) -> LearnedMap:
    """About the centres of planes of these shapes. Whole quarters are set apart, so that they are exact."""
    xp = library_of(angle).xp
    quarters = xp.round(angle.detach() / 90)
    rest, quarter = (angle - 90 * quarters) * (math.pi / 180), quarters % 4
    along, across = abs(quarter - 2) - 1, 1 - abs(quarter - 1)  # the quarters' cosine and sine
    cosine = along * xp.cos(rest) - across * xp.sin(rest)
    sine = across * xp.cos(rest) + along * xp.sin(rest)
    matrix = xp.stack([cosine, sine, -sine, cosine]).reshape(2, 2)
    down, right = matrix[:, 0] * ((new[0] - 1) / 2) + matrix[:, 1] * ((new[1] - 1) / 2)
    return LearnedMap(matrix, xp.stack([(old[0] - 1) / 2 - down, (old[1] - 1) / 2 - right]))
