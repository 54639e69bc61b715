"""The rates and the filter that `resample_poly` and `stream.Resampler` share."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._core.arrays import Array, DType, filtered_dtype, operand_dtype, real_dtype
from .._core.memo import ArrayMemo, frozen
from .._core.polyphase import MOST_RATE
from .._interop import accepted, beside, library_of
from ._design import scipy_design
from ._named_windows import for_scipy, window_key

_ZERO_CROSSINGS = 10  # of the designed filter, on each side
_MOST_DESIGNED_RATE = 2**22
_FLOAT64 = np.dtype(np.float64)
_designs = ArrayMemo()


class AlignedFilter(NamedTuple):
    taps: Array
    start: int  # the centre tap, which joins the first sample to the first output
    dtype: DType  # of the result


def checked_rate(rate: Any, name: str) -> int:
    if type(rate) is not int:
        try:
            whole = int(rate)
        except (TypeError, ValueError, OverflowError) as error:
            kind = TypeError if isinstance(error, TypeError) else ValueError
            raise kind(f"{name} must be a whole number, not {rate!r}") from None
        if whole != rate:
            raise ValueError(f"{name} must be a whole number, not {rate!r}; scale both rates to integers")
        rate = whole
    if not 1 <= rate <= MOST_RATE:
        raise ValueError(f"{name} must be from 1 to 2**{MOST_RATE.bit_length() - 1}, not {rate}")
    return rate


def lowest_terms(up: Any, down: Any) -> tuple[int, int]:
    up, down = checked_rate(up, "up"), checked_rate(down, "down")
    common = math.gcd(up, down)
    return up // common, down // common


def checked_taps(taps: Any, name: str) -> tuple[Array, DType]:
    array, dtype = accepted(taps, name)
    if array.ndim != 1:
        raise ValueError(f"{name} must be a 1-D array of filter taps, but its shape is {tuple(array.shape)}")
    if array.shape[0] == 0:
        raise ValueError(f"{name} is empty, and a filter needs at least one tap")
    return array, dtype


def is_taps(window: Any) -> bool:
    """Lists and arrays are the filter itself; anything else names a window to design it with."""
    return isinstance(window, list) or (hasattr(window, "ndim") and not isinstance(window, np.generic))


def _alignment(window: Any, up: int, down: int) -> tuple[int, int]:
    """The zeros that go before the filter, and the index that they give to its centre tap.

    They are SciPy's zeros, kept so that a NaN spoils the same outputs.
    """
    half = (len(window) - 1) // 2 if is_taps(window) else _ZERO_CROSSINGS * max(up, down)
    lead = down - half % down
    return lead, lead + half


def aligned_filter(window: Any, up: int, down: int, x: Array, *dtypes: DType) -> AlignedFilter:
    """The filter for x, whose dtype is the first of `dtypes`; the others also count towards the result's."""
    if not is_taps(window):
        precision = real_dtype(dtypes[0]) if dtypes[0].kind in "fc" else _FLOAT64
        dtype = filtered_dtype(precision, *dtypes)
        taps = _designs.get(
            (window_key(window), up, down, precision, dtype),
            lambda: _designed(window, up, down, precision, dtype),
        )
        return AlignedFilter(taps, len(taps) - 1 - _ZERO_CROSSINGS * max(up, down), dtype)
    window, window_dtype = checked_taps(window, "window")
    lead, centre = _alignment(window, up, down)
    dtype = filtered_dtype(window_dtype, *dtypes)
    taps = beside(window, x, operand_dtype(window_dtype, dtype))
    library = library_of(taps)
    with library.working_on(taps):
        zeros = library.adopt(np.zeros(lead, library.dtype(taps)), taps)
        return AlignedFilter(library.xp.concat([zeros, taps * up]), centre, dtype)


def _designed(window: Any, up: int, down: int, precision: DType, result: DType) -> NDArray[Any]:
    """Taps are rounded to the signal's precision before they are scaled, as SciPy's are."""
    rounded = low_pass(window, max(up, down)).astype(precision)
    if up > np.finfo(precision).max:  # only half precision overflows
        rounded = rounded.astype(np.float32)
    lead = np.zeros(_alignment(window, up, down)[0])
    return frozen(np.concatenate([lead, rounded * up], dtype=real_dtype(result)))


def low_pass(window: Any, rate: int) -> NDArray[np.float64]:
    """A windowed sinc of unit gain that keeps 1 / rate of the band."""
    if rate > _MOST_DESIGNED_RATE:
        raise ValueError(
            f"the ratio's larger term is {rate} in lowest terms, and filters are designed only up to "
            f"{_MOST_DESIGNED_RATE}; choose a simpler ratio nearby, or resample in two steps"
        )
    half = _ZERO_CROSSINGS * rate
    match window:
        # Importing scipy.signal would take most of the first call's time, so the default window avoids it.
        case ("kaiser", int() | float() as beta):
            return kaiser_low_pass(half, rate, beta)
    return scipy_design().firwin(2 * half + 1, 1 / rate, window=for_scipy(window))


def kaiser_low_pass(half: int, rate: float, beta: float) -> NDArray[np.float64]:
    """The same under Kaiser's window, with `half` taps on each side of the middle one."""
    taps = np.sinc(np.arange(-half, half + 1) / rate) * np.kaiser(2 * half + 1, beta)
    return taps / taps.sum()
