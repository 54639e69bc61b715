"""Signals that no kernel takes, and pairs of signals that must meet on one device."""

from typing import Any

import numpy as np

from ..._core.arrays import Array, DType
from ..._interop import accepted, beside, library_of
from ..._interop.numpy import NUMPY


def has_no_kernel(*values: Any) -> bool:
    """Whether any holds objects or long doubles, which only SciPy can transform."""
    return any(library_of(each) is NUMPY and np.asarray(each).dtype.char in "OgG" for each in values)


def accepted_pair(first: Any, second: Any, names: tuple[str, str]) -> tuple[Array, Array, Array]:
    """Both as arrays, and the one whose kind the result takes. Host arrays stay on the host."""
    (first, first_dtype), (second, second_dtype) = accepted(first, names[0]), accepted(second, names[1])
    if library_of(first) is NUMPY or (library_of(second).backend == "dask" != library_of(first).backend):
        return beside(first, second, first_dtype), second, second
    return first, beside(second, first, second_dtype), first


def adopted(x: Array, like: Array, dtype: DType) -> Array:
    """x in `dtype`, ready for arithmetic with `like`."""
    x = library_of(x).astype(x, dtype)
    return library_of(like).adopt(x, like) if library_of(x) is NUMPY else x
