"""Runs chains of one-axis filters, from a function's input to its `output`."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from ..._core.arrays import PLAIN_TYPES, Array, DType, real_dtype
from ..._core.boundary import Boundary
from ..._core.separable import LineFilter, Separable
from ..._interop import library_of
from ..._interop.host import on_host
from ..._ops.separable import separable
from .._arguments import boundary_of
from .._learned import fixed
from .._output import Output

Chain = tuple[LineFilter, ...]
Result = TypeVar("Result")


def remembered(function: Callable[..., Result]) -> Callable[..., Result]:
    """Caches calls on plain scalars, since a GPU filters a small image faster than Python checks them."""
    # Tuples are left out: equal ones may hold numbers of different types, which a cache would confuse.
    cached = functools.lru_cache(maxsize=256, typed=True)(function)
    return lambda *args: (cached if PLAIN_TYPES.issuperset(map(type, args)) else function)(*args)


def centred(axis: int, weights: bytes, mode: Any) -> LineFilter:
    size = len(weights) // 8
    return LineFilter(axis, size, size // 2, boundary_of(mode), weights)


def packed(*weights: float) -> bytes:
    return np.array(weights, np.float64).tobytes()


COPY: Chain = (LineFilter(0, 1, 0, Boundary.EDGE, packed(1)),)


def summed_dtype(dtype: DType, out: Output) -> DType:
    """The dtype in which a kernel stores the result for an input of `dtype`. SciPy's booleans are bytes."""
    if dtype.char == "e" or out.dtype.char == "e":
        raise RuntimeError("linear filters take no half precision; convert to float32")
    if out.dtype.kind == "b":
        return np.dtype(np.uint8)
    return out.dtype if dtype.kind == "c" else real_dtype(out.dtype)


def fill_of(cval: Any, dtype: DType) -> complex:
    if type(cval) is float:
        return cval
    cval = on_host(fixed(cval, "cval"))
    if dtype.kind == "c":
        return complex(cval)
    if np.iscomplexobj(cval) or isinstance(cval, str):
        raise TypeError(f"cval must be a real number, as the input is real, but it is {cval!r}")
    return float(cval)


def filtered(x: Array, dtype: DType, out: Output, chain: Chain, cval: Any) -> Array:
    if not chain:
        return copied(x, out)
    return out.deliver(
        separable(x, Separable((chain,), summed_dtype(dtype, out), fill_of(cval, dtype)), out.array)
    )


def copied(x: Array, out: Output) -> Array:
    """The result when no axis is filtered."""
    return out.deliver(library_of(x).copy(x))
