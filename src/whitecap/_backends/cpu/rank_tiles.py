"""Moves tiles between an array of any rank and layout and a thread's memory, for the rank kernels.

A tile is a box of outputs with its margins, after the boundary mode. All tiles have one shape: the last along
an axis is moved back to end with the array. Copies move bytes, so one compilation serves every dtype.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Shape
from ..._core.integers import ceil_div, round_up
from ..._core.ranking import Ranking, element_strides, tile_outputs, with_margins
from ..._core.window import Window
from . import rank_tuning as tuning
from .compiler import helper, keep_compact, kernel
from .correlate_vectors import copy_bytes
from .lines import address_of
from .memory import read, write
from .rank_tuning import EXCHANGE_BYTES
from .sources import source_of

_AXIS = np.dtype(
    [
        (name, "i8")
        for name in ["size", "centre", "outputs", "side", "tiles", "every", "in_x", "in_out", "in_tile"]
    ]
)
_JOB = np.dtype([(name, "i8") for name in ["x", "out", "boundary", "fill", "cell", "rows", "result_rows"]])

Task = tuple[Callable[[int, int], Any], int]  # what fills a range of tiles, and their number


def longest_last(
    out: NDArray[Any], x: NDArray[Any], params: Ranking
) -> tuple[NDArray[Any], NDArray[Any], Ranking]:
    """The axes in the order of the footprint's extents, for windows that slide along the last."""
    axes = tuple(sorted(range(x.ndim), key=params.window.extents.__getitem__))
    return out.transpose(axes), x.transpose(axes), params.transposed(axes)


def in_cells(
    out: NDArray[Any], x: NDArray[Any], params: Ranking
) -> tuple[NDArray[Any], NDArray[Any], Ranking]:
    """The task as `Tiles` takes it, with long rows and the footprint's longest other axis first.

    A short last axis that the footprint does not span, such as that of colours, makes the cells.
    """
    if x.ndim > 1 and params.window.extents[-1] == 1 and x.shape[-1] < tuning.LEAST_ROW:
        x = x if x.strides[-1] == x.itemsize else x.copy()
    else:
        out, x = out[..., None], x[..., None]
    last = x.ndim - 2
    # Very short rows cost more to start than to gather from afar.
    row = last if x.shape[last] >= tuning.LEAST_SPANNED_ROW else x.shape.index(max(x.shape[:-1]))
    others = (axis for axis in range(last + 1) if axis != row)
    axes = (*sorted(others, key=params.window.extents.__getitem__, reverse=True), row)
    extents, centres, members = params.window
    params = params._replace(window=Window(extents[: last + 1], centres[: last + 1], members))
    return out.transpose(*axes, -1), x.transpose(*axes, -1), params.transposed(axes)


