"""Large two-dimensional boxes of 8-bit data, at a cost that does not grow with the box.

Each column of a tile counts, for all 256 levels, its samples under the window that are no greater. A step
along a row adds one column's counts to the window's and takes away another's, and the result is the number
of levels whose count does not exceed the rank. It is all whole vectors, with no branch for noise to upset.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..._core.integers import even_share
from ..._core.ranking import Ranking, element_strides, with_margins
from . import rank_tuning as tuning
from .compiler import kernel
from .lines import address_of
from .memory import pointer, read, write
from .rank_tiles import Task, Tiles, gather, longest_last, scatter
from .registers import REGISTER_BYTES

_LEVELS = 256
_MOST_HEIGHT, _MOST_EXCESS = 2**8 - 1, 2**15 - 1
# The counts for one sample are the 256 of these that end `level` before the last.
_STAIRS = np.repeat(np.array([0, 1], np.uint8), _LEVELS)
_LANES = REGISTER_BYTES // 2
_NARROW, _WIDE = ir.VectorType(ir.IntType(8), _LANES), ir.VectorType(ir.IntType(16), _LANES)
_COLUMN = ir.VectorType(ir.IntType(8), _LEVELS)


def by_histogram(out: NDArray[Any], x: NDArray[Any], params: Ranking) -> Task | None:
    if params.dtype.itemsize > 1 or params.members is not None or x.ndim < 2:
        return None
    out, x, params = longest_last(out, x, params)
    height, width = params.extents[-2:]
    members, excess = params.population, max(params.rank, params.population - params.rank)
    if (
        not tuning.LEAST_HISTOGRAM_SAMPLES <= members == height * width
        or height > _MOST_HEIGHT
        or excess > _MOST_EXCESS
    ):
        return None
    rows, columns = (
        max(side, 4 * extent) for side, extent in zip(tuning.HISTOGRAM_TILE, (height, width), strict=True)
    )
    outputs = (*[1] * (x.ndim - 2), even_share(x.shape[-2], rows), even_share(x.shape[-1], columns))
    sides = with_margins(outputs, params.extents)
    tiles = Tiles(out[..., None], x[..., None], params, outputs, element_strides(sides))
    sizes = *[sides[-2] * sides[-1]] * 2, sides[-1] * _LEVELS, 2 * _LEVELS
    sign = 128 * (params.dtype.kind == "i")
    return tiles.task(_run, sizes, address_of(_STAIRS) + _LEVELS, params.rank, sign)


def _at(builder: Any, address: Any, kind: Any, index: int = 0) -> Any:
    return builder.gep(pointer(builder, address, kind), [ir.IntType(64)(index)])


@intrinsic
def _update_column(typing: Any, column: Any, added: Any, removed: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        counts, more, fewer = (builder.load(_at(builder, at, _COLUMN), align=1) for at in args)
        builder.store(builder.sub(builder.add(counts, more), fewer), _at(builder, args[0], _COLUMN), align=1)

    return types.void(*[types.int64] * 3), emit


@intrinsic
def _step_window(typing: Any, window: Any, added: Any, removed: Any) -> Any:
    """The window's counts start from `-1 - rank`. Returns how many are still negative."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        levels = _WIDE(None)
        for index in range(_LEVELS // _LANES):
            place = _at(builder, args[0], _WIDE, index)
            more, fewer = (
                builder.zext(builder.load(_at(builder, at, _NARROW, index), align=1), _WIDE)
                for at in args[1:3]
            )
            counts = builder.add(builder.load(place), builder.sub(more, fewer))
            builder.store(counts, place)
            levels = builder.sub(levels, builder.ashr(counts, _WIDE([15] * _LANES)))
        kind = ir.FunctionType(_WIDE.element, [_WIDE])
        total = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.add.v{_LANES}i16")
        return builder.zext(builder.call(total, [levels]), args[0].type)

    return types.int64(*[types.int64] * 3), emit


@kernel
def _run(job: Any, axes: Any, first: int, stop: int, buffers: Any, stairs: int, rank: int, sign: int) -> None:
    tile, results, columns, window = buffers
    byte, pitch, nothing = np.uint8(0), axes[-1].side, stairs - _LEVELS
    height, width = axes[-2].side - axes[-2].outputs + 1, pitch - axes[-1].outputs + 1
    for number in range(first, stop):
        gather(job[0], axes, number, tile)
        for offset in range(0, pitch * _LEVELS, 8):
            write(columns + offset, np.int64(0))
        for top in range(1 - height, axes[-2].outputs):
            for offset in range(0, 2 * _LEVELS, 2):
                write(window + offset, np.int16(-1 - rank))
            for column in range(pitch):
                counts, above = columns + column * _LEVELS, tile + (top - 1) * pitch + column
                removed = stairs - (read(above, byte) ^ sign) if top > 0 else nothing
                _update_column(counts, stairs - (read(above + height * pitch, byte) ^ sign), removed)
                if top >= 0:
                    left = column - width + 1
                    level = _step_window(window, counts, counts - width * _LEVELS if left > 0 else nothing)
                    write(results + top * pitch + max(left, 0), np.uint8(level ^ sign))
        scatter(job[0], axes, number, results)
