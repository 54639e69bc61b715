"""Spectra averaged over segments."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, Shape, checked_axis, cut
from ..._core.segments import Output, batches
from ..._interop import accepted, library_of
from ..._ops.any_library import moved
from ..._ops.chunkwise import without_empty_chunks
from ..._ops.frame import stretch
from ..._ops.lazy import is_lazy
from ..._ops.segment_spectra import doubled
from ..._ops.whole_lines import statistic
from .._design import scipy_design
from .operands import accepted_pair, adopted, has_no_kernel
from .segmenting import Segmenting, precision_of, segmenting
from .tapers import checked_window, is_named

_AVERAGES = ("mean", "median")
_UNFUSED_POINTS = 2**22  # of a line, that are stored at a time


def periodogram(
    x: Any,
    fs: float = 1.0,
    window: Any = "boxcar",
    nfft: int | None = None,
    detrend: Any = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
) -> tuple[Array, Array]:
    """Frequencies, and the power at each from one transform of the whole line, cut or padded to `nfft`.

    For the other arguments, see `welch`.
    """
    if has_no_kernel(x):
        return scipy_design().periodogram(x, fs, window, nfft, detrend, return_onesided, scaling, axis)
    x, _ = accepted(x, "x")
    if 0 in x.shape:
        return _nothing(tuple(x.shape), x)
    axis = checked_axis(axis, x.ndim)
    length = x.shape[axis] if nfft is None else min(int(nfft), x.shape[axis])
    x, window = cut(x, axis, 0, length), "boxcar" if window is None else window
    return _estimate(x, None, fs, window, length, 0, nfft, detrend, return_onesided, scaling, axis, "mean")


def welch(
    x: Any,
    fs: float = 1.0,
    window: Any = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Any = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Array, Array]:
    """Frequencies, and the power at each, averaged over overlapping segments along `axis`.

    Parameters
    ----------
    x : NumPy, CuPy, torch or Dask array, or a list
        The signal, sampled at the rate `fs`.
    window : str, tuple, list or array
        A window as `get_window` names it, or its samples.
    nperseg, noverlap, nfft : int, optional
        The samples in a segment (256, or the window's), those that it shares with the next (half), and the
        length to which zeros pad it.
    detrend : "constant", "linear", False or a function
        What is taken off each segment. A function gets one segment at a time, along its last axis.
    return_onesided : bool
        Whether a real signal's negative frequencies are folded onto the positive ones.
    scaling : "density" or "spectrum"
        Power per unit of frequency, or the power of a tone.
    average : "mean" or "median"
        The median is corrected for its bias, and stores every segment's spectrum.
    """
    options = fs, window, nperseg, noverlap, nfft, detrend, return_onesided, scaling, axis, average
    return scipy_design().welch(x, *options) if has_no_kernel(x) else _estimate(x, None, *options)


def csd(
    x: Any,
    y: Any,
    fs: float = 1.0,
    window: Any = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Any = "constant",
    return_onesided: bool = True,
    scaling: str = "density",
    axis: int = -1,
    average: str = "mean",
) -> tuple[Array, Array]:
    """Frequencies, and the cross spectrum `conj(X) * Y` averaged over segments, as in `welch`.

    Zeros pad the shorter signal, and the other axes broadcast. If `y is x`, the result is real.
    """
    options = fs, window, nperseg, noverlap, nfft, detrend, return_onesided, scaling, axis, average
    if has_no_kernel(x, y):
        return scipy_design().csd(x, y, *options)
    return _estimate(x, None if y is x else y, *options)


def coherence(
    x: Any,
    y: Any,
    fs: float = 1.0,
    window: Any = "hann_periodic",
    nperseg: int | None = None,
    noverlap: int | None = None,
    nfft: int | None = None,
    detrend: Any = "constant",
    axis: int = -1,
) -> tuple[Array, Array]:
    """Frequencies, and at each the squared magnitude of `csd` over the product of both signals' `welch`."""
    if has_no_kernel(x, y):
        return scipy_design().coherence(x, y, fs, window, nperseg, noverlap, nfft, detrend, axis)
    x, y, like = _on_one_device(x, y)
    library = library_of(like)
    one_sided = "c" not in (library.dtype(x).kind, library.dtype(y).kind)
    options = fs, window, nperseg, noverlap, nfft, detrend, one_sided, "density", axis, "mean"
    frequencies, cross = _estimate(x, y, *options)
    (_, x_power), (_, y_power) = _estimate(x, None, *options), _estimate(y, None, *options)
    with library.working_on(like):
        return frequencies, library.xp.abs(cross) ** 2 / x_power / y_power


def _on_one_device(x: Any, y: Any) -> tuple[Array, Array, Array]:
    x, y, like = accepted_pair(x, y, ("x", "y"))
    x, y = (adopted(each, like, library_of(each).dtype(each).newbyteorder("=")) for each in (x, y))
    return x, y, like


def _nothing(shape: Shape, like: Array) -> tuple[Array, Array]:
    return library_of(like).adopt(np.empty(shape), like), library_of(like).adopt(np.empty(shape), like)


def _estimate(
    x: Any, y: Any, fs: float, window: Any, nperseg: Any, noverlap: Any, nfft: Any, detrend: Any,
    one_sided: bool, scaling: str, axis: int, average: str,
) -> tuple[Array, Array]:  # fmt: skip
    """The cross spectrum, or x's own if y is None."""
    signals = [accepted(x, "x")[0]] if y is None else list(_on_one_device(x, y)[:2])
    like, library, axis = signals[0], library_of(signals[0]), int(axis)
    if y is None and 0 in like.shape:
        return _nothing(tuple(like.shape), like)
    xp, dtypes = library.xp, [library.dtype(each) for each in signals]
    signals = [moved(each, checked_axis(axis, each.ndim), each.ndim - 1) for each in signals]
    lengths, outer = [each.shape[-1] for each in signals], _outer_shape(signals)
    axis = checked_axis(axis, len(outer) + 1)
    if 0 in (*outer, *lengths):
        return _nothing((*outer[:axis], min(lengths), *outer[axis:]), like)
    if average not in _AVERAGES:
        raise ValueError(f"average is {average!r}, but the choices are {', '.join(_AVERAGES)}")
    window, length = checked_window(window, nperseg, max(lengths))
    with library.working_on(like):
        plan = welch_plan(
            like, dtypes, max(lengths), fs, window, length, noverlap, nfft, detrend, one_sided, scaling
        )
        if y is not None and is_lazy(like):  # cut alike, and as finely as either is
            padded = (stretch(each, each.ndim - 1, 0, max(lengths)) for each in signals)
            signals = list(xp.broadcast_arrays(*map(without_empty_chunks, padded)))
        elif y is not None:
            signals = [xp.broadcast_to(each, (*outer, each.shape[-1])) for each in signals]
        powers = _median(plan, *signals) if average == "median" else mean_power(plan, *signals)
        return plan.frequencies(like), powers if axis == len(outer) else xp.moveaxis(powers, -1, axis)


def welch_plan(
    like: Array, dtypes: list[DType], samples: int, fs: float, window: Any, length: int, noverlap: Any,
    nfft: Any, detrend: Any, one_sided: bool, scaling: str,
) -> Segmenting:  # fmt: skip
    """For a window and a length from `checked_window`."""
    one_sided = bool(one_sided) and all(dtype.kind != "c" for dtype in dtypes)
    overlap = length // 2 if noverlap is None else noverlap
    detrend = functools.partial(_one_at_a_time, detrend) if callable(detrend) else detrend
    if not is_named(window) and library_of(window).dtype(window).kind == "c":
        if one_sided:
            raise ValueError("a complex window has no one-sided spectrum; pass return_onesided=False")
        window = library_of(window).xp.conj(window)  # as in ShortTimeFFT
    real = precision_of(*dtypes)
    return segmenting(like, real, samples, window, length, overlap, nfft, detrend, one_sided, scaling, fs)


def _outer_shape(signals: list[Array]) -> Shape:
    shapes = [tuple(each.shape[:-1]) for each in signals]
    try:
        return shapes[0] if shapes[0] == shapes[-1] else np.broadcast_shapes(*shapes)
    except ValueError:
        raise ValueError(
            f"apart from axis, x and y have the shapes {shapes}, which do not broadcast"
        ) from None


def _one_at_a_time(detrend: Callable[[Array], Array], segments: Array) -> Array:
    detrended = [detrend(segments[..., number, :]) for number in range(segments.shape[-2])]
    return library_of(detrended[0]).xp.stack(detrended, axis=-2)


def _each_segments_power(plan: Segmenting, x: Array, y: Array | None = None) -> Array:
    if y is None:
        return plan.run(Output.POWERS, x)
    return doubled(
        library_of(x).xp.conj(plan.run(Output.SPECTRA, x)) * plan.run(Output.SPECTRA, y), plan.params
    )


def mean_power(plan: Segmenting, *signals: Array) -> Array:
    output = Output.MEAN_POWER if len(signals) == 1 else Output.MEAN_CROSS
    if plan.is_fused:
        return plan.run(output, *signals)
    if is_lazy(signals[0]):
        return plan.in_tiles(mean_power, output, *signals)
    params, total = plan.params, 0
    for batch in batches(1, params.total, _UNFUSED_POINTS // params.size):
        part = plan.over(batch.segment_count, params.origin + batch.first_segment * params.hop)
        powers = _each_segments_power(part, *signals)
        total = total + library_of(powers).xp.sum(powers, axis=-2)
    return total / params.total


def _median(plan: Segmenting, *signals: Array) -> Array:
    powers = _each_segments_power(plan, *signals)
    library = library_of(powers)

    def middle(values: Array) -> Array:
        return statistic("median", values, values.ndim - 2)[..., 0, :]

    # The median of exponentially distributed powers falls short of their mean by an alternating harmonic sum.
    terms = np.arange(1, plan.params.total + plan.params.total % 2)
    bias = float(np.sum(np.where(terms % 2, 1, -1) / terms))
    if len(signals) == 1:
        return middle(powers) / bias
    return (middle(library.xp.real(powers)) + 1j * middle(library.xp.imag(powers))) / bias
