"""NumPy arrays: serial Numba kernels, run on one thread pool."""

import numpy as np

from ..._core.arrays import Array
from ..._core.detour import detour
from ..._core.host_memory import allocator
from ..._core.primitive import Operands, Params, Primitive, is_empty
from .. import load

_ALIGNMENT = 16  # of a new array


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    out = primitive.allocate(operands[0].shape, params, allocator.get())
    fill(primitive, out, operands, params)
    return out


def fill(primitive: Primitive[Params], out: Array, operands: Operands, params: Params) -> None:
    if is_empty(out):
        return
    # A primitive without results works in place, so it stays with its operands.
    if (elsewhere := detour.get()) and primitive.results(operands[0].shape, params):
        elsewhere.fill(primitive, out, operands, params)
    else:
        load(f"cpu.{primitive.name}", primitive.name)(out, *operands, params)


def can_fill(out: Array, operands: Operands) -> bool:
    arrays = (each for each in operands if isinstance(each, np.ndarray))
    return out.ctypes.data % _ALIGNMENT == 0 and not any(np.may_share_memory(out, each) for each in arrays)
