"""Whole Fourier transforms of any kind of array, by its library's FFT."""

import functools
from typing import Any

import numpy as np

from .._backends import load
from .._core.arrays import Array, DType
from .._core.detour import detour
from .._core.rebinning import Run, rebinning
from .._core.settings import cpu_threads
from .._core.transforms import LEAST_LONG_LINE, transform_result, transformed_axes
from .._interop import NUMPY, library_of
from .chunkwise import on_lines, without_empty_chunks
from .rebin import rebin


@functools.cache
def transform_dtype(dtype: DType) -> DType:
    """What `scipy.fft` makes of this dtype before it transforms."""
    return np.result_type(dtype, np.float32 if dtype.kind in "fc" else np.float64)


@functools.cache
def spectrum_dtype(dtype: DType) -> DType:
    return np.promote_types(transform_dtype(dtype), np.complex64)


def transformed(name: str, x: Array, *, spare: bool = False, **options: Any) -> Array:
    """`Library.fft` for any numbers in any layout, and for no lines at all.

    A `spare` x is a fresh floating-point array of our own, which the transform may overwrite.
    """
    library = library_of(x)
    if library.backend == "dask":  # its own transforms would use NumPy's FFT, and forget CuPy's kind
        axes, result = transformed_axes(x.ndim, options), transform_result(name, x.shape, x.dtype, options)
        on_chunk = functools.partial(transformed, name, **options)
        return on_lines(name, on_chunk, [without_empty_chunks(x)], axes, result)
    if 0 in x.shape:  # torch and cuFFT refuse an empty batch
        import scipy.fft

        nothing = np.zeros(tuple(x.shape), transform_dtype(library.dtype(x)))
        return library.adopt(getattr(scipy.fft, name)(nothing, **options), x)
    if not spare:
        dtype = transform_dtype(library.dtype(x))
        if dtype != library.dtype(x):
            x = rebin(x, rebinning([Run(0, 0, x.shape[-1])], x.shape[-1], dtype))
    if library is NUMPY and (size := _long_line(name, x, options)):
        return load("cpu.long_fft", "line_fft")(name, x, size, options.get("norm"), spare, cpu_threads())
    return library.fft(name, x, spare=spare, **options)


def _long_line(name: str, x: Array, options: dict[str, Any]) -> int:
    """The length of a transform along the last axis, if the CPU back end may do it better; otherwise 0."""
    size = options.get("n") or (2 * (x.shape[-1] - 1) if name == "irfft" else x.shape[-1])
    if size < LEAST_LONG_LINE or name.endswith("n") or x.dtype.char not in "fdFD" or detour.get():
        return 0
    return size if transformed_axes(x.ndim, options) == [x.ndim - 1] else 0
