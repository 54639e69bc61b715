"""NumPy arrays: serial Numba kernels, run on one thread pool."""

import numpy as np

from ..._core.arrays import Array
from ..._core.primitive import Operands, Params, Primitive, is_empty
from .. import load


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    out = primitive.allocate(operands[0].shape, params, np.empty)
    if not is_empty(out):
        load(f"cpu.{primitive.name}", primitive.name)(out, *operands, params)
    return out
