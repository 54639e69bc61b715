"""Gaussian and box filters."""

import functools
import numbers
import operator
from typing import Any

import numpy as np

from ..._core.arrays import Array, checked_axis
from ..._core.separable import LineFilter
from ..._interop.host import on_host
from .._arguments import boundary_of, centre_of, chosen_axes, per_axis, widened_image
from .._learned import fixed
from .._output import output_for
from .chains import Chain, centred, filtered, remembered

_LEAST_SIGMA = 1e-15  # up to this, an axis is left alone


def gaussian_filter(
    input: Any,
    sigma: Any,
    order: Any = 0,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    truncate: float = 4.0,
    *,
    radius: Any = None,
    axes: Any = None,
) -> Array:
    """Smooth with a Gaussian, or with its derivative of some `order`, along each of `axes`.

    `sigma`, `order`, `mode` and `radius` may differ by axis, and a `sigma` of zero skips one. Weights reach
    `radius` samples, or else `truncate` sigmas. An integer result loses its fraction after each axis.
    """
    x, dtype = widened_image(input, allow_complex=True)
    out = output_for(output, x, dtype)
    chain = gaussian_chain(x.ndim, axes, sigma, order, mode, truncate, radius)
    return filtered(x, dtype, out, chain, cval)


def gaussian_filter1d(
    input: Any,
    sigma: Any,
    axis: int = -1,
    order: int = 0,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = 0.0,
    truncate: float = 4.0,
    *,
    radius: Any = None,
) -> Array:
    """`gaussian_filter` along one axis."""
    x, dtype = widened_image(input, allow_complex=True)
    weights = _gaussian(on_host(fixed(sigma, "sigma")), order, truncate, radius)
    line = centred(checked_axis(axis, x.ndim), weights, mode)
    return filtered(x, dtype, output_for(output, x, dtype), (line,), cval)


def uniform_filter(
    input: Any,
    size: Any = 3,
    output: Any = None,
    mode: Any = "reflect",
    cval: Any = 0.0,
    origin: Any = 0,
    *,
    axes: Any = None,
) -> Array:
    """The mean over a box, at much the same cost for any `size`.

    `size`, `mode` and `origin` may differ by axis. A NaN or a huge value affects only the boxes that hold it.
    An integer result loses its fraction after each axis.
    """
    x, dtype = widened_image(input, allow_complex=True)
    return filtered(x, dtype, output_for(output, x, dtype), _boxes(x.ndim, axes, size, origin, mode), cval)


def uniform_filter1d(
    input: Any,
    size: int,
    axis: int = -1,
    output: Any = None,
    mode: str = "reflect",
    cval: Any = 0.0,
    origin: int = 0,
) -> Array:
    """`uniform_filter` along one axis."""
    x, dtype = widened_image(input, allow_complex=True)
    axis = checked_axis(axis, x.ndim)
    if fixed(size, "size") < 1:
        raise RuntimeError(f"size must be at least 1, not {size}")
    box = _box(axis, operator.index(size), origin, mode)
    return filtered(x, dtype, output_for(output, x, dtype), (box,), cval)


@remembered
def _boxes(ndim: int, axes: Any, size: Any, origin: Any, mode: Any) -> Chain:
    axes = chosen_axes(axes, ndim)
    count = len(axes)
    settings = per_axis(size, count, "size"), per_axis(origin, count, "origin"), per_axis(mode, count, "mode")
    return tuple(_box(axis, int(n), *rest) for axis, n, *rest in zip(axes, *settings, strict=True) if n > 1)


def _box(axis: int, size: int, origin: Any, mode: Any) -> LineFilter:
    return LineFilter(axis, size, centre_of(size, origin), boundary_of(mode))


@remembered
def gaussian_chain(
    ndim: int, axes: Any, sigma: Any, order: Any, mode: Any, truncate: float, radius: Any
) -> Chain:
    axes = chosen_axes(axes, ndim)
    count = len(axes)
    sigmas, orders = per_axis(sigma, count, "sigma"), per_axis(order, count, "order")
    settings = zip(
        axes, sigmas, orders, per_axis(mode, count, "mode"), per_axis(radius, count, "radius"), strict=True
    )
    return tuple(
        centred(axis, _gaussian(spread, degree, truncate, reach), rule)
        for axis, spread, degree, rule, reach in settings
        if spread > _LEAST_SIGMA
    )


def _gaussian(sigma: Any, order: Any, truncate: float, radius: Any) -> bytes:
    if radius is None:
        radius = int(fixed(truncate, "truncate") * float(sigma) + 0.5)
    if (type(radius) is not int and not isinstance(radius, numbers.Integral)) or radius < 0:
        raise ValueError(f"the radius must be a whole number of at least 0, not {radius!r}")
    if order < 0:
        raise ValueError(f"order cannot be negative, but it is {order}")
    scalar: Any = sigma[()] if isinstance(sigma, np.ndarray) else sigma
    return _gaussian_weights(scalar, operator.index(order), int(radius))


@functools.lru_cache(maxsize=256, typed=True)  # the type of sigma sets the precision of its square
def _gaussian_weights(sigma: Any, order: int, radius: int) -> bytes:
    """Rounded exactly as SciPy's are: on a flat region, their last bits decide an integer result."""
    if type(sigma) in (int, float) and sigma == 0:  # as in SciPy, NumPy's own zeros give NaN instead
        raise ZeroDivisionError(
            "sigma is 0, but a Gaussian needs a width; gaussian_filter skips such an axis"
        )
    variance, offsets = sigma * sigma, np.arange(-radius, radius + 1)
    weights = np.exp(-0.5 / variance * offsets**2)
    weights /= weights.sum()
    if order:
        # Each derivative is a polynomial times the bell; p becomes p' - p x / variance.
        powers, step = np.arange(order + 1), np.zeros((order + 1, order + 1))
        step[powers[:-1], powers[1:]] = powers[1:]
        step[powers[1:], powers[:-1]] = np.float64(-1) / variance
        polynomial = functools.reduce(lambda p, _: step.dot(p), range(order), np.eye(order + 1)[0])
        weights *= np.power.outer(offsets, powers).dot(polynomial)
    return weights[::-1].astype(np.float64).tobytes()
