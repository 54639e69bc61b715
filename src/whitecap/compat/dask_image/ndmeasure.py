"""Labels and their statistics. Every result is a Dask array, positions too, but that of `find_objects`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import ndimage
from ..._core.arrays import Array
from ..._core.warning import warn
from ..._interop import library_of
from ._boxes import find_objects
from ._laziness import dask_array, lazy

__all__ = [
    "area", "center_of_mass", "extrema", "find_objects", "histogram", "label", "labeled_comprehension",
    "maximum", "maximum_position", "mean", "median", "minimum", "minimum_position", "standard_deviation",
    "sum", "sum_labels", "variance",
]  # fmt: skip


def label(image: Any, structure: Any = None, wrap_axes: Any = None) -> tuple[Array, Array]:
    """The labels, in SciPy's order, and their number. Objects go on across the ends of `wrap_axes`."""
    labels, count = ndimage.label(lazy(image), structure, wrap_axes=wrap_axes)
    return labels, count.astype(labels.dtype)


def area(image: Any, label_image: Any = None, index: Any = None) -> Array:
    """The number of pixels with each label."""
    return ndimage.area(lazy(image), label_image, index)


def sum_labels(image: Any, label_image: Any = None, index: Any = None) -> Array:
    """The sum of each label's values, in double precision."""
    x = lazy(image)
    return _doubled(ndimage.sum_labels(x if x.dtype.kind in "biu" else _doubled(x), label_image, index))


def sum(image: Any, label_image: Any = None, index: Any = None) -> Array:
    """The older name of `sum_labels`."""
    warn("ndmeasure.sum is now called sum_labels", DeprecationWarning)
    return sum_labels(image, label_image, index)


def mean(image: Any, label_image: Any = None, index: Any = None) -> Array:
    """The mean of each label's values."""
    return ndimage.mean(lazy(image), label_image, index)


def median(image: Any, label_image: Any = None, index: Any = None) -> Array:
    """The median of each label's values, in double precision."""
    return _doubled(ndimage.median(lazy(image), label_image, index))


def variance(image: Any, label_image: Any = None, index: Any = None) -> Array:
    """The variance of each label's values."""
    return ndimage.variance(lazy(image), label_image, index)


def standard_deviation(image: Any, label_image: Any = None, index: Any = None) -> Array:
    """The square root of `variance`."""
    return ndimage.standard_deviation(lazy(image), label_image, index)


def minimum(image: Any, label_image: Any = None, index: Any = None) -> Array:
    """The least value of each label."""
    return ndimage.minimum(lazy(image), label_image, index)


def maximum(image: Any, label_image: Any = None, index: Any = None) -> Array:
    """The greatest value of each label."""
    return ndimage.maximum(lazy(image), label_image, index)


def minimum_position(image: Any, label_image: Any = None, index: Any = None) -> Array:
    """Where each label's first least value is: a row of coordinates each."""
    return _stacked(ndimage.minimum_position(lazy(image), label_image, index))


def maximum_position(image: Any, label_image: Any = None, index: Any = None) -> Array:
    """Where each label's first greatest value is: a row of coordinates each."""
    return _stacked(ndimage.maximum_position(lazy(image), label_image, index))


def extrema(image: Any, label_image: Any = None, index: Any = None) -> tuple[Array, ...]:
    """`minimum`, `maximum`, `minimum_position` and `maximum_position` together."""
    return tuple(map(_stacked, ndimage.extrema(lazy(image), label_image, index)))


def center_of_mass(image: Any, label_image: Any = None, index: Any = None) -> Array:
    """Each label's mean coordinates, weighted by the image, along a last axis after those of `index`."""
    centres = _stacked(ndimage.center_of_mass(lazy(image), label_image, index))
    if label_image is None or np.ndim(index) < 2:
        return centres
    return centres.reshape(*np.shape(index), centres.shape[-1])


def histogram(image: Any, min: Any, max: Any, bins: int, label_image: Any = None, index: Any = None) -> Array:
    """An object array of each label's counts in NumPy, with None for a label that has no pixels."""
    x, index = lazy(image), None if label_image is None else index
    counts, sizes = ndimage.histogram(x, min, max, bins, label_image, index), area(x, label_image, index)
    axes = tuple(range(sizes.ndim))
    return dask_array.blockwise(
        *(_boxed, axes, counts, (*axes, len(axes)), sizes, axes),
        concatenate=True,
        align_arrays=False,
        meta=np.empty((0,) * len(axes), object),
    )


def labeled_comprehension(
    image: Any,
    label_image: Any,
    index: Any,
    func: Any,
    out_dtype: Any,
    default: Any,
    pass_positions: bool = False,
) -> Array:
    """`func` of each label's values, as `out_dtype`, or `default` for a label without pixels."""
    x = lazy(image)
    if label_image is None:
        label_image, index = dask_array.ones(x.shape, chunks=x.chunks, dtype=bool), 1
    elif index is None:
        label_image, index = lazy(label_image) > 0, 1
    return ndimage.labeled_comprehension(x, label_image, index, func, out_dtype, default, pass_positions)


def _doubled(x: Array) -> Array:
    return x.astype(np.result_type(x.dtype, np.float64))


def _stacked(result: Any) -> Array:
    return dask_array.stack(result) if isinstance(result, tuple) else result


def _boxed(counts: Array, sizes: Array) -> NDArray[Any]:
    counts, sizes = (library_of(each).to_numpy(each) for each in (counts, sizes))
    rows = zip(counts.reshape(-1, counts.shape[-1]), sizes.flat, strict=True)
    return np.fromiter((row if size else None for row, size in rows), object, sizes.size).reshape(
        sizes.shape
    )[()]
