"""NumPy arrays: serial Numba kernels, run on one thread pool."""

import numpy as np

from ..._core.arrays import Array
from ..._core.primitive import Operands, Params, Primitive
from .. import load


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    out = np.empty(*primitive.result(operands[0].shape, params))
    if out.size:
        load(f"cpu.{primitive.name}", primitive.name)(out, *operands, params)
    return out
