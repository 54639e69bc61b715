"""Convolution and correlation."""

from ... import signal
from ._placement import placing, placing_result

__all__ = [
    "choose_conv_method",
    "convolve",
    "convolve1d2o",
    "convolve1d3o",
    "convolve2d",
    "correlate",
    "correlate2d",
    "correlation_lags",
    "fftconvolve",
]

choose_conv_method = placing(signal.choose_conv_method, "in1", "in2")
convolve = placing(signal.convolve, "in1", "in2")
convolve1d2o = placing(signal.convolve1d2o, "in1")
convolve1d3o = placing(signal.convolve1d3o, "in1")
convolve2d = placing(signal.convolve2d, "in1", "in2")
correlate = placing(signal.correlate, "in1", "in2")
correlate2d = placing(signal.correlate2d, "in1", "in2")
correlation_lags = placing_result(signal.correlation_lags)
fftconvolve = placing(signal.fftconvolve, "in1", "in2")
