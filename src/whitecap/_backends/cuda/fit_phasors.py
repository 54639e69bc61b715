"""Launches `fit_phasors` on the GPU."""

import functools
import math

import numpy as np

from ..._core.arrays import Array
from ..._core.integers import ceil_div
from ..._core.phasors import SUMS, Fit, Measure
from . import fourier_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import WARP, Launch, Limits
from .signal import words

_FLOAT64 = np.dtype(np.float64)


def fit_phasors(
    out: Array, times: Array, frequencies: Array, values: Array | None, weights: Array | None, fit: Fit
) -> None:
    steps, shares = _plan(times.size, fit, runtime.limits())
    arrays = [
        None if each is None else runtime.compact(each) for each in (times, frequencies, values, weights)
    ]
    arrays += runtime.empty((SUMS, fit.frequencies, shares), _FLOAT64) if shares > 1 else None, out
    addresses = words(*[0 if each is None else runtime.address(each) for each in arrays])
    for launch, sizes in steps:
        runtime.launch(launch, addresses + sizes)


@functools.lru_cache(maxsize=256)
def _plan(samples: int, fit: Fit, limits: Limits) -> tuple[list[tuple[Launch, bytes]], int]:
    to_fill = ceil_div(limits.processors * tuning.PHASOR_THREADS_PER_PROCESSOR, fit.frequencies)
    threads = min(to_fill, ceil_div(samples, tuning.PHASOR_LEAST_SAMPLES))  # for each frequency
    lanes = _lanes_for(threads)
    most_shares = math.isqrt(samples)  # beyond this, adding the shares takes longer than making them
    share_length = lanes * ceil_div(samples, lanes * min(max(threads // WARP, 1), most_shares))
    shares = ceil_div(samples, share_length)

    def step(name: str, groups: int, lanes: int) -> tuple[Launch, bytes]:
        instance = Instance("phasors.cu", f"{name}<{'false' if fit.measure is Measure.MEAN else 'true'}>")
        sizes = words(samples, fit.frequencies, shares, share_length, fit.measure, fit.floating_mean, lanes)
        return Launch(instance, ceil_div(groups * lanes, tuning.THREADS), tuning.THREADS), sizes

    steps = [step("sum_phasors", fit.frequencies * shares, lanes)]
    if shares > 1:
        steps.append(step("join_phasors", fit.frequencies, _lanes_for(shares)))
    return steps, shares


def _lanes_for(threads: int) -> int:
    return min(WARP, 1 << (threads.bit_length() - 1))
