"""Filters whose arithmetic is the user's: a Python callable or a `scipy.LowLevelCallable`.

They run on the host, in C order, on double-precision samples. The result goes back to the input's device.
A `whitecap.kernel` goes to `compiled` instead.
"""

import array
import collections
import functools
import itertools
import operator
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._backends import load
from ..._core.arrays import Array, DType, checked_axis
from ..._core.boundary import Boundary
from ..._core.low_level import CFunction, c_function
from ..._interop import library_of
from ..._interop.host import hosted
from ..._kernel import Kernel
from ..._ops.local_code import Block, Locality, local_code, shape_of
from .._arguments import boundary_of, centre_of, chosen_axes, image, size_or_footprint, window_origins
from .._learned import fixed
from .._output import converted, output_for
from .patches import Windows, blocks, sources_of, within

_WINDOW_FUNCTION = "int (double *, intptr_t, double *, void *)"
_LINE_FUNCTION = "int (double *, intptr_t, double *, intptr_t, void *)"
_BLOCK_SAMPLES = 2**16  # so that a block stays in the cache


def generic_filter(
    input: Array,
    function: Any,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: Any = 0,
    extra_arguments: tuple[Any, ...] = (),
    extra_keywords: dict[str, Any] | None = None,
    *,
    axes: Any = None,
) -> Array:
    """Each output is `function(samples)`, for the samples under the footprint as a 1-D NumPy array.

    A `whitecap.kernel` is compiled into the loop, and runs where the input is.
    """
    x, dtype = image(input)
    axes = chosen_axes(axes, x.ndim)
    extents, members = size_or_footprint(size, footprint, axes, x.ndim)
    centres = tuple(map(centre_of, extents, window_origins(origin, axes, x.ndim)))
    windows = Windows(extents, centres, boundary_of(mode), float(fixed(cval, "cval")))
    out = output_for(output, x, dtype)
    callback = _checked_callback(function, _WINDOW_FUNCTION, extra_arguments, extra_keywords)
    members = np.ones(extents, bool) if members is None else members.copy()
    if isinstance(function, Kernel):
        from .compiled import over_windows  # it loads Numba

        on_block = functools.partial(over_windows, function, extra_arguments, extra_keywords or {})
    else:
        on_block = functools.partial(_over_windows, callback)
    code = functools.partial(on_block, windows, members, out.dtype)
    return out.deliver(local_code(code, x, windows.locality(tuple(x.shape)), lambda _: out.dtype))


def generic_filter1d(
    input: Array,
    function: Any,
    filter_size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
    extra_arguments: tuple[Any, ...] = (),
    extra_keywords: dict[str, Any] | None = None,
) -> Array:
    """`function(extended line, output line)` fills each line, given `filter_size - 1` more samples."""
    x, dtype = image(input)
    out = output_for(output, x, dtype)
    if operator.index(filter_size) < 1:
        raise RuntimeError(f"filter_size must be at least 1, not {filter_size}")
    axis, centre, boundary = checked_axis(axis, x.ndim), centre_of(filter_size, origin), boundary_of(mode)
    cval = fixed(cval, "cval")
    callback = _checked_callback(function, _LINE_FUNCTION, extra_arguments, extra_keywords)
    code = functools.partial(_over_lines, callback, axis, filter_size, centre, boundary, cval, out.dtype)
    # The function sees all of a line, and may use all of it.
    locality = Locality([None if each == axis else 0 for each in range(x.ndim)], False, tuple(x.shape))
    return out.deliver(local_code(code, x, locality, lambda _: out.dtype))


class _Callback(NamedTuple):
    """It holds no address, which would mean nothing in a Dask worker's process."""

    function: Any
    signature: str
    arguments: tuple[Any, ...]

    def compiled(self) -> CFunction | None:
        return c_function(self.function, self.signature)

    def map(self, *rows: Any) -> Iterator[Any]:
        """It adds no Python frame to a call, as a loop would."""
        return map(self.function, *rows, *map(itertools.repeat, self.arguments))


def _checked_callback(function: Any, signature: str, arguments: Any, keywords: Any) -> _Callback:
    c_function(function, signature)
    if not isinstance(arguments, tuple) or not isinstance(keywords, dict | None):
        raise RuntimeError("extra_arguments must be a tuple, and extra_keywords a dict")
    bound = functools.partial(function, **keywords) if keywords and callable(function) else function
    return _Callback(bound, signature, arguments)


def _over_windows(
    callback: _Callback, windows: Windows, members: NDArray[np.bool_], dtype: DType, x: Array, wanted: Block
) -> Array:
    compiled, source, result = callback.compiled(), hosted(x), np.empty(shape_of(wanted), dtype)
    most = _BLOCK_SAMPLES if compiled else max(1, 2 * _BLOCK_SAMPLES // members.size)
    for block in blocks(result.shape, most):
        patch = windows.patch(source, within(wanted, block), np.dtype(np.float64))
        if compiled:
            values = load("cpu.user_filters", "over_windows")(compiled, patch, members)
        else:
            rows = load("cpu.user_filters", "window_rows")(patch, members)
            values = np.frombuffer(array.array("d", list(callback.map(rows))))
        _store(result[block or ...], values.reshape(shape_of(block)))
    return library_of(x).adopt(result, x)


def _over_lines(
    callback: _Callback, axis: int, size: int, centre: int, boundary: Boundary, cval: float, dtype: DType,
    x: Array, wanted: Block,
) -> Array:  # fmt: skip
    compiled, result, length = callback.compiled(), np.empty(shape_of(wanted), dtype), x.shape[axis]
    source, target = (np.moveaxis(each, axis, -1) for each in (hosted(x)[wanted], result))
    outside = np.r_[-centre:0, length : length + size - 1 - centre]
    margins, mirrored = outside + centre, sources_of(boundary, outside.tolist(), max(length, 1))
    for block in blocks(target.shape, max(_BLOCK_SAMPLES, length)):
        part = source[block]
        lines, filtered = np.empty((*part.shape[:-1], length + size - 1)), np.zeros(part.shape)
        lines[..., centre : centre + length] = part
        lines[..., margins] = cval if boundary is Boundary.CONSTANT else part[..., mirrored]
        rows = lines.reshape(-1, lines.shape[-1]), filtered.reshape(-1, length)
        if compiled:
            load("cpu.user_filters", "over_lines")(compiled, *rows)
        else:
            collections.deque(callback.map(*rows), maxlen=0)
        _store(target[block], filtered)
    return library_of(x).adopt(result, x)


def _store(target: NDArray[Any], values: NDArray[np.float64]) -> None:
    with np.errstate(invalid="ignore", over="ignore"):
        target[...] = values if target.dtype.kind == "f" else converted(values, target.dtype)
