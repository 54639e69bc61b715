"""Launches `frequency_response` on the GPU."""

import functools
import math
import struct

from ..._core.arrays import Array, Shape
from ..._core.frequency_response import Response, row_axes
from ..._core.integers import ceil_div, power_of_two
from . import frequency_response_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import Launch
from .signal import cpp_type, words

_MOST_AXES, _TERM_BYTES = 64, 16
_AXIS, _PLACE = struct.Struct("=2qd"), struct.Struct("=2q")


def frequency_response(out: Array, x: Array, p: Response) -> None:
    x = runtime.compact(x)
    launch, rest = _plan(x.shape, p, runtime.limits().processors)
    runtime.launch(launch, words(runtime.address(out), runtime.address(x)) + rest)


@functools.lru_cache(maxsize=256)
def _plan(shape: Shape, p: Response, processors: int) -> tuple[Launch, bytes]:
    leading = row_axes(shape, tuning.LEAST_COLUMNS)
    rows, columns = math.prod(shape[:leading]), math.prod(shape[leading:])
    across = ceil_div(columns, tuning.THREADS)
    block_rows = power_of_two(rows * across // (processors * tuning.BLOCKS_PER_PROCESSOR))
    block_rows = min(max(block_rows, tuning.LEAST_BLOCK_ROWS), tuning.MOST_BLOCK_ROWS)
    arguments = f"{p.law.value}, {cpp_type(p.dtype)}, {tuning.THREADS}" + ", true" * bool(p.part)
    instance = Instance("frequency_response.cu", f"frequency_response<{arguments}>")
    axes = b"".join(map(_AXIS.pack, shape, p.ascents, p.scales)).ljust(_MOST_AXES * _AXIS.size, b"\0")
    axes += b"".join(_PLACE.pack(*place) for place in p.places(shape)).ljust(_MOST_AXES * _PLACE.size, b"\0")
    return (
        Launch(instance, across * ceil_div(rows, block_rows), tuning.THREADS, block_rows * _TERM_BYTES),
        words(rows, columns, block_rows, leading, len(shape)) + axes,
    )
