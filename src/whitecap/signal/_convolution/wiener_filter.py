"""The local Wiener filter."""

import math
import operator
from typing import Any

import numpy as np

from ..._core.arrays import Array, Shape, resized
from ..._interop import accepted, beside, library_of
from ..._ops.shrink import local_variance, shrink
from .._spectra.operands import adopted
from .any_rank import correlate
from .pair import count_of

# Up to this many samples in the window, one pass over the data beats a pass along each axis.
_MOST_JOINT_TAPS = 49


def wiener(im: Any, mysize: Any = None, noise: Any = None) -> Array:
    """Pull each sample towards its local mean, by the share of the local variance that is noise.

    Parameters
    ----------
    im : NumPy, CuPy, torch or Dask array, or a list
        Of any rank. It is taken to be zero past its edges.
    mysize : int, or one for each axis
        The extent of the window; 3 by default.
    noise : number or array, optional
        The power of the noise; the average of the local variance by default.

    Returns
    -------
    array
        Of the shape of `im`, in double precision.
    """
    im, im_dtype = accepted(im, "im")
    library, dtype = library_of(im), np.promote_types(im_dtype, np.float64)
    window = _checked_window(3 if mysize is None else mysize, im.ndim)
    with library.working_on(im):
        if noise is not None:
            noise, noise_dtype = accepted(noise, "noise")
            if np.broadcast_shapes(tuple(noise.shape), tuple(im.shape)) != tuple(im.shape):
                raise ValueError(f"noise has the shape {tuple(noise.shape)}, but im has {tuple(im.shape)}")
            if noise_dtype.kind == "c" and dtype.kind != "c":
                raise TypeError("noise is complex, but im is real")
            noise = adopted(beside(noise, im, dtype), im, dtype)
        x = adopted(im, im, dtype)
        if count_of(x) == 0:
            return library.copy(x)
        squares = _window_sums(x * x, window)  # first, so that its temporary is gone before the sums are made
        sums, count = _window_sums(x, window), math.prod(window)
        variance = local_variance(sums, squares, count)
        return shrink(x, sums, variance, variance.mean() if noise is None else noise, count)


def _checked_window(size: Any, ndim: int) -> Shape:
    size = library_of(size).to_numpy(size)
    window = tuple(map(operator.index, size.tolist() if size.ndim else [size.item()] * ndim))
    if len(window) != ndim or min(window, default=1) < 1:
        raise ValueError(f"mysize must be positive, for each of the {ndim} axes of im, but it is {window}")
    return window


def _window_sums(x: Array, window: Shape) -> Array:
    if math.prod(window) <= _MOST_JOINT_TAPS:
        return correlate(x, np.ones(window), "same", "direct")
    for axis, length in enumerate(window):
        if length > 1:
            x = correlate(x, np.ones(resized((1,) * x.ndim, axis, length)), "same")
    return x
