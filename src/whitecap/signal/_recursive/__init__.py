"""Recursive filters."""

from .decimation import decimate
from .graduation import whittaker_henderson
from .one_way import deconvolve, lfilter, sosfilt
from .spline_values import cspline1d_eval, qspline1d_eval
from .splines import cspline1d, cspline2d, qspline1d, qspline2d, spline_filter, symiirorder1, symiirorder2
from .two_way import filtfilt, sosfiltfilt

__all__ = [
    "cspline1d",
    "cspline1d_eval",
    "cspline2d",
    "decimate",
    "deconvolve",
    "filtfilt",
    "lfilter",
    "qspline1d",
    "qspline1d_eval",
    "qspline2d",
    "sosfilt",
    "sosfiltfilt",
    "spline_filter",
    "symiirorder1",
    "symiirorder2",
    "whittaker_henderson",
]
