"""The arguments that many image functions share: the image, `axes`, `mode`, `origin` and footprints."""

import operator
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._core.arrays import Array, DType, Shape
from .._core.boundary import Boundary
from .._core.warning import warn
from .._interop import accepted, library_of
from .._interop.host import host_array, on_host
from ._learned import fixed

_BOUNDARIES = {
    "reflect": Boundary.SYMMETRIC,
    "grid-mirror": Boundary.SYMMETRIC,
    "mirror": Boundary.REFLECT,
    "nearest": Boundary.EDGE,
    "wrap": Boundary.WRAP,
    "grid-wrap": Boundary.WRAP,
    "constant": Boundary.CONSTANT,
    "grid-constant": Boundary.CONSTANT,
}


def image(value: Any, name: str = "input", *, allow_complex: bool = False) -> tuple[Array, DType]:
    """An argument as an array of its own library in the machine's byte order, and its NumPy dtype."""
    x, dtype = accepted(value, name)
    if dtype.kind == "c" and not allow_complex:
        raise TypeError(f"{name} must be real, but its dtype is {dtype}")
    if dtype.char in "gG":
        raise RuntimeError(f"{name} holds long doubles; convert it to double precision")
    if not dtype.isnative:
        dtype = dtype.newbyteorder("=")
        x = library_of(x).astype(x, dtype)
    return x, dtype


def widened_image(value: Any, *, allow_complex: bool = False) -> tuple[Array, DType]:
    """The input of a function that has no half precision."""
    return image(library_of(value).widened(value), allow_complex=allow_complex)


def companion(value: Any, name: str, x: Array) -> tuple[Array, DType]:
    """A second real image, such as a mask or labels, as an array of x's kind on x's device."""
    other, dtype = image(value, name)
    theirs, ours = library_of(other), library_of(x)
    if theirs.backend == "dask" != ours.backend:
        raise NotImplementedError(f"{name} is a Dask array but the input is not; call .compute() on it first")
    their_gpu, our_gpu = theirs.gpu(other), ours.gpu(x)
    if their_gpu is not None and their_gpu != our_gpu:
        place = "the host" if our_gpu is None else f"GPU {our_gpu}"
        raise ValueError(f"the input is on {place} but {name} is on GPU {their_gpu}")
    if theirs is not ours and their_gpu is None:
        other = theirs.to_numpy(other)
    return ours.adopt(other, x), dtype


def chosen_axes(axes: Any, ndim: int, name: str = "axes") -> Shape:
    """`axes` counted from the front, in the caller's order."""
    if axes is None:
        return tuple(range(ndim))
    listed: Any = (axes,) if np.isscalar(axes) else axes
    if not isinstance(listed, Iterable):
        raise ValueError(f"{name} must be None, an integer or a sequence of integers, not {axes!r}")
    given = [operator.index(axis) for axis in listed]
    if not all(-ndim <= axis < ndim for axis in given):
        raise ValueError(f"{name}={axes!r} is out of range for an array with {ndim} axes")
    chosen = tuple(axis % ndim for axis in given)
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"{name}={axes!r} names an axis twice")
    return chosen


def per_axis(value: Any, count: int, name: str) -> tuple[Any, ...]:
    """One host value for each of `count` axes, from a single value or a sequence."""
    if type(value) in (int, float, str, type(None)):
        return (value,) * count
    value = on_host(fixed(value, name))
    if isinstance(value, str) or not np.iterable(value):
        return (value[()] if isinstance(value, np.ndarray) else value,) * count
    values = tuple(value)
    if len(values) != count:
        raise RuntimeError(f"{name} has {len(values)} entries, but {count} axes need one each")
    return values


def boundary_of(mode: Any) -> Boundary:
    """A filter's `mode`. Interpolation tells the "grid-" modes from their namesakes; filters do not."""
    if not isinstance(mode, str) or mode not in _BOUNDARIES:
        raise RuntimeError(f"mode must be one of {', '.join(map(repr, _BOUNDARIES))}, not {mode!r}")
    return _BOUNDARIES[mode]


def centre_of(extent: int, origin: Any) -> int:
    """The place in a window of this extent that lies over the output."""
    centre = extent // 2 + operator.index(origin)
    if not 0 <= centre < extent:
        raise ValueError(
            f"origin {origin} is outside a window of {extent}; "
            f"it must be from {-(extent // 2)} to {(extent - 1) // 2}"
        )
    return centre


def over_all_axes(values: Iterable[Any], axes: Shape, ndim: int, default: Any) -> tuple[Any, ...]:
    """Values given for `axes`, with `default` for the other axes."""
    given = dict(zip(axes, values, strict=True))
    return tuple(given.get(axis, default) for axis in range(ndim))


def window_extents(shape: Shape, axes: Shape, ndim: int, name: str) -> Shape:
    """The shape of a footprint or of weights over all axes.

    As in SciPy, its axes lie along the chosen ones in ascending order, whatever the order of `axes`.
    """
    if len(shape) != len(axes):
        raise RuntimeError(f"{name} has {len(shape)} axes, but {len(axes)} are to be filtered")
    if not all(extent > 0 for extent in shape):
        raise RuntimeError(f"{name} is empty: its shape is {shape}")
    return over_all_axes(shape, tuple(sorted(axes)), ndim, 1)


def window_origins(origin: Any, axes: Shape, ndim: int) -> Shape:
    """The origins of an N-d window over all axes. As in SciPy, a choice of every axis has no order."""
    origins = tuple(map(operator.index, per_axis(origin, len(axes), "origin")))
    return origins if len(axes) == ndim else over_all_axes(origins, axes, ndim, 0)


def size_or_footprint(
    size: Any, footprint: Any, axes: Shape, ndim: int
) -> tuple[Shape, NDArray[np.bool_] | None]:
    """The extents of the window over all axes, and its members, or None if it is a full box."""
    if footprint is None:
        if size is None:
            raise RuntimeError("the window is missing: give size or footprint")
        sizes = tuple(map(operator.index, per_axis(size, len(axes), "size")))
        if any(each < 0 for each in sizes):
            raise ValueError(f"size cannot be negative, but it is {size!r}")
        return window_extents(sizes, axes, ndim, "size"), None
    if size is not None:
        warn("size is ignored, because footprint is given too", UserWarning)
    members = host_array(fixed(footprint, "footprint")).astype(bool, copy=False)
    extents = window_extents(members.shape, axes, ndim, "footprint")
    return extents, None if members.all() else np.ascontiguousarray(members).reshape(extents)
