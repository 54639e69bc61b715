"""The window of a spectral estimate, scaled so that the spectra come out in the right units."""

from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, operand_dtype
from ..._core.memo import ArrayMemo, frozen
from ..._core.segments import complex_dtype
from ..._core.warning import warn
from ..._interop import accepted, beside, library_of
from ..._ops.frame import stretch
from .._design import scipy_design
from .._named_windows import for_scipy, window_key

_USUAL_LENGTH = 256
_designs = ArrayMemo()


def is_named(window: Any) -> bool:
    return isinstance(window, str | tuple)


def checked_window(window: Any, nperseg: Any, samples: int) -> tuple[Any, int]:
    """The window, by name or as an array, and the length of a segment."""
    if not is_named(window):
        window, _ = accepted(window, "window")
        if window.ndim != 1 or window.shape[0] == 0:
            raise ValueError(f"window must be a name or a 1-D array, but its shape is {tuple(window.shape)}")
        length = window.shape[0]
        if nperseg is not None and nperseg != length:
            raise ValueError(f"nperseg is {nperseg}, but the window has {length} samples")
        if length > samples:
            raise ValueError(f"the window has {length} samples, but the signal has only {samples}")
        return window, length
    length = _USUAL_LENGTH if nperseg is None else int(nperseg)
    if length < 1:
        raise ValueError(f"nperseg must be at least 1, not {nperseg}")
    if length > samples:
        warn(f"nperseg={length} is greater than the signal's length, so it is cut to {samples}")
    return window, min(length, samples)


def unit_window(
    window: Any, length: int, size: int, is_density: bool, real: DType, like: Array
) -> tuple[Array | None, float]:
    """The window as `segment_spectra` takes it, and the factor on powers that remains.

    Together they give it unit energy for a density, and unit sum otherwise.
    """
    if not is_named(window):
        dtype = operand_dtype(library_of(window).dtype(window), complex_dtype(real))
        window = beside(window, like, np.promote_types(dtype, np.float64))
        return _scaled(window, size, is_density, dtype), 1.0
    if isinstance(window, str) and window == "boxcar":
        return None, 1 / length if is_density else 1 / length**2

    def design() -> Array:
        weights = scipy_design().get_window(for_scipy(window), length)
        return frozen(_scaled(weights, size, is_density, real))

    return _designs.get((window_key(window), length, size, is_density, real), design), 1.0


def _scaled(window: Array, size: int, is_density: bool, dtype: DType) -> Array:
    library = library_of(window)
    xp = library.xp
    norm = xp.sqrt(xp.sum(xp.abs(window) ** 2)) if is_density else xp.abs(xp.sum(window))
    return stretch(library.astype(window / norm, dtype), 0, 0, size)
