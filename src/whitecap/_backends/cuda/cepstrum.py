"""What the launchers of a cepstrum's steps share: the job of kernels/cepstrum.cu, and its grids."""

import functools
from typing import NamedTuple

from ..._core.arrays import Array, real_dtype
from ..._core.cepstrum import Bins
from ..._core.integers import ceil_div
from . import extras_tuning as tuning
from . import runtime
from .compiler import Instance
from .runtime import WARP, Launch
from .signal import cpp_type, words


class Spans(NamedTuple):
    lines: int
    each: int  # of a line
    fields: bytes


@functools.lru_cache(maxsize=256)
def spans_of(count: int, length: int, bins: Bins) -> Spans:
    span = WARP * ceil_div(max(tuning.LEAST_SPAN, ceil_div(length, tuning.MOST_SPANS)), WARP)
    lines, each = count // length, ceil_div(length, span)
    return Spans(lines, each, words(lines, length, span, each, bins.size, bins.middle, *bins.real_bins))


def job_of(spans: Spans, out: Array, values: Array, delays: Array = None, turns: Array = None) -> bytes:
    addresses = (0 if each is None else runtime.address(each) for each in (out, values, delays, turns))
    return words(*addresses) + spans.fields


@functools.lru_cache(maxsize=256)
def in_warps(kernel: str, warps: int, bins: Bins) -> Launch:
    instance = Instance("cepstrum.cu", f"{kernel}<{cpp_type(real_dtype(bins.dtype))}>")
    return Launch(instance, ceil_div(warps * WARP, tuning.THREADS), tuning.THREADS)
