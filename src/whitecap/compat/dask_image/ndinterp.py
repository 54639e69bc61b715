"""Warps and spline filters. As in dask-image, warps skip the prefilter unless it is asked for."""

from typing import Any

import numpy as np

from ... import ndimage
from ..._core.arrays import Array
from ...ndimage._interpolation import chunking
from ._laziness import lazy

__all__ = ["affine_transform", "map_coordinates", "rotate", "spline_filter", "spline_filter1d"]


def affine_transform(
    image: Any,
    matrix: Any,
    offset: Any = 0.0,
    output_shape: Any = None,
    order: int = 1,
    output_chunks: Any = None,
    **kwargs: Any,
) -> Array:
    """`whitecap.ndimage.affine_transform`, which gets the `kwargs`; `prefilter` is False by default."""
    options = {"order": order, "prefilter": False, **kwargs}
    with chunking.output_chunks(output_chunks):
        return ndimage.affine_transform(lazy(image), matrix, offset, output_shape, **options)


def rotate(
    input_arr: Any,
    angle: float,
    axes: Any = (1, 0),
    reshape: bool = True,
    output_chunks: Any = None,
    **kwargs: Any,
) -> Array:
    """`whitecap.ndimage.rotate`, with the defaults of `affine_transform` here, and the input's chunk size."""
    image = lazy(input_arr)
    with chunking.output_chunks(output_chunks or tuple(max(size, 1) for size in image.chunksize)):
        return ndimage.rotate(image, angle, axes, reshape, **{"order": 1, "prefilter": False, **kwargs})


def map_coordinates(
    input: Any,
    coordinates: Any,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = False,
) -> Array:
    """`whitecap.ndimage.map_coordinates`, but without the prefilter by default."""
    return ndimage.map_coordinates(lazy(input), coordinates, None, order, mode, cval, prefilter)


def spline_filter(
    image: Any,
    order: int = 3,
    output: Any = np.float64,
    mode: str = "mirror",
    output_chunks: Any = None,
    *,
    depth: Any = None,
    **kwargs: Any,
) -> Array:
    """`whitecap.ndimage.spline_filter`. It is exact across chunks, so `depth` changes nothing."""
    return _in_chunks(ndimage.spline_filter(lazy(image), order, output, mode, **kwargs), output_chunks)


def spline_filter1d(
    image: Any,
    order: int = 3,
    axis: int = -1,
    output: Any = np.float64,
    mode: str = "mirror",
    output_chunks: Any = None,
    *,
    depth: Any = None,
    **kwargs: Any,
) -> Array:
    """`spline_filter` along one axis."""
    return _in_chunks(
        ndimage.spline_filter1d(lazy(image), order, axis, output, mode, **kwargs), output_chunks
    )


def _in_chunks(x: Array, chunks: Any) -> Array:
    return x if chunks is None else x.rechunk(chunks)
