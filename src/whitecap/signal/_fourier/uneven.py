"""Periodicity in samples and events at uneven times."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._core.arrays import Array
from ..._core.phasors import Fit, Measure
from ..._core.warning import warn
from ..._interop import accepted, beside, library_of
from ..._interop.numpy import NUMPY
from ..._ops.chunkwise import on_lines
from ..._ops.fit_phasors import fit_phasors
from ..._ops.lazy import is_lazy
from .arguments import COMPLEX128, FLOAT64

_MEASURES = {"power": Measure.POWER, "normalize": Measure.NORMALIZE, "amplitude": Measure.AMPLITUDE}
_UNSET: Any = object()
_ONCE_POSITIONAL = "precenter", "normalize", "weights", "floating_mean"


def _with_positional_options(function: Callable[..., Array]) -> Callable[..., Array]:
    """SciPy still takes these keywords by position, with a warning."""

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Array:
        if not 3 < len(args) <= 3 + len(_ONCE_POSITIONAL):
            return function(*args, **kwargs)
        options = dict(zip(_ONCE_POSITIONAL, args[3:], strict=False))
        warn(f"pass {', '.join(options)} by keyword", DeprecationWarning)
        return function(*args[:3], **options, **kwargs)

    return call


@_with_positional_options
def lombscargle(
    x: Any,
    y: Any,
    freqs: Any,
    *,
    precenter: bool = _UNSET,
    normalize: bool | str = False,
    weights: Any = None,
    floating_mean: bool = False,
) -> Array:
    """Fit a sinusoid of each angular frequency in `freqs` to the values y at the times x.

    `normalize` picks the result: the "power" (or False), the share of the variance that the fit explains
    ("normalize", or True), or the complex "amplitude". With `floating_mean`, each fit has an offset too.
    """
    name = ("normalize" if normalize else "power") if isinstance(normalize, bool | np.bool_) else normalize
    if not isinstance(name, str) or name not in _MEASURES:
        raise ValueError(
            f"normalize is {normalize!r}, but the choices are True, False, {', '.join(_MEASURES)}"
        )
    x, y, freqs, weights = _in_one_place(x=x, y=y, freqs=freqs, weights=weights)
    shapes = [tuple(each.shape) for each in (x, y, weights) if each is not None]
    if x.ndim != 1 or x.shape[0] == 0 or len(set(shapes)) > 1:
        raise ValueError(
            f"x, y and any weights must be 1-D, alike and not empty, but have the shapes {shapes}"
        )
    if freqs.ndim != 1 or freqs.shape[0] == 0:
        raise ValueError(f"freqs must be 1-D and not empty, but its shape is {tuple(freqs.shape)}")
    with library_of(x).working_on(x):
        if weights is not None:
            message = "weights must not be negative or NaN, and at least one must be positive"
            weights = _checked(weights, (weights >= 0).all() & (weights > 0).any(), message)
        if precenter is not _UNSET:
            warn(
                "precenter is deprecated, as in SciPy; subtract the mean from y, or use floating_mean",
                DeprecationWarning,
            )
            y = y - y.mean() if precenter else y
    result = fit_phasors(x, freqs, y, weights, Fit(_MEASURES[name], bool(floating_mean), freqs.shape[0]))
    return result.reshape(()) if freqs.shape[0] == 1 else result


def vectorstrength(events: Any, period: Any) -> tuple[Array, Array]:
    """How well the times of `events` keep to a period, from 0 to 1, and their mean phase in radians.

    `period` is one number or a 1-D array, and both results take its shape.
    """
    period, period_dtype = accepted(period, "period")
    events, periods = _in_one_place(events=events, period=period)
    if events.ndim > 1 or periods.ndim > 1:
        raise ValueError(
            f"events and period may have one axis each, but have {events.ndim} and {periods.ndim}"
        )
    library, count = library_of(events), math.prod(periods.shape)
    with library.working_on(events):
        periods = _checked(periods, ~(periods <= 0).any(), "every period must be positive")
        if 0 in events.shape:
            mean = library.adopt(np.full(count, np.nan, COMPLEX128), events)
        else:
            frequencies = (2 * math.pi / periods).reshape(-1)
            mean = fit_phasors(events.reshape(-1), frequencies, None, None, Fit(Measure.MEAN, False, count))
        dtype = np.promote_types(period_dtype, np.float32) if period_dtype.kind == "f" else FLOAT64
        strength, phase = (
            library.astype(each, dtype) for each in (abs(mean), library.xp.atan2(mean.imag, mean.real))
        )
    return (strength, phase) if periods.ndim else (strength[0], phase[0])


def _checked(values: Array, is_valid: Array, message: str) -> Array:
    """Dask's values are checked when they are computed."""
    if is_lazy(values):
        check = functools.partial(_checked, message=message)
        return on_lines("check", check, [values, is_valid], (), (values.shape, FLOAT64))
    if not is_valid:
        raise ValueError(message)
    return values


def _in_one_place(**arguments: Any) -> list[Array]:
    """Real arguments in float64. The first joins any that is not NumPy's; the rest are `beside` it."""
    arrays = {}
    for name, value in arguments.items():
        if value is not None:
            arrays[name], dtype = accepted(
                np.asarray(value, FLOAT64) if _holds_objects(value) else value, name
            )
            if dtype.kind == "c":
                raise TypeError(f"{name} must be real, but its dtype is {dtype}")
    like = next((each for each in arrays.values() if library_of(each) is not NUMPY), None)
    first, *others = (
        None if name not in arrays else beside(arrays[name], arrays[name] if like is None else like, FLOAT64)
        for name in arguments
    )
    return [first if like is None else library_of(like).adopt(first, like), *others]


def _holds_objects(value: Any) -> bool:
    return library_of(value) is NUMPY and getattr(value, "dtype", None) == np.dtype(object)
