"""Direct convolution of 2-D arrays, with boundary modes."""

from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, filtered_dtype, operand_dtype
from ..._core.boundary import Boundary
from ..._core.stencil import Stencil
from ..._interop import accepted, beside, library_of
from ..._ops.correlate import correlate
from .direct import convolve_along, convolve_directly
from .pair import checked_pair, count_of, kept_window

_BOUNDARIES = {
    "fill": Boundary.CONSTANT,
    "pad": Boundary.CONSTANT,
    "wrap": Boundary.WRAP,
    "circular": Boundary.WRAP,
    "symm": Boundary.SYMMETRIC,
    "symmetric": Boundary.SYMMETRIC,
}
# Up to this many taps in the filters' outer product, one pass with it beats a pass with each.
_MOST_JOINT_TAPS = 49


def convolve2d(in1: Any, in2: Any, mode: str = "full", boundary: str = "fill", fillvalue: Any = 0) -> Array:
    """Convolve two 2-D arrays by direct sums.

    Parameters
    ----------
    in1, in2 : NumPy, CuPy, torch or Dask arrays, or lists
    mode : str
        "full", "same" or "valid", as in `convolve`.
    boundary : str
        How `in1` continues past its edges: "fill" with `fillvalue`, "wrap" around, or "symm" for its mirror
        image.

    Returns
    -------
    array
        In the inputs' common dtype. Integers wrap around on overflow.
    """
    return _combine(in1, in2, mode, boundary, fillvalue, correlates=False)


def correlate2d(in1: Any, in2: Any, mode: str = "full", boundary: str = "fill", fillvalue: Any = 0) -> Array:
    """Cross-correlate two 2-D arrays by direct sums. The arguments are those of `convolve2d`."""
    return _combine(in1, in2, mode, boundary, fillvalue, correlates=True)


def sepfir2d(input: Any, hrow: Any, hcol: Any) -> Array:
    """Convolve an image's rows with `hrow` and its columns with `hcol`, mirroring it at the edges.

    Both filters have an odd length. The result has the image's shape, in the common dtype of it and float32.
    """
    image, image_dtype = accepted(input, "input")
    if image.ndim != 2:
        raise ValueError(f"input must have 2 dimensions, but it has {image.ndim}")
    if image_dtype.char in "gG":
        raise ValueError("input holds long doubles; convert it to double precision")
    library, dtype = library_of(image), filtered_dtype(image_dtype)
    row, column = _odd_filter(hrow, "hrow", image, dtype), _odd_filter(hcol, "hcol", image, dtype)
    with library.working_on(image):
        if count_of(image) == 0:
            return library.copy(library.astype(image, dtype))
        is_small = len(row) * len(column) <= _MOST_JOINT_TAPS
        if is_small and type(row) is type(column):
            origin = -(len(column) // 2), -(len(row) // 2)
            stencil = Stencil(origin, tuple(image.shape), dtype, True, Boundary.SYMMETRIC)
            return correlate(image, column[:, None] * row, stencil)
        along_rows = convolve_along(image, row, 1, dtype, Boundary.SYMMETRIC)
        return convolve_along(along_rows, column, 0, dtype, Boundary.SYMMETRIC)


def _odd_filter(value: Any, name: str, image: Array, dtype: DType) -> Array:
    taps, tap_dtype = accepted(value, name)
    if taps.ndim != 1 or taps.shape[0] % 2 == 0:
        raise ValueError(f"{name} must be 1-D and of odd length, but its shape is {tuple(taps.shape)}")
    if tap_dtype.kind == "c" and dtype.kind != "c":
        raise TypeError(f"{name} is complex, but the result takes the dtype of input, which is real")
    return beside(taps, image, operand_dtype(tap_dtype, dtype))


def _combine(in1: Any, in2: Any, mode: str, boundary: str, fillvalue: Any, correlates: bool) -> Array:
    pair = checked_pair(in1, in2)
    if pair.first.ndim != 2:
        raise ValueError(f"in1 and in2 must have 2 dimensions, but they have {pair.first.ndim}")
    library, window = library_of(pair.like), kept_window(mode, pair)
    extension = _BOUNDARIES.get(boundary) if isinstance(boundary, str) else None
    if extension is None:
        raise ValueError(f"boundary is {boundary!r}, but the choices are {', '.join(_BOUNDARIES)}")
    fill = _checked_fill(fillvalue, pair.dtype) if extension is Boundary.CONSTANT else 0
    if mode == "valid":
        extension, fill = Boundary.CONSTANT, 0
    elif mode == "same" and correlates:  # SciPy centres an even filter the other way here than in `correlate`
        window = window._replace(start=tuple(count // 2 for count in pair.second.shape))

    with library.working_on(pair.like):
        if 0 in window.outputs or count_of(pair.second) == 0:
            return library.adopt(np.zeros(window.outputs, pair.dtype), pair.like)
        if count_of(pair.first) == 0:
            if extension is not Boundary.CONSTANT:
                raise ValueError(f"in1 is empty, so the boundary {boundary!r} has nothing to repeat")
            pair = pair._replace(first=np.full((1, 1), fill, pair.dtype))
        return convolve_directly(pair, window, correlates, extension, fill)


def _checked_fill(value: Any, dtype: DType) -> complex:
    if type(value) is int and value == 0:
        return 0
    library = library_of(value)
    if library.tracks_gradient(value):
        raise TypeError("fillvalue requires a gradient, but gradients flow only to in1 and in2")
    value = value if library.backend == "cpu" else library.to_numpy(value)
    if np.iscomplexobj(value) and dtype.kind not in "cO":
        raise ValueError(f"fillvalue is the complex {value!r}, but in1 and in2 are real")
    try:
        fill = np.array(value, dtype)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"fillvalue is {value!r}, which the result's dtype {dtype} cannot hold") from None
    if fill.size != 1:
        raise ValueError(f"fillvalue must be one number, but its shape is {fill.shape}")
    number = fill.item()
    return number.real if type(number) is complex and number.imag == 0 else number
