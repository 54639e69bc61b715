"""Launches `exp_spectrum` on the GPU."""

from ..._core.arrays import Array
from ..._core.cepstrum import Bins
from . import runtime
from .cepstrum import in_warps, job_of, spans_of


def exp_spectrum(out: Array, logarithm: Array, delays: Array, bins: Bins) -> None:
    logarithm, delays = runtime.compact(logarithm), runtime.compact(delays)
    spans = spans_of(out.size, out.shape[-1], bins)
    runtime.launch(
        in_warps("exp_spectrum", spans.lines * spans.each, bins), job_of(spans, out, logarithm, delays)
    )
