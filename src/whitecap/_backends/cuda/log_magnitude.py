"""Launches `log_magnitude` on the GPU."""

from ..._core.arrays import Array
from ..._core.cepstrum import Bins
from . import runtime
from .cepstrum import in_warps, job_of, spans_of


def log_magnitude(out: Array, spectrum: Array, bins: Bins) -> None:
    spectrum, spans = runtime.compact(spectrum), spans_of(out.size, out.size, bins)  # as one line
    runtime.launch(in_warps("log_magnitude", spans.each, bins), job_of(spans, out, spectrum))
