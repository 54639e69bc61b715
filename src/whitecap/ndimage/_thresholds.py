"""Thresholds that follow an image's local level."""

from typing import Any

import numpy as np

from .._core.arrays import Array
from .._interop import library_of
from .._ops.whole_lines import with_whole_lines
from ._arguments import image as checked_image
from ._arguments import per_axis
from ._callbacks import generic_filter
from ._learned import as_tensor, constant, is_learned
from ._linear import gaussian_filter, uniform_filter
from ._ranks import median_filter

__all__ = ["threshold_local"]

_METHODS = ("gaussian", "mean", "median", "generic")
_FLOAT64 = np.dtype(np.float64)


def threshold_local(
    image: Any,
    block_size: Any,
    method: str = "gaussian",
    offset: float = 0,
    mode: str = "reflect",
    param: Any = None,
    cval: float = 0,
) -> Array:
    """A float64 threshold for each pixel: the level of the block around it, less `offset`.

    The level is the block's "mean" or "median"; a "gaussian" average, whose sigma is `param` or else
    `(block_size - 1) / 6`; or, for "generic", what the function `param` makes of the block's values.
    The foreground is `image > threshold_local(image, ...)`.
    """
    if method not in _METHODS:
        raise ValueError(f"method is {method!r}, but the choices are {', '.join(_METHODS)}")
    x, dtype = checked_image(image, "image")
    library, sizes = library_of(x), per_axis(block_size, x.ndim, "block_size")
    if not all(size >= 1 for size in sizes):
        raise ValueError(f"block_size must be at least 1, but is {block_size!r}")
    if dtype.char == "e" or (method == "median" and mode in ("constant", "grid-constant")):
        x = library.astype(x, _FLOAT64)  # or the fill value would be rounded to the image's dtype
    options: dict[str, Any] = {"output": _FLOAT64, "mode": mode, "cval": cval}
    if method == "gaussian":
        constant(param, "param")
        level = gaussian_filter(x, [(size - 1) / 6 for size in sizes] if param is None else param, **options)
    elif method == "generic":
        if param is None:
            raise ValueError("the method 'generic' needs a function as param")
        level = generic_filter(x, param, sizes, **options)
    else:
        level = (uniform_filter if method == "mean" else median_filter)(x, sizes, **options)
    if np.isscalar(offset) and offset == 0:
        return level
    # Dask would broadcast the offset into the empty chunks of an axis of length one.
    level = with_whole_lines(level, ())
    if is_learned(offset) or is_learned(level):  # a median's gradient needs the level as it is
        return level - as_tensor(offset, "offset", x)
    with library.working_on(x):
        level -= offset
    return level
