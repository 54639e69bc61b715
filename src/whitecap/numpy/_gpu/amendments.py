"""CuPy's functions, amended where they would let a mistake pass, or refuse an everyday call."""

import functools
from collections.abc import Callable
from typing import Any

import cupy
import numpy as np
from cupyx import errstate

from ..._core.arrays import Array
from .indexing import check_range


def amended(module: str, name: str, cupys: Callable[..., Any]) -> Callable[..., Any]:
    amendment = _AMENDMENTS.get(f"{module}.{name}") or _AMENDMENTS.get(module)
    return functools.wraps(cupys)(functools.partial(amendment, cupys)) if amendment else cupys


def _take(
    take: Callable[..., Array], a: Array, indices: Any, axis: Any = None, *rest: Any, **named: Any
) -> Array:
    check_range(indices, a.size if axis is None else a.shape[axis])
    return take(a, indices, axis, *rest, **named)


def _take_along_axis(take: Callable[..., Array], a: Array, indices: Any, axis: Any = -1) -> Array:
    return _take(take, a, indices, axis)


def _put(put: Callable[..., None], a: Array, ind: Any, v: Any, mode: str = "raise") -> None:
    if mode == "raise":
        check_range(ind, a.size)
    put(a, ind, v, "wrap" if mode == "raise" else mode)


def _sort(
    sort: Callable[..., Array], a: Array, axis: Any = -1, kind: Any = None, stable: Any = None
) -> Array:
    """CuPy's sort is stable, which serves for every kind."""
    is_known = kind in ("quicksort", "mergesort", "heapsort")
    return sort(a, axis, None if is_known else kind)


def _as_strided(
    view: Callable[..., Array], x: Array, shape: Any = None, strides: Any = None, *_flags: Any, **_named: Any
) -> Array:
    """It must not fall back for NumPy's flags, since a host copy has other strides."""
    return view(x, shape, strides)


def _raising(solve: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """By default, a singular matrix gives NaN."""
    with errstate(linalg="raise"):
        return solve(*args, **kwargs)


def _aligned(transform: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """cuFFT refuses a real array that starts between two complex numbers, as x[1:] does."""
    if (
        args
        and isinstance(x := args[0], cupy.ndarray)
        and x.dtype.kind == "f"
        and x.data.ptr % (2 * x.itemsize)
    ):
        args = (x.copy(), *args[1:])
    return transform(*args, **kwargs)


def _window(numpys: Callable[..., Array], _: Callable[..., Array], M: Any) -> Array:
    """CuPy's take their angles in single precision."""
    return cupy.asarray(numpys(M))


_AMENDMENTS: dict[str, Callable[..., Any]] = {
    **{
        f"numpy.{each.__name__}": functools.partial(_window, each)
        for each in (np.bartlett, np.blackman, np.hamming, np.hanning)
    },
    "numpy.argsort": _sort,
    "numpy.fft": _aligned,
    "numpy.lib.stride_tricks.as_strided": _as_strided,
    "numpy.linalg": _raising,
    "numpy.put": _put,
    "numpy.sort": _sort,
    "numpy.take": _take,
    "numpy.take_along_axis": _take_along_axis,
}