def wide_tile(shape: Shape, cell: int, params: Ranking) -> Shape:
    """Its outputs. Long rows stream best, so the last axis is cut as if the footprint were wide."""
    widened = (
        *params.window.extents[:-1],
        max(params.window.extents[-1], tuning.STREAMING_EXTENT * params.dtype.itemsize // cell),
    )
    return tile_outputs(shape, widened, tuning.NETWORK_TILE_BYTES // cell, tuning.LEAST_TILE_WINDOWS)


class Tiles:
    """`x` and `out` have a last axis beyond those of `params`, which is contiguous and is moved whole.

    `steps` are a tile's strides, in such cells.
    """

    def __init__(
        self, out: NDArray[Any], x: NDArray[Any], params: Ranking, outputs: Shape, steps: Shape
    ) -> None:
        shape, cell = x.shape[:-1], x.shape[-1] * x.itemsize
        self.counts = tuple(map(ceil_div, shape, outputs))
        self._arrays = x, out, np.full(x.shape[-1], params.fill, params.dtype)
        sides, in_tile = with_margins(outputs, params.window.extents), [step * cell for step in steps]
        cuts = shape, params.window.centres, outputs, sides, self.counts, element_strides(self.counts)
        self.axes = np.array(list(zip(*cuts, x.strides, out.strides, in_tile, strict=False)), _AXIS)
        source, target, fill = map(address_of, self._arrays)
        rows = math.prod(sides[:-1]), math.prod(outputs[:-1])
        self.job = np.array([(source, target, params.boundary, fill, cell, *rows)], _JOB)

    def __len__(self) -> int:
        return math.prod(self.counts)

    def task(self, run: Any, sizes: Shape, *arguments: Any) -> Task:
        """Calls `run(job, axes, first, stop, buffers, *arguments)` with aligned buffers of these sizes."""

        def work(first: int, stop: int) -> Any:
            memory = np.empty(sum(sizes) + EXCHANGE_BYTES * (len(sizes) + 1), np.uint8)
            buffers = [address_of(memory)]
            for size in (0, *sizes[:-1]):
                buffers.append(round_up(buffers[-1] + size, EXCHANGE_BYTES))
            return run(self.job, self.axes, first, stop, tuple(buffers[1:]), *arguments)

        return work, len(self)


@helper
def copy_cells(target: int, target_step: int, source: int, source_step: int, count: int, cell: int) -> None:
    keep_compact()
    if target_step == source_step == cell:
        copy_bytes(target, source, count * cell)
    elif cell == 1:
        for index in range(count):
            write(target + index * target_step, read(source + index * source_step, np.uint8(0)))
    elif cell == 2:
        for index in range(count):
            write(target + index * target_step, read(source + index * source_step, np.uint16(0)))
    elif cell == 4:
        for index in range(count):
            write(target + index * target_step, read(source + index * source_step, np.uint32(0)))
    elif cell == 8:
        for index in range(count):
            write(target + index * target_step, read(source + index * source_step, np.uint64(0)))
    else:
        for index in range(count):
            copy_bytes(target + index * target_step, source + index * source_step, cell)


@helper
def _first_output(axis: Any, number: int) -> int:
    return min(number // axis.every % axis.tiles * axis.outputs, axis.size - axis.outputs)


@helper
def gather(job: Any, axes: Any, number: int, tile: int) -> None:
    keep_compact()
    last, cell = axes[-1], job.cell
    start = _first_output(last, number) - last.centre
    low, high = max(-start, 0), min(last.side, last.size - start)
    for row in range(job.rows):
        source, target, rest, is_filled = job.x, tile, row, False
        for turn in range(2, len(axes) + 1):
            axis = axes[-turn]
            place = rest % axis.side
            rest //= axis.side
            index = source_of(job.boundary, _first_output(axis, number) + place - axis.centre, axis.size)
            is_filled |= index < 0
            source, target = source + index * axis.in_x, target + place * axis.in_tile
        if is_filled:
            copy_cells(target, cell, job.fill, np.int64(0), last.side, cell)
            continue
        copy_cells(target + low * cell, cell, source + (start + low) * last.in_x, last.in_x, high - low, cell)
        for beyond in range(last.side - high + low):
            place = beyond if beyond < low else beyond - low + high
            index = source_of(job.boundary, start + place, last.size)
            copy_bytes(target + place * cell, job.fill if index < 0 else source + index * last.in_x, cell)


@helper
def place_of_row(job: Any, axes: Any, number: int, row: int) -> tuple[int, int]:
    """Of a tile's row of outputs: the offset of its first window's corner in the tile, and its address."""
    offset, address = 0, job.out + _first_output(axes[-1], number) * axes[-1].in_out
    for turn in range(2, len(axes) + 1):
        axis = axes[-turn]
        place = row % axis.outputs
        row //= axis.outputs
        offset += place * axis.in_tile
        address += (_first_output(axis, number) + place) * axis.in_out
    return offset, address


@helper
def scatter(job: Any, axes: Any, number: int, results: int) -> None:
    """Each result lies where its window's corner does in the tile."""
    keep_compact()
    for row in range(job.result_rows):
        offset, target = place_of_row(job, axes, number, row)
        copy_cells(target, axes[-1].in_out, results + offset, job.cell, axes[-1].outputs, job.cell)


@kernel
def move_tile(job: Any, axes: Any, number: int, tile: int, inward: bool) -> None:
    if inward:
        gather(job[0], axes, number, tile)
    else:
        scatter(job[0], axes, number, tile)
