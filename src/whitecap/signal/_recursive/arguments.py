"""Checks of what the recursive filters are given."""

import functools
from typing import Any

import numpy as np

from ..._core.arrays import Array, DType
from ..._interop import NUMPY, accepted, beside, library_of
from ..._interop.host import host_array


def checked_signal(x: Any, name: str = "x") -> tuple[Array, DType]:
    library = library_of(x)
    x = library.accept(x, name)
    if x.ndim == 0:
        raise ValueError(f"{name} is a single number, but a filter needs at least one axis")
    return x, library.dtype(x)


def _coefficients(value: Any, name: str) -> Array:
    """On the host, unless they need a gradient. All that follows takes either form."""
    if type(value) is np.ndarray:
        return value
    return accepted(value, name)[0] if library_of(value).tracks_gradient(value) else host_array(value, name)


def polynomial(coefficients: Any, name: str) -> Array:
    array = _coefficients(coefficients, name)
    array = array if array.ndim else array[None]
    if array.ndim != 1 or len(array) == 0:
        raise ValueError(
            f"{name} must be a 1-D array with at least one coefficient, but its shape is {tuple(array.shape)}"
        )
    return array


def checked_sections(sos: Any) -> Array:
    """The kernel's launcher checks the values of trained sections, since it reads them anyway."""
    sos = _coefficients(sos, "sos")
    sos = sos if sos.ndim > 1 else sos.reshape(1, -1)
    if sos.ndim != 2 or sos.shape[1] != 6:
        raise ValueError(
            f"sos must have a row of 6 coefficients for each section, but its shape is {tuple(sos.shape)}"
        )
    if type(sos) is np.ndarray and sos[:, 3].tolist().count(1) != len(sos):
        raise ValueError(
            "each section of sos must have a0, its fourth coefficient, equal to 1; divide the row by it"
        )
    return sos


@functools.cache
def common_dtype(*dtypes: DType) -> DType:
    dtype = np.result_type(*dtypes)
    if dtype.char not in "fdgFDGO":
        raise NotImplementedError(
            f"the arguments' common dtype is {dtype}, but this filter needs float32 or wider; "
            "convert the coefficients or the signal"
        )
    return dtype


def is_for_scipy(x: Array, dtype: DType) -> bool:
    """No kernel has long double or objects, so SciPy serves those on the host."""
    if dtype.char in "fdFD":
        return False
    if library_of(x) is not NUMPY:
        raise TypeError(f"the result would be of dtype {dtype}, which only NumPy arrays can hold")
    return True


def state_beside(zi: Array, x: Array, dtype: DType) -> Array:
    """An initial state as an array of x's kind and device."""
    library = library_of(x)
    return library.adopt(beside(zi, x, dtype), x)
