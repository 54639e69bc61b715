"""CuPy arrays: our CUDA C++ kernels, compiled on first use.

Launchers reach the GPU only through `runtime`, so the tests can run them over an emulator.
"""

import functools
from collections.abc import Callable

from ..._core.arrays import Array
from ..._core.primitive import Operands, Params, Primitive, is_empty
from .. import load
from . import runtime

_ALIGNMENT = 256  # of a new array


def run(primitive: Primitive[Params], operands: Operands, params: Params) -> Array:
    device = runtime.device_of(operands[0])
    if device is not runtime.ALREADY_THERE:  # even an empty context shows in the cost of a small call
        with device:
            return run(primitive, operands, params)
    out = primitive.allocate(operands[0].shape, params, runtime.empty)
    if not is_empty(out):
        _launcher(primitive.name)(out, *operands, params)
    return out


def fill(primitive: Primitive[Params], out: Array, operands: Operands, params: Params) -> None:
    with runtime.device_of(operands[0]):
        launch(primitive, out, operands, params)


def can_fill(out: Array, operands: Operands) -> bool:
    first = runtime.address(out)

    def overlaps(x: Array) -> bool:
        reaches = [stride * (length - 1) for stride, length in zip(x.strides, x.shape, strict=True)]
        low = runtime.address(x) + sum(min(reach, 0) for reach in reaches)
        return low < first + out.nbytes and first < low + sum(map(abs, reaches)) + x.itemsize

    return first % _ALIGNMENT == 0 and not any(overlaps(x) for x in operands if type(x) is type(out))


def launch(primitive: Primitive[Params], out: Array, operands: Operands, params: Params) -> None:
    """Fill `out`, on the current device and stream."""
    if not is_empty(out):
        _launcher(primitive.name)(out, *operands, params)


@functools.cache
def _launcher(name: str) -> Callable[..., None]:
    return load(f"cuda.{name}", name)
