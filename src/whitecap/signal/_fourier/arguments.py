"""What the transforms ask of their arguments."""

import functools
import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType
from ..._core.memo import ArrayMemo, frozen
from ..._core.rebinning import Run, rebinning
from ..._interop import accepted, library_of
from ..._interop.any_array import native
from ..._interop.host import refuse_gradient
from ..._ops.rebin import rebin
from ..._ops.whole_lines import transformed_in_chunks
from .._design import scipy_design
from .._spectra.operands import transform_dtype

FLOAT64, COMPLEX128 = np.dtype(np.float64), np.dtype(np.complex128)
_windows = ArrayMemo()


@functools.cache
def complex_dtype(dtype: DType) -> DType:
    return np.promote_types(transform_dtype(dtype), np.complex64)


def transformed(name: str, x: Array, *, spare: bool = False, **options: Any) -> Array:
    """`Library.fft` for any numbers in any layout, and for no lines at all.

    A `spare` x is a fresh floating-point array of our own, which the transform may overwrite.
    """
    library = library_of(x)
    if library.backend == "dask":
        return transformed_in_chunks(transformed, name, x, **options)
    if 0 in x.shape:  # torch and cuFFT refuse an empty batch
        import scipy.fft

        nothing = np.zeros(tuple(x.shape), transform_dtype(library.dtype(x)))
        return library.adopt(getattr(scipy.fft, name)(nothing, **options), x)
    if not spare:
        dtype = transform_dtype(library.dtype(x))
        if dtype != library.dtype(x):
            x = rebin(x, rebinning([Run(0, 0, x.shape[-1])], x.shape[-1], dtype))
    return library.fft(name, x, spare=spare, **options)


def positive_count(value: Any, name: str, not_whole: type[Exception] = TypeError) -> int:
    try:
        count = operator.index(value)
    except TypeError:
        raise not_whole(f"{name} must be a whole number, not {value!r}") from None
    if count < 1:
        raise ValueError(f"{name} must be at least 1, but is {count}")
    return count


def on_host(value: Any, name: str) -> NDArray[Any]:
    """A small array that takes part in design work."""
    value, _ = accepted(native(value), name)
    return library_of(value).to_numpy(refuse_gradient(value, name))


def named_window(window: Any, length: int) -> NDArray[Any]:
    """`get_window`, remembered. A window's parameters may be arrays, so the key spells out their values."""
    return _windows.get(
        (window_key(window), length), lambda: frozen(scipy_design().get_window(window, length))
    )


def window_key(window: Any) -> Any:
    if hasattr(window, "ndim"):
        window = on_host(window, "a parameter of the window").tolist()
    return (type(window), *map(window_key, window)) if isinstance(window, tuple | list) else window
