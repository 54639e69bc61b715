"""`rebin` on the CPU: NumPy's own loops write each run straight to its place."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..._core.arrays import real_dtype
from ..._core.rebinning import Rebinning
from . import pool, tuning


def rebin(out: NDArray[Any], x: NDArray[Any], weights: NDArray[Any] | None, p: Rebinning) -> None:
    threads = pool.threads_for(out.size * tuning.MULTIPLIES_PER_MOVE)
    if threads == 1 or x.ndim == 1:
        _fill(out, x, weights, p)
        return
    longest = max(range(x.ndim - 1), key=x.shape.__getitem__)

    def some_lines(first: int, stop: int) -> None:
        lines = (slice(None),) * longest + (slice(first, stop),)
        _fill(out[lines], x[lines], weights, p)

    pool.over_range(some_lines, x.shape[longest], threads)


def _fill(out: NDArray[Any], x: NDArray[Any], weights: NDArray[Any] | None, p: Rebinning) -> None:
    filled = 0
    for run in p.runs:
        order = slice(None, None, run.step or 1)
        source, target = x[..., run.sources][..., order], out[..., run.target : run.target + run.size]
        factor = None if weights is None else weights[run.sources][order]
        if run.gain != 1:
            gain = real_dtype(p.dtype).type(run.gain)
            factor = gain if factor is None else gain * factor
        if run.target < filled:
            target += source if factor is None else source * factor
            continue
        out[..., filled : run.target] = 0
        filled = run.target + run.size
        if factor is None:
            target[...] = source
        else:
            np.multiply(source, factor, out=target)
    out[..., filled:] = 0
    for index in p.real_bins:
        out[..., index].imag = 0
