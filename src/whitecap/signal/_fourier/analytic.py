"""Analytic signals in two dimensions, and envelopes."""

import math
import operator
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType, checked_axis, real_dtype
from ..._core.memo import ArrayMemo
from ..._core.rebinning import Run, half_spectrum, rebinning
from ..._interop import NUMPY, accepted, library_of
from ..._interop.resident import resident
from ..._ops.any_library import moved
from ..._ops.rebin import rebin
from ..._ops.transforms import spectrum_dtype, transformed
from .._design import scipy_design
from .._numbers import positive_count
from .._spectra.operands import has_no_kernel
from .resampling import resizing_runs

Span = tuple[int, int]
_ROUND_NUMBER = 3600
_row_weights = ArrayMemo()


def hilbert2(x: Any, N: Any = None, axes: tuple[int, int] = (-2, -1)) -> Array:
    """The analytic signal of real data over two axes: only the first quadrant of its spectrum remains.

    `N`, one number or two, gives the sizes of the transform, to which x is cut or zero-padded.
    """
    if has_no_kernel(x):
        return scipy_design().hilbert2(x, N, axes)
    x, x_dtype = accepted(x, "x")
    if x_dtype.kind == "c":
        raise ValueError(f"x must be real, but its dtype is {x_dtype}")
    x = x[(None,) * max(0, 2 - x.ndim) + (...,)]
    if len(axes) != 2:
        raise ValueError(f"axes must name two axes, but is {axes!r}")
    chosen = tuple(checked_axis(axis, x.ndim) for axis in axes)
    if chosen[0] == chosen[1]:
        raise ValueError(f"axes names the same axis twice: {axes!r}")
    sizes = [x.shape[axis] for axis in chosen] if N is None else (N, N) if np.ndim(N) == 0 else N
    if len(sizes) != 2:
        raise ValueError(f"N must be one size or two, but is {N!r}")
    rows, columns = (positive_count(size, "each size of the transform") for size in sizes)

    library, dtype, ends = library_of(x), spectrum_dtype(x_dtype), (x.ndim - 2, x.ndim - 1)
    half = transformed("rfftn", moved(x, chosen, ends), s=(rows, columns), axes=ends)
    with library.working_on(x):
        half *= resident(_row_weights, (rows, dtype), x, lambda: _analytic_weights(rows, dtype)[:, None])
    # Transforming the columns before padding saves SciPy a quarter. On a GPU, the extra call costs more.
    if library is NUMPY:
        half = transformed("ifft", half, axis=-2, norm="forward", spare=True)
    spectra = rebin(half, rebinning(_analytic_runs(columns), columns, dtype))
    axes_left = ends[1:] if library is NUMPY else ends
    return moved(transformed("ifftn", spectra, axes=axes_left, norm="forward", spare=True), ends, chosen)


