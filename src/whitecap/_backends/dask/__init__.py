"""Dask arrays: builds a graph whose tasks run the same primitive on chunks."""

from ..._core.arrays import Array
from ..._core.primitive import Operands, Params, Primitive
from .tiles import map_tiles


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    x = operands[0]
    tiling = primitive.reach(operands, x.chunks, params)
    if tiling is not None and all(x.numblocks[axis] == 1 for axis in tiling.whole):
        return map_tiles(primitive, operands, params, tiling)
    unfused = primitive.unfused(operands, params)
    if unfused is None:
        raise NotImplementedError(
            f"whitecap's {primitive.name} cannot run on a Dask array; call .compute() first"
        )
    return unfused
