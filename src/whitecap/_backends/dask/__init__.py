"""Dask arrays: builds a graph whose tasks run the same primitive on chunks."""

from ..._core.arrays import Array
from ..._core.primitive import Operands, Params, Primitive
from .halo import map_with_halo


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    unfused = primitive.unfused(operands, params)
    if unfused is not None:
        return unfused
    return map_with_halo(primitive, operands, params, primitive.reach(operands[0].chunks, params))
