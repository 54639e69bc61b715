"""`generic_filter` with a `whitecap.kernel`, which is compiled into the loop on the image's own device."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, Shape
from ..._core.boundary import Boundary, boundary_terms
from ..._interop import library_of
from ..._interop.exchange.buffer import c_strides
from ..._kernel import Kernel
from ..._kernel.calls import over_indices
from ..._kernel.decorator import in_order
from ..._kernel.loops import unravelled, with_index_tuple
from ..._ops.any_library import is_on_gpu
from ..._ops.local_code import Block, shape_of
from .._output import converted
from .patches import Windows

# A window of up to so many samples has a compilation of its own, which can keep it in registers.
_MOST_UNROLLED = 64
# Up to so many, it lies on a thread's stack. Larger ones lie in a scratch array, a row for each worker.
_MOST_ON_STACK = 512
_SCRATCH_BYTES = 128 << 20
_MOST_CPU_WORKERS = 256


def over_windows(
    callback: Kernel, arguments: tuple[Any, ...], keywords: dict[str, Any], windows: Windows,
    members: NDArray[np.bool_], dtype: DType, x: Array, wanted: Block,
) -> Array:  # fmt: skip
    extras = tuple(in_order(callback, 1, arguments, keywords).values())
    library, shape, lengths = library_of(x), shape_of(wanted) or (1,), tuple(x.shape) or (1,)
    corner = tuple(part.start for part in wanted) or (0,)
    places = np.ascontiguousarray(np.argwhere(np.atleast_1d(members)) - (windows.centres or 0))
    offsets, count = places @ np.array(c_strides(lengths, 1)), len(places)
    reach = tuple(places.min(axis=0, initial=0).tolist()), tuple(places.max(axis=0, initial=0).tolist())
    with library.working_on(x):
        samples = x.reshape(-1)
        out = _empty(x, (math.prod(shape),), np.dtype(np.float64) if dtype.char == "e" else dtype)
        scratch = _scratch(x, len(out), count) if count > _MOST_ON_STACK else None
    if scratch is not None:
        places, offsets = library.adopt(places, x), library.adopt(offsets, x)
    values = {
        "input": (samples, lengths, corner, int(windows.boundary), float(windows.fill.real)),
        "footprint": (places, offsets, *reach),
        "extra_arguments": extras,
        "output": (out, shape),
        "scratch": scratch,
    }
    loop = _loop(callback, count, dtype)
    over_indices(loop, shape if scratch is None else (len(scratch),), values, with_index_tuple)
    return converted(out.reshape(shape_of(wanted)), dtype)


def _scratch(x: Array, pixels: int, count: int) -> Array:
    workers = min(pixels if is_on_gpu(x) else min(pixels, _MOST_CPU_WORKERS), _SCRATCH_BYTES // (8 * count))
    return _empty(x, (max(workers, 1), count), np.dtype(np.float64))


def _empty(like: Array, shape: Shape, dtype: DType) -> Array:
    xp = library_of(like).xp
    return xp.empty(shape, dtype=getattr(xp, dtype.name), device=like.device)


def _loop(callback: Kernel, count: int, dtype: DType) -> Kernel:
    """For windows of `count` samples. Loops that close over equal values share their compiled code."""
    is_unrolled = 0 < count <= _MOST_UNROLLED
    capacity = count if is_unrolled else _MOST_ON_STACK
    # SciPy cuts off a double's fraction, and then wraps around; a GPU would saturate.
    storable: Callable[[Any], Any] = np.int64 if dtype.kind in "biu" and dtype.itemsize < 8 else np.float64

    def on_stack(index: Any, image: Any, footprint: Any, extras: Any, output: Any, scratch: None) -> None:
        out, shape = output
        window, flat = np.empty(capacity)[: capacity if is_unrolled else len(footprint[1])], 0
        _gather(window, index, image, footprint)
        for axis in range(len(shape)):
            flat = flat * shape[axis] + index[axis]
        out[np.uint64(flat)] = storable(np.float64(callback(window, *extras)))

    def in_scratch(index: Any, image: Any, footprint: Any, extras: Any, output: Any, scratch: Any) -> None:
        out, shape = output
        window = scratch[index[0]]
        for flat in range(index[0], len(out), len(scratch)):
            _gather(window, unravelled(flat, shape), image, footprint)
            out[flat] = storable(np.float64(callback(window, *extras)))

    loop = Kernel(in_scratch if count > _MOST_ON_STACK else on_stack)
    loop.__name__ = callback.__name__
    return loop


def _gather(window: Any, index: Any, image: Any, footprint: Any) -> None:
    samples, lengths, corner, boundary, fill = image
    places, offsets, lowest, highest = footprint
    centre, is_inside = 0, True
    for axis in range(len(lengths)):
        position = corner[axis] + index[axis]
        centre = centre * lengths[axis] + position
        is_inside &= (position + lowest[axis] >= 0) & (position + highest[axis] < lengths[axis])
    if is_inside:
        for k in range(len(window)):
            window[k] = samples[np.uint64(centre + offsets[k])]
    else:
        for k in range(len(window)):
            source = _source(index, places[k], lengths, corner, boundary)
            window[k] = fill if source < 0 else np.float64(samples[source])


def _source(index: Any, place: Any, lengths: Any, corner: Any, boundary: int) -> int:
    """The flat position of the sample that a window sees at one of its places, or -1 for the constant."""
    source = 0
    for axis in range(len(lengths)):
        position = corner[axis] + index[axis] + place[axis]
        if not 0 <= position < lengths[axis]:
            if boundary == Boundary.CONSTANT:
                return -1
            position = boundary_terms(boundary, position, lengths[axis])[0]
        source = source * lengths[axis] + position
    return source
