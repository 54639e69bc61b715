"""Launches `log_spectrum` on the GPU."""

import numpy as np

from ..._core.arrays import Array
from ..._core.cepstrum import Bins
from . import runtime
from .cepstrum import in_warps, job_of, spans_of

_INT64 = np.dtype(np.int64)


def log_spectrum(out: tuple[Array, Array], spectrum: Array, bins: Bins) -> None:
    (logarithm, delays), spectrum = out, runtime.compact(spectrum)
    spans = spans_of(spectrum.size, spectrum.shape[-1], bins)
    turns = runtime.empty((spans.lines, spans.each), _INT64)
    job = job_of(spans, logarithm, spectrum, delays, turns)
    runtime.launch(in_warps("count_turns", turns.size, bins), job)
    runtime.launch(in_warps("carry_turns", spans.lines, bins), job)
    runtime.launch(in_warps("log_spectrum", turns.size, bins), job)
