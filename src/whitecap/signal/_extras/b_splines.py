"""The B-splines of degrees two and three, centred on zero."""

import functools
from typing import Any

from ..._core.arrays import Array, DType
from ..._core.waveforms import Law, Waveform
from .._waveforms.sampling import at_least, sampler, unwrapped


def quadratic(x: Any) -> Array:
    """The quadratic B-spline at x. It is 3/4 at 0, and zero from 3/2 outward. Integers give float64."""
    return unwrapped(_sample_quadratic(x, 0.0))


def cubic(x: Any) -> Array:
    """The cubic B-spline at x. It is 2/3 at 0, and zero from 2 outward. Integers give float64."""
    return unwrapped(_sample_cubic(x, 0.0))


def _spline(law: Law, dtype: DType) -> Waveform:
    if dtype.kind == "c":
        raise TypeError(f"a B-spline needs real places, but x is {dtype}")
    return Waveform(law, (), at_least(dtype, "f4" if dtype.kind == "f" else "f8"))


_sample_quadratic = sampler("x", functools.partial(_spline, Law.QUADRATIC))
_sample_cubic = sampler("x", functools.partial(_spline, Law.CUBIC))
