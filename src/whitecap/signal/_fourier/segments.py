"""The steps that `ShortTimeFFT` shares with `stft` and `istft`. All work along the last axis."""

import functools

from ..._core.arrays import Array, DType, operand_dtype
from ..._core.boundary import Boundary
from ..._core.rebinning import Run, half_spectrum, rebinning
from ..._core.tiling import Chunks, Tiling, along, under_taps
from ..._interop import library_of
from ..._ops.chunkwise import in_tiles
from ..._ops.lazy import is_lazy
from ..._ops.rebin import rebin
from ..._ops.transforms import transformed


def extended(x: Array, start: int, stop: int, boundary: Boundary, dtype: DType) -> Array:
    """The samples from `start` up to `stop`, in `dtype` unless they are a view of x.

    The boundary is CONSTANT for zeros, EDGE, REFLECT or ANTIREFLECT.
    """
    length = x.shape[-1]
    last = length - 1
    if start >= 0 and stop <= length:
        return x[..., start:stop]
    if is_lazy(x):
        result = (*x.shape[:-1], stop - start), operand_dtype(x.dtype, dtype)
        return in_tiles("extend", [x], result, functools.partial(_tiling, start, stop, boundary, result[1]))
    is_mirrored = boundary in (Boundary.REFLECT, Boundary.ANTIREFLECT) and last > 0
    if is_mirrored and max(-start, stop - length) > last:  # one mirror image is too short
        wider = extended(x, -last, length + last, boundary, dtype)
        return extended(wider, start + last, stop + last, boundary, dtype)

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
    return rebin(x, rebinning(runs, stop - start, operand_dtype(library_of(x).dtype(x), dtype)))


def _tiling(start: int, stop: int, boundary: Boundary, dtype: DType, chunks: Chunks) -> Tiling:
    spans = [
        span._replace(detail=functools.partial(_tile, span.detail, span.outputs, boundary, dtype))
        for span in under_taps(chunks[-1], start, 1, stop - start, boundary)
    ]
    return along(chunks, len(chunks) - 1, spans)


def _tile(start: int, count: int, boundary: Boundary, dtype: DType, x: Array) -> Array:
    return library_of(x).astype(extended(x, start, start + count, boundary, dtype), dtype)


def inverse_spectra(spectra: Array, runs: list[Run], size: int, onesided: bool, dtype: DType) -> Array:
    """The inverse FFTs of the bins that `runs` pick."""
    scaled = [run._replace(gain=run.gain / size) for run in runs]
    bins = rebin(spectra, (half_spectrum if onesided else rebinning)(scaled, size, dtype))
    return transformed("irfft" if onesided else "ifft", bins, n=size, norm="forward", spare=True)
