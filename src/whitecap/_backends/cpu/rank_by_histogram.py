"""Large two-dimensional boxes of 8-bit data, at a cost that hardly grows with the box.

Each column of a tile counts, for all 256 levels, its samples under the window that are no greater. The window
keeps such counts only for a band of levels around the last result. A step along a row adds one column's and
takes away another's, and the result follows from how many do not exceed the rank. Only a result outside the
band takes a branch, to sum another.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..._core.integers import even_share
from ..._core.ranking import Ranking, element_strides, with_margins
from . import rank_tuning as tuning
from .compiler import helper, keep_compact, kernel
from .memory import pointer, read, write
from .rank_tiles import Task, Tiles, gather, longest_last, scatter
from .registers import in_every_lane

_LEVELS, _BAND = 256, tuning.HISTOGRAM_BAND
_MOST_MEMBERS = 2**16 - 1  # the window counts in 16 bits, and so a column, its shorter side, in 8


def by_histogram(out: NDArray[Any], x: NDArray[Any], params: Ranking) -> Task | None:
    if params.dtype.itemsize > 1 or params.window.members is not None or x.ndim < 2:
        return None
    out, x, params = longest_last(out, x, params)
    height, width = params.window.extents[-2:]
    if (
        height == 1
        or not tuning.LEAST_HISTOGRAM_SAMPLES <= params.window.population == height * width <= _MOST_MEMBERS
    ):
        return None
    most = np.maximum(
        tuning.HISTOGRAM_TILE, (tuning.LEAST_TILE_WINDOWS * height, tuning.LEAST_TILE_WINDOWS * width)
    )
    outputs = (*[1] * (x.ndim - 2), *map(even_share, x.shape[-2:], most.tolist()))
    sides = with_margins(outputs, params.window.extents)
    tiles = Tiles(out[..., None], x[..., None], params, outputs, element_strides(sides))
    sizes = *[sides[-2] * sides[-1]] * 2, sides[-1] * _LEVELS, 3 * _BAND
    return tiles.task(_run, sizes, params.rank, 128 * (params.dtype.kind == "i"))


def _counts_at(builder: Any, address: Any, bits: int, levels: int) -> Any:
    return pointer(builder, address, ir.VectorType(ir.IntType(bits), levels))


@intrinsic
def _update_column(typing: Any, column: Any, added: Any, removed: Any) -> Any:
    """Replaces a sample of one level by one of another."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        place = _counts_at(builder, args[0], 8, _LEVELS)
        counts = builder.load(place, align=1)
        # x86 compares only signed bytes.
        levels, middle = counts.type(list(range(-_LEVELS // 2, _LEVELS // 2))), args[0].type(_LEVELS // 2)
        for level, change in zip(args[1:], (builder.add, builder.sub), strict=True):
            sample = in_every_lane(
                builder, builder.trunc(builder.sub(level, middle), ir.IntType(8)), counts.type
            )
            counts = change(counts, builder.sext(builder.icmp_signed(">", sample, levels), counts.type))
        builder.store(counts, place, align=1)

    return types.void(*[types.int64] * 3), emit


@intrinsic
def _update_band(typing: Any, band: Any, added: Any, removed: Any, rank: Any) -> Any:
    """Returns the number of its levels whose count does not exceed the rank."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place = _counts_at(builder, args[0], 16, _BAND)
        counts = builder.load(place, align=1)
        more, fewer = (
            builder.zext(builder.load(_counts_at(builder, address, 8, _BAND), align=1), counts.type)
            for address in args[1:3]
        )
        counts = builder.add(counts, builder.sub(more, fewer))
        builder.store(counts, place, align=1)
        limit = in_every_lane(builder, builder.trunc(args[3], ir.IntType(16)), counts.type)
        within = builder.bitcast(builder.icmp_unsigned("<=", counts, limit), ir.IntType(_BAND))
        return builder.ctpop(builder.zext(within, args[3].type))

    return types.int64(*[types.int64] * 4), emit


@helper
def _move_band(band: int, columns: int, width: int, rank: int) -> tuple[int, int]:
    """Sums the band around the result of the window that starts at `columns`.

    Returns the band's first level, and the result's place in it.
    """
    keep_compact()
    level, step = 0, _LEVELS // 2
    while step >= _BAND // 4:
        count = 0
        for column in range(width):
            count += read(columns + column * _LEVELS + level + step - 1, np.uint8(0))
        level += step * (count <= rank)
        step //= 2
    first, place = min(max(level + step - _BAND // 2, 0), _LEVELS - _BAND), 0
    for offset in range(0, 3 * _BAND, 8):  # the band, and a column of zeros
        write(band + offset, np.int64(0))
    for column in range(width):
        place = _update_band(band, columns + column * _LEVELS + first, band + 2 * _BAND, rank)
    return first, place


@kernel
def _run(job: Any, axes: Any, first: int, stop: int, buffers: Any, rank: int, sign: int) -> None:
    tile, results, columns, band = buffers
    byte, pitch = np.uint8(0), axes[-1].side
    height, width = axes[-2].side - axes[-2].outputs + 1, pitch - axes[-1].outputs + 1
    for number in range(first, stop):
        gather(job[0], axes, number, tile)
        for offset in range(0, pitch * _LEVELS, 8):  # columns start full of the lowest level
            write(columns + offset, height * 0x0101_0101_0101_0101)
        for top in range(1 - height, axes[-2].outputs):
            for column in range(pitch):
                above = tile + (top - 1) * pitch + column
                removed = read(above, byte) ^ sign if top > 0 else 0
                _update_column(columns + column * _LEVELS, read(above + height * pitch, byte) ^ sign, removed)
            lowest = 0
            for left in range(axes[-1].outputs if top >= 0 else 0):
                counts, place = columns + left * _LEVELS, _BAND
                if left > 0:
                    leaving = counts - _LEVELS + lowest
                    place = _update_band(band, leaving + width * _LEVELS, leaving, rank)
                if place == _BAND or (place == 0 and lowest > 0):
                    lowest, place = _move_band(band, counts, width, rank)
                write(results + top * pitch + left, np.uint8((lowest + place) ^ sign))
        scatter(job[0], axes, number, results)
