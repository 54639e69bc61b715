"""The analytic signal."""

import operator
from typing import Any

from ..._core.analytic import Analytic
from ..._core.arrays import Array, checked_axis
from ..._interop import accepted
from ..._ops.analytic_signal import analytic_signal
from ..._ops.transforms import spectrum_dtype
from .._design import scipy_design
from .operands import has_no_kernel


def hilbert(x: Any, N: int | None = None, axis: int = -1) -> Array:
    """The analytic signal of real `x`: `x` itself, plus `1j` times its Hilbert transform along `axis`.

    Lines are first cut, or padded with zeros, to `N` samples. Integers give complex128.
    """
    if has_no_kernel(x):
        return scipy_design().hilbert(x, N, axis)
    x, dtype = accepted(x, "x")
    if dtype.kind == "c":
        raise ValueError(f"x has the dtype {dtype}, but only a real signal has an analytic signal")
    axis = checked_axis(axis, x.ndim)
    length = x.shape[axis] if N is None else N
    if length <= 0:
        raise ValueError(f"the transform needs at least one sample, but N is {length}")
    return analytic_signal(x, Analytic(axis, operator.index(length), spectrum_dtype(dtype)))
