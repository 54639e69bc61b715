"""Small footprints on large arrays: a selection network compiled to straight code, which stays in registers.

Lanes are neighbours in a row, and each owns the outputs of several rows, which share comparisons. Results go
straight to the output. NaN would break the comparisons, so a tile that holds one goes to `rank_by_network`.
"""

import functools
import hashlib
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..._core.arrays import Shape
from ..._core.ranking import Ranking, element_strides, with_margins
from . import rank_tuning as tuning
from .compiler import helper, kernel
from .memory import size_of
from .pointers import pointer_to
from .prefetching import prefetch
from .rank_by_network import by_network
from .rank_tiles import Task, Tiles, gather, place_of_row, wide_tile
from .registers import REGISTER_BYTES
from .selection_network import exchanged, mean_runs, network_for, vector_at


def by_registers(out: NDArray[Any], x: NDArray[Any], params: Ranking) -> Task | None:
    """Takes what `in_cells` gives. None if the network would take too long to compile."""
    cell = x.shape[-1] * x.itemsize
    plan = _plan_for(x.shape[:-1], cell, params) if out.strides[-2] == cell else None
    if plan is None:
        return None
    run, outputs, steps, tile_bytes, starts = plan
    like = np.uint8(0) if params.dtype.kind == "b" else params.dtype.type(0)
    work, count = Tiles(out, x, params, outputs, steps).task(run, (tile_bytes,), tile_bytes, starts, like)

    def work_around_nan(first: int, stop: int) -> None:
        while (first := work(first, stop)) < stop:
            carefully, _ = by_network(out, x, params)  # which cuts the same tiles
            carefully(first, first + 1)
            first += 1

    return work_around_nan, count


@functools.lru_cache(maxsize=64)
def _plan_for(shape: Shape, cell: int, params: Ranking) -> tuple[Any, Shape, Shape, int, NDArray[Any]] | None:
    if params.window.population > tuning.MOST_COMPILED_SAMPLES:
        return None
    (down, across), outputs = mean_runs(params.window), wide_tile(shape, cell, params)
    rows = tuning.compiled_rows(down, params.window.population)
    if (
        outputs[0] < rows
        or outputs[-1] * cell < REGISTER_BYTES
        or across * params.dtype.itemsize > rows * tuning.MOST_UNSHARED_BYTES
    ):
        return None
    key = params.window._replace(centres=()), rows, 1, params.rank  # one kernel serves every centre
    network, sides = network_for(*key), with_margins(outputs, params.window.extents)
    if len(network.steps) > tuning.MOST_COMPILED_STEPS:
        return None
    steps = element_strides(sides)
    starts = np.unique(network.inputs[:, :-1] @ np.array(steps[:-1], np.int64)) * cell
    return _kernel_for(key, cell), outputs, steps, sides[0] * steps[0] * cell, starts


def _fetch(address: int) -> None:
    prefetch(address)


@helper
def _has_nan(address: int, count: int, like: Any) -> bool:
    values, found = pointer_to(address, like), False
    for index in range(count):
        found |= values[index] != values[index]
    return found


@functools.lru_cache(maxsize=64)
def _kernel_for(key: tuple[Any, ...], cell: int) -> Any:
    network = network_for(*key)
    rows, inputs = len(network.outputs), list(map(tuple, network.inputs.tolist()))
    lines = sorted({sample[:-1] for sample in inputs})

    @intrinsic
    def filter_rows(
        typing: Any, tile: Any, starts: Any, out: Any, pitch: Any, length: Any, ahead: Any, like: Any
    ) -> Any:
        """`starts` has the offset in the tile of each of `lines`. All sizes are in bytes.

        What lies `ahead` of each result is fetched meanwhile, so that gathering it need not wait for memory.
        """

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
            tile, table, out, pitch, length, ahead, zero = args
            table, integer = context.make_array(starts)(context, builder, table).data, tile.type
            sources = {
                line: builder.add(tile, builder.load(builder.gep(table, [integer(index)])))
                for index, line in enumerate(lines)
            }
            last = builder.sub(length, integer(REGISTER_BYTES))
            with cgutils.for_range_slice(builder, integer(0), length, integer(REGISTER_BYTES)) as (at, _):
                at = builder.select(builder.icmp_signed("<", at, last), at, last)
                values: dict[int, Any] = {}

                def place(start: Any, offset: Any) -> Any:
                    return vector_at(
                        builder, builder.add(builder.add(start, at), offset), zero, REGISTER_BYTES
                    )

                def value(slot: int) -> Any:
                    if slot not in values:  # loading at the first use keeps fewer values waiting
                        *line, column = inputs[slot]
                        values[slot] = builder.load(
                            place(sources[tuple(line)], integer(column * cell)), align=1
                        )
                    return values[slot]

                for a, b, low, high in network.steps.tolist():
                    values[low], values[high] = exchanged(builder, value(a), value(b), like)
                for row, slot in enumerate(network.outputs.tolist()):
                    target = place(out, builder.mul(pitch, integer(row)))
                    builder.store(value(slot), target, align=1)
                    wanted = builder.add(builder.ptrtoint(target, integer), ahead)
                    context.compile_internal(builder, _fetch, types.void(types.int64), [wanted])

        return types.void(types.int64, starts, *[types.int64] * 4, like), emit

    def run(
        job: Any, axes: Any, first: int, stop: int, buffers: Any, tile_bytes: int, starts: Any, like: Any
    ) -> int:
        """Returns the number of the first tile that it leaves undone."""
        tile, height = buffers[0], axes[0].outputs if len(axes) > 1 else 1
        abreast = job[0].result_rows // height
        for number in range(first, stop):
            gather(job[0], axes, number, tile)
            if _has_nan(tile, tile_bytes // size_of(like), like):
                return number
            # The next tile's samples, if the input lies as the output does.
            ahead = (
                job[0].x
                - job[0].out
                + place_of_row(job[0], axes, number + 1, 0)[1]
                - place_of_row(job[0], axes, number, 0)[1]
            )
            for top in range(0, height, rows):
                for row in range(abreast):
                    offset, out = place_of_row(job[0], axes, number, min(top, height - rows) * abreast + row)
                    filter_rows(
                        tile + offset, starts, out, axes[0].in_out, axes[-1].outputs * cell, ahead, like
                    )
        return stop

    run.__qualname__ += hashlib.sha256(repr((key, cell)).encode()).hexdigest()  # the key of its cache
    return kernel(run)
