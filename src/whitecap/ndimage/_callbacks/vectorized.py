"""A filter whose arithmetic is the user's array code, on the input's own device."""

import math
import numbers
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..._core.arrays import Array, DType, Shape
from ..._core.boundary import Boundary
from ..._interop import NUMPY, library_of
from ..._interop.host import host_array, on_host
from ..._ops.local_code import Block, local_code, shape_of
from .._arguments import boundary_of, centre_of, chosen_axes, image
from .._learned import fixed
from .._output import output_for
from .patches import Windows, blocks, within

# Up to these, a copy of the windows repays itself.
_MOST_ARRANGED_WIDTH, _MOST_ARRANGED_SAMPLES = 9, 81


def vectorized_filter(
    input: Array,
    function: Callable[..., Any],
    *,
    size: Any = None,
    footprint: Any = None,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = None,
    origin: Any = None,
    axes: Any = None,
    batch_memory: float = 2**30,
) -> Array:
    """Each output is what `function(windows, axis=...)` reduces its window to.

    The windows are arrays of the input's kind on its device, in batches of up to `batch_memory` bytes.
    The mode "valid" keeps only the windows that lie inside the input.
    On a Dask array, the function is first tried on one window of ones, to learn the result's dtype.
    """
    x, dtype = image(input, allow_complex=True)
    if not callable(function):
        raise ValueError(f"function must be callable, not {function!r}")
    if (size is None) == (footprint is None):
        raise ValueError("give either size or footprint")
    axes = chosen_axes(axes, x.ndim)
    members = None if footprint is None else host_array(fixed(footprint, "footprint")).astype(bool)
    extents = _integers(size if members is None else members.shape, len(axes), "the window's size")
    windows = _windows(extents, x.ndim, mode, cval, origin)
    most = _windows_in_batch(batch_memory, math.prod(extents) * dtype.itemsize)

    library, last_axes = library_of(x), tuple(range(-len(axes), 0))
    moved = library.xp.moveaxis(x, axes, last_axes)
    shape = _valid_shape(tuple(moved.shape), windows.extents) if mode == "valid" else tuple(moved.shape)
    unmoved = np.moveaxis(np.broadcast_to(0, shape), last_axes, axes).shape
    out = output_for(output, x, np.dtype(np.float64), unmoved)
    code = _Reduction(function, windows, extents, members, most)
    result = local_code(
        code.over, moved, windows.locality(shape), code.dtype_on if all(shape) else lambda _: dtype
    )
    result = library.xp.moveaxis(result, last_axes, axes)
    return result if output is None else out.deliver(result)


class _Reduction(NamedTuple):
    function: Callable[..., Any]
    windows: Windows
    extents: Shape  # along the filtered axes
    members: Any
    most: int  # windows in a batch

    def over(self, x: Array, wanted: Block) -> Array:
        library, shape = library_of(x), shape_of(wanted)

        def reduced(block: Block) -> Array:
            view = _sliding(self.windows.patch(x, within(wanted, block), library.dtype(x)), self.extents)
            if self.members is None:
                values = self.function(
                    _arranged(view, self.extents), axis=tuple(range(-len(self.extents), 0))
                )
            else:
                values = self.function(_members_of(view, self.members), axis=-1)
            return values if isinstance(values, type(x)) else library.adopt(host_array(values), x)

        with library.working_on(x):
            return library.copy(x[wanted]) if 0 in shape else _in_batches(reduced, shape, self.most)

    def dtype_on(self, like: Array) -> DType:
        """Only a trial tells what the function returns."""
        trial = library_of(like).adopt(np.ones((1,) * like.ndim, like.dtype), like)
        with np.errstate(all="ignore"):
            return self.over(trial, (slice(0, 1),) * like.ndim).dtype


