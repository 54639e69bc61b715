"""Convolution and correlation in any rank, by either method."""

import functools
import time
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._core.warning import warn
from ..._interop import library_of
from ..._interop.any_array import for_any_array, foreign_kind
from ..._ops.any_library import dtype_of
from ..._ops.tiled_convolution import convolve_in_tiles
from .._spectra.operands import adopted
from .by_fft import convolve_by_fft
from .crossovers import quicker_method
from .direct import convolve_directly
from .pair import Pair, Window, checked_pair, conjugated, count_of, kept_window, mirrored

_METHODS = ("auto", "direct", "fft")
# SciPy sums filters up to about this long directly, so its users expect a NaN to stay within their reach.
_MOST_TAPS_REDONE = 1024
_MOST_ANSWERS = 512
_answers: dict[object, str] = {}
_MOST_TIMINGS, _ENOUGH_SECONDS = 20, 0.02


def convolve(in1: Any, in2: Any, mode: str = "full", method: str = "auto") -> Array:
    """Convolve two arrays of the same rank.

    Parameters
    ----------
    in1, in2 : NumPy, CuPy, torch or Dask arrays, or lists
        Their order does not affect the speed.
    mode : str
        Keep the "full" result, the middle part with the "same" shape as `in1`, or the "valid" part that needs
        no padding.
    method : str
        "direct" sums, "fft" transforms, and "auto" takes the one that `choose_conv_method` names.

    Returns
    -------
    array
        In the inputs' common dtype. Integers are exact by either method, and wrap around on overflow.
    """
    return _combine(checked_pair(in1, in2), mode, method, correlates=False)


def correlate(in1: Any, in2: Any, mode: str = "full", method: str = "auto") -> Array:
    """Cross-correlate two arrays of the same rank: `convolve`, with `in2` reversed and conjugated."""
    return _combine(checked_pair(in1, in2), mode, method, correlates=True)


def choose_conv_method(
    in1: Any, in2: Any, mode: str = "full", measure: bool = False
) -> str | tuple[str, dict[str, float]]:
    """Whether "direct" or "fft" convolves these inputs sooner, on the device that holds them.

    With `measure`, both are run and timed, and a dict of their seconds is returned as well.
    """
    try:
        question = type(in1), type(in2), in1.shape, in2.shape, in1.dtype, in2.dtype, mode, measure
        return _answers[question]
    except KeyError:
        return _chosen(in1, in2, mode, measure, None if foreign_kind(in1) or foreign_kind(in2) else question)
    except (AttributeError, TypeError):  # lists, or a mode that cannot be a key
        return _chosen(in1, in2, mode, measure, None)


@for_any_array
def _chosen(
    in1: Any, in2: Any, mode: str, measure: bool, question: Any
) -> str | tuple[str, dict[str, float]]:
    pair = checked_pair(in1, in2)
    window, library = kept_window(mode, pair), library_of(pair.like)
    with library.working_on(pair.like):
        if measure:
            seconds = {method: _least_seconds(pair, mode, method) for method in ("fft", "direct")}
            return min(seconds, key=seconds.__getitem__), seconds
        is_trivial = pair.first.ndim == 0 or 0 in (count_of(pair.first), count_of(pair.second))
        answer = "direct" if is_trivial else quicker_method(pair, window)
    # For integers the values matter too, and for tensors the device.
    if question and pair.dtype.kind in "fc" and library.backend in ("cpu", "cuda"):
        if len(_answers) >= _MOST_ANSWERS:
            _answers.clear()
        _answers[question] = answer
    return answer


def _combine(pair: Pair, mode: str, method: str, correlates: bool) -> Array:
    library, window = library_of(pair.like), kept_window(mode, pair)
    if method not in _METHODS:
        raise ValueError(f"method is {method!r}, but the choices are {', '.join(_METHODS)}")
    taps = min(count_of(pair.first), count_of(pair.second))
    if taps == 0:
        shapes = f"{tuple(pair.first.shape)} and {tuple(pair.second.shape)}"
        raise ValueError(f"neither input may be empty, but their shapes are {shapes}")
    with library.working_on(pair.like):
        if pair.first.ndim == 0:
            first, second = (adopted(x, pair.like, pair.dtype) for x in pair[:2])
            return first * (conjugated(second) if correlates else second)
        if (quicker_method(pair, window) if method == "auto" else method) == "direct":
            return convolve_directly(pair, window, correlates)
        turned = pair._replace(second=mirrored(pair.second)) if correlates else pair
        if library.backend == "dask":
            return _in_tiles(turned, window, method)
        out = convolve_by_fft(turned, mode)
        if not _is_known_to_be_spoiled(out):
            return out
        if method == "auto" and taps <= _MOST_TAPS_REDONE:
            return convolve_directly(pair, window, correlates)
    message = "the FFT has spread a NaN or an infinity far through the result; method='direct' confines it"
    warn(message, RuntimeWarning)
    return out


def _in_tiles(pair: Pair, window: Window, method: str) -> Array:
    """Each task sees its own values, so it can keep integers exact, and confine a NaN, as in memory."""
    x, taps = sorted(pair[:2], key=count_of, reverse=True)
    kept = tuple(range(start, start + outputs) for start, outputs in zip(*window, strict=True))
    valid = functools.partial(convolve, mode="valid", method=method)
    x = adopted(x, pair.like, dtype_of(x))
    return convolve_in_tiles(valid, x, taps, tuple(range(x.ndim)), kept, pair.dtype)


def _is_known_to_be_spoiled(out: Array) -> bool:
    """Only host memory can be inspected without waiting for it."""
    library = library_of(out)
    if library.dtype(out).kind not in "fc" or library.gpu(out) is not None:
        return False
    return not np.isfinite(library.to_numpy(out)).all()


def _least_seconds(pair: Pair, mode: str, method: str) -> float:
    def timed() -> float:
        begun = time.perf_counter()
        out = _combine(pair, mode, method, correlates=False)
        library_of(out).to_numpy(out[(0,) * out.ndim])  # waits for a GPU to finish
        return time.perf_counter() - begun

    if library_of(pair.like).backend == "dask":
        raise TypeError("measure=True would compute a Dask array; time one chunk of it instead")
    timed()  # compiles
    seconds = [timed()]
    while len(seconds) < _MOST_TIMINGS and sum(seconds) < _ENOUGH_SECONDS:
        seconds.append(timed())
    return min(seconds)
