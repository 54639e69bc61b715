"""From a train of echoes to a range-Doppler map."""

import numbers
from typing import Any

import numpy as np

from .._core.arrays import Array, DType, cut, operand_dtype, real_dtype
from .._core.memo import ArrayMemo, contents
from .._core.radar import Spectral
from .._core.segments import complex_dtype
from .._interop import NUMPY, accepted, beside, library_of
from .._interop.resident import resident
from .._ops.circular_correlation import circular_correlation
from .._ops.column_spectra import column_spectra
from .._ops.unit_energy import unit_energy
from ..signal._named_windows import named_window
from ..signal._numbers import positive_count
from ..signal._spectra.operands import adopted
from ._arguments import check_pulse, common_dtype, data_and_operand

_uploaded_windows = ArrayMemo()


def pulse_compression(
    x: Any, template: Any, normalize: bool = False, window: Any = None, nfft: int | None = None
) -> Array:
    """The matched filter: the circular correlation of each pulse of `x`, its last axis, with `template`.

    An echo that starts at sample d peaks at index d. The template is first multiplied by `window` and then,
    with `normalize`, scaled to unit energy. Pulses and template are cut, or padded with zeros, to `nfft`
    samples, by default those of a pulse. The result is complex.

    `window` is a name for `get_window`, which is made symmetric; an array as long as the template; or a
    function, which is given `fftfreq(len(template))`.
    """
    x, template = data_and_operand(x, template, ("x", "template"))
    check_pulse(template, "template")
    if x.ndim == 0 or x.shape[-1] == 0:
        raise ValueError(f"x must have samples along its last axis, but its shape is {tuple(x.shape)}")
    size = x.shape[-1] if nfft is None else positive_count(nfft, "nfft")
    weights, dtype = _weights(
        window, template.shape[0], "sample of the template", x, common_dtype(x, template)
    )
    if weights is not None:
        template = _weighted(template, weights, dtype)
    library = library_of(template)
    precise = operand_dtype(library.dtype(template), dtype)
    if normalize:
        template = unit_energy(template, precise)
    template = library.astype(_at_most(template, 0, size), precise)
    return circular_correlation(_at_most(x, x.ndim - 1, size), template, Spectral(size, dtype))


def pulse_doppler(x: Any, window: Any = None, nfft: int | None = None) -> Array:
    """The Doppler spectrum of each range cell: the FFT across the pulses of `x`, shaped (..., pulses, cells).

    The pulses are multiplied by `window`, which takes the forms that `pulse_compression` lists, and then cut,
    or padded with zeros, to `nfft`. The result is complex, neither shifted nor scaled.
    """
    x, _ = accepted(x, "x")
    if x.ndim < 2 or x.shape[-2] == 0:
        raise ValueError(
            f"x must be shaped (..., pulses, samples), with a pulse or more, not {tuple(x.shape)}"
        )
    size = x.shape[-2] if nfft is None else positive_count(nfft, "nfft")
    weights, dtype = _weights(window, x.shape[-2], "pulse", x, common_dtype(x))
    weights = None if weights is None else _at_most(weights, 0, size)
    return column_spectra(_at_most(x, x.ndim - 2, size), weights, Spectral(size, dtype))


def _at_most(x: Array, axis: int, length: int) -> Array:
    return x if x.shape[axis] <= length else cut(x, axis, 0, length)


def _weights(window: Any, length: int, unit: str, like: Array, dtype: DType) -> tuple[Array | None, DType]:
    """The window, in NumPy or like the data, and the result's dtype, which only an array can widen."""
    dtype = complex_dtype(dtype)
    if window is None:
        return None, dtype
    if isinstance(window, str | tuple | numbers.Real):
        return named_window(window, length, periodic=False, dtype=real_dtype(dtype)), dtype
    is_function = callable(window)
    if is_function:
        frequencies = np.fft.fftfreq(length)
        window = window(library_of(like).adopt(frequencies, like))
    weights, given = accepted(window, "window")
    if tuple(weights.shape) != (length,):
        raise ValueError(
            f"window needs {length} values, one for each {unit}, but its shape is {tuple(weights.shape)}"
        )
    dtype = dtype if is_function else np.promote_types(dtype, common_dtype(weights))
    return beside(weights, like, operand_dtype(given, dtype)), dtype


def _weighted(template: Array, weights: Array, dtype: DType) -> Array:
    if library_of(weights) is NUMPY and library_of(template) is not NUMPY:
        weights = resident(_uploaded_windows, contents(weights), template, weights.copy)
    template = adopted(template, weights, operand_dtype(library_of(template).dtype(template), dtype))
    with library_of(template).working_on(template):
        return template * weights
