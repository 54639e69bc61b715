"""The steps that `stft`, `istft` and `ShortTimeFFT` share. All work along the last axis."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, operand_dtype
from ..._core.boundary import Boundary
from ..._core.rebinning import Run, half_spectrum, rebinning
from ..._interop import library_of
from ..._ops.rebin import rebin
from .arguments import transformed


def extended(x: Array, start: int, stop: int, boundary: Boundary, dtype: DType, zeros: int = 0) -> Array:
    """The samples from `start` up to `stop` and then some zeros, in `dtype` unless they are a view of x.

    The boundary is CONSTANT for zeros, EDGE, REFLECT or ANTIREFLECT.
    """
    length = x.shape[-1]
    last = length - 1
    if start >= 0 and stop <= length and not zeros:
        return x[..., start:stop]
    is_mirrored = boundary in (Boundary.REFLECT, Boundary.ANTIREFLECT) and last > 0
    if is_mirrored and max(-start, stop - length) > last:  # one mirror image is too short
        wider = extended(x, -last, length + last, boundary, dtype)
        return extended(wider, start + last, stop + last, boundary, dtype, zeros)

    runs = [Run(0, start, stop - start).within(0, length)]
    for end, first, limit in ((0, start, min(stop, 0)), (last, max(start, length), stop)):
        mirror = Run(first - start, 2 * end - first, limit - first, step=-1)
        held = mirror._replace(source=end, step=0)
        if is_mirrored and boundary is Boundary.REFLECT:
            runs.append(mirror)
        elif is_mirrored:
            runs += held._replace(gain=2.0), mirror._replace(gain=-1.0)
        elif boundary is not Boundary.CONSTANT:
            runs.append(held)
    return rebin(x, rebinning(runs, stop - start + zeros, operand_dtype(library_of(x).dtype(x), dtype)))


def copied(segments: Array, dtype: DType) -> Array:
    """Segments that no longer overlap, so that a user's function may change them."""
    length, own = segments.shape[-1], library_of(segments).dtype(segments)
    return rebin(segments, rebinning([Run(0, 0, length)], length, operand_dtype(own, dtype)))


def spectra_of(
    segments: Array, window: NDArray[Any], size: int, onesided: bool, dtype: DType, shift: int = 0
) -> Array:
    """The FFTs, in the complex `dtype`, of windowed segments padded to `size` and rolled back by `shift`."""
    kinds = np.promote_types(library_of(segments).dtype(segments), window.dtype)
    runs = Run(0, shift, len(window) - shift), Run(size - shift, 0, shift)
    weights = window.astype(operand_dtype(window.dtype, dtype), copy=False)
    windowed = rebin(segments, rebinning(runs, size, operand_dtype(kinds, dtype)), weights)
    return transformed("rfft", windowed.real) if onesided else transformed("fft", windowed, spare=True)


def segments_of(spectra: Array, runs: list[Run], size: int, onesided: bool, dtype: DType) -> Array:
    """The inverse FFTs of the bins that `runs` pick."""
    scaled = [run._replace(gain=run.gain / size) for run in runs]
    bins = rebin(spectra, (half_spectrum if onesided else rebinning)(scaled, size, dtype))
    return transformed("irfft" if onesided else "ifft", bins, n=size, norm="forward", spare=True)
