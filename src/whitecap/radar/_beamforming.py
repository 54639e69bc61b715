"""Weights for an array of sensors."""

from typing import Any

import numpy as np

from .._core.arrays import Array, Shape
from .._core.precision import DOUBLE
from .._interop import library_of
from .._ops.beamforming import covariance, distortionless
from .._ops.chunkwise import broadcast
from ..signal._spectra.operands import adopted
from ._arguments import common_dtype, data_and_operand


def mvdr(x: Any, sv: Any, calc_cov: bool = True) -> Array:
    """The weights w, applied as `conj(w) @ x`, that pass the steering vector `sv` with the least power.

    `x` is shaped (..., sensors, samples), or without `calc_cov` is the covariance itself. `sv` is shaped
    (..., sensors) or (..., sensors, 1), and the weights take the same form; the leading axes broadcast.
    The work is in double precision, and so is the result, unless the covariance was given.
    """
    x, sv = data_and_operand(x, sv, ("x", "sv"))
    library, shape = library_of(x), tuple(x.shape)
    _check_data(shape, calc_cov)
    sensors = shape[-2]
    is_column = tuple(sv.shape[-2:]) == (sensors, 1)
    if not is_column and tuple(sv.shape[-1:]) != (sensors,):
        raise ValueError(f"x has {sensors} sensors, but the shape of sv is {tuple(sv.shape)}")
    sv = sv[..., 0] if is_column else sv
    try:
        batch = np.broadcast_shapes(shape[:-2], tuple(sv.shape[:-1]))
    except ValueError:
        raise ValueError(
            f"the leading axes of x, {shape[:-2]}, and of sv, {tuple(sv.shape[:-1])}, do not broadcast"
        ) from None
    given = common_dtype(x, sv)
    wide = np.promote_types(given, DOUBLE)
    matrices = covariance(x, np.promote_types(common_dtype(x), DOUBLE)) if calc_cov else x
    weights = distortionless(
        _broadcast(library.astype(matrices, wide), (*batch, sensors, sensors)),
        _broadcast(adopted(sv, x, wide), (*batch, sensors)),
        wide,
    )
    weights = weights if calc_cov else library.astype(weights, given)
    return weights[..., None] if is_column else weights


def _check_data(shape: Shape, calc_cov: bool) -> None:
    if len(shape) < 2 or shape[-2] == 0:
        raise ValueError(f"x must have a row for each sensor, but its shape is {shape}")
    sensors, samples = shape[-2:]
    if not calc_cov and sensors != samples:
        raise ValueError(f"without calc_cov, x must be a square covariance, but its shape is {shape}")
    if calc_cov and samples < max(sensors, 2):
        raise ValueError(f"x has {samples} samples, too few for its {sensors} sensors; each row is a sensor")


def _broadcast(x: Array, shape: Shape) -> Array:
    return x if tuple(x.shape) == shape else broadcast(x, shape)
