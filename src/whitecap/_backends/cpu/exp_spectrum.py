"""`exp_spectrum` on the CPU: one vector loop along each line."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.cepstrum import Bins
from . import pool
from .compiler import kernel
from .elementary import exponential, fused, sine_and_cosine
from .log_magnitude import MULTIPLIES_PER_BIN


def exp_spectrum(out: NDArray[Any], logarithm: NDArray[Any], delays: NDArray[Any], bins: Bins) -> None:
    results, values = (np.ravel(each).view(out.real.dtype) for each in (out, logarithm))
    delays = np.array(delays).reshape(-1)
    pool.over_range(
        lambda first, stop: _exponentiate(results, values, delays, out.shape[-1], bins.size, first, stop),
        out.size,
        pool.threads_for(out.size * MULTIPLIES_PER_BIN),
    )
    if bins.is_half:
        out.imag[..., [each for each in bins.real_bins if each >= 0]] = 0


@kernel
def _exponentiate(out: Any, parts: Any, delays: Any, length: int, size: int, first: int, stop: int) -> None:
    """`first` and `stop` count bins through all lines."""
    scale = 1 / size
    while first < stop:
        line, start = divmod(first, length)
        count = min(length - start, stop - first)
        y, x, delay = out[2 * first :], parts[2 * first :], delays[line]
        for i in range(count):
            real, imaginary = np.uint64(2 * i), np.uint64(2 * i + 1)
            magnitude = scale * exponential(np.float64(x[real]))
            steps = delay * (start + i)
            steps = fused(np.rint(steps * scale), -float(size), steps)
            sine, cosine = sine_and_cosine(x[imaginary] + 2 * math.pi * scale * steps)
            y[real], y[imaginary] = magnitude * cosine, magnitude * sine
        first += count
