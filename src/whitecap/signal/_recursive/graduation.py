"""Whittaker-Henderson smoothing."""

import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._backends import load
from ..._core.arrays import Array
from ..._interop import accepted, library_of
from ..._interop.host import hosted, refuse_gradient
from ..._ops.lazy import is_lazy

_LARGEST_PENALTY = 1e100  # the fit has long been a polynomial by then


def whittaker_henderson(
    signal: Array, *, lamb: Any = "reml", order: int = 2, weights: Array | None = None
) -> Any:
    """The curve that minimises its weighted squared errors plus `lamb` times its squared differences.

    `order` is that of the differences, and "reml" picks `lamb` by restricted maximum likelihood. Samples of
    zero weight are filled in. The result has the curve as `x`, and `lamb`. It runs on the host.
    """
    from scipy.optimize import OptimizeResult

    order = operator.index(order)
    if order < 1:
        raise ValueError(f"order must be at least 1, but it is {order}")
    if not (lamb == "reml" if isinstance(lamb, str) else refuse_gradient(lamb, "lamb") >= 0):
        raise ValueError(f"lamb must be 'reml', zero or positive, but it is {lamb!r}")
    signal, _ = accepted(signal, "signal")
    y = _real_on_host(signal, "signal")
    if y.ndim != 1 or len(y) <= order:
        raise ValueError(f"signal must be one line of over {order} samples, but its shape is {y.shape}")
    weights = np.ones(()) if weights is None else _checked_weights(weights, y.shape, order)
    if not (is_finite := np.isfinite(y)).all():
        if np.broadcast_to(weights, y.shape)[~is_finite].any():
            raise ValueError("signal has a NaN or an infinity; give it a weight of zero to fill it in")
        y = np.where(is_finite, y, 0)

    fit = functools.partial(load("cpu.penalised_fit", "PenalisedFit"), y, weights, order)
    if isinstance(lamb, str):
        lamb = _likeliest_penalty(fit, len(y) - order)
    x = fit(min(float(lamb), _LARGEST_PENALTY)).solution() if lamb else y.copy()
    return OptimizeResult(x=library_of(signal).adopt(x, signal), lamb=lamb)


def _real_on_host(x: Any, name: str) -> NDArray[Any]:
    x, dtype = accepted(x, name)
    if is_lazy(x):
        raise NotImplementedError(
            "whittaker_henderson cannot run on the chunks of a Dask array, since it solves one system over "
            "the whole signal; call .compute() first"
        )
    if dtype.kind == "c":
        raise TypeError(f"{name} must be real, but its dtype is {dtype}")
    return hosted(x, name)


def _checked_weights(given: Any, shape: tuple[int, ...], order: int) -> NDArray[Any]:
    weights = _real_on_host(given, "weights")
    if weights.shape != shape:
        raise ValueError(f"weights has the shape {weights.shape}, but the signal's is {shape}")
    if not (np.isfinite(weights).all() and weights.min() >= 0):
        raise ValueError("weights must be finite, and none may be negative")
    if np.count_nonzero(weights) < order:
        raise ValueError(f"at least {order} weights must be positive, or many curves fit equally well")
    return weights


def _likeliest_penalty(fit: Callable[[float], Any], differences: int) -> float:
    from scipy.optimize import minimize_scalar

    def penalty(logarithm: float) -> float:
        return np.exp(np.clip(logarithm, -math.log(_LARGEST_PENALTY), math.log(_LARGEST_PENALTY)))

    def deviance(logarithm: float) -> float:
        """Up to a constant, with the variance of the noise at its own likeliest value."""
        found = fit(penalty(logarithm))
        spread = math.log(max(found.least_cost, math.ulp(0))) - math.log(penalty(logarithm))
        return differences * spread + found.log_determinant()

    return penalty(minimize_scalar(deviance, bracket=(-10, 10)).x)
