"""Arguments of functions that only ask whether a sample is zero."""

from typing import Any

import numpy as np

from .._core.arrays import Array
from .._interop import library_of
from ._arguments import companion, image
from ._output import Output, output_for

_BOOLEAN = Output(np.dtype(bool))


def truth_image(input: Any) -> Array:
    """A real image that is zero where the input is, which may be complex."""
    x, dtype = image(input, allow_complex=True)
    if dtype.kind != "c":
        return x
    with library_of(x).working_on(x):
        return x != 0


def checked_mask(mask: Any, x: Array) -> Array:
    mask, _ = companion(mask, "mask", x)
    if mask.shape != x.shape:
        raise RuntimeError(f"mask has the shape {tuple(mask.shape)}, but the input's is {tuple(x.shape)}")
    return mask


def boolean_output(output: Any, x: Array) -> Output:
    """As in SciPy, an array may have any real dtype, but no notice is taken of a dtype alone."""
    out = output_for(output, x, _BOOLEAN.dtype)
    if out.array is None:
        return _BOOLEAN
    if out.dtype.kind == "c":
        raise TypeError(f"output must be real, but its dtype is {out.dtype}")
    return out
