"""Checks of what the recursive filters are given."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import Array, DType, operand_dtype
from ..._core.cascade import MOST_SECTIONS, Cascade
from ..._interop import NUMPY, beside, library_of
from ..._interop.host import host_array


def checked_signal(x: Any, name: str = "x") -> tuple[Array, DType]:
    library = library_of(x)
    x = library.accept(x, name)
    if x.ndim == 0:
        raise ValueError(f"{name} is a single number, but a filter needs at least one axis")
    return x, library.dtype(x)


def polynomial(coefficients: Any, name: str) -> NDArray[Any]:
    array = np.atleast_1d(host_array(coefficients))
    if array.ndim != 1 or array.size == 0:
        raise ValueError(
            f"{name} must be a 1-D array with at least one coefficient, but its shape is {array.shape}"
        )
    return array


def checked_sections(sos: Any) -> NDArray[Any]:
    sos = host_array(sos)
    sos = sos if sos.ndim > 1 else sos.reshape(1, -1)
    if sos.ndim != 2 or sos.shape[1] != 6:
        raise ValueError(
            f"sos must have a row of 6 coefficients for each section, but its shape is {sos.shape}"
        )
    if sos[:, 3].tolist().count(1) != len(sos):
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


def cascades_of(sos: NDArray[Any], dtype: DType) -> tuple[Cascade, ...]:
    return _cascades(sos.tobytes(), sos.dtype, dtype)


@functools.lru_cache(maxsize=128)
def _cascades(packed: bytes, given: DType, dtype: DType) -> tuple[Cascade, ...]:
    rows = np.frombuffer(packed, given).reshape(-1, 6)[:, [0, 1, 2, 4, 5]].astype(operand_dtype(given, dtype))
    return tuple(map(Cascade.of, np.array_split(rows, -(-len(rows) // MOST_SECTIONS)))) if len(rows) else ()


def normalised(b: NDArray[Any], a: NDArray[Any], dtype: DType) -> tuple[NDArray[Any], NDArray[Any]]:
    """In the result's precision, with `a[0]` equal to 1."""
    working = dtype if "c" in (b.dtype.kind, a.dtype.kind) else operand_dtype(b.dtype, dtype)
    b, a = b.astype(working, copy=False), a.astype(working, copy=False)
    if a[0] == 0:
        raise ValueError("a[0] is zero, so the filter does not determine its own output")
    return (b, a) if a[0] == 1 else (b / a[0], a / a[0])


def section_of(b: NDArray[Any], a: NDArray[Any]) -> Cascade:
    """Of normalised polynomials."""
    order = max(len(b), len(a), 2) - 1
    row = np.zeros((1, 2 * order + 1), b.dtype)
    row[0, : len(b)], row[0, order + 1 : order + len(a)] = b, a[1:]
    return Cascade.of(row)


def state_beside(zi: Array, x: Array, dtype: DType) -> Array:
    """An initial state as an array of x's kind and device."""
    library = library_of(x)
    return library.adopt(beside(zi, x, dtype), x)
