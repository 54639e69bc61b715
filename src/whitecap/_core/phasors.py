"""Weighted sums of phasors over uneven times, and the sinusoid that they fit. kernels/phasors.cu is the twin.

For each angular frequency f, with c = cos(f * t) and s = sin(f * t), the sums over all times are, in order:
w*c, w*s, w*c*c, w*c*s, w*y*c, w*y*s, w, w*y and w*y*y.
"""

import enum
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array, DType

SUMS = 9
LEAST_SPREAD = float(np.finfo(np.float64).epsneg)  # keeps a vanishing sine or cosine from dividing by zero


class Measure(enum.IntEnum):
    MEAN = 0  # of the phasors themselves; it needs no values
    POWER = 1
    NORMALIZE = 2
    AMPLITUDE = 3


class Fit(NamedTuple):
    measure: Measure
    floating_mean: bool
    frequencies: int

    @property
    def dtype(self) -> DType:
        return np.dtype(np.complex128 if self.measure in (Measure.MEAN, Measure.AMPLITUDE) else np.float64)


def fitted(xp: Any, sums: list[Array], samples: int, fit: Fit) -> Array:
    """Turning the phase by tau makes the sine and cosine orthogonal. The sums turn too, so one pass does."""
    c, s, cc, cs, yc, ys, _, y, yy = (each / sums[6] for each in sums)
    if fit.measure is Measure.MEAN:
        return c + 1j * s
    ss = 1 - cc
    if fit.floating_mean:
        cc, ss, cs, yc, ys, yy = cc - c * c, ss - s * s, cs - c * s, yc - y * c, ys - y * s, yy - y * y
    tau = 0.5 * xp.atan2(2 * cs, cc - ss)
    cosine, sine = xp.cos(tau), xp.sin(tau)
    moved = (2 * cs * cosine + (ss - cc) * sine) * sine
    cc, ss = cc + moved, ss - moved
    yc, ys = yc * cosine + ys * sine, ys * cosine - yc * sine
    a, b = (
        yc / xp.where(cc < LEAST_SPREAD, LEAST_SPREAD, cc),
        ys / xp.where(ss < LEAST_SPREAD, LEAST_SPREAD, ss),
    )
    if fit.measure is Measure.AMPLITUDE:
        return (a + 1j * b) * (cosine + 1j * sine)
    explained = a * yc + b * ys
    return explained * (samples / 2) if fit.measure is Measure.POWER else explained / yy
