"""`log_spectrum` on the CPU: NumPy's vector loops for the logarithm, and then a kernel along each line."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.cepstrum import Bins
from . import pool, tuning
from .compiler import ordered_kernel
from .log_magnitude import in_pieces, scaled_logarithm
from .memory import converted


def log_spectrum(out: tuple[NDArray[Any], NDArray[Any]], spectrum: NDArray[Any], bins: Bins) -> None:
    logarithm, delays = out
    results, values = logarithm.reshape(-1), spectrum.reshape(-1)

    def fill(piece: slice) -> None:
        results.real[piece] = scaled_logarithm(values[piece], bins)
        # Adding zero makes -0 positive. NumPy's vector loop wants both parts compact.
        results.imag[piece] = np.arctan2(values.imag[piece] + 0, values.real[piece].copy())

    in_pieces(fill, logarithm.size)
    parts, delays = results.view(results.real.dtype).reshape(delays.size, -1), delays.reshape(-1)
    pool.over_range(
        lambda first, stop: _unwrap(parts[first:stop], delays[first:stop], bins.middle, bins.size),
        len(parts),
        pool.threads_for(parts.size * tuning.MULTIPLIES_PER_MOVE),
    )
    if bins.is_half:
        logarithm.imag[..., [each for each in bins.real_bins if each >= 0]] = 0


@ordered_kernel
def _unwrap(parts: Any, delays: Any, middle: int, size: int) -> None:
    """Whole turns are counted as integers, so no error builds up along a line."""
    pi = converted(math.pi, parts.dtype.type(0))
    for line in range(len(parts)):
        angles = parts[line, 1::2]
        turns = 0
        for k in range(middle):
            step = angles[k + 1] - angles[k]
            turns += int(step < -pi) - int(step > pi)
        half_turns = np.rint(angles[middle] / math.pi)
        delays[line] = 2 * turns + (int(half_turns) if abs(half_turns) <= 1 else 0)

        turns, previous, delay, turn = 0, angles[0], float(delays[line]), float(size)
        for k in range(len(angles)):
            step, previous = angles[k] - previous, angles[k]
            turns += int(step < -pi) - int(step > pi)
            angles[k] = (previous + 2 * math.pi / turn * (turns * turn - delay * k)) * (1 / size)
