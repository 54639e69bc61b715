"""Dask arrays: builds a graph whose tasks run the same primitive on chunks."""

import math

from ..._core.arrays import Array
from ..._core.primitive import Operands, Params, Primitive
from .lines import with_whole_lines
from .tiles import map_tiles


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    x = operands[0]
    tiling = primitive.reach(operands, x.chunks, params)
    if tiling is not None and tiling.whole:
        sizes = [math.prod(shape) * dtype.itemsize for shape, dtype in primitive.results(x.shape, params)]
        x = with_whole_lines(x, tiling.whole, sum(sizes))
        operands = [x, *operands[1:]]
        tiling = primitive.reach(operands, x.chunks, params)
    if tiling is not None:
        return map_tiles(primitive, operands, params, tiling)
    unfused = primitive.unfused(operands, params)
    if unfused is None:
        raise NotImplementedError(
            f"whitecap's {primitive.name} cannot run on a Dask array; call .compute() first"
        )
    return unfused
