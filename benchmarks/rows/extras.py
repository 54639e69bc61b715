"""Functions that cuSignal had and SciPy lacks. Their namesakes are CuPy's, and none has a target."""

from typing import Any

import numpy as np

import whitecap
from whitecap._interop import library_of

from ..row import Row, gaussian

_TAPS = np.hamming(101).astype("f4")
_WIDTHS = np.arange(1, 31)
_MATRIX, _CUBE = gaussian((16, 16), "f4"), gaussian((8, 8, 8), "f4")


def _wavelet(name: str, *arguments: float) -> Any:
    """CuPy's wavelets are always on the GPU, and ours when asked."""

    def call(signal: Any, data: Any) -> Any:
        like = data("f8", -1)
        is_asked = signal is whitecap.signal and library_of(like).gpu(like) is not None
        return getattr(signal, name)(len(like), *arguments, **({"device": "cuda"} if is_asked else {}))

    return call


HEADLINE: list[Row] = []
FAMILIES: list[Row] = []
NAMESAKES = {
    "firfilter": lambda signal, data: signal.firfilter(data.fixed(_TAPS), data("f4", -1)),
    "firfilter2": lambda signal, data: signal.firfilter2(data.fixed(_TAPS), data("f4", -1)),
    # CuPy's solves a dense system, so a million taps are beyond it.
    "firfilter_zi": lambda signal, data: signal.firfilter_zi(data("f8", -1)[:1001]),
    "qmf": lambda signal, data: signal.qmf(data("f8", -1)),
    "real_cepstrum": lambda signal, data: signal.real_cepstrum(data("f4", -1)),
    "complex_cepstrum": lambda signal, data: signal.complex_cepstrum(data("f8", -1)),
    "inverse_complex_cepstrum": lambda signal, data: signal.inverse_complex_cepstrum(
        data("f8", -1) * 1e-4, 3
    ),
    "convolve1d2o": lambda signal, data: signal.convolve1d2o(data("f4", -1), data.fixed(_MATRIX)),
    "convolve1d3o": lambda signal, data: signal.convolve1d3o(data("f4", -1), data.fixed(_CUBE)),
    "ricker": _wavelet("ricker", 1e5),
    "morlet": _wavelet("morlet"),
    "morlet2": _wavelet("morlet2", 1e5),
    "cwt": lambda signal, data: signal.cwt(data("f8", -1), signal.ricker, _WIDTHS),
    "cubic": lambda signal, data: signal.cubic(data("f8", -1)),
    "quadratic": lambda signal, data: signal.quadratic(data("f8", -1)),
    "cmplx_sort": lambda signal, data: signal.cmplx_sort(data("c16", -1)),
}
