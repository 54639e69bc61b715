"""Functions that cuSignal had and SciPy lacks."""

from .b_splines import cubic, quadratic
from .cepstra import complex_cepstrum, inverse_complex_cepstrum, real_cepstrum
from .fir import firfilter, firfilter2, firfilter_zi, qmf
from .sorting import cmplx_sort
from .volterra import convolve1d2o, convolve1d3o
from .wavelet_transform import cwt
from .wavelets import morlet, morlet2, ricker

__all__ = [
    "cmplx_sort",
    "complex_cepstrum",
    "convolve1d2o",
    "convolve1d3o",
    "cubic",
    "cwt",
    "firfilter",
    "firfilter2",
    "firfilter_zi",
    "inverse_complex_cepstrum",
    "morlet",
    "morlet2",
    "qmf",
    "quadratic",
    "real_cepstrum",
    "ricker",
]
