"""Sums, moments, medians and histograms of labelled pixels.

Without `labels`, a function measures the whole input, and without `index`, all pixels with a positive label
together. With an array as `index`, it measures each of those labels, and the result has the index's shape.
"""

import operator
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType
from ..._core.tallies import Statistic
from ..._interop import NUMPY, library_of
from ..._interop.host import on_host
from ..._ops.lazy import is_lazy, when_known
from ..._ops.roots import root
from .._learned import constant
from .selection import INTEGER, REAL, Selection, select


def area(image: Any, label_image: Any = None, index: Any = None) -> Any:
    """The number of pixels with each label, as in dask-image. Without labels, it is the image's size."""
    chosen = select(image, label_image, index, allow_complex=True)
    counted = chosen.parts()[0] if chosen.labels is None else chosen._replace(x=chosen.labels)
    return chosen.shaped(counted.measure(Statistic.COUNT, INTEGER))


def sum_labels(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The sum of each label's values: float64 for an array of labels, and as `numpy.sum` has it for one."""
    chosen = select(input, labels, index, allow_complex=True)
    kind = chosen.dtype.kind
    if chosen.shape:
        return chosen.shaped(_linear(chosen, Statistic.SUM))
    if kind in "biu":
        return chosen.shaped(chosen.measure(Statistic.SUM, np.dtype(np.uint64) if kind == "u" else INTEGER))
    return chosen.shaped(_converted(_linear(chosen, Statistic.SUM), chosen.dtype))


def sum(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The older name of `sum_labels`."""
    return sum_labels(input, labels, index)


def mean(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The mean of each label's values, in double precision; NaN for a label without pixels."""
    chosen = select(input, labels, index, allow_complex=True)
    return chosen.shaped(_linear(chosen, Statistic.MEAN))


def variance(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The mean squared distance of each label's values from their mean; NaN for a label without pixels."""
    chosen = select(input, labels, index, allow_complex=True)
    return chosen.shaped(_variances(chosen))


def standard_deviation(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The square root of `variance`."""
    chosen = select(input, labels, index, allow_complex=True)
    with library_of(chosen.x).working_on(chosen.x):
        return chosen.shaped(root(_variances(chosen)))


def median(input: Any, labels: Any = None, index: Any = None) -> Any:
    """The median of each label's values; NaN for a label without pixels."""
    chosen = select(input, labels, index)
    constant(chosen.x, "the input of median")
    if chosen.dtype.kind != "f":
        return chosen.shaped(chosen.measure(Statistic.MEDIAN, REAL))
    medians = chosen.measure(Statistic.MEDIAN, library_of(chosen.x).dtype(chosen.x))
    return chosen.shaped(_converted(medians, chosen.dtype))


def center_of_mass(input: Any, labels: Any = None, index: Any = None) -> Any:
    """Each label's mean coordinates, weighted by the input.

    One group gives a tuple. Several give a list of tuples for NumPy input, and otherwise an (n, ndim) array.
    """
    chosen = select(input, labels, index)
    return chosen.points(chosen.measure(Statistic.CENTRE, REAL))


def histogram(input: Any, min: Any, max: Any, bins: int, labels: Any = None, index: Any = None) -> Any:
    """Counts of each label's values in `bins` equal bins from `min` to `max`, both included.

    For an array of labels, NumPy input gives an array of arrays, with None for a label without pixels.
    Other kinds give one array with a last axis of bins, and zeros for such a label.
    """
    if labels is None and index is not None:
        raise ValueError("index names labels, but there are no labels")
    bins = operator.index(bins)
    if bins < 1:
        raise ValueError(f"bins must be at least 1, not {bins}")
    edges, chosen = when_known(_edges, min, max, bins), select(input, labels, index)
    if (is_lazy(min) or is_lazy(max)) and not is_lazy(chosen.x):
        raise NotImplementedError(
            "min or max is a Dask array but the input is not; call .compute() on it first"
        )
    table = chosen.measure(Statistic.HISTOGRAM, INTEGER, edges, bins=bins)
    if index is None or library_of(table) is not NUMPY:
        return (table if len(chosen.shape) == 1 else table.reshape(*chosen.shape, bins + 1))[..., :bins]
    rows = (
        row if found else None for row, found in zip(table[:, :bins], table.any(axis=1).tolist(), strict=True)
    )
    return np.fromiter(rows, object, len(table)).reshape(chosen.shape)[()]


def _edges(least: Any, greatest: Any, bins: int) -> Array:
    low, high = on_host(least, "min"), on_host(greatest, "max")
    if not -np.inf < low <= high < np.inf:
        raise ValueError(f"min and max must be finite and in order, but they are {low} and {high}")
    return np.linspace(low, high, bins + 1).astype(REAL)


def _linear(chosen: Selection, statistic: Statistic) -> Array:
    real, *imaginary = (part.measure(statistic, REAL) for part in chosen.parts())
    with library_of(real).working_on(real):
        return real + 1j * imaginary[0] if imaginary else real


def _variances(chosen: Selection) -> Array:
    real, *imaginary = (part.measure(Statistic.VARIANCE, REAL) for part in chosen.parts())
    with library_of(real).working_on(real):
        return real + imaginary[0] + 0j if imaginary else real


def _converted(numbers: Array, dtype: DType) -> Array:
    return library_of(numbers).astype(numbers, dtype)
