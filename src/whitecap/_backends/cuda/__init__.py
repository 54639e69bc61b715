"""CuPy arrays: our CUDA C++ kernels, compiled on first use.

Launchers reach the GPU only through `runtime`, so the tests can run them over an emulator.
"""

from ..._core.arrays import Array
from ..._core.primitive import Operands, Params, Primitive, is_empty
from .. import load
from . import runtime


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    with runtime.device_of(operands[0]):
        out = primitive.allocate(operands[0].shape, params, runtime.empty)
        launch(primitive, out, operands, params)
    return out


def launch(primitive: Primitive[Params], out: Array, operands: Operands, params: Params) -> None:
    """Fill `out`, on the current device and stream."""
    if not is_empty(out):
        load(f"cuda.{primitive.name}", primitive.name)(out, *operands, params)
