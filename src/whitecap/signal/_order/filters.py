"""Median and rank filters."""

import math
import operator
from typing import Any

from ..._core.arrays import Array, DType, Shape
from ..._core.ranking import Ranking
from ..._core.warning import warn
from ..._core.window import Window
from ..._interop import library_of
from ..._interop.host import host_array
from ..._ops import rank as _op
from ..._ops.lazy import known


def medfilt(volume: Any, kernel_size: Any = None) -> Array:
    """The median of a box around each sample, with zeros outside the array.

    `kernel_size` is the box's odd length along every axis, or one for each; 3 by default. The data may hold
    integers, float32 or float64, and the result has its shape and dtype. NaN counts as the greatest value.
    """
    volume, dtype = _checked_data(volume, "volume")
    return _median(volume if volume.ndim else volume[None], dtype, kernel_size, as_medfilt=True)


def medfilt2d(input: Any, kernel_size: Any = 3) -> Array:
    """`medfilt` for an image."""
    image, dtype = _checked_data(input, "input")
    as_medfilt = dtype.char not in "Bfd"  # SciPy gives other dtypes the errors and warnings of medfilt
    if image.ndim != 2 and not as_medfilt:
        raise ValueError(f"input must have two axes, but its shape is {tuple(image.shape)}")
    return _median(image if image.ndim else image[None], dtype, kernel_size, as_medfilt=as_medfilt)


def order_filter(a: Any, domain: Any, rank: int) -> Array:
    """The value of place `rank`, from the least, among each sample's neighbours, with zeros outside `a`.

    The neighbours lie under the non-zero entries of `domain`, which is centred on the sample and has an odd
    length along each of its axes. A negative `rank` counts from the greatest.
    """
    footprint = host_array(known(domain, "domain"), "domain").astype(bool)
    if any(extent % 2 == 0 for extent in footprint.shape):
        raise ValueError(f"domain needs an odd length along every axis, but its shape is {footprint.shape}")
    a, dtype = _checked_data(a, "a")
    if footprint.ndim != a.ndim:
        raise RuntimeError(f"a has {a.ndim} axes, but domain has {footprint.ndim}")
    rank, population = operator.index(rank), int(footprint.sum())
    if not -population <= rank < population:
        raise RuntimeError(f"rank is {rank}, but domain picks only {population} samples")
    members = None if population == footprint.size else footprint.tobytes()
    return _centred(a, footprint.shape, members, rank % population, dtype)


def _centred(x: Array, extents: Shape, members: bytes | None, rank: int, dtype: DType) -> Array:
    window = Window(extents, tuple(extent // 2 for extent in extents), members)
    return _op.rank(x, Ranking(window, rank, dtype))


def _checked_data(x: Any, name: str) -> tuple[Array, DType]:
    library = library_of(x)
    x = library.widened(library.accept(x, name))
    dtype = library.dtype(x)
    if dtype.kind not in "iu" and dtype.char not in "fd":
        raise ValueError(f"{name} must hold integers, float32 or float64; {dtype} is not supported")
    return x, dtype if dtype.isnative else dtype.newbyteorder("=")


def _checked_extents(kernel_size: Any, ndim: int, as_medfilt: bool) -> Shape:
    sizes = 3 if kernel_size is None else kernel_size
    if type(sizes) is not int:
        sizes = host_array(known(sizes, "kernel_size"), "kernel_size").tolist()
    sizes = sizes if isinstance(sizes, list) else [sizes] * ndim
    if len(sizes) != ndim:
        problem = (IndexError if len(sizes) < ndim else RuntimeError) if as_medfilt else ValueError
        raise problem(f"kernel_size has {len(sizes)} lengths, but the data has {ndim} axes")
    if any(size % 2 != 1 or size < 0 for size in sizes):
        raise ValueError(f"kernel_size must be odd and positive along every axis, but it is {kernel_size}")
    return tuple(map(int, sizes))


def _median(x: Array, dtype: DType, kernel_size: Any, *, as_medfilt: bool) -> Array:
    extents = _checked_extents(kernel_size, x.ndim, as_medfilt)
    if as_medfilt and any(map(operator.gt, extents, x.shape)):
        message = f"kernel_size exceeds the data's shape {tuple(x.shape)}, so every window includes zeros"
        warn(message)
    return _centred(x, extents, None, math.prod(extents) // 2, dtype)
