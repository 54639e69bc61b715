"""Dask arrays: builds a graph whose tasks run the same primitive on chunks."""

import math

from ..._core.arrays import Array
from ..._core.primitive import Operands, Params, Primitive
from ..._interop.dask import without_empty_chunks
from .. import load
from .carry import with_run_ups
from .lines import with_whole_lines
from .tiles import map_tiles


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    if primitive.merged_in:
        return load(f"dask.{primitive.merged_in}", primitive.name)(primitive, operands, params)
    x = operands[0]
    tiling = primitive.reach(operands, x.chunks, params)
    if tiling is not None and not (tiling.prefers_unfused and any(x.numblocks[a] > 1 for a in tiling.whole)):
        sizes = [math.prod(shape) * dtype.itemsize for shape, dtype in primitive.results(x.shape, params)]
        fitted = with_whole_lines(x, tiling.whole, sum(sizes))
        if fitted is not x:
            operands = [fitted, *operands[1:]]
            tiling = primitive.reach(operands, fitted.chunks, params) or tiling
        return map_tiles(primitive, operands, params, with_run_ups(tiling, fitted))
    unfused = primitive.unfused(
        [without_empty_chunks(each) if hasattr(each, "dask") else each for each in operands], params
    )
    if unfused is None:
        raise NotImplementedError(
            f"whitecap's {primitive.name} cannot run on a Dask array; call .compute() first"
        )
    return unfused
