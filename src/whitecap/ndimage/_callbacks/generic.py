"""Filters whose arithmetic is the user's: a Python callable or a `scipy.LowLevelCallable`.

They run on the host, in C order, on double-precision samples. The result goes back to the input's device.
"""

import array
import collections
import functools
import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._backends import load
from ..._core.arrays import Array, checked_axis
from ..._core.boundary import Boundary
from ..._core.low_level import c_function
from ..._interop import library_of
from .._arguments import boundary_of, centre_of, chosen_axes, image, size_or_footprint, window_origins
from .._output import converted, output_for
from .hosting import hosted
from .patches import Windows, blocks, sources_of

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
    """Each output is `function(samples)`, for the samples under the footprint as a 1-D NumPy array."""
    x, dtype = image(input)
    axes = chosen_axes(axes, x.ndim)
    extents, members = size_or_footprint(size, footprint, axes, x.ndim)
    centres = tuple(map(centre_of, extents, window_origins(origin, axes, x.ndim)))
    windows = Windows(extents, centres, boundary_of(mode), float(cval))
    out = output_for(output, x, dtype)
    compiled = c_function(function, _WINDOW_FUNCTION)
    call = _mapper(function, extra_arguments, extra_keywords)
    members = np.ones(extents, bool) if members is None else members
    source, result = hosted(x), np.empty(x.shape, out.dtype)
    for block in blocks(
        result.shape, _BLOCK_SAMPLES if compiled else max(1, 2 * _BLOCK_SAMPLES // members.size)
    ):
        patch, target = windows.patch(source, block, np.dtype(np.float64)), result[block or ...]
        if compiled:
            values = load("cpu.user_filters", "over_windows")(compiled, patch, members)
        else:
            rows = load("cpu.user_filters", "window_rows")(patch, members)
            values = np.frombuffer(array.array("d", list(call(rows))))
        _store(target, values.reshape(target.shape))
    return out.deliver(library_of(x).adopt(result, x))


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
    compiled = c_function(function, _LINE_FUNCTION)
    call = _mapper(function, extra_arguments, extra_keywords)
    result, length = np.empty(x.shape, out.dtype), x.shape[axis]
    source, target = (np.moveaxis(each, axis, -1) for each in (hosted(x), result))
    outside = np.r_[-centre:0, length : length + filter_size - 1 - centre]
    margins, mirrored = outside + centre, sources_of(boundary, outside.tolist(), max(length, 1))
    for block in blocks(target.shape, max(_BLOCK_SAMPLES, length)):
        part = source[block]
        lines, filtered = np.empty((*part.shape[:-1], length + filter_size - 1)), np.zeros(part.shape)
        lines[..., centre : centre + length] = part
        lines[..., margins] = cval if boundary is Boundary.CONSTANT else part[..., mirrored]
        rows = lines.reshape(-1, lines.shape[-1]), filtered.reshape(-1, length)
        if compiled:
            load("cpu.user_filters", "over_lines")(compiled, *rows)
        else:
            collections.deque(call(*rows), maxlen=0)
        _store(target[block], filtered)
    return out.deliver(library_of(x).adopt(result, x))


def _mapper(function: Any, arguments: Any, keywords: Any) -> Callable[..., Iterator[Any]]:
    """`map` with the extra arguments. It adds no Python frame to a call, as a loop would."""
    if not isinstance(arguments, tuple) or not isinstance(keywords, dict | None):
        raise RuntimeError("extra_arguments must be a tuple, and extra_keywords a dict")
    bound = functools.partial(function, **keywords) if keywords and callable(function) else function
    return lambda *rows: map(bound, *rows, *map(itertools.repeat, arguments))


def _store(target: NDArray[Any], values: NDArray[np.float64]) -> None:
    with np.errstate(invalid="ignore", over="ignore"):
        target[...] = values if target.dtype.kind == "f" else converted(values, target.dtype)
