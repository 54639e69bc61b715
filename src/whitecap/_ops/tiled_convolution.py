"""Overlap-save in any rank, with Dask's chunks for blocks. Each task picks its own way to convolve."""

import functools

from .._core.arrays import Array, DType
from .._core.boundary import Boundary
from .._core.tiling import Chunks, Span, Tiling, apart, under_taps
from .chunkwise import Function, in_tiles
from .frame import stretch


def convolve_in_tiles(
    valid: Function, x: Array, taps: Array, axes: tuple[int, ...], kept: tuple[range, ...], dtype: DType
) -> Array:
    """The `kept` part of the full convolution along `axes`, from a function that gives the valid part.

    Along the other axes, x has a line for each of the result's, and the taps as many or one.
    """
    counts = {axis: taps.shape[axis] for axis in axes}
    lines = tuple(None if axis in axes else axis for axis in range(x.ndim))
    is_shared = all(axis is None or taps.shape[axis] == 1 for axis in lines)

    def spans(axis: int, sizes: tuple[int, ...]) -> list[Span]:
        if axis not in axes:
            return apart(tuple(filter(None, sizes)))
        count = counts[axis]  # a tile with fewer outputs than taps would mostly transform its halo
        return under_taps(
            sizes, kept[axis].start - count + 1, count, len(kept[axis]), Boundary.CONSTANT, count
        )

    def reach(chunks: Chunks) -> Tiling:
        every = tuple(spans(*each) for each in enumerate(chunks))
        return Tiling(
            every,
            lambda tile: functools.partial(_on_tile, valid, axes, tile),
            {} if is_shared else {1: lines},
        )

    return in_tiles("convolve", (x, taps), (tuple(map(len, kept)), dtype), reach)


def _on_tile(valid: Function, axes: tuple[int, ...], tile: tuple[Span, ...], x: Array, taps: Array) -> Array:
    for axis in axes:
        origin = tile[axis].detail
        x = stretch(x, axis, origin, origin + tile[axis].outputs + taps.shape[axis] - 1)
    return valid(x, taps)