def _analytic_runs(length: int) -> tuple[Run, Run]:
    return Run(0, 0, 1, 1 / length), Run(1, 1, (length - 1) // 2, 2 / length)


def _analytic_weights(length: int, dtype: DType) -> Array:
    weights = np.ones(length, real_dtype(dtype))
    return rebin(weights, rebinning(_analytic_runs(length), length, weights.dtype))


def envelope(
    z: Any,
    bp_in: tuple[int | None, int | None] = (1, None),
    *,
    n_out: int | None = None,
    squared: bool = False,
    residual: str | None = "lowpass",
    axis: int = -1,
) -> Array:
    """The magnitude of the band of FFT bins from `bp_in[0]` up to `bp_in[1]`, at `n_out` samples.

    Unless `residual` is None, it is stacked on a new first axis with what lies below the band ("lowpass")
    or with everything outside it ("all").
    """
    if has_no_kernel(z):
        return scipy_design().envelope(z, bp_in, n_out=n_out, squared=squared, residual=residual, axis=axis)
    z, z_dtype = accepted(z, "z")
    axis, last = checked_axis(axis, z.ndim), z.ndim - 1
    length = z.shape[axis]
    if length == 0:
        raise ValueError(f"z has no samples along axis {axis}")
    low, high = _checked_band(bp_in, length)
    outputs = length if n_out is None else positive_count(n_out, "n_out", ValueError)
    if residual not in ("lowpass", "all", None):
        raise ValueError(f"residual is {residual!r}, but the choices are 'lowpass', 'all' and None")

    library, dtype, is_real = library_of(z), spectrum_dtype(z_dtype), z_dtype.kind != "c"
    spectrum = transformed("rfft" if is_real else "fft", moved(z, axis, last))
    band = _baseband_runs(low, min(high, low + outputs), length, is_real)
    baseband = transformed(
        "ifft", rebin(spectrum, rebinning(band, outputs, dtype)), norm="forward", spare=True
    )
    with library.working_on(z):
        magnitude = baseband.real**2 + baseband.imag**2 if squared else abs(baseband)
        if residual is None:
            return moved(magnitude, last, axis)
        kept = _residual_bins(low, high, length, residual)
        runs = [run.within(*span) for run in resizing_runs(length, outputs, is_real) for span in kept]
        rest = _synthesised(spectrum, [run for run in runs if run.size > 0], outputs, is_real)
        both = library.xp.stack([library.astype(magnitude, library.dtype(rest)), rest])
        return moved(both, last + 1, axis + 1)


def _synthesised(spectrum: Array, runs: list[Run], length: int, is_real: bool) -> Array:
    library = library_of(spectrum)
    dtype, lines = library.dtype(spectrum), tuple(spectrum.shape[:-1])
    period = 2 - length % 2
    if length > period and all(run.size == 1 and 2 * run.target in (0, length) for run in runs):
        # The usual residual is only the mean and the Nyquist bin, so it repeats every other sample.
        short = _synthesised(
            spectrum, [run._replace(target=min(run.target, 1)) for run in runs], period, is_real
        )
        # Copying by two samples is slow, so they first make up a longer stretch.
        for size in (period * math.gcd(length // period, _ROUND_NUMBER), length):
            repeated = library.xp.broadcast_to(short[..., None, :], (*lines, size // period, period))
            short, period = library.xp.reshape(repeated, (*lines, size)), size
        return short
    bins = rebin(spectrum, (half_spectrum if is_real else rebinning)(runs, length, dtype))
    return transformed("irfft" if is_real else "ifft", bins, n=length, norm="forward", spare=True)


def _checked_band(bp_in: Any, length: int) -> Span:
    if len(bp_in) != 2 or not all(edge is None or isinstance(edge, int | np.integer) for edge in bp_in):
        raise ValueError(f"bp_in must be a pair of bins, each a whole number or None, but is {bp_in!r}")
    top = (length + 1) // 2
    low, high = (
        default if edge is None else operator.index(edge)
        for edge, default in zip(bp_in, (top - length, top), strict=True)
    )
    if not -top <= low < high <= top:
        raise ValueError(
            f"bp_in must rise, and stay from {-top} to {top} for {length} samples, but is {bp_in}"
        )
    return low, high


def _baseband_runs(low: int, high: int, length: int, is_real: bool) -> Iterable[Run]:
    """Moves the band down to bin zero. A real signal's negative frequencies count among its positive ones."""
    gain, first = 1 / length, max(low, 1)
    yield Run(0, length + low, min(high, 0) - low, gain).within(0, length // 2 + 1 if is_real else length)
    yield Run(-low, 0, int(low <= 0 < high), gain)
    yield Run(first - low, first, high - first, 2 * gain if is_real else gain)


def _residual_bins(low: int, high: int, length: int, residual: str) -> list[Span]:
    """Spans of the FFT's bins. As in SciPy, a band that starts at zero leaves no residual."""
    if low == 0:
        return []
    negative = ((length + 1) // 2, length + min(low, 0))
    below = [(0, low), negative]
    if residual == "lowpass":
        return below
    if high <= 0:
        return [(0, length + low), (length + high, length)]
    return [(0, low), (high, negative[1])]