def _in_batches(reduced: Callable[[Block], Array], shape: Shape, most: int) -> Array:
    first, *later = blocks(shape, most)
    values = reduced(first)
    library = library_of(values)
    if not later:
        return library.copy(values)  # they may be a view of the input
    result = library.xp.empty_like(library.xp.broadcast_to(values[(0,) * values.ndim + (...,)], shape))
    result[first] = values
    for block in later:
        result[block] = reduced(block)
    return result


def _valid_shape(shape: Shape, extents: Shape) -> Shape:
    if 0 in shape:
        return shape
    if any(map(operator.gt, extents, shape)):
        raise ValueError(f"with mode 'valid' the window must fit the input, but {extents} exceeds {shape}")
    return tuple(length - extent + 1 for length, extent in zip(shape, extents, strict=True))


def _integers(value: Any, count: int, name: str) -> Shape:
    value = on_host(fixed(value, name))
    values = tuple(value) if np.iterable(value) else (value,) * count
    if len(values) != count or not all(isinstance(each, numbers.Integral) for each in values):
        raise ValueError(f"{name} must be an integer for each of {count} axes, not {value!r}")
    return tuple(map(int, values))


def _windows(extents: Shape, ndim: int, mode: Any, cval: Any, origin: Any) -> Windows:
    """Over an array whose filtered axes come last."""
    if not all(extent > 0 for extent in extents):
        raise ValueError(f"the window's size must be positive, but it is {extents}")
    origins = _integers(0 if origin is None else origin, len(extents), "origin")
    try:
        boundary = Boundary.EDGE if mode == "valid" else boundary_of(mode)
    except RuntimeError as error:
        raise ValueError(f"{error}; 'valid' is allowed too") from None
    if mode == "valid" and any(origins):
        raise ValueError("with mode 'valid' no window has a centre, so origin must be 0")
    if cval is not None and boundary is not Boundary.CONSTANT:
        raise ValueError(f"cval is for the mode 'constant', not {mode!r}")
    fill = 0 if cval is None else on_host(fixed(cval, "cval"))
    if np.ndim(fill) or np.asarray(fill).dtype.kind not in "biufc":
        raise ValueError(f"cval must be a number, not {cval!r}")
    centres = (0,) * len(extents) if mode == "valid" else tuple(map(centre_of, extents, origins))
    others = ndim - len(extents)
    return Windows((1,) * others + extents, (0,) * others + centres, boundary, fill)


def _windows_in_batch(batch_memory: Any, window_bytes: int) -> int:
    if (
        not isinstance(batch_memory, int | float | np.integer | np.floating)
        or not batch_memory >= window_bytes
    ):
        raise ValueError(
            f"batch_memory must be at least one window's {window_bytes} bytes, not {batch_memory!r}"
        )
    return int(min(batch_memory, 2**62)) // window_bytes


def _sliding(patch: Array, extents: Shape) -> Array:
    """A view with further axes for the windows along the last ones."""
    axes = tuple(range(patch.ndim - len(extents), patch.ndim))
    if hasattr(patch, "unfold"):
        for axis, extent in zip(axes, extents, strict=True):
            patch = patch.unfold(axis, extent, 1)
        return patch
    view = np.lib.stride_tricks.sliding_window_view(patch, extents, axes)
    return library_of(patch).adopt(view, patch)


def _arranged(view: Array, extents: Shape) -> Array:
    """Small windows with their own axes slowest in memory, so that NumPy reduces many at once."""
    is_small = (
        extents and extents[-1] <= _MOST_ARRANGED_WIDTH and math.prod(extents) <= _MOST_ARRANGED_SAMPLES
    )
    if not is_small or library_of(view) is not NUMPY:
        return view
    first, last = range(len(extents)), range(-len(extents), 0)
    return np.moveaxis(np.moveaxis(view, last, first).copy(), first, last)


def _members_of(view: Array, members: Any) -> Array:
    """Integer indices, since a mask would make a GPU wait for its count."""
    if not members.ndim:
        return view[..., None, None][..., : int(members), : int(members)]  # as in SciPy
    return view[(..., *(library_of(view).adopt(each, view) for each in members.nonzero()))]
