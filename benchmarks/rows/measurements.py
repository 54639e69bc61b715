"""Labelled statistics, Fourier filters, and the functions that call back into Python."""

import functools
from typing import Any

import numpy as np
import scipy.ndimage

from ..images import blobs, cucim, pixels
from ..row import Array, Row


def _labelled(dtype: str, threshold: float, first: int = 1, **size: Any) -> tuple[Any, ...]:
    """Makers of an image, of the labels of blobs, and of an index of them."""
    labelling = functools.cache(lambda device: scipy.ndimage.label(blobs(threshold, **size)(device)))
    return (
        pixels(dtype, **size),
        lambda device: labelling(device)[0],
        lambda device: np.arange(first, labelling(device)[1] + 1),
    )


def _centroids(measure: Any, x: Any, labels: Any, index: Any) -> Any:
    return measure.regionprops_table(labels, x, properties=("centroid_weighted",))


_center_of_mass = Row(
    "center_of_mass",
    lambda ndimage, x, labels, index: ndimage.center_of_mass(x, labels, index),
    _labelled("f4", 1, scale=0.5),
    {"cuda": 4, "cpu": 4},
    {"cuda": cucim(_centroids, "measure")},
    roundings=2**29,  # one of the data's float32: masses of signed noise nearly cancel
    package="ndimage",
)

HEADLINE = [_center_of_mass]
FAMILIES = [  # with no integer images, on which CuPy takes minutes
    _center_of_mass.variant("odd size", inputs=_labelled("f4", 1, scale=0.5, trim=37)),
    _center_of_mass.variant("float64, with the background", inputs=_labelled("f8", 0.5, first=0, scale=0.5)),
    _center_of_mass.variant("3-D", inputs=_labelled("f4", 1, rank=3, scale=0.5)),
]


def _label(field: Array) -> Array:
    return scipy.ndimage.label(field > 1)[0]


def _labels(data: Any) -> Any:
    return data.derived("labels of blobs", _label, -1, 1024)


def _index(data: Any) -> Any:
    return data.derived("index of blobs", lambda field: np.arange(1, _label(field).max() + 1), -1, 1024)


def _measurement(name: str) -> Any:
    return lambda ndimage, data: getattr(ndimage, name)(data("f4", -1, 1024), _labels(data), _index(data))


def _fourier(name: str) -> Any:
    return lambda ndimage, data: getattr(ndimage, name)(data("c8", -1, 1024), 2.5)


def _slope(line: Array, out: Array) -> None:
    np.subtract(line[2:], line[:-2], out=out)


_MEASUREMENTS = (
    "area center_of_mass extrema maximum maximum_position mean median minimum minimum_position "
    "standard_deviation sum sum_labels variance"
)
_FOURIER = "fourier_ellipsoid fourier_gaussian fourier_shift fourier_uniform"
NAMESAKES = {
    **{f"ndimage.{name}": _measurement(name) for name in _MEASUREMENTS.split()},
    **{f"ndimage.{name}": _fourier(name) for name in _FOURIER.split()},
    "ndimage.histogram": lambda ndimage, data: ndimage.histogram(
        data("f4", -1, 1024), -3, 3, 32, _labels(data), _index(data)
    ),
    "ndimage.find_objects": lambda ndimage, data: ndimage.find_objects(_labels(data)),
    "ndimage.value_indices": lambda ndimage, data: ndimage.value_indices(_labels(data)),
    "ndimage.labeled_comprehension": lambda ndimage, data: ndimage.labeled_comprehension(
        data("f4", -1, 1024), _labels(data), _index(data), lambda values: values.max(), float, 0
    ),
    # A Python call for each pixel is too slow for the full size.
    "ndimage.generic_filter": lambda ndimage, data: ndimage.generic_filter(data("f4", 128, 128), max, 3),
    "ndimage.generic_filter1d": lambda ndimage, data: ndimage.generic_filter1d(
        data("f4", -1, 1024), _slope, 3
    ),
    "ndimage.vectorized_filter": lambda ndimage, data: ndimage.vectorized_filter(
        data("f4", -1, 1024), lambda windows, axis: windows.mean(axis), size=3
    ),
    "ndimage.watershed_ift": lambda ndimage, data: ndimage.watershed_ift(data("u1", -1, 1024), _labels(data)),
}
