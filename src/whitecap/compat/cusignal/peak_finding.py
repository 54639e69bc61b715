"""Local extrema."""

from ... import signal
from ._placement import placing

__all__ = ["argrelextrema", "argrelmax", "argrelmin"]

argrelextrema = placing(signal.argrelextrema, "data")
argrelmax = placing(signal.argrelmax, "data")
argrelmin = placing(signal.argrelmin, "data")
