"""NumPy arrays: serial Numba kernels, run on one thread pool."""

import numpy as np

from ..._core.arrays import Array
from ..._core.primitive import Operands, Params, Primitive
from .. import load


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    shape, dtype = primitive.result(operands[0].shape, params)
    if 0 in shape:
        return np.empty(shape, dtype)
    if dtype.char in "gG":
        return load("cpu.long_double", primitive.name)(primitive, operands, params)
    out = np.empty(shape, dtype)
    load(f"cpu.{primitive.name}", primitive.name)(out, *operands, params)
    return out
