"""B-splines."""

from ... import signal
from ._placement import placing

__all__ = ["cubic", "gauss_spline", "quadratic"]

cubic = placing(signal.cubic, "x")
gauss_spline = placing(signal.gauss_spline, "x")
quadratic = placing(signal.quadratic, "x")
