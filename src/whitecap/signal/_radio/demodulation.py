"""Frequency demodulation."""

from typing import Any

from ..._core.arrays import Array, DType, checked_axis, filtered_dtype, real_dtype
from ..._interop import accepted
from ..._ops.phase_steps import phase_steps


def fm_demod(x: Any, axis: int = -1) -> Array:
    """The instantaneous frequency of a complex signal, in radians a sample.

    Parameters
    ----------
    x : array
        Complex samples, of any amplitude.
    axis : int
        The axis of time.

    Returns
    -------
    array
        `angle(x[n + 1] * conj(x[n]))`, from -pi to pi, and 0 beside a sample of zero. It is real, in x's
        precision, and one sample shorter along `axis`. Multiply by `fs / (2 * pi)` for hertz.
    """
    x, dtype = accepted(x, "x")
    return phase_steps(x, checked_axis(axis, x.ndim), angle_dtype(dtype, "x"))


def angle_dtype(dtype: DType, name: str) -> DType:
    if dtype.kind != "c":
        raise TypeError(
            f"{name} must be complex to have a phase, but its dtype is {dtype}; "
            "signal.hilbert or stream.Mixer makes complex samples of real ones"
        )
    return real_dtype(filtered_dtype(dtype))
